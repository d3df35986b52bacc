//! Counts how the trains and stops of two networks differ.

use hashbrown::{HashMap, HashSet};
use onsale_engine::catalog::{Network, Stop, Timetable, Train, Trip};
use onsale_engine::values::Id;

use super::handover::predecessors;
use super::succession::Schedule;
use crate::words::{counted, grouped, short_clock};

/// How many trains or stops are named for each kind of change.
const NAMED: usize = 5;

pub(super) fn summary(network: &Network) -> String {
    let trips = network.trains.iter().flat_map(|train| &train.trips);
    let numbers = trips.map(|trip| &trip.name).collect::<HashSet<_>>().len();
    let (trains, stops) = (network.trains.len(), network.stops.len());
    let numbers = counted(numbers, "number");
    format!("{} ({numbers}), {}", counted(trains, "train"), counted(stops, "stop"))
}

pub(super) fn differences(old: &Network, new: &Network) -> impl Iterator<Item = String> {
    let trains = tally(
        "train",
        [&old.trains, &new.trains],
        predecessors(old, new),
        |train| &train.trips[0].name,
        |before, after| train_changes(Schedule(old, before), Schedule(new, after)),
    );
    let known: HashMap<&Id, usize> = old.stops.iter().map(|stop| &stop.id).zip(0..).collect();
    let stops = tally(
        "stop",
        [&old.stops, &new.stops],
        new.stops.iter().map(|stop| known.get(&stop.id).copied()),
        |stop| &stop.id,
        |before, after| stop_changes((old, before), (new, after)),
    );
    trains.into_iter().chain(stops)
}

/// Like `G1, G3, G5, G7, G9, …`.
pub(super) fn some_of(names: &[&str]) -> String {
    let more = if names.len() > NAMED { ", …" } else { "" };
    names[..names.len().min(NAMED)].join(", ") + more
}

/// The stops whose sale times change in another way than the timetable's.
pub(super) fn sale_times(old: &Timetable, new: &Timetable) -> Option<String> {
    let [before, after] = [old, new].map(|timetable| -> HashMap<&Id, u32> {
        let Timetable { hours, network, .. } = timetable;
        let later = hours.later.iter();
        later.map(|&(stop, by)| (&network.stops[stop as usize].id, hours.opens + by)).collect()
    });
    let changes = new.network.stops.iter().filter_map(|Stop { id, .. }| {
        let (was, is) = (before.get(id), after.get(id));
        let time = |own: Option<&u32>, of: &Timetable| short_clock(*own.unwrap_or(&of.hours.opens));
        let (was_at, is_at) = (time(was, old), time(is, new));
        (was.or(is).is_some() && was_at != is_at).then(|| format!("{id} {was_at} -> {is_at}"))
    });
    let changes: Vec<String> = changes.collect();
    let named = some_of(&changes.iter().map(String::as_str).collect::<Vec<_>>());
    (!changes.is_empty())
        .then(|| format!("sale times change at {} ({named})", counted(changes.len(), "stop")))
}

fn train_changes(old: Schedule, new: Schedule) -> [(&'static str, bool); 6] {
    fn differ<'a, T: PartialEq>(
        [old, new]: [Schedule<'a>; 2],
        of_trip: impl Fn(&'a Network, &'a Trip) -> T,
    ) -> bool {
        let [old, new] = [old, new].map(|Schedule(network, train)| {
            let mut values: Vec<T> = train.trips.iter().map(|t| of_trip(network, t)).collect();
            values.dedup();
            values
        });
        old != new
    }
    let metres = |train: &Train| train.calls.iter().map(|call| call.metres).collect::<Vec<_>>();
    let (both, same_stops) = ([old, new], old.stops().eq(new.stops()));
    [
        ("with other stops", !same_stops),
        ("retimed", same_stops && !old.times().eq(new.times())),
        ("renumbered", differ(both, |_, trip| &trip.name)),
        ("with other dates", differ(both, |network, t| &network.services[t.service as usize])),
        ("with other boarding rules", same_stops && differ(both, |_, trip| &trip.access)),
        ("with other distances", same_stops && metres(old.1) != metres(new.1)),
    ]
}

fn stop_changes(old: (&Network, &Stop), new: (&Network, &Stop)) -> [(&'static str, bool); 4] {
    let [old_parent, new_parent] =
        [old, new].map(|(network, stop)| stop.parent.map(|at| &network.stops[at as usize].id));
    let (old, new) = (old.1, new.1);
    let [old_names, new_names] = [old, new].map(|s| (&s.city, &s.pinyin, &s.short_forms));
    [
        ("renamed", old.name != new.name),
        ("in another station", old_parent != new_parent),
        ("in another time zone", old.zone != new.zone),
        ("with other search names", old_names != new_names),
    ]
}

/// Like `12 trains added (G1, G3, G5, …), 1 removed (G9)`, or none if nothing differs.
/// `before` has, for each new item, the old ones that it continues.
fn tally<T, const N: usize>(
    noun: &str,
    [old, new]: [&[T]; 2],
    before: impl IntoIterator<Item: IntoIterator<Item = usize>>,
    name: impl Fn(&T) -> &str,
    changes: impl Fn(&T, &T) -> [(&'static str, bool); N],
) -> Option<String> {
    let mut continued = vec![false; old.len()];
    let (mut added, mut changed) = (Vec::new(), [const { ("", Vec::new()) }; N]);
    for (item, before) in new.iter().zip(before) {
        let before = before.into_iter().inspect(|&was| continued[was] = true);
        let all = before
            .map(|was| changes(&old[was], item))
            .reduce(|one, other| std::array::from_fn(|at| (one[at].0, one[at].1 || other[at].1)));
        let Some(all) = all else {
            added.push(name(item));
            continue;
        };
        for (group, (label, differs)) in changed.iter_mut().zip(all) {
            group.0 = label;
            group.1.extend(differs.then(|| name(item)));
        }
    }
    let removed = old.iter().zip(continued).filter(|(_, is)| !is).map(|(item, _)| name(item));
    let removed = removed.collect();
    let groups = [("added", added), ("removed", removed)].into_iter().chain(changed);
    let told = groups.filter(|(_, names)| !names.is_empty()).enumerate().map(
        |(at, (label, mut names))| {
            let count = if at == 0 { counted(names.len(), noun) } else { grouped(names.len()) };
            // The departures of a frequency share a name.
            names.dedup();
            format!("{count} {label} ({})", some_of(&names))
        },
    );
    Some(told.collect::<Vec<_>>().join(", ")).filter(|line| !line.is_empty())
}
