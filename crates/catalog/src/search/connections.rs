//! Journeys with one change of train.
//!
//! Every way from a hub to the destination goes into one list for that hub, by arrival. The trains
//! that leave the origin are then taken from the last to the first, and each counts only if it gets
//! there sooner than all that leave after it. So nothing is searched twice, and stock is asked about
//! only for rides that would be shown.

use std::cmp::Reverse;

use onsale_engine::catalog::{Legs, Offer};
use onsale_engine::values::{Day, Time};

use super::ends::{End, Side};
use super::{DAY_SECONDS, Directory, Place, Ride};

const LONGEST_WAIT_SECONDS: i64 = DAY_SECONDS;

/// What the first trains make of a hub.
#[derive(Clone, Copy)]
struct Reach {
    first: Time,
    last: Time,
    metres: u32,
}

/// A way from a hub to the destination.
#[derive(Clone, Copy, Default)]
struct Exit {
    hub: u32,
    /// An index into the arriving trains, and the call at which to board.
    end: u32,
    call: u16,
    metres: u32,
    departs: Time,
    /// The latest departure of its hub's exits up to this one.
    latest: Time,
    /// None until it has been asked.
    is_open: Option<bool>,
}

struct Exits<'a> {
    /// By arrival.
    ends: Vec<End<'a>>,
    /// By hub, and then by arrival.
    exits: Vec<Exit>,
    /// Where each hub's exits start, and where the last end.
    starts: Vec<u32>,
    shortest_metres: u64,
}

/// Anything longer is a detour.
fn longest_beside(shortest_metres: u64) -> u64 {
    shortest_metres * 3 / 2 + 30_000
}

fn metres(ride: &Ride, legs: Legs) -> u32 {
    Offer::Run(ride.run).metres(legs)
}

fn times(ride: &Ride) -> (Time, Time) {
    (ride.run.departs(ride.legs), ride.run.arrives(ride.legs))
}

/// A form names stops, which on a loop may stand for other calls.
fn can_be_named(Ride { run, trip, legs }: &Ride) -> bool {
    let is = |call| move |stop| stop == run.call(call).stop;
    run.ride(trip, is(legs.from), is(legs.to)) == Some(*legs)
}

/// Takes the `direct` rides that leave no sooner than `start`, which are its last, and gives the
/// first arrival among them, if that is before `limit`.
fn beaten_at<'a>(
    direct: &mut Vec<Ride<'a>>,
    start: &End,
    mut limit: Time,
    is_open: &mut impl FnMut(&Ride<'a>) -> bool,
) -> Time {
    let gone = direct.partition_point(|ride| times(ride).0 < times(&start.ride).0);
    for ride in direct.drain(gone..) {
        if times(&ride).1 < limit && is_open(&ride) {
            limit = times(&ride).1;
        }
    }
    limit
}

impl<'a> Exits<'a> {
    /// `shortest_metres` is that of the direct trains.
    fn new(mut ends: Vec<End<'a>>, reached: &[Reach], mut shortest_metres: u64) -> Exits<'a> {
        ends.sort_by_cached_key(|end| times(&end.ride).1);
        let (mut found, mut starts) = (Vec::new(), vec![0; reached.len() + 2]);
        for (end, index) in ends.iter().zip(0..) {
            for legs in end.second_rides() {
                let (hub, departs) = (end.hub(legs.from), end.ride.run.departs(legs));
                let reach = reached[hub];
                if reach.first <= departs && departs <= reach.last.plus(LONGEST_WAIT_SECONDS) {
                    let (call, metres) = (legs.from, metres(&end.ride, legs));
                    let least = u64::from(reach.metres) + u64::from(metres);
                    shortest_metres = shortest_metres.min(least);
                    if least > longest_beside(shortest_metres) {
                        continue;
                    }
                    starts[hub + 2] += 1;
                    let hub = hub as u32;
                    found.push(Exit { hub, end: index, call, metres, departs, ..Exit::default() });
                }
            }
        }
        // A counting sort, which keeps the order of arrival.
        (2..starts.len()).for_each(|at| starts[at] += starts[at - 1]);
        let mut exits = vec![Exit::default(); found.len()];
        for exit in found {
            let next = &mut starts[exit.hub as usize + 1];
            exits[*next as usize] = exit;
            *next += 1;
        }
        for own in exits.chunk_by_mut(|a, b| a.hub == b.hub) {
            let mut latest = own[0].departs;
            for exit in own {
                latest = latest.max(exit.departs);
                exit.latest = latest;
            }
        }
        Exits { ends, exits, starts, shortest_metres }
    }

    /// The journey on `start` that arrives first, if that is before `limit`. Among equals it is one
    /// that stays in its station, and then the shortest.
    fn best(
        &mut self,
        start: &End<'a>,
        limit: Time,
        is_open: &mut impl FnMut(&Ride<'a>) -> bool,
    ) -> Option<[Ride<'a>; 2]> {
        let (mut best, mut to_beat) = (None, (limit, false, 0));
        let most_metres = longest_beside(self.shortest_metres);
        let station = |ride: &Ride<'a>, call| {
            &ride.run.timetable.network.station(ride.run.call(call).stop).id
        };
        for legs in start.first_rides() {
            let (first, hub) = (Ride { legs, ..start.ride }, start.hub(legs.to));
            let (there, mut is_first_open) = (first.run.arrives(legs), None);
            if there >= to_beat.0 {
                break;
            }
            let exits = &mut self.exits[self.starts[hub] as usize..self.starts[hub + 1] as usize];
            let gone = exits.partition_point(|exit| exit.latest < there);
            for exit in &mut exits[gone..] {
                let whole = &self.ends[exit.end as usize].ride;
                let arrives = whole.run.arrives(whole.legs);
                if arrives > to_beat.0 {
                    break;
                }
                let (wait, length) = (
                    exit.departs.0 - there.0,
                    u64::from(metres(&first, legs)) + u64::from(exit.metres),
                );
                if !(0..=LONGEST_WAIT_SECONDS).contains(&wait)
                    || length > most_metres
                    || exit.is_open == Some(false)
                    || wait < first.run.change_seconds(legs.to, &whole.run, exit.call).into()
                {
                    continue;
                }
                let second = Ride { legs: Legs { from: exit.call, ..whole.legs }, ..*whole };
                let crosses_town = station(&first, legs.to) != station(&second, exit.call);
                let (one, other) = (&first.run, &second.run);
                if (arrives, crosses_town, length) >= to_beat
                    || std::ptr::eq(one.train, other.train) && one.day == other.day
                    || one.timetable.terms.currency != other.timetable.terms.currency
                {
                    continue;
                }
                if !*is_first_open.get_or_insert_with(|| can_be_named(&first) && is_open(&first)) {
                    break;
                }
                if *exit.is_open.get_or_insert_with(|| can_be_named(&second) && is_open(&second)) {
                    (best, to_beat) = (Some([first, second]), (arrives, crosses_town, length));
                }
            }
        }
        best
    }
}

impl Directory {
    /// The journeys with one change that leave on `date`, of rides that `is_open` takes, latest
    /// first. One is left out if it is a long detour, or if another or a direct ride leaves no
    /// sooner and arrives no later.
    pub fn connections<'a>(
        &'a self,
        from: &Place,
        to: &Place,
        date: Day,
        mut is_open: impl FnMut(&Ride<'a>) -> bool,
    ) -> Vec<[Ride<'a>; 2]> {
        let mut starts = self.leaving(from, to, date);
        starts.sort_by_cached_key(|start| Reverse(times(&start.ride).0));
        let nowhere = Reach { first: Time::NEVER, last: Time(0), metres: u32::MAX };
        let (mut reached, mut all) = (vec![nowhere; self.hubs().count], nowhere);
        for start in &starts {
            for legs in start.first_rides() {
                let (time, metres) = (start.ride.run.arrives(legs), metres(&start.ride, legs));
                for reach in [&mut reached[start.hub(legs.to)], &mut all] {
                    (reach.first, reach.last) = (reach.first.min(time), reach.last.max(time));
                    reach.metres = reach.metres.min(metres);
                }
            }
        }
        if all.first == Time::NEVER || from.0.stops.iter().any(|&stop| to.has(stop)) {
            return Vec::new();
        }
        // Tomorrow's first direct train may be there before one who leaves tonight.
        let mut direct = Vec::new();
        [date, date.plus(1)].into_iter().for_each(|day| self.journeys(from, to, day, &mut direct));
        direct.sort_unstable_by_key(|ride| times(ride).0);
        let lengths = direct.iter().map(|ride| metres(ride, ride.legs).into());
        let shortest_metres = lengths.min().unwrap_or(u32::MAX.into());
        let mut limit = beaten_at(&mut direct, &starts[0], Time::NEVER, &mut is_open);

        let during = all.first..all.last.plus(LONGEST_WAIT_SECONDS + 1).min(limit);
        let mut ends = self.ends(Side::Arriving, [to, from], during);
        ends.retain(|end| times(&end.ride).1 < limit);
        let mut exits = Exits::new(ends, &reached, shortest_metres);
        let mut found = Vec::<[Ride; 2]>::new();
        for start in &starts {
            limit = beaten_at(&mut direct, start, limit, &mut is_open);
            if let Some(rides) = exits.best(start, limit, &mut is_open) {
                limit = times(&rides[1]).1;
                found.pop_if(|slower| times(&slower[0]).0 == times(&start.ride).0);
                found.push(rides);
            }
        }
        found
    }

    /// The trains that leave on `date`, as the origin stop's calendar has it.
    fn leaving<'a>(&'a self, from: &Place, to: &Place, date: Day) -> Vec<End<'a>> {
        let mut zones = Vec::new();
        for &stop in &from.0.stops {
            let zone = self.index.zone(&self.catalog, stop);
            if zones.iter().all(|&(known, _)| !std::ptr::eq(known, zone)) {
                zones.push((zone, zone.at_hour(date, 0)..zone.at_hour(date.plus(1), 0)));
            }
        }
        let days = zones.iter().map(|(_, day)| day.clone());
        let during = days.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)).unwrap_or_default();
        let mut starts = self.ends(Side::Leaving, [from, to], during);
        starts.retain(|End { ride, .. }| {
            let own = ride.run.zone_at(ride.legs.from);
            zones.iter().any(|(zone, day)| std::ptr::eq(*zone, own) && day.contains(&times(ride).0))
        });
        starts
    }
}
