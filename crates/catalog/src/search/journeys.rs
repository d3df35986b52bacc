//! Direct trips between two places on a calendar date.

use std::ops::Range;

use onsale_engine::catalog::{Legs, Run, Train, Trip};
use onsale_engine::values::{Day, Time, Zone};
use smallvec::SmallVec;

use super::stops::Visit;
use super::{DAY_SECONDS, Directory, Place};

/// More than clock changes can move the start of a service date from a whole number of days.
const CLOCK_CHANGE_SECONDS: i64 = 3 * 3600;

/// A way to travel: one train number, on one service date, between two of its calls.
#[derive(Clone, Copy, Debug)]
pub struct Ride<'a> {
    pub run: Run<'a>,
    pub trip: &'a Trip,
    pub legs: Legs,
}

impl Directory {
    /// Appends the direct trips that leave on `date`, as the origin stop's calendar has it. They
    /// are in no order, and neither the presale period nor the clock is considered.
    pub fn journeys<'a>(&'a self, from: &Place, to: &Place, date: Day, found: &mut Vec<Ride<'a>>) {
        let [mut leaving, mut arriving] = [self.visits(from), self.visits(to)];
        for (timetable, bases) in self.catalog.timetables().iter().zip(self.index.bases.windows(2))
        {
            let [leaving, arriving] = [&mut leaving, &mut arriving].map(|visits| {
                let own = visits.partition_point(|visit| visit.train < bases[1].train);
                visits.split_off(..own).unwrap_or_default()
            });
            let has = |place: &Place, stop: u32| place.has(bases[0].stop + stop);
            let mut calendar = None;
            for_each_through_train(leaving, arriving, |number| {
                let train = &timetable.network.trains[(number - bases[0].train) as usize];
                let calendar =
                    calendar.get_or_insert_with(|| Calendar::new(Run::new(timetable, train, date)));
                calendar.add_rides(train, |stop| has(from, stop), |stop| has(to, stop), found);
            });
        }
    }
}

/// Visits the trains in both lists that reach the second place after the first.
fn for_each_through_train(leaving: &[Visit], arriving: &[Visit], mut visit: impl FnMut(u32)) {
    const STRIDE: usize = 8;
    let swapped = leaving.len() > arriving.len();
    let (few, mut many) = if swapped { (arriving, leaving) } else { (leaving, arriving) };
    for one in few {
        // Strides, then a count without branches: a plain merge mispredicts at every step.
        while many.get(STRIDE).is_some_and(|other| other.train <= one.train) {
            many = &many[STRIDE..];
        }
        let passed = many.iter().take(STRIDE).filter(|other| other.train < one.train).count();
        let Some(other) = many.get(passed).filter(|other| other.train == one.train) else {
            continue;
        };
        let (from, to) = if swapped { (other, one) } else { (one, other) };
        if from.first_call < to.last_call {
            visit(one.train);
        }
    }
}

/// The time-zone arithmetic of one search in one timetable, each piece done once.
struct Calendar<'a> {
    /// Any train on the service date that equals the date asked for.
    run: Run<'a>,
    /// The same for other service dates.
    other_runs: SmallVec<[Run<'a>; 4]>,
    /// When the date begins and ends in each origin's zone.
    windows: SmallVec<[(&'a Zone, Range<Time>); 2]>,
}

impl<'a> Calendar<'a> {
    fn new(run: Run<'a>) -> Calendar<'a> {
        Calendar { run, other_runs: SmallVec::new(), windows: SmallVec::new() }
    }

    fn add_rides(
        &mut self,
        train: &'a Train,
        is_origin: impl Fn(u32) -> bool,
        is_destination: impl Fn(u32) -> bool,
        found: &mut Vec<Ride<'a>>,
    ) {
        let (same_day, first_own) = (self.run.with_train(train), found.len());
        let services = &same_day.timetable.network.services;
        for trip in &train.trips {
            let Some(legs) = same_day.ride(trip, &is_origin, &is_destination) else { continue };
            let window = self.window(same_day.zone_at(legs.from));
            let days_until =
                |time: Time| (time.0 - same_day.departs(legs).0).div_euclid(DAY_SECONDS);
            let first = days_until(window.start.plus(-CLOCK_CHANGE_SECONDS)) + 1;
            for days in first..days_until(window.end.plus(CLOCK_CHANGE_SECONDS)) + 1 {
                let day = same_day.day.plus(days as i32);
                let run = self.run_on(day).with_train(train);
                let repeats = |ride: &Ride| {
                    ride.run.day == day && ride.legs == legs && ride.trip.name == trip.name
                };
                if window.contains(&run.departs(legs))
                    && services[trip.service as usize].runs_on(day)
                    && !found[first_own..].iter().any(repeats)
                {
                    found.push(Ride { run, trip, legs });
                }
            }
        }
    }

    fn run_on(&mut self, day: Day) -> Run<'a> {
        let known = std::iter::once(&self.run).chain(&self.other_runs).find(|run| run.day == day);
        known.copied().unwrap_or_else(|| {
            let run = Run::new(self.run.timetable, self.run.train, day);
            self.other_runs.push(run);
            run
        })
    }

    fn window(&mut self, zone: &'a Zone) -> Range<Time> {
        let known = self.windows.iter().find(|(known, _)| std::ptr::eq(*known, zone));
        known.map(|(_, window)| window.clone()).unwrap_or_else(|| {
            let window = zone.at_hour(self.run.day, 0)..zone.at_hour(self.run.day.plus(1), 0);
            self.windows.push((zone, window.clone()));
            window
        })
    }
}
