//! Fares, as pure functions.

use crate::catalog::{Class, Fare, Legs, Offer};
use crate::values::Amount;

/// What one ticket costs. The distance part and then the reduction are each rounded to the
/// currency's smallest unit, halves up.
pub fn price(offer: &Offer, class: &Class, legs: Legs, fare: Fare) -> Amount {
    let full = class.base_price + class.price_per_km.scaled(offer.metres(legs), 1000);
    match offer.terms().fares.iter().find(|rate| rate.fare == fare) {
        Some(rate) => full.scaled(rate.percent.into(), 100),
        None => full,
    }
}
