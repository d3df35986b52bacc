use rand::{RngExt, SeedableRng};

use super::*;
use crate::catalog::{Capacity, Grid, Mark, Place};
use crate::stock::Tenure;

/// Coaches, or with none a hall, of `rows` rows laid out like "ABC DF".
fn grid(coaches: u16, rows: u16, layout: &str) -> Grid {
    let benches = layout.split(' ').zip(0..);
    let places = benches.flat_map(|(names, bench)| {
        names.chars().map(move |name| Place { name: name.to_string().into(), bench })
    });
    let (coaches, places) = ((1..=coaches).collect(), places.collect());
    Grid { coaches, rows: 1..rows + 1, places, has_berths: false }
}

fn take(pool: &mut Pool, seating: &Seating, seat: u32, legs: Legs) {
    assert!(pool.take(&Capacity::Numbered(seating.clone()), Some(seat), legs, Tenure::Sold));
}

/// What a party gets when only the seats that `is_free` takes are left.
fn seated(grid: Grid, is_free: impl Fn(&str) -> bool, wishes: &[Option<Mark>]) -> Option<String> {
    let (is_hall, seating, mut pool) =
        (grid.coaches.is_empty(), Seating::from(grid), Pool::new(Legs::ONLY));
    for seat in (0..seating.size()).filter(|&seat| !is_free(&seating.label(seat))) {
        take(&mut pool, &seating, seat, Legs::ONLY);
    }
    let wishes: Vec<_> = wishes.iter().map(|mark| mark.map(SeatWish::Like)).collect();
    let wishes: Vec<_> = wishes.iter().map(Option::as_ref).collect();
    let seats = Picker::new(Some(&pool), &seating, Legs::ONLY).seats(&wishes, is_hall)?;
    Some(seats.iter().map(|&seat| seating.label(seat).to_string()).collect::<Vec<_>>().join(" "))
}

#[test]
fn a_group_sits_side_by_side_else_in_one_coach_else_anywhere() {
    let seated = |free: &[&str], people| {
        seated(grid(2, 2, "ABC DF"), |seat| free.contains(&seat), &vec![None; people])
    };
    let free = ["01-1A", "01-2F", "02-1A", "02-1C", "02-1D", "02-2D", "02-2F"];
    assert_eq!(seated(&free, 2).unwrap(), "02-2D 02-2F");
    assert_eq!(seated(&free[..6], 2).unwrap(), "02-1C 02-1D");
    assert_eq!(seated(&free[1..4], 2).unwrap(), "02-1A 02-1C");
    assert_eq!(seated(&free[1..3], 2).unwrap(), "01-2F 02-1A");
    assert_eq!(seated(&free[1..3], 3), None);
}

#[test]
fn wishes_are_met_in_one_row_else_nearby_else_not_at_all() {
    let [window, aisle, lower] = [Mark::Window, Mark::Aisle, Mark::Lower].map(Some);
    let coach = || grid(1, 3, "ABC DF");
    assert_eq!(seated(coach(), |_| true, &[window, aisle]).unwrap(), "01-1F 01-1D");
    assert_eq!(seated(coach(), |_| true, &[window, window]).unwrap(), "01-1A 01-1F");
    assert_eq!(seated(coach(), |seat| seat.ends_with('B'), &[window]).unwrap(), "01-1B");
    let sleeper = || Grid { has_berths: true, ..grid(1, 4, "LMU") };
    assert_eq!(seated(sleeper(), |_| true, &[None, lower]).unwrap(), "01-1M 01-1L");
    assert_eq!(seated(sleeper(), |seat| seat != "01-1L", &[lower, lower]).unwrap(), "01-2L 01-3L");
}

#[test]
fn a_hall_strands_a_single_seat_only_where_it_must() {
    let hall = || grid(0, 2, "ABC DEFG");
    assert_eq!(seated(hall(), |_| true, &[None; 2]).unwrap(), "1D 1E");
    assert_eq!(seated(hall(), |_| true, &[None; 3]).unwrap(), "1A 1B 1C");
    assert_eq!(seated(hall(), |seat| seat < "1D", &[None; 2]).unwrap(), "1A 1B");
    assert_eq!(seated(hall(), |_| true, &[None; 5]).unwrap(), "1A 1B 1C 1D 1E");
}

#[test]
fn a_hall_gives_the_first_run_that_a_plain_search_finds() {
    let seating = Seating::from(grid(0, 20, "ABCDEFG HIJ KLMNOPQRSTUVW"));
    for seed in 0..4 {
        let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(seed);
        let (mut pool, mut free) = (Pool::new(Legs::ONLY), (0..seating.size()).collect::<Vec<_>>());
        while !free.is_empty() {
            let people = random.random_range(1..=4.min(free.len()));
            let runs: Vec<_> = free
                .chunk_by(|&a, &b| {
                    seating.closeness(a, b, 2) == crate::catalog::Closeness::SideBySide
                })
                .collect();
            let tidy = runs.iter().find(|run| run.len() == people || run.len() > people + 1);
            let expected = tidy.or(runs.iter().find(|run| run.len() > people));
            let picker = Picker::new(Some(&pool), &seating, Legs::ONLY);
            let mut seats = picker.seats(&vec![None; people], true).unwrap();
            assert!(expected.is_none_or(|run| run[..people] == seats), "seed {seed}");
            seats.extend(random.random_bool(0.3).then(|| free[random.random_range(0..free.len())]));
            for seat in free.extract_if(.., |seat| seats.contains(seat)) {
                take(&mut pool, &seating, seat, Legs::ONLY);
            }
        }
    }
}

#[test]
fn one_traveller_gets_the_tightest_fit_or_else_seats_in_turn_while_every_leg_has_one() {
    let (seating, mut changed) = (Seating::from(grid(3, 10, "ABC DF")), 0);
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
            let picker = Picker::new(Some(&pool), &seating, legs);
            assert_eq!(
                picker.seats(&[None], false),
                tightest.map(|seat| vec![seat]),
                "seed {seed}"
            );
            let in_turn = picker.stretches(1).map(|mut party| party.remove(0));
            let has_room = legs.range().all(|leg| taken.iter().any(|seat| !seat[leg]));
            assert_eq!(in_turn.is_some(), has_room, "seed {seed}");
            changed += u32::from(has_room && tightest.is_none());
            for (seat, legs) in
                tightest.map(|seat| vec![(seat, legs)]).or(in_turn).unwrap_or_default()
            {
                take(&mut pool, &seating, seat, legs);
                taken[seat as usize][legs.range()].fill(true);
                sold.push((seat, legs));
            }
            // Cancellations are what leaves gaps that do not line up.
            if !sold.is_empty() && random.random_bool(0.2) {
                let (seat, legs) = sold.swap_remove(random.random_range(0..sold.len()));
                assert!(pool.release(Some(seat), legs, Tenure::Sold));
                taken[seat as usize][legs.range()].fill(false);
            }
        }
        let mut claims: Vec<_> = pool.seats.claims().collect();
        claims.sort();
        sold.sort();
        assert_eq!(claims, sold, "seed {seed}");
    }
    assert!(changed > 0);
}
