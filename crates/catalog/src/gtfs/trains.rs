//! Gathers trips into physical trains, and names them.

use std::hash::{Hash, Hasher};

use hashbrown::{HashMap, HashSet};
use onsale_engine::catalog::{Train, Trip};
use onsale_engine::values::Id;

use super::stop_times::FeedCall;
use super::{Feed, Unit, gaps};
use crate::file::is_id_char;
use crate::words::short_clock;

const MOST_KEY_CHARS: usize = 48;

/// One departure of a trip. Two are equal if their stops and times are.
#[derive(Clone, Copy)]
struct Departure<'a> {
    calls: &'a [FeedCall],
    /// Seconds by which a frequency moves the trip's own times.
    shift: i32,
}

impl Departure<'_> {
    fn shifted(&self, seconds: u32) -> u32 {
        seconds.saturating_add_signed(self.shift)
    }

    fn schedule(&self) -> impl Iterator<Item = (u32, Option<[u32; 2]>)> {
        self.calls.iter().map(|call| (call.stop, call.times.map(|t| t.map(|t| self.shifted(t)))))
    }
}

impl PartialEq for Departure<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.schedule().eq(other.schedule())
    }
}

impl Eq for Departure<'_> {}

impl Hash for Departure<'_> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        for (stop, times) in self.schedule() {
            (stop, times.map_or(0, |[_, departs]| departs)).hash(hasher);
        }
    }
}

/// Trips come sorted by id, so a train's key and distances are those of its smallest.
pub(super) fn assemble(feed: &Feed, wanted: &[bool]) -> Vec<(Train, Vec<usize>)> {
    let mut trains = Vec::with_capacity(feed.trips.len());
    let mut by_schedule = HashMap::with_capacity(feed.trips.len());
    let mut keys = Keys::with_capacity(feed.trips.len());
    for (number, trip) in feed.trips.iter().enumerate().filter(|&(number, _)| wanted[number]) {
        let calls = &feed.calls[trip.calls.clone()];
        let Some([_, own_start]) = calls.first().and_then(|call| call.times) else { continue };
        for &start in trip.starts.as_deref().unwrap_or(&[own_start]) {
            let departure = Departure { calls, shift: start as i32 - own_start as i32 };
            let index = match feed.options.merge_identical_trips {
                true => *by_schedule.entry(departure).or_insert(trains.len()),
                false => trains.len(),
            };
            if index == trains.len() {
                let key = keys.claim(key(&trip.id, trip.starts.is_some().then_some(start)));
                trains.push((train(feed, departure, key), Vec::new()));
            }
            let (train, numbers) = &mut trains[index];
            numbers.push(number);
            train.trips.push(Trip {
                id: trip.id.clone(),
                name: trip.name.clone(),
                service: trip.service,
                access: calls.iter().map(|call| call.access).collect(),
            });
        }
    }
    trains
}

fn train(feed: &Feed, departure: Departure, key: Id) -> Train {
    let unit = feed.options.unit.unwrap_or(Unit::KILOMETRE);
    let mut calls = gaps::fill(departure.calls, &feed.stops.points, unit);
    for call in &mut calls {
        call.arrives = departure.shifted(call.arrives);
        call.departs = departure.shifted(call.departs);
    }
    Train { key, makeup: 0, calls, trips: Vec::with_capacity(1), dated: Vec::new() }
}

fn key(trip_id: &str, frequency_start: Option<u32>) -> Id {
    let safe = |c| if is_id_char(c) { c } else { '_' };
    let mut key: String = trip_id.chars().take(MOST_KEY_CHARS).map(safe).collect();
    if let Some(start) = frequency_start {
        key = format!("{key}-{}", short_clock(start).replace(':', ""));
    }
    key.into()
}

/// The train keys in use in one timetable.
pub(crate) struct Keys {
    taken: HashSet<Id>,
    /// Whole feeds can reduce to one key, so the search for a free suffix resumes where it ended.
    last_suffix: HashMap<Id, u32>,
}

impl Keys {
    pub fn with_capacity(trains: usize) -> Keys {
        Keys { taken: HashSet::with_capacity(trains), last_suffix: HashMap::new() }
    }

    /// Takes `wanted` if it is free, and otherwise the first free of `wanted.2`, `wanted.3`...
    pub fn claim(&mut self, wanted: Id) -> Id {
        let mut key = wanted.clone();
        while !self.taken.insert(key.clone()) {
            let suffix = self.last_suffix.entry(wanted.clone()).or_insert(1);
            *suffix += 1;
            key = format!("{wanted}.{suffix}").into();
        }
        key
    }
}
