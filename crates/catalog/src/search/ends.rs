//! The two ends of a journey with a change: the trains that leave its origin, and those that reach
//! its destination.

use std::ops::Range;

use onsale_engine::catalog::{Legs, Run, Trip};
use onsale_engine::values::{Day, Time};

use super::{DAY_SECONDS, Directory, Place, Ride};

/// A service date starts less than this from its midnight in UTC.
const ZONE_SECONDS: i64 = DAY_SECONDS;

/// The longest ride that a train offers from the origin, or to the destination, without passing
/// either of them.
#[derive(Clone, Copy)]
pub(super) struct End<'a> {
    pub ride: Ride<'a>,
    /// The hub of each of its timetable's stops.
    pub hubs: &'a [u32],
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Side {
    Leaving,
    Arriving,
}

impl Side {
    fn is_served(self, trip: &Trip, call: u16) -> bool {
        let access = trip.access[usize::from(call)];
        if self == Side::Leaving { access.boards() } else { access.alights() }
    }
}

impl End<'_> {
    pub fn hub(&self, call: u16) -> usize {
        self.hubs[self.ride.run.call(call).stop as usize] as usize
    }

    /// The rides to each call at which one can alight, the shortest first.
    pub fn first_rides(&self) -> impl Iterator<Item = Legs> {
        let Ride { trip, legs, .. } = self.ride;
        let calls = (legs.from + 1..=legs.to).filter(|&to| trip.access[usize::from(to)].alights());
        calls.map(move |to| Legs { to, ..legs })
    }

    /// The rides from each call at which one can board.
    pub fn second_rides(&self) -> impl Iterator<Item = Legs> {
        let Ride { trip, legs, .. } = self.ride;
        let calls = (legs.from..legs.to).filter(|&from| trip.access[usize::from(from)].boards());
        calls.map(move |from| Legs { from, ..legs })
    }
}

impl Directory {
    /// Those at `place` that are under way at some time of `during`, and maybe a few more.
    pub(super) fn ends<'a>(
        &'a self,
        side: Side,
        [place, other]: [&Place; 2],
        during: Range<Time>,
    ) -> Vec<End<'a>> {
        let (mut found, mut visits) = (Vec::new(), self.visits(place));
        for (timetable, bases) in self.catalog.timetables().iter().zip(self.index.bases.windows(2))
        {
            let own = visits.partition_point(|visit| visit.train < bases[1].train);
            let hubs = &self.hubs().of_stop[bases[0].stop as usize..];
            // The time-zone arithmetic is done once for each service date.
            let mut days: Vec<Run> = Vec::new();
            for visit in visits.split_off(..own).unwrap_or_default() {
                let train = &timetable.network.trains[(visit.train - bases[0].train) as usize];
                let stop = |call: u16| bases[0].stop + train.calls[usize::from(call)].stop;
                // A ride uses the last chance to board at the origin, and the first to alight.
                let is_clear = |&call: &u16| {
                    let is_served = || train.trips.iter().all(|trip| side.is_served(trip, call));
                    !(other.has(stop(call)) || place.has(stop(call)) && is_served())
                };
                for call in (visit.first_call..=visit.last_call).filter(|&at| place.has(stop(at))) {
                    let legs = match side {
                        Side::Leaving => (call + 1..train.calls.len() as u16)
                            .take_while(is_clear)
                            .last()
                            .map(|to| Legs { from: call, to }),
                        Side::Arriving => (0..call)
                            .rev()
                            .take_while(is_clear)
                            .last()
                            .map(|from| Legs { from, to: call }),
                    };
                    let Some(legs) = legs else { continue };
                    let [first, last] = [legs.from, legs.to].map(|at| train.calls[usize::from(at)]);
                    let day_of = |seconds: i64| seconds.div_euclid(DAY_SECONDS) as i32;
                    let earliest = day_of(during.start.0 - i64::from(last.arrives) - ZONE_SECONDS);
                    let latest = day_of(during.end.0 - i64::from(first.departs) + ZONE_SECONDS);
                    for day in (earliest + 1..=latest).map(Day) {
                        let known = days.iter().position(|run| run.day == day);
                        let known = known.unwrap_or_else(|| {
                            days.push(Run::new(timetable, train, day));
                            days.len() - 1
                        });
                        let run = days[known].with_train(train);
                        if run.arrives(legs) < during.start || during.end <= run.departs(legs) {
                            continue;
                        }
                        let trips = run.trips().filter(|trip| side.is_served(trip, call));
                        found
                            .extend(trips.map(|trip| End { ride: Ride { run, trip, legs }, hubs }));
                    }
                }
            }
        }
        found
    }
}
