//! Stripe's amounts, whose unit is not always the currency's smallest.

use onsale_engine::values::{Amount, Currency};

use super::TABLE;
use crate::ProviderError;

const NO_DECIMALS: [&str; 15] = [
    "BIF", "CLP", "DJF", "GNF", "JPY", "KMF", "KRW", "MGA", "PYG", "RWF", "VND", "VUV", "XAF",
    "XOF", "XPF",
];

/// How many decimals Stripe writes, and how many of those may be other than 0.
fn decimals(currency: Currency) -> Option<(u8, u8)> {
    match currency.code() {
        code if NO_DECIMALS.contains(&code) => Some((0, 0)),
        "ISK" | "UGX" => Some((2, 0)),
        "BHD" | "JOD" | "KWD" | "OMR" | "TND" => Some((3, 2)),
        _ => (currency.decimals() == 2).then_some((2, 2)),
    }
}

pub(super) fn is_known(currency: Currency) -> bool {
    decimals(currency).is_some()
}

/// None if that would lose a digit.
fn rescale(units: i64, from: u8, to: u8) -> Option<i64> {
    let (scaled, divisor) = (units.checked_mul(10i64.pow(to.into()))?, 10i64.pow(from.into()));
    (scaled % divisor == 0).then_some(scaled / divisor)
}

pub(super) fn to_stripe(amount: Amount, currency: Currency) -> Result<i64, ProviderError> {
    let (code, error) = (currency.code(), |problem| ProviderError::new(TABLE, problem));
    let (written, used) =
        decimals(currency).ok_or_else(|| error(format!("Stripe does not take {code}")))?;
    let exact = rescale(amount.0, currency.decimals(), used)
        .and_then(|units| rescale(units, used, written));
    exact.ok_or_else(|| {
        error(format!("Stripe takes {code} to {used} decimals only; round the catalog's prices and fees to that"))
    })
}

pub(super) fn from_stripe(units: i64, code: &str) -> Result<(Amount, Currency), ProviderError> {
    let read = Currency::from_code(code).filter(|_| units >= 0).and_then(|currency| {
        Some((Amount(rescale(units, decimals(currency)?.0, currency.decimals())?), currency))
    });
    read.ok_or_else(|| {
        ProviderError::new(
            TABLE,
            "Stripe states a sum that no known currency has; look at it in the Dashboard",
        )
    })
}
