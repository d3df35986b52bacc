//! Seats one after another, for a trip on which no single seat is free all the way.

use super::{BLOCK, Picker};
use crate::catalog::Legs;

impl Picker<'_> {
    /// For each of `people`, the seats that take them all the way. Each in turn changes as seldom
    /// as they can. None if some leg has too few free seats.
    pub fn stretches(&self, people: usize) -> Option<Vec<Vec<(u32, Legs)>>> {
        let mut map = self.map.clone();
        let mut party = Vec::with_capacity(people);
        for _ in 0..people {
            let (mut own, mut from) = (Vec::new(), self.legs.from);
            while from < self.legs.to {
                let rest = Legs { from, to: self.legs.to };
                let (seat, legs) = Picker { map: &map, legs: rest, ..*self }.farthest()?;
                map.set(seat, legs, true);
                own.push((seat, legs));
                from = legs.to;
            }
            party.push(own);
        }
        Some(party)
    }

    /// The lowest of the seats that stay free for longest.
    fn farthest(&self) -> Option<(u32, Legs)> {
        let (from, mut best) = (self.legs.from, None::<(u32, Legs)>);
        for block in self.blocks() {
            let reached = best.map_or(from, |(_, legs)| legs.to);
            for to in reached + 1..=self.legs.to {
                let legs = Legs { from, to };
                match (Picker { legs, ..*self }).free(block) {
                    0 => break,
                    free => best = Some((block * BLOCK + free.trailing_zeros(), legs)),
                }
            }
        }
        best
    }
}
