//! Writes numbers into short texts. Replies are full of them, and `format!` takes several times
//! as long.

/// ASCII text of at most 24 bytes, written from its end.
#[derive(Clone, Copy)]
pub struct ShortText {
    bytes: [u8; 24],
    start: usize,
}

impl ShortText {
    pub const EMPTY: ShortText = ShortText { bytes: [0; 24], start: 24 };

    pub(crate) fn prepend(&mut self, byte: u8) {
        self.start -= 1;
        self.bytes[self.start] = byte;
    }

    /// With leading zeros up to `width` digits.
    pub(crate) fn prepend_number(&mut self, mut number: u64, width: u8) {
        let padded = self.start - usize::from(width);
        while number > 0 || self.start > padded {
            self.prepend(b'0' + (number % 10) as u8);
            number /= 10;
        }
    }
}

impl std::ops::Deref for ShortText {
    type Target = str;
    fn deref(&self) -> &str {
        std::str::from_utf8(&self.bytes[self.start..]).expect("only ASCII is written")
    }
}

impl std::fmt::Display for ShortText {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self)
    }
}
