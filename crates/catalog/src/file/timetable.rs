//! `[[timetable]]`: a feed, and the classes that its trains carry.

mod fare_table;
mod hours;
mod layers;
mod makeups;
mod scopes;
mod stop_names;

use onsale_engine::catalog::{Timetable, Train};
use onsale_engine::values::Amount;

use super::Context;
use super::classes::{self, Labels};
use super::sale::Sale;
use super::schema::{Field, TimetableTable};
use crate::error::Result;
use crate::gtfs::{self, Feed, Options, Unit};
use crate::stations;
use crate::words::grouped;
use fare_table::FareTables;
use makeups::Makeups;
use scopes::Scopes;
use stop_names::StopNames;

/// Periods in which a train has another make-up, over all trains.
const MOST_DATED: usize = 2_000_000;

/// The files that a timetable names, apart from those of its terms.
pub(super) fn paths(table: &TimetableTable) -> Vec<&Field> {
    let fare_tables = table.class.iter().filter_map(|class| class.fare_table.as_ref());
    [&table.gtfs].into_iter().chain(&table.stations).chain(fare_tables).collect()
}

pub(super) fn compile(context: &Context, table: &TimetableTable) -> Result<Timetable> {
    let (source, unpacker, fields) = (context.source, context.unpacker, table.terms());
    let id = source.id(&table.id)?;
    let name = source.name(table.name.as_ref(), &id)?;
    let terms = context.terms(table.terms(), Sale::Timetable)?;
    let presale_days = source.number(&table.presale_days, 0..=366)?.unwrap_or(15);
    classes::check_count(source, Sale::Timetable, &table.id, &table.class)?;
    let encoding = context.encoding(fields.encoding)?;
    let options = options(context, table)?;

    let folder = unpacker.folder(source.text(&table.gtfs)?, gtfs::STOP_TIMES, encoding)?;
    let mut feed = Feed::read(&folder, options)?;
    let stop_codes = std::mem::take(&mut feed.stop_codes);
    let stops = &StopNames::new(feed.stops(), &stop_codes);
    let mut makeups = Makeups {
        context,
        tables: &table.class,
        scopes: &Scopes::new(context, &table.class, &feed)?,
        stops,
        labels: Labels::new(context, fields.blocked),
        fare_tables: FareTables::new(context, encoding),
        lists: Vec::new(),
        numbers: Default::default(),
        rosters: Default::default(),
    };
    let trains = trains(&feed, &mut makeups, table)?;
    if trains.is_empty() {
        let problem = "no trip has both a class and two stops; check the feed and any `routes`";
        return Err(source.error(&table.gtfs, problem));
    }
    makeups.labels.check_all_found()?;
    let mut network = feed.into_network(trains);
    let sale_times = match &table.stations {
        Some(path) => {
            let path = source.text(path)?;
            stations::annotate(unpacker, path, encoding, &mut network.stops, &stop_codes)?
        }
        None => vec![None; network.stops.len()],
    };
    let used = network.trains.iter_mut().flat_map(|train| {
        [&mut train.makeup].into_iter().chain(train.dated.iter_mut().map(|dated| &mut dated.1))
    });
    let timetable = Timetable {
        id,
        name,
        presale_days,
        makeups: gtfs::keep_used(makeups.lists, used),
        hours: hours::hours(context, table, &terms, &network, stops, &sale_times)?,
        terms,
        network,
        fare_tables: makeups.fare_tables.tables,
    };
    hours::check_draw(source, table, &timetable)?;
    Ok(timetable)
}

fn options(context: &Context, table: &TimetableTable) -> Result<Options> {
    let source = context.source;
    let unit = |field| source.lookup(field, Unit::named, "\"km\", \"m\", \"mi\" or \"ft\"");
    let mut priced_by_distance = false;
    for class in &table.class {
        priced_by_distance |=
            class.bands.is_some() || context.price(&class.price_per_km)? > Some(Amount::ZERO);
    }
    Ok(Options {
        zone: context.zone.clone(),
        merge_identical_trips: source.flag_or(&table.merge_identical_trips, true)?,
        unit: table.distance_unit.as_ref().map(unit).transpose()?,
        priced_by_distance,
    })
}

/// The trains that have something to sell, with their make-ups.
fn trains(feed: &Feed, makeups: &mut Makeups, table: &TimetableTable) -> Result<Vec<Train>> {
    // The classes of a route are checked even while it has no trips.
    for route in 0..feed.routes.len() {
        makeups.roster(route as u32, &[])?;
    }
    let (scopes, trips) = (makeups.scopes, feed.trips.iter().enumerate());
    let sells =
        trips.map(|(at, trip)| Ok(makeups.roster(trip.route, &scopes.naming(&[at]))?.sells));
    let (mut trains, mut dated) = (Vec::new(), 0);
    for (mut train, trips) in feed.trains(&sells.collect::<Result<Vec<_>>>()?) {
        let named = scopes.naming(&trips);
        let rosters = trips.iter().map(|&trip| makeups.roster(feed.trips[trip].route, &named));
        let rosters = rosters.collect::<Result<Vec<_>>>()?;
        // A train on several routes must not sell seats that it may not have.
        let smallest = rosters.iter().filter(|r| r.sells).min_by_key(|roster| roster.places);
        let Some(roster) = smallest else { continue };
        dated += roster.dated.len();
        if dated > MOST_DATED {
            let problem = format!("`dates` change make-ups over {} times", grouped(MOST_DATED));
            let problem = problem + "; narrow them with `routes` or `trips`";
            return Err(makeups.context.source.error(&table.id, problem));
        }
        (train.makeup, train.dated) = (roster.usual, roster.dated.clone());
        trains.push(train);
    }
    Ok(trains)
}
