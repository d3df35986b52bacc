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
    let (size, untouched) = (seating.size(), map.first_untouched());
    let ideal = seating.best_closeness(people as u32);

    // Each candidate group is `people` free seats with no other free seat between them.
    let mut window = VecDeque::with_capacity(people);
    let mut window_slack = 0;
    let mut best: Option<(Closeness, u32)> = None;
    let mut chosen = Vec::with_capacity(people);
    for block in 0..size.div_ceil(BLOCK) {
        let free = !map.taken(block, legs);
        if free == 0 {
            continue;
        }
        let slack = map.slack(block, legs);
        for seat in bits(free).map(|bit| block * BLOCK + bit).take_while(|&seat| seat < size) {
            let slack = u32::from(slack[(seat % BLOCK) as usize]);
            window.push_back((seat, slack));
            window_slack += slack;
            if window.len() < people {
                continue;
            }
            let (first, first_slack) = window[0];
            // Working out the closeness costs most, so skip groups that could not win with it.
            if best.is_none_or(|best| (ideal, window_slack) < best) {
                let score = (seating.closeness(first, seat, people as u32), window_slack);
                if best.is_none_or(|best| score < best) {
                    best = Some(score);
                    chosen.clear();
                    chosen.extend(window.iter().map(|&(seat, _)| seat));
                }
            }
            // Untouched seats fit worst of all, so from there on only closeness could improve.
            if best.is_some_and(|(closeness, slack)| {
                closeness == ideal && (slack == 0 || first >= untouched)
            }) {
                return Some(chosen);
            }
            window.pop_front();
            window_slack -= first_slack;
        }
    }
    best.map(|_| chosen)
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
