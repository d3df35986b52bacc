//! Who has what of a class, for staff to look at.

use super::Inventory;
use super::seat_map::SeatMap;
use crate::catalog::{Class, Legs};

/// A copy, so that it can be read without keeping the writer waiting.
pub struct SeatClaims(SeatMap);

impl SeatClaims {
    /// Each claim, as the index of its seat and its legs.
    pub fn iter(&self) -> impl Iterator<Item = (u32, Legs)> {
        self.0.claims()
    }
}

impl Inventory {
    pub fn seat_claims(&self, offer: &str, class: &str) -> SeatClaims {
        SeatClaims(self.pools.get(offer, class).map(|pool| pool.seats.clone()).unwrap_or_default())
    }

    /// For each of the offer's `legs`, the places that are sold or held.
    pub fn loads(&self, offer: &str, class: &Class, legs: usize) -> Vec<u32> {
        let pool = self.pools.get(offer, &class.id);
        (0..legs).map(|leg| pool.map_or(0, |pool| pool.load_on(leg))).collect()
    }
}
