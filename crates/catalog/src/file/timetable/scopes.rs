//! `routes`, `trips` and `dates`: the class tables that apply to each trip.

use hashbrown::HashMap;
use onsale_engine::values::{Day, Id};
use toml::Spanned;

use crate::error::Result;
use crate::file::Context;
use crate::file::schema::{ClassTable, Field};
use crate::file::source::Source;
use crate::gtfs::Feed;
use crate::words::{grouped, quoted};

const MOST_PERIODS: usize = 5000;

/// Tables are given by their indexes, which rise in each list.
pub(super) struct Scopes {
    /// Those that name no trips, for each route.
    of_route: Vec<Vec<u16>>,
    /// Those that name the trip, for each trip.
    of_trip: Vec<Vec<u16>>,
    /// For each table. One with none applies on every date.
    pub periods: Vec<Vec<(Day, Day)>>,
}

impl Scopes {
    pub fn new(context: &Context, tables: &[ClassTable], feed: &Feed) -> Result<Scopes> {
        let source = context.source;
        let routes = Names::new("route", feed.routes.iter().map(|r| (&r.id, &r.short_name)));
        let named = if tables.iter().any(|t| t.trips.is_some()) { &feed.trips[..] } else { &[] };
        let trips = Names::new("trip", named.iter().map(|trip| (&trip.id, &trip.name)));
        let mut of_route = vec![Vec::new(); feed.routes.len()];
        let mut of_trip = vec![Vec::new(); feed.trips.len()];
        let (mut periods, mut count) = (Vec::new(), 0);
        for (table, number) in tables.iter().zip(0..) {
            let own = context.periods(&table.dates)?;
            count += own.len();
            if count > MOST_PERIODS {
                let problem = format!("the classes list over {} dates", grouped(MOST_PERIODS));
                return Err(source.error(&table.id, problem + "; join some into ranges"));
            }
            periods.push(own);
            let on_routes = routes.find(source, &table.routes)?;
            let is_on =
                |route: usize| on_routes.as_ref().is_none_or(|r| r.binary_search(&route).is_ok());
            let Some(mut found) = trips.find(source, &table.trips)? else {
                (0..of_route.len()).filter(|&r| is_on(r)).for_each(|r| of_route[r].push(number));
                continue;
            };
            found.retain(|&trip| is_on(feed.trips[trip].route as usize));
            if found.is_empty() {
                source
                    .forbid(&table.routes, "none of `trips` is on these routes; remove this key")?;
            }
            found.into_iter().for_each(|trip| of_trip[trip].push(number));
        }
        Ok(Scopes { of_route, of_trip, periods })
    }

    /// The tables for a train on `route` that runs under all of `trips`.
    pub fn tables(&self, route: u32, trips: &[usize]) -> Vec<u16> {
        let mut tables = self.of_route[route as usize].clone();
        tables.extend(trips.iter().flat_map(|&trip| &self.of_trip[trip]));
        tables.sort_unstable();
        tables.dedup();
        tables
    }
}

struct Names<'a> {
    noun: &'static str,
    indexes: HashMap<&'a str, Vec<usize>>,
}

impl<'a> Names<'a> {
    /// From the id and the short name of each.
    fn new(noun: &'static str, items: impl Iterator<Item = (&'a Id, &'a Id)> + Clone) -> Names<'a> {
        let mut indexes: HashMap<&str, Vec<usize>> = HashMap::new();
        for (index, (_, name)) in items.clone().enumerate() {
            indexes.entry(name.as_str()).or_default().push(index);
        }
        // An id wins over a name, or one whose id is another's name could not be chosen. Where it
        // is its own name too, it stands for all of that name.
        for (index, (id, _)) in items.enumerate() {
            let found = indexes.entry(id.as_str()).or_default();
            if noun == "route" || !found.contains(&index) {
                *found = vec![index];
            }
        }
        Names { noun, indexes }
    }

    /// Sorted, and None if the key is absent.
    fn find(
        &self,
        source: Source,
        list: &Option<Spanned<Vec<Field>>>,
    ) -> Result<Option<Vec<usize>>> {
        let (noun, mut found) = (self.noun, Vec::<usize>::new());
        for field in source.items(list, noun)? {
            let name = source.text(field)?;
            found.extend(self.indexes.get(name).ok_or_else(|| {
                let remedy = format!("use a {noun}_id or {noun}_short_name from {noun}s.txt");
                source.error(field, format!("no {noun} {}; {remedy}", quoted(name)))
            })?);
        }
        found.sort_unstable();
        found.dedup();
        Ok(list.as_ref().map(|_| found))
    }
}
