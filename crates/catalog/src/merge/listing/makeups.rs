//! Describes how the classes of trains differ. Make-ups have no names, so they are compared through
//! the trains that have them.

use std::collections::{BTreeMap, BTreeSet};

use hashbrown::HashMap;
use onsale_engine::catalog::{Timetable, Train};
use onsale_engine::values::{Amount, Day, Id};

use super::{class, distinct, period};
use crate::merge::handover::predecessors;
use crate::merge::network::some_of;
use crate::words::{counted, grouped};

/// A make-up of the old timetable, and one of the new.
type Pair = (u32, u32);

pub(super) fn differences(old: &Timetable, new: &Timetable) -> Vec<String> {
    let (mut usual, mut dated) = (BTreeMap::<Pair, Vec<&str>>::new(), BTreeSet::new());
    for (train, before) in new.network.trains.iter().zip(predecessors(&old.network, &new.network)) {
        for was in before.into_iter().map(|was| &old.network.trains[was]) {
            usual.entry((was.makeup, train.makeup)).or_default().push(&train.trips[0].name);
            dated.extend(dated_pairs(was, train));
        }
    }
    let pairs: BTreeSet<Pair> = usual.keys().copied().chain(dated.iter().map(|d| d.1)).collect();
    let mut prices = HashMap::new();
    let changes: HashMap<Pair, Vec<String>> =
        pairs.iter().map(|&pair| (pair, compare(old, new, pair, &mut prices))).collect();

    let mut lines = Vec::new();
    for (pair, trains) in &usual {
        // Trains that were alike and now differ have to be named.
        let alike =
            || usual.range((pair.0, 0)..=(pair.0, u32::MAX)).map(|(pair, _)| &changes[pair]);
        lines.extend(changes[pair].iter().map(
            |line| match alike().all(|all| all.contains(line)) {
                true => line.clone(),
                false => format!("on {}: {line}", some_of(trains)),
            },
        ));
    }
    let everyday: BTreeSet<String> = lines.iter().cloned().collect();
    for (days, pair) in &dated {
        let own = changes[pair].iter().filter(|line| !everyday.contains(*line));
        lines.extend(own.map(|line| format!("on {}: {line}", period(days))));
    }
    let on_new_trains = new.makeups.iter().zip(0..).filter(|&(makeup, index)| {
        !pairs.iter().any(|pair| pair.1 == index) && !old.makeups.contains(makeup)
    });
    let classes = on_new_trains.flat_map(|(makeup, _)| makeup);
    lines.extend(classes.map(|own| class::summary(own, new.terms.currency)));
    distinct(lines.into_iter()).collect()
}

/// The periods in which either train does not have its usual make-up.
fn dated_pairs(old: &Train, new: &Train) -> Vec<((Day, Day), Pair)> {
    let periods = old.dated.iter().chain(&new.dated);
    let turns: BTreeSet<Day> =
        periods.flat_map(|(days, _)| [days.first, days.last.plus(1)]).collect();
    let spans = turns.iter().zip(turns.iter().skip(1)).map(|(&first, next)| {
        ((first, next.plus(-1)), (old.makeup_on(first), new.makeup_on(first)))
    });
    spans.filter(|(_, pair)| *pair != (old.makeup, new.makeup)).collect()
}

/// `prices` remembers what was found for each pair of fare tables.
fn compare(
    old: &Timetable,
    new: &Timetable,
    pair: Pair,
    prices: &mut HashMap<(u32, u32), Option<String>>,
) -> Vec<String> {
    let (before, after) = (&old.makeups[pair.0 as usize], &new.makeups[pair.1 as usize]);
    let mut lines = class::differences(
        (before, &old.terms, &old.network.zone),
        (after, &new.terms, &new.network.zone),
    );
    for class in after {
        let was = before.iter().find(|was| was.id == class.id).and_then(|was| was.tariff.table);
        let Some(tables) = was.zip(class.tariff.table) else { continue };
        let change =
            prices.entry(tables).or_insert_with(|| fare_changes((old, tables.0), (new, tables.1)));
        lines.extend(
            change.iter().map(|change| format!("class {}: fare_table has {change}", class.id)),
        );
    }
    lines
}

/// Like `2 prices changed, 1 added`.
fn fare_changes(old: (&Timetable, u32), new: (&Timetable, u32)) -> Option<String> {
    let [old, new] = [old, new].map(|(timetable, table)| -> HashMap<[&Id; 2], Amount> {
        let id = |stop: u32| &timetable.network.stops[stop as usize].id;
        let rows = timetable.fare_tables[table as usize].0.iter();
        rows.map(|&(from, to, price)| ([id(from), id(to)], price)).collect()
    });
    let kept = new.keys().filter(|pair| old.contains_key(*pair)).count();
    let same = new.iter().filter(|(pair, price)| old.get(*pair) == Some(price)).count();
    let counts =
        [(kept - same, "changed"), (new.len() - kept, "added"), (old.len() - kept, "removed")];
    let told = counts.into_iter().filter(|&(count, _)| count > 0).enumerate().map(
        |(at, (count, verb))| {
            format!("{} {verb}", if at == 0 { counted(count, "price") } else { grouped(count) })
        },
    );
    Some(told.collect::<Vec<_>>().join(", ")).filter(|line| !line.is_empty())
}
