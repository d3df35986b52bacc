//! Names of things.

use std::fmt::{self, Display};

use compact_str::CompactString;
use minicbor::{Decode, Decoder, Encode, Encoder, decode, encode};

use super::ShortText;

/// Short text that names an offer, class, stop or seat. Up to 24 bytes need no allocation.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Id(CompactString);

impl Id {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl<T: Into<CompactString>> From<T> for Id {
    fn from(text: T) -> Id {
        Id(text.into())
    }
}

impl std::ops::Deref for Id {
    type Target = str;
    fn deref(&self) -> &str {
        &self.0
    }
}

impl std::borrow::Borrow<str> for Id {
    fn borrow(&self) -> &str {
        &self.0
    }
}

impl Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl fmt::Debug for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.0, f)
    }
}

impl<C> Encode<C> for Id {
    fn encode<W: encode::Write>(
        &self,
        e: &mut Encoder<W>,
        _: &mut C,
    ) -> Result<(), encode::Error<W::Error>> {
        e.str(self)?.ok()
    }
}

impl<C> Decode<'_, C> for Id {
    fn decode(d: &mut Decoder<'_>, _: &mut C) -> Result<Id, decode::Error> {
        d.str().map(Id::from)
    }
}

/// Stands for a document, phone, secret or form id, which the engine never sees. Nobody without
/// the key can search for a collision, so 64 bits are enough.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Encode, Decode)]
#[cbor(transparent)]
pub struct KeyedHash(pub u64);

impl KeyedHash {
    /// One key for a pair, such as a document and a secret.
    pub fn with(self, other: KeyedHash) -> KeyedHash {
        KeyedHash(self.0 ^ other.0.rotate_left(17))
    }

    /// One key for this within an offer or class. Orders store such keys, so it never changes.
    pub fn within(self, name: &str) -> KeyedHash {
        let mix = |sum: u64, byte| {
            (sum ^ u64::from(byte)).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29)
        };
        KeyedHash(name.bytes().chain([0xff]).fold(self.0, mix))
    }
}

/// An order's place among its seller's orders, from 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Encode, Decode)]
#[cbor(transparent)]
pub struct Serial(pub u64);

impl Serial {
    pub const BITS: u32 = 40;
    /// No order has it. A promised form shows it until a writer has seen the form.
    pub const NONE: Serial = Serial(0);
}

/// Three letters that follow from a seller's id, so that every node and database agrees on them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SellerCode(u16);

impl SellerCode {
    /// No vowels, so no words; and nothing that looks like a digit.
    const LETTERS: &[u8; 20] = b"BCDFGHJKLMNPQRSTVWXZ";

    pub fn of(seller: &str) -> SellerCode {
        let mix = |sum: u32, byte| (sum * 131 + u32::from(byte)) % 7993;
        SellerCode(seller.bytes().fold(0, mix) as u16)
    }

    pub fn number(self) -> u16 {
        self.0
    }
}

/// What buyers and staff call an order, like `KDR000000042`. It is shorter than any form id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct OrderNumber {
    pub seller: SellerCode,
    pub serial: Serial,
}

impl OrderNumber {
    pub fn parse(text: &str) -> Option<OrderNumber> {
        let (letters, digits) = text.split_at_checked(3)?;
        let seller = letters.bytes().try_fold(0, |code, letter| {
            let place = SellerCode::LETTERS.iter().position(|l| l.eq_ignore_ascii_case(&letter))?;
            Some(code * 20 + place as u16)
        })?;
        if !(9..=12).contains(&digits.len()) || !digits.bytes().all(|b| b.is_ascii_digit()) {
            return None;
        }
        Some(OrderNumber { seller: SellerCode(seller), serial: Serial(digits.parse().ok()?) })
    }

    pub fn text(self) -> ShortText {
        self.before(ShortText::EMPTY)
    }

    /// The name of this order's ticket at `index`, like `KDR000000042-1`.
    pub fn ticket(self, index: usize) -> ShortText {
        let mut text = ShortText::EMPTY;
        text.prepend_number(index as u64 + 1, 1);
        text.prepend(b'-');
        self.before(text)
    }

    fn before(self, mut text: ShortText) -> ShortText {
        text.prepend_number(self.serial.0, 9);
        let code = usize::from(self.seller.0);
        for place in [code % 20, code / 20 % 20, code / 400] {
            text.prepend(SellerCode::LETTERS[place]);
        }
        text
    }
}

impl Display for OrderNumber {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::values::PaymentId;

    #[test]
    fn numbers_read_back_in_either_case() {
        for (seller, serial) in [("default", 1), ("beijing", 999_999_999_999)] {
            let order = OrderNumber { seller: SellerCode::of(seller), serial: Serial(serial) };
            assert!(order.text().len() < 16);
            assert_eq!(OrderNumber::parse(&order.text().to_lowercase()), Some(order));
            let payment = PaymentId { order, attempt: 0 };
            assert_eq!(PaymentId::parse(&payment.to_string()), Some(payment));
        }
        assert_eq!(OrderNumber::parse("BBB0000000000001"), None, "that long, it is a form id");
    }
}
