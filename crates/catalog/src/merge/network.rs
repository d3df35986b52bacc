//! Counts how the trains and stops of two networks differ.

use hashbrown::{HashMap, HashSet};
use onsale_engine::catalog::{Network, Stop, Train, Trip};
use onsale_engine::values::Id;

use super::succession::Schedule;
use crate::words::{counted, grouped};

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
        &old.trains,
        &new.trains,
        |train| &train.key,
        |before, after| train_changes(Schedule(old, before), Schedule(new, after)),
    );
    let stops = tally(
        "stop",
        &old.stops,
        &new.stops,
        |stop| &stop.id,
        |before, after| stop_changes((old, before), (new, after)),
    );
    trains.into_iter().chain(stops)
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
        ("renumbered", differ(both, |_, trip| (&trip.id, &trip.name))),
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

/// Like `12 trains added, 3 removed, 40 retimed`, or none if nothing differs.
fn tally<T, const N: usize>(
    noun: &str,
    old: &[T],
    new: &[T],
    id: impl Fn(&T) -> &Id,
    changes: impl Fn(&T, &T) -> [(&'static str, bool); N],
) -> Option<String> {
    let before: HashMap<&Id, &T> = old.iter().map(|item| (id(item), item)).collect();
    let (mut kept, mut counts) = (0, [("", 0); N]);
    for (old, new) in new.iter().filter_map(|item| Some((before.get(id(item))?, item))) {
        kept += 1;
        for (count, (label, changed)) in counts.iter_mut().zip(changes(old, new)) {
            *count = (label, count.1 + usize::from(changed));
        }
    }
    let counts =
        [("added", new.len() - kept), ("removed", old.len() - kept)].into_iter().chain(counts);
    let mut counts = counts.filter(|&(_, count)| count > 0);
    let first = counts.next().map(|(label, count)| format!("{} {label}", counted(count, noun)))?;
    Some(counts.fold(first, |line, (label, count)| format!("{line}, {} {label}", grouped(count))))
}
