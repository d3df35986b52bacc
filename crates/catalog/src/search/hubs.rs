//! Groups the stops between which travellers can change trains: those of one station, and the
//! stations of one city.

use hashbrown::HashMap;
use onsale_engine::catalog::{Catalog, Stop};

pub(super) struct Hubs {
    /// For the stops of all timetables, in one series.
    pub of_stop: Vec<u32>,
    pub count: usize,
}

#[derive(PartialEq, Eq, Hash)]
enum Key<'a> {
    City(&'a str),
    Station(&'a str),
}

impl Hubs {
    pub fn new(catalog: &Catalog) -> Hubs {
        let networks = catalog.timetables().iter().map(|timetable| &timetable.network);
        let stations: Vec<&Stop> = networks
            .flat_map(|network| (0..network.stops.len() as u32).map(|stop| network.station(stop)))
            .collect();
        // Two timetables may share a station, and only one of them name its city.
        let cities: HashMap<&str, &str> =
            stations.iter().filter_map(|s| Some((s.id.as_str(), s.city.as_deref()?))).collect();
        let mut numbers = HashMap::new();
        let of_stop = stations.iter().map(|station| {
            let (id, next) = (station.id.as_str(), numbers.len() as u32);
            let key = cities.get(id).map_or(Key::Station(id), |city| Key::City(city));
            *numbers.entry(key).or_insert(next)
        });
        Hubs { of_stop: of_stop.collect(), count: numbers.len() }
    }
}
