//! Folds the differences that keyboards, input methods and pasting bring in.

use std::borrow::Cow;

use compact_str::CompactString;
use unicode_normalization::UnicodeNormalization;

/// Full-width letters, digits and signs become the plain ones.
pub(super) fn plain_width(text: &str) -> Cow<'_, str> {
    if text.is_ascii() { text.into() } else { text.nfkc().collect::<String>().into() }
}

/// Spaces, dashes and the like, which people put between the groups of a number, and the
/// invisible marks that come along when it is copied.
pub(super) fn is_separator(c: char) -> bool {
    !c.is_ascii_alphanumeric()
        && (c.is_whitespace()
            || matches!(
                c,
                '-' | '.' | '/' | '(' | ')' | '·' | '\u{2010}'..='\u{2015}' | '\u{2212}'
            )
            || is_invisible(c))
}

pub(super) fn is_invisible(c: char) -> bool {
    matches!(c, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}')
        || matches!(c, '\u{2060}'..='\u{2069}' | '\u{feff}')
}

/// A number without its separators, in capitals.
pub(super) fn squeeze(text: &str) -> CompactString {
    let plain = plain_width(text);
    let mut squeezed = if plain.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
        CompactString::from(&*plain)
    } else {
        plain.chars().filter(|&c| !is_separator(c)).collect()
    };
    squeezed.make_ascii_uppercase();
    squeezed
}

/// A code or an answer without its case, width, spaces and dashes.
pub fn fold_typed(text: &str) -> String {
    let is_spacing = |c: char| c == '-' || c.is_whitespace() || is_invisible(c);
    let plain = plain_width(text);
    // A dash before a leading digit is a minus sign.
    let after_dash = plain.trim_start().strip_prefix('-');
    let sign =
        after_dash.filter(|rest| rest.starts_with(|c: char| c.is_ascii_digit())).map(|_| '-');
    sign.into_iter()
        .chain(plain.chars().filter(|&c| !is_spacing(c)))
        .flat_map(char::to_lowercase)
        .collect()
}

pub(super) fn is_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn typing_does_not_count_but_a_minus_sign_does() {
        assert_eq!(fold_typed(" ＦＡＮ-12 34 "), "fan1234");
        assert_eq!(["-1", "－1", "1", "-"].map(fold_typed), ["-1", "-1", "1", ""]);
    }
}
