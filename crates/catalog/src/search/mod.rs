//! Finds stops by what travellers type, and the journeys between them.

mod connections;
mod ends;
mod fold;
mod hubs;
mod journeys;
mod names;
mod readings;
mod stops;

use std::sync::{Arc, OnceLock};

use hashbrown::HashMap;
use onsale_engine::catalog::{Catalog, Stop};
use onsale_engine::values::Id;
use smallvec::SmallVec;

pub use journeys::Ride;

use hubs::Hubs;
use names::{Kind, Name};
use stops::{StopIndex, Visit};

const DAY_SECONDS: i64 = 86_400;
/// Longer text than this names no stop, and is not worth folding.
const LONGEST_NAME_BYTES: usize = 1000;

/// Search over one catalog; built once per catalog version and shared between threads.
pub struct Directory {
    catalog: Arc<Catalog>,
    index: StopIndex,
    /// Sorted, for prefixes.
    names: Vec<Name>,
    /// Indexes into `areas`, by exact stop id.
    by_id: HashMap<Id, u32>,
    /// Indexes into `areas`, by folded name.
    by_name: HashMap<Id, u32>,
    areas: Vec<Area>,
    /// Only a search for connections needs them.
    hubs: OnceLock<Hubs>,
}

/// The stops that some text stands for.
#[derive(Clone, Copy)]
pub struct Place<'a>(&'a Area);

type StopSet = SmallVec<[u32; 4]>;

struct Area {
    /// Sorted.
    stops: StopSet,
    /// The trains that call there. Most spellings are never asked for, so this waits until then.
    visits: OnceLock<Box<[Visit]>>,
}

impl Place<'_> {
    fn has(&self, stop: u32) -> bool {
        match self.0.stops[..] {
            [only] => only == stop,
            ref stops => stops.binary_search(&stop).is_ok(),
        }
    }
}

impl Directory {
    pub fn new(catalog: Arc<Catalog>) -> Directory {
        let index = StopIndex::new(&catalog);
        let stops = || catalog.timetables().iter().flat_map(|t| &t.network.stops).zip(0..);
        let names = names::sorted(stops());

        let (mut areas, mut known) = (Vec::new(), HashMap::new());
        let mut area_of = |named: &mut dyn Iterator<Item = u32>| {
            let mut stops: StopSet = named.flat_map(|stop| index.with_children(stop)).collect();
            stops.sort_unstable();
            stops.dedup();
            *known.entry(stops).or_insert_with_key(|stops| {
                areas.push(Area { stops: stops.clone(), visits: OnceLock::new() });
                areas.len() as u32 - 1
            })
        };
        let mut with_id: HashMap<&Id, StopSet> = HashMap::new();
        stops().for_each(|(stop, number)| with_id.entry(&stop.id).or_default().push(number));
        let by_id = with_id.into_iter().map(|(id, s)| (id.clone(), area_of(&mut s.into_iter())));
        let by_id = by_id.collect();
        let mut by_name = HashMap::with_capacity(names.len());
        for same in names.chunk_by(|a, b| a.text == b.text).filter(|s| s[0].kind != Kind::Word) {
            let best = same.iter().take_while(|name| name.kind.tier() == same[0].kind.tier());
            by_name.insert(same[0].text.clone(), area_of(&mut best.map(|name| name.stop)));
        }
        Directory { catalog, index, names, by_id, by_name, areas, hubs: OnceLock::new() }
    }

    fn visits<'a>(&self, Place(area): &Place<'a>) -> &'a [Visit] {
        area.visits.get_or_init(|| self.index.visits(&area.stops))
    }

    fn hubs(&self) -> &Hubs {
        self.hubs.get_or_init(|| Hubs::new(&self.catalog))
    }

    /// An exact stop id; else a name or city; else pinyin; else a short form; else an id in
    /// another case. None if no timetable knows the text.
    pub fn place(&self, text: &str) -> Option<Place<'_>> {
        let text = Some(text.trim()).filter(|text| text.len() <= LONGEST_NAME_BYTES)?;
        let by_name = || fold::queries(text).find_map(|query| self.by_name.get(query.as_str()));
        let area = self.by_id.get(text).or_else(by_name)?;
        Some(Place(&self.areas[*area as usize]))
    }

    /// Stations, not their platforms, with an id or name that starts with `prefix`: exact matches
    /// first, then the busiest.
    pub fn suggest(&self, prefix: &str, most: usize) -> Vec<&Stop> {
        let mut ranked = Vec::new();
        let queries = (prefix.len() <= LONGEST_NAME_BYTES).then(|| fold::queries(prefix));
        for query in queries.into_iter().flatten().filter(|query| !query.is_empty()) {
            let first = self.names.partition_point(|name| *name.text < *query);
            for name in self.names[first..].iter().take_while(|n| n.text.starts_with(&*query)) {
                let station = self.index.station(name.stop);
                let kind = if *name.text == *query { name.kind } else { Kind::Word };
                let busiest_first = std::cmp::Reverse(self.index.traffic(station));
                ranked.push((kind.exactness(), busiest_first, station));
            }
        }
        ranked.sort_unstable();
        // Two timetables may list the same station.
        let mut seen = hashbrown::HashSet::new();
        let stations = ranked.into_iter().map(|(.., stop)| self.index.stop(&self.catalog, stop));
        stations.filter(|stop| seen.insert((&stop.id, &stop.name))).take(most).collect()
    }
}
