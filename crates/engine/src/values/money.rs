//! Exact amounts of money.

use std::ops::{Add, Sub};

use minicbor::{Decode, Decoder, Encode, Encoder, decode, encode};

use super::ShortText;

/// Minor units (fen, cents, whole yen) of the currency that its order or listing names.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Encode, Decode)]
#[cbor(transparent)]
pub struct Amount(pub i64);

impl Amount {
    pub const ZERO: Amount = Amount(0);
    /// The most that text may state. It leaves room to multiply and add without overflow.
    const MAX_STATED: i64 = 1_000_000_000_000;

    /// `self * numerator / denominator`, with halves rounded up.
    pub fn scaled(self, numerator: u32, denominator: u32) -> Amount {
        let (numerator, denominator) = (i128::from(numerator), i128::from(denominator));
        Amount(((i128::from(self.0) * numerator + denominator / 2) / denominator) as i64)
    }

    /// To the nearest multiple of `unit`, halves up.
    pub(crate) fn rounded(self, unit: Amount) -> Amount {
        Amount(self.0.saturating_add(unit.0 / 2) / unit.0 * unit.0)
    }

    /// `self * part / whole`, to the nearest multiple of `unit`, halves up. It is never more than
    /// `self`, and the whole is exactly that. Nothing has no parts.
    pub(crate) fn part(self, part: Amount, whole: Amount, unit: Amount) -> Amount {
        if part >= whole {
            return if whole == Amount::ZERO { Amount::ZERO } else { self };
        }
        let [own, part, whole, unit] = [self, part, whole, unit].map(|amount| i128::from(amount.0));
        let units = (own * part + whole * unit / 2) / (whole * unit);
        Amount((units * unit).min(own) as i64)
    }
}

/// In hundredths of a per cent, up to [`Share::ALL`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Encode, Decode)]
#[cbor(transparent)]
pub struct Share(pub u16);

impl Share {
    pub const NONE: Share = Share(0);
    pub const ALL: Share = Share(10_000);

    /// To the nearest multiple of `unit`, halves up, but never more than `amount`.
    pub fn of(self, amount: Amount, unit: Amount) -> Amount {
        amount.part(Amount(self.0.into()), Amount(Share::ALL.0.into()), unit)
    }

    /// The tax at this rate in an amount that includes it.
    pub fn included_in(self, gross: Amount) -> Amount {
        if self == Share::NONE {
            Amount::ZERO
        } else {
            gross.scaled(self.0.into(), u32::from(Share::ALL.0) + u32::from(self.0))
        }
    }
}

/// The number of per cent, without spare zeros.
impl std::fmt::Display for Share {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        (f64::from(self.0) / 100.0).fmt(f)
    }
}

impl Add for Amount {
    type Output = Amount;
    fn add(self, other: Amount) -> Amount {
        Amount(self.0.saturating_add(other.0))
    }
}

impl Sub for Amount {
    type Output = Amount;
    fn sub(self, other: Amount) -> Amount {
        Amount(self.0.saturating_sub(other.0))
    }
}

impl std::iter::Sum for Amount {
    fn sum<I: Iterator<Item = Amount>>(amounts: I) -> Amount {
        amounts.fold(Amount::ZERO, Add::add)
    }
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum MoneyError {
    #[error("write an amount as digits with an optional point, like \"553.00\"")]
    NotDecimal,
    #[error("{currency} has {decimals} decimal places")]
    TooFine { currency: String, decimals: u8 },
    #[error("the amount is too large")]
    TooLarge,
}

/// An ISO 4217 currency. Its decimals are stored with it, so that a revision of the standard
/// cannot change what an old amount means.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Currency {
    code: [u8; 3],
    decimals: u8,
}

impl Currency {
    pub fn from_code(code: &str) -> Option<Currency> {
        let iso = iso_currency::Currency::from_code(&code.to_ascii_uppercase())?;
        Some(Currency {
            code: iso.code().as_bytes().try_into().ok()?,
            decimals: iso.exponent()?.try_into().ok()?,
        })
    }

    pub fn code(&self) -> &str {
        std::str::from_utf8(&self.code).unwrap_or("XXX")
    }

    pub fn decimals(self) -> u8 {
        self.decimals
    }

    /// What shares of a price are rounded to. Cards take no finer sums in these six currencies, so
    /// a finer fare could not be paid, nor a finer refund sent.
    pub fn step(self) -> Amount {
        match &self.code {
            b"BHD" | b"JOD" | b"KWD" | b"OMR" | b"TND" => Amount(10),
            b"MGA" => Amount(100),
            _ => Amount(1),
        }
    }

    pub fn parse(self, text: &str) -> Result<Amount, MoneyError> {
        let (whole, fraction) = text.trim().split_once('.').unwrap_or((text.trim(), "0"));
        let digits = |part: &str| !part.is_empty() && part.bytes().all(|b| b.is_ascii_digit());
        if !digits(whole) || !digits(fraction) {
            return Err(MoneyError::NotDecimal);
        }
        let (fraction, decimals) = (fraction.trim_end_matches('0'), usize::from(self.decimals));
        // "1.000" yen may well mean a thousand, so spare zeros pass only where they cannot.
        let written = text.trim().split_once('.').map_or(0, |(_, written)| written.len());
        if fraction.len() > decimals || (written == 3 && decimals < 3) {
            let currency = self.code().to_owned();
            return Err(MoneyError::TooFine { currency, decimals: self.decimals });
        }
        let units = format!("{whole}{fraction:0<decimals$}").parse::<i64>().ok();
        units.filter(|&units| units <= Amount::MAX_STATED).map(Amount).ok_or(MoneyError::TooLarge)
    }

    /// Decimal text with exactly this currency's decimals.
    pub fn format(self, amount: Amount) -> ShortText {
        let (units, one) = (amount.0.unsigned_abs(), 10u64.pow(self.decimals.into()));
        let mut text = ShortText::EMPTY;
        if self.decimals > 0 {
            text.prepend_number(units % one, self.decimals);
            text.prepend(b'.');
        }
        text.prepend_number(units / one, 1);
        if amount.0 < 0 {
            text.prepend(b'-');
        }
        text
    }
}

impl<C> Encode<C> for Currency {
    fn encode<W: encode::Write>(
        &self,
        e: &mut Encoder<W>,
        _: &mut C,
    ) -> Result<(), encode::Error<W::Error>> {
        let [a, b, c] = self.code;
        e.u32(u32::from_be_bytes([a, b, c, self.decimals]))?.ok()
    }
}

impl<C> Decode<'_, C> for Currency {
    fn decode(d: &mut Decoder<'_>, _: &mut C) -> Result<Currency, decode::Error> {
        let [a, b, c, decimals] = d.u32()?.to_be_bytes();
        Ok(Currency { code: [a, b, c], decimals })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn amounts_keep_exactly_their_currencys_decimals() {
        for (code, text, units, shown) in [
            ("CNY", "553", 55_300, "553.00"),
            ("cny", " 0.5 ", 50, "0.50"),
            ("JPY", "1200", 1200, "1200"),
            ("JPY", "1200.00", 1200, "1200"),
            ("KWD", "0.005", 5, "0.005"),
        ] {
            let currency = Currency::from_code(code).unwrap();
            assert_eq!(currency.parse(text), Ok(Amount(units)));
            assert_eq!(&*currency.format(Amount(units)), shown);
        }
    }

    #[test]
    fn a_share_is_a_sum_that_a_card_takes_unless_it_is_the_whole() {
        for (code, share, units, expected) in [
            ("CNY", 1000, 10_250, 1025),
            ("KWD", 1000, 10_250, 1030),
            ("MGA", 1000, 10_400, 1000),
            ("KWD", 10_000, 2501, 2501),
            ("KWD", 9999, 2506, 2506),
        ] {
            let step = Currency::from_code(code).unwrap().step();
            assert_eq!(Share(share).of(Amount(units), step), Amount(expected), "{code} {units}");
        }
    }

    #[test]
    fn doubtful_amounts_are_refused() {
        let yuan = Currency::from_code("CNY").unwrap();
        for text in ["", "-1", "1e3", "1,50", "1.", ".5", "1.2.3", "¥5"] {
            assert_eq!(yuan.parse(text), Err(MoneyError::NotDecimal), "{text}");
        }
        for text in ["1.005", "1.000"] {
            assert!(matches!(yuan.parse(text), Err(MoneyError::TooFine { .. })), "{text}");
        }
        assert_eq!(yuan.parse("99999999999999999999"), Err(MoneyError::TooLarge));
    }
}
