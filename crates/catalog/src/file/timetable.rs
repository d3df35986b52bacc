//! `[[timetable]]`: a feed, and the classes that its trains carry.

use hashbrown::HashMap;
use onsale_engine::catalog::{Class, Door, Moment, Timetable};
use onsale_engine::values::Amount;

use super::Context;
use super::classes::{self, Plan};
use super::sale::Sale;
use super::schema::TimetableTable;
use super::source::Source;
use crate::error::Result;
use crate::gtfs::{self, Feed, Options, Route, Unit};
use crate::stations;
use crate::words::{duration, grouped, quoted};

const MOST_MAKEUPS: usize = 1000;

pub(super) fn compile(context: &Context, table: &TimetableTable) -> Result<Timetable> {
    let (source, unpacker) = (context.source, context.unpacker);
    let id = source.id(&table.id)?;
    let name = source.name(table.name.as_ref(), &id)?;
    let terms = context.terms(table.terms(), Sale::Timetable)?;
    let presale_days = source.number(&table.presale_days, 0..=366)?.unwrap_or(15);
    let plans = classes::plan(context, Sale::Timetable, &table.id, &table.class)?;
    let encoding = context.encoding(table.terms().encoding)?;
    let options = options(context, table, &plans)?;

    let folder = unpacker.folder(source.text(&table.gtfs)?, gtfs::STOP_TIMES, encoding)?;
    let mut feed = Feed::read(&folder, options)?;
    let (makeups, makeup_of_route) = makeups(source, &plans, &feed.routes)?;
    let stop_codes = std::mem::take(&mut feed.stop_codes);
    let mut network = feed.into_network(&makeup_of_route);
    if network.trains.is_empty() {
        let problem = "no trip has both a class and two stops; check the feed and any `routes`";
        return Err(source.error(&table.gtfs, problem));
    }
    if let Some(path) = &table.stations {
        stations::annotate(
            unpacker,
            source.text(path)?,
            encoding,
            &mut network.stops,
            &stop_codes,
        )?;
    }
    let makeups =
        gtfs::keep_used(makeups, network.trains.iter_mut().map(|train| &mut train.makeup));
    let timetable = Timetable {
        id,
        name,
        terms,
        presale_days,
        makeups,
        network,
        hours: Default::default(),
        fare_tables: Vec::new(),
    };
    check_draw(source, table, &timetable)?;
    Ok(timetable)
}

/// A run's sale opens at midnight, `presale_days - 1` days before its date.
fn check_draw(source: Source, table: &TimetableTable, timetable: &Timetable) -> Result<()> {
    let (Door::Draw { closes: Moment::FromOpening(closes), .. }, Some(field), Some(days)) = (
        timetable.terms.admission.door,
        table.terms().draw_closes,
        timetable.presale_days.checked_sub(1),
    ) else {
        return Ok(());
    };
    let departures = timetable.network.trains.iter().map(|train| train.calls[0].departs);
    let shortest_sale = u32::from(days) * 86_400 + departures.min().unwrap_or(0);
    if closes.unsigned_abs() < shortest_sale {
        return Ok(());
    }
    let problem = format!(
        "the earliest train leaves {} after its sale opens; close the draw sooner, or raise \
         `presale_days`",
        duration(shortest_sale)
    );
    Err(source.error(field, problem))
}

fn options(context: &Context, table: &TimetableTable, plans: &[Plan]) -> Result<Options> {
    let source = context.source;
    let unit = |field| source.lookup(field, Unit::named, "\"km\", \"m\", \"mi\" or \"ft\"");
    let merge = table.merge_identical_trips.as_ref().map(|field| source.flag(field));
    Ok(Options {
        zone: context.zone.clone(),
        merge_identical_trips: merge.unwrap_or(Ok(true))?,
        unit: table.distance_unit.as_ref().map(unit).transpose()?,
        priced_by_distance: plans.iter().any(|plan| plan.class.price_per_km > Amount::ZERO),
    })
}

type Makeups = Vec<Vec<Class>>;

/// The distinct lists of classes, and which one each route has. Those with fewer seats come
/// first, so that a train with a choice gets the smaller.
fn makeups(
    source: Source,
    plans: &[Plan],
    routes: &[Route],
) -> Result<(Makeups, Vec<Option<u32>>)> {
    let plans_of_route = plans_by_route(source, plans, routes)?;
    let mut lists: Vec<&Vec<u16>> = plans_of_route.iter().filter(|list| !list.is_empty()).collect();
    lists.sort_unstable();
    lists.dedup();
    let chosen = |list: &[u16]| list.iter().map(|&i| &plans[usize::from(i)]).collect::<Vec<_>>();
    if let Some(list) = lists.get(MOST_MAKEUPS) {
        let problem = format!("`routes` make over {} lists of classes", grouped(MOST_MAKEUPS));
        return Err(source.error(&chosen(list)[0].table.id, problem + "; split the timetable"));
    }
    let size = |plan: &Plan| u64::from(plan.class.capacity.size());
    lists.sort_by_cached_key(|list| chosen(list).into_iter().map(size).sum::<u64>());
    let makeups = lists.iter().map(|list| classes::arrange(source, chosen(list).into_iter()));
    let makeups = makeups.collect::<Result<_>>()?;
    let numbers: HashMap<&Vec<u16>, u32> = lists.into_iter().zip(0..).collect();
    Ok((makeups, plans_of_route.iter().map(|list| numbers.get(&list).copied()).collect()))
}

/// For each route, the indexes of the classes that its trips carry.
fn plans_by_route(source: Source, plans: &[Plan], routes: &[Route]) -> Result<Vec<Vec<u16>>> {
    let mut named: HashMap<&str, Vec<usize>> = HashMap::new();
    for (index, route) in routes.iter().enumerate() {
        named.entry(&route.short_name).or_default().push(index);
    }
    // An id wins over a short name, or a route whose id is another's name could not be chosen.
    named.extend(routes.iter().enumerate().map(|(index, route)| (&*route.id, vec![index])));

    let mut lists = vec![Vec::new(); routes.len()];
    for (plan, number) in plans.iter().zip(0..) {
        let Some(fields) = &plan.table.routes else {
            lists.iter_mut().for_each(|list| list.push(number));
            continue;
        };
        if fields.get_ref().is_empty() {
            return Err(source.error(fields, "the list is empty; name a route, or remove the key"));
        }
        for field in fields.get_ref() {
            let name = source.text(field)?;
            let found = named.get(name).ok_or_else(|| {
                let remedy = "use a route_id or route_short_name from routes.txt";
                source.error(field, format!("no route {}; {remedy}", quoted(name)))
            })?;
            for &route in found {
                if lists[route].last() != Some(&number) {
                    lists[route].push(number);
                }
            }
        }
    }
    Ok(lists)
}
