//! `routes`, `trips` and `dates`: the class tables that apply to each trip.

use hashbrown::HashMap;
use onsale_engine::values::{Day, Id};
use toml::Spanned;

use crate::error::Result;
use crate::file::Context;
use crate::file::schema::{ClassTable, Field};
use crate::file::times::MOST_PERIODS;
use crate::gtfs::Feed;
use crate::words::{grouped, quoted};

/// Tables are given by their indexes, which rise in each list.
pub(super) struct Scopes {
    /// Those that name no trips, for each route.
    of_route: Vec<Vec<u16>>,
    /// Those that name the trip, for each trip.
    of_trip: Vec<Vec<u16>>,
    /// For each table, rising and apart. One with none applies on every date.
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
            let mut own = context.periods(&table.dates)?;
            count += own.len();
            if count > MOST_PERIODS {
                let problem = format!("the classes list over {} dates", grouped(MOST_PERIODS));
                return Err(source.error(&table.id, problem + "; join some into ranges"));
            }
            own.sort_unstable();
            own.dedup_by(|next, before| {
                let overlaps = next.0 <= before.1;
                before.1 = if overlaps { before.1.max(next.1) } else { before.1 };
                overlaps
            });
            periods.push(own);
            context.spend_steps(&table.id, of_route.len())?;
            let on_routes = routes.find(context, &table.routes)?;
            let is_on =
                |route: usize| on_routes.as_ref().is_none_or(|r| r.binary_search(&route).is_ok());
            let Some(mut found) = trips.find(context, &table.trips)? else {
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

    /// The tables that name any of `trips`.
    pub fn naming(&self, trips: &[usize]) -> Vec<u16> {
        distinct(trips.iter().flat_map(|&trip| &self.of_trip[trip]).copied().collect())
    }

    /// The tables for a train on `route`, with those that name its trips.
    pub fn tables(&self, route: u32, named: &[u16]) -> Vec<u16> {
        distinct([&self.of_route[route as usize], named].concat())
    }

    /// On `day`, or on a day that no table names.
    pub fn applies(&self, table: u16, day: Option<Day>) -> bool {
        let periods = &self.periods[usize::from(table)];
        let has = |day| {
            let period = periods.get(periods.partition_point(|&(_, last)| last < day));
            period.is_some_and(|&(first, _)| first <= day)
        };
        periods.is_empty() || day.is_some_and(has)
    }
}

fn distinct<T: Ord>(mut items: Vec<T>) -> Vec<T> {
    items.sort_unstable();
    items.dedup();
    items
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
        context: &Context,
        list: &Option<Spanned<Vec<Field>>>,
    ) -> Result<Option<Vec<usize>>> {
        let (source, noun, mut found) = (context.source, self.noun, Vec::<&[usize]>::new());
        for field in source.items(list, noun)? {
            let name = source.text(field)?;
            let named = self.indexes.get(name).ok_or_else(|| {
                let remedy = format!("use a {noun}_id or {noun}_short_name from {noun}s.txt");
                source.error(field, format!("no {noun} {}; {remedy}", quoted(name)))
            })?;
            context.spend_bytes(field, size_of_val(&named[..]))?;
            found.push(named);
        }
        Ok(list.as_ref().map(|_| distinct(found.concat())))
    }
}
