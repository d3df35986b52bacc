//! Chooses seats: a group as close together as it can be, and then the tightest fit.

use std::collections::VecDeque;

use super::Pool;
use super::seat_map::{BLOCK, SeatMap, bits};
use crate::catalog::{Closeness, Legs, Seating};

/// Seats for `people` that are free on all of `legs`, or none if there are too few.
///
/// The fit of a seat is how many more legs it is free for than the trip needs. Filling the
/// tightest gap keeps long stretches for long trips. Among equals, the lowest seats win.
pub(crate) fn pick_seats(
    pool: Option<&Pool>,
    seating: &Seating,
    legs: Legs,
    people: usize,
) -> Option<Vec<u32>> {
    let unused = SeatMap::new(legs.to.into());
    let map = pool.map_or(&unused, |pool| &pool.seats);
    let search = Search { map, seating, legs, people: people as u32 };
    search.in_one_row().or_else(|| search.scattered())
}

struct Search<'a> {
    map: &'a SeatMap,
    seating: &'a Seating,
    legs: Legs,
    people: u32,
}

/// The best group so far: its closeness, then its seats' slack in all.
type Score = Option<(Closeness, u32)>;

impl Search<'_> {
    fn blocks(&self) -> std::ops::Range<u32> {
        0..self.seating.size().div_ceil(BLOCK)
    }

    fn free(&self, block: u32) -> u64 {
        let seats = self.seating.size().saturating_sub(block * BLOCK);
        !self.map.taken(block, self.legs) & !u64::MAX.unbounded_shl(seats)
    }

    /// Whether no group from seat `first` on can beat `best`. Untouched seats fit worst of all.
    fn is_settled(&self, best: Score, ideal: Closeness, first: u32) -> bool {
        best.is_some_and(|(closeness, slack)| {
            closeness <= ideal && (slack == 0 || first >= self.map.first_untouched())
        })
    }

    /// Finds runs of free seats a block at a time, so that the odd seats which fill a nearly full
    /// hall cost next to nothing.
    fn in_one_row(&self) -> Option<Vec<u32>> {
        let (people, ideal) = (self.people, self.seating.best_closeness(self.people));
        let (mut best, mut chosen): (Score, u32) = (None, 0);
        for block in self.blocks().take_while(|_| ideal <= Closeness::AcrossTheAisle) {
            let free = u128::from(self.free(block + 1)) << BLOCK | u128::from(self.free(block));
            let starts =
                (0..people).fold(u64::MAX, |starts, shift| starts & (free >> shift) as u64);
            if starts == 0 {
                continue;
            }
            let slack = [block, block + 1].map(|block| self.map.slack(block, self.legs));
            for bit in bits(starts) {
                let seats = &slack.as_flattened()[bit as usize..][..people as usize];
                let (first, slack) =
                    (block * BLOCK + bit, seats.iter().map(|&s| u32::from(s)).sum());
                // Working out the closeness costs most, so skip groups that could not win with it.
                if best.is_none_or(|best| (ideal, slack) < best) {
                    let score = (self.seating.closeness(first, first + people - 1, people), slack);
                    if score.0 <= Closeness::AcrossTheAisle && best.is_none_or(|best| score < best)
                    {
                        (best, chosen) = (Some(score), first);
                    }
                }
                if self.is_settled(best, ideal, first) {
                    return Some((chosen..chosen + people).collect());
                }
            }
        }
        best.map(|_| (chosen..chosen + people).collect())
    }

    /// Each candidate is `people` free seats with no other free seat between them.
    fn scattered(&self) -> Option<Vec<u32>> {
        let people = self.people as usize;
        let ideal = self.seating.best_closeness(self.people).max(Closeness::SameCoach);
        let (mut window, mut best, mut chosen) =
            (VecDeque::with_capacity(people), None, Vec::new());
        for block in self.blocks().filter(|&block| self.free(block) != 0) {
            let slack = self.map.slack(block, self.legs);
            for bit in bits(self.free(block)) {
                window.push_back((block * BLOCK + bit, u32::from(slack[bit as usize])));
                if window.len() < people {
                    continue;
                }
                let (first, last) = (window[0].0, window[people - 1].0);
                let slack = window.iter().map(|&(_, slack)| slack).sum();
                let score = (self.seating.closeness(first, last, self.people), slack);
                if best.is_none_or(|best| score < best) {
                    best = Some(score);
                    chosen = window.iter().map(|&(seat, _)| seat).collect();
                }
                if self.is_settled(best, ideal, first) {
                    return Some(chosen);
                }
                window.pop_front();
            }
        }
        best.map(|_| chosen)
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;
    use crate::catalog::{Capacity, Place};
    use crate::stock::Tenure;

    /// Coaches of `rows` rows laid out as "ABC DF".
    fn coaches(count: u16, rows: u16) -> Seating {
        let places = [("A", 0), ("B", 0), ("C", 0), ("D", 1), ("F", 1)];
        let places = places.map(|(name, bench)| Place { name: name.into(), bench }).into();
        Seating { coaches: Some(1..count + 1), rows: 1..rows + 1, places }
    }

    /// What a group gets when only `free` seats are left.
    fn seated(free: &[&str], people: usize) -> Option<String> {
        let seating = coaches(2, 2);
        let capacity = Capacity::Numbered(seating.clone());
        let mut pool = Pool::new(Legs::ONLY);
        for seat in (0..20).filter(|&seat| !free.contains(&seating.label(seat).as_str())) {
            assert!(pool.take(&capacity, Some(seat), Legs::ONLY, Tenure::Sold));
        }
        let seats = pick_seats(Some(&pool), &seating, Legs::ONLY, people)?;
        Some(
            seats.iter().map(|&seat| seating.label(seat).to_string()).collect::<Vec<_>>().join(" "),
        )
    }

    #[test]
    fn a_group_sits_side_by_side_else_in_one_coach_else_anywhere() {
        let free = ["01-1A", "01-2F", "02-1A", "02-1C", "02-1D", "02-2D", "02-2F"];
        assert_eq!(seated(&free, 2).unwrap(), "02-2D 02-2F");
        assert_eq!(seated(&free[..6], 2).unwrap(), "02-1C 02-1D");
        assert_eq!(seated(&free[1..4], 2).unwrap(), "02-1A 02-1C");
        assert_eq!(seated(&free[1..3], 2).unwrap(), "01-2F 02-1A");
        assert_eq!(seated(&free[1..3], 3), None);
    }

    #[test]
    fn one_traveller_always_gets_the_tightest_fit() {
        let seating = coaches(3, 10);
        let capacity = Capacity::Numbered(seating.clone());
        for seed in 0..4 {
            let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(seed);
            let calls = [3, 9, 20, 80][seed as usize];
            let mut pool = Pool::new(Legs { from: 0, to: calls - 1 });
            let mut taken = vec![vec![false; usize::from(calls) - 1]; 150];
            let mut sold = Vec::new();
            for _ in 0..600 {
                let from = random.random_range(0..calls - 1);
                let legs = Legs { from, to: random.random_range(from + 1..calls) };
                let slack = |seat: &Vec<bool>| {
                    let before = seat[..legs.range().start].iter().rev().take_while(|t| !**t);
                    before.count() + seat[legs.range().end..].iter().take_while(|t| !**t).count()
                };
                let tightest = (0..150)
                    .filter(|&seat| !taken[seat as usize][legs.range()].contains(&true))
                    .min_by_key(|&seat| slack(&taken[seat as usize]));
                let picked = pick_seats(Some(&pool), &seating, legs, 1);
                assert_eq!(picked, tightest.map(|seat| vec![seat]), "seed {seed}");
                if let Some(seat) = tightest {
                    assert!(pool.take(&capacity, Some(seat), legs, Tenure::Sold));
                    taken[seat as usize][legs.range()].fill(true);
                    sold.push((seat, legs));
                }
            }
            let mut claims: Vec<_> = pool.seats.claims().collect();
            claims.sort();
            sold.sort();
            assert_eq!(claims, sold, "seed {seed}");
        }
    }
}
