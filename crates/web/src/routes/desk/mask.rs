//! Enough of a number to check it against what a caller says, and too little to use.

/// Whether personal numbers are shown whole.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Showing {
    Masked,
    Whole,
}

impl Showing {
    /// Keeps the last four characters, or half of a short one.
    pub fn number(self, text: &str) -> String {
        if self == Showing::Whole {
            return text.to_owned();
        }
        let plain: Vec<_> = text.chars().filter(|c| c.is_alphanumeric()).collect();
        let kept = &plain[plain.len() - (plain.len() / 2).min(4)..];
        "****".chars().chain(kept.iter().copied()).collect()
    }

    pub fn address(self, text: &str) -> String {
        match text.trim().rsplit_once('@').filter(|_| self == Showing::Masked) {
            Some((user, domain)) => format!("{}****@{domain}", user.chars().next().unwrap_or('*')),
            None => self.number(text),
        }
    }
}
