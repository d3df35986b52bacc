//! Chooses seats for a party.

mod hall;
mod stretches;
#[cfg(test)]
mod tests;
mod train;
mod wishes;

use super::Pool;
use super::seat_map::{BLOCK, SeatMap, bits};
use crate::catalog::{Legs, Seating};
use crate::records::SeatWish;

/// One choice of seats, among those that are free on all of `legs`.
pub(crate) struct Picker<'a> {
    map: &'a SeatMap,
    seating: &'a Seating,
    size: u32,
    legs: Legs,
}

impl<'a> Picker<'a> {
    /// `pool` is none if nothing of the class is taken.
    pub fn new(pool: Option<&'a Pool>, seating: &'a Seating, legs: Legs) -> Picker<'a> {
        static UNUSED: SeatMap = SeatMap::new(0);
        Picker {
            map: pool.map_or(&UNUSED, |pool| &pool.seats),
            seating,
            size: seating.size(),
            legs,
        }
    }

    /// A seat for each of `wishes`, in their order, or none if there are too few.
    pub fn seats(&self, wishes: &[Option<&SeatWish>], is_hall: bool) -> Option<Vec<u32>> {
        let (people, has_wishes) = (wishes.len() as u32, wishes.iter().any(Option::is_some));
        let as_wished =
            has_wishes.then(|| self.named(wishes).ok().or_else(|| self.as_wished(wishes)));
        as_wished.flatten().or_else(|| match is_hall {
            true => self.best_in_hall(people),
            false => self.in_one_row(people, |_| true).or_else(|| self.scattered(people)),
        })
    }

    fn blocks(&self) -> std::ops::Range<u32> {
        0..self.size.div_ceil(BLOCK)
    }

    fn free(&self, block: u32) -> u64 {
        let seats = self.size.saturating_sub(block * BLOCK);
        !self.map.taken(block, self.legs) & !u64::MAX.unbounded_shl(seats)
    }

    /// The free seats of a block and of the next, so that a group can lie across the two.
    fn free_from(&self, block: u32) -> u128 {
        u128::from(self.free(block + 1)) << BLOCK | u128::from(self.free(block))
    }

    pub fn free_seats(&self) -> impl Iterator<Item = u32> {
        self.blocks().flat_map(|block| bits(self.free(block)).map(move |bit| block * BLOCK + bit))
    }
}
