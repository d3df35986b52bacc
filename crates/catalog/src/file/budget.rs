//! Bounds what a catalog file unfolds to. Each list has a limit of its own, but lists multiply:
//! waves by classes, seats by make-ups, terms by posts.

use std::cell::Cell;

use onsale_engine::catalog::{Class, Seating, Service, Stop, Timetable, Train, Trip};

use super::Context;
use super::schema::Field;
use crate::error::Result;

const MOST_BYTES: usize = 1 << 30;
/// Each is about as much work as looking at a seat, so all of them take some seconds.
const MOST_STEPS: usize = 200_000_000;
/// With its line in the report of changes.
const WAVE_BYTES: usize = 1024;
/// With its spellings in the search index.
const STOP_BYTES: usize = 1024;
const BYTES_PER_NAME_BYTE: usize = 8;
/// A merge lists the weeks in which a trip's calendar has exceptions.
const WEEK_BYTES: usize = 16;

/// What has been spent.
#[derive(Default)]
pub(super) struct Budget {
    bytes: Cell<usize>,
    steps: Cell<usize>,
}

impl Context<'_> {
    /// Counts memory that `cause` takes.
    pub(super) fn spend_bytes(&self, cause: &Field, bytes: usize) -> Result<()> {
        if add(&self.budget.bytes, bytes) <= MOST_BYTES {
            return Ok(());
        }
        let problem = format!(
            "up to here, the file's seats, waves, trains and posts take over {} GiB of memory; \
             split it",
            MOST_BYTES >> 30
        );
        Err(self.source.error(cause, problem))
    }

    /// Counts work that `cause` is about to make.
    pub(super) fn spend_steps(&self, cause: &Field, steps: usize) -> Result<()> {
        if add(&self.budget.steps, steps) <= MOST_STEPS {
            return Ok(());
        }
        let problem = "up to here, the file names too many seats, trips and dates over and over; \
                       remove the repeats, or split it";
        Err(self.source.error(cause, problem))
    }
}

fn add(spent: &Cell<usize>, more: usize) -> usize {
    spent.update(|spent| spent.saturating_add(more));
    spent.get()
}

/// Without seats that are listed one by one.
pub(super) fn bytes_of_class(class: &Class) -> usize {
    let (held, grid) = (&class.held_back, class.capacity.seating().and_then(Seating::grid));
    size_of::<Class>()
        + class.name.len()
        + held.waves.len() * WAVE_BYTES
        + size_of_val(&held.allotments[..])
        + size_of_val(&held.quotas[..])
        + size_of_val(&class.tariff.bands[..])
        + grid.map_or(0, |grid| size_of_val(&grid.places[..]) + size_of_val(&grid.coaches[..]))
}

/// Without its classes.
pub(super) fn bytes_of_timetable(Timetable { network, .. }: &Timetable) -> usize {
    let of_service = |Service { added, removed, .. }: &Service| {
        let weeks = [added, removed].map(|days| days.chunk_by(|a, b| a.0 / 7 == b.0 / 7).count());
        (weeks[0] + weeks[1]) * WEEK_BYTES
    };
    let services: Vec<usize> = network.services.iter().map(of_service).collect();
    let of_trip = |trip: &Trip| {
        let lists = trip.id.len() + trip.name.len() + trip.access.len();
        size_of::<Trip>() + lists + services[trip.service as usize]
    };
    let of_train = |train: &Train| {
        let lists = size_of_val(&train.calls[..]) + size_of_val(&train.dated[..]);
        size_of::<Train>() + lists + train.trips.iter().map(of_trip).sum::<usize>()
    };
    let of_stop = |stop: &Stop| {
        let names = stop.short_forms.iter().chain([&stop.name]).chain(&stop.city);
        let bytes = stop.id.len() + names.chain(&stop.pinyin).map(String::len).sum::<usize>();
        STOP_BYTES + bytes * BYTES_PER_NAME_BYTE
    };
    network.trains.iter().map(of_train).chain(network.stops.iter().map(of_stop)).sum()
}
