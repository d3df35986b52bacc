//! Reads a GTFS feed into a network. Everything is sorted by id on the way in, so the order of
//! rows never shows in the result.

mod calendar;
mod distance;
mod frequencies;
mod gaps;
mod stop_times;
mod stops;
mod trains;
mod trips;

use hashbrown::HashMap;
use onsale_engine::catalog::{Network, Service, Stop, Train};
use onsale_engine::values::{Id, Zone};

pub(crate) use distance::Unit;
pub(crate) use trains::Keys;
pub(crate) use trips::{FeedTrip, Route};

use crate::error::Result;
use crate::input::{Column, Folder, Row};
use crate::words::quoted;

/// The table by which a feed is recognised.
pub(crate) const STOP_TIMES: &str = "stop_times.txt";
/// Every table that is read.
pub(crate) const TABLES: [&str; 8] = [
    "agency.txt",
    "stops.txt",
    "routes.txt",
    "trips.txt",
    STOP_TIMES,
    "calendar.txt",
    "calendar_dates.txt",
    "frequencies.txt",
];

pub(crate) const MOST_STOPS: usize = 200_000;
const MOST_ROUTES: usize = 100_000;
const MOST_TRIPS: usize = 500_000;
pub(crate) const MOST_CALLS: usize = 5_000_000;

pub(crate) struct Options {
    /// For a feed with no agency.
    pub zone: Zone,
    pub merge_identical_trips: bool,
    pub unit: Option<Unit>,
    /// Whether prices depend on distances, which must then be beyond doubt.
    pub priced_by_distance: bool,
}

pub(crate) struct Feed {
    pub routes: Vec<Route>,
    pub trips: Vec<FeedTrip>,
    /// Each stop's `stop_code`.
    pub stop_codes: Vec<Id>,
    options: Options,
    zone: Zone,
    stops: stops::Stops,
    services: Vec<Service>,
    /// Each trip's are together and in sequence.
    calls: Vec<stop_times::FeedCall>,
}

impl Feed {
    pub fn read(folder: &Folder, options: Options) -> Result<Feed> {
        let zone = stops::agency_zone(folder)?.unwrap_or_else(|| options.zone.clone());
        let (stops, stop_codes) = stops::read(folder, &zone)?;
        let (services, service_ids) = calendar::read(folder)?;
        let routes = trips::read_routes(folder)?;
        let mut trips = trips::read(folder, &routes, &service_ids)?;
        let trip_ids = Ids::new("trip", "trips.txt", trips.iter().map(|trip| &trip.id));
        let calls = stop_times::read(folder, &stops, &trip_ids, &mut trips, &options)?;
        frequencies::read(folder, &trip_ids, &mut trips)?;
        Ok(Feed { routes, stop_codes, options, zone, stops, services, trips, calls })
    }

    pub fn stops(&self) -> &[Stop] {
        &self.stops.list
    }

    /// The trains of the trips that are `wanted`, each with the indexes of its trips. They have no
    /// make-ups yet.
    pub fn trains(&self, wanted: &[bool]) -> Vec<(Train, Vec<usize>)> {
        trains::assemble(self, wanted)
    }

    pub fn into_network(self, mut trains: Vec<Train>) -> Network {
        // Services are numbered by first use, so that renaming one changes nothing.
        let trips = trains.iter_mut().flat_map(|train| &mut train.trips);
        let services = keep_used(self.services, trips.map(|trip| &mut trip.service));
        Network { zone: self.zone, stops: self.stops.list, services, trains }
    }
}

/// Keeps the items that `indexes` point at, in order of first use, and renumbers the indexes.
pub(crate) fn keep_used<'a, T: Default>(
    mut items: Vec<T>,
    indexes: impl Iterator<Item = &'a mut u32>,
) -> Vec<T> {
    let (mut kept, mut numbers) = (Vec::new(), vec![None; items.len()]);
    for index in indexes {
        let old = *index as usize;
        *index = *numbers[old].get_or_insert_with(|| {
            kept.push(std::mem::take(&mut items[old]));
            kept.len() as u32 - 1
        });
    }
    kept
}

/// Resolves references from one table to the rows of another.
struct Ids {
    noun: &'static str,
    home: &'static str,
    indexes: HashMap<Id, u32>,
}

impl Ids {
    fn new<'a>(noun: &'static str, home: &'static str, ids: impl Iterator<Item = &'a Id>) -> Ids {
        Ids { noun, home, indexes: ids.cloned().zip(0..).collect() }
    }

    fn find(&self, row: &Row, column: Column) -> Result<u32> {
        match self.indexes.get(row.get(column)) {
            Some(&index) => Ok(index),
            None => Err(row.error(column, self.unknown(row.id(column)?))),
        }
    }

    fn unknown(&self, id: &str) -> String {
        format!("no {} {}; add it to {} or correct the id", self.noun, quoted(id), self.home)
    }
}
