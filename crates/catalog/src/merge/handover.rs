//! Hands each run's key to the new train that makes that run. Offers are named by key and date, so
//! that train has its tickets. One that gets several keys is listed once for each.

use std::cmp::Reverse;
use std::hash::Hash;

use hashbrown::HashMap;
use onsale_engine::catalog::{Network, Train, Trip};
use onsale_engine::values::Id;
use smallvec::SmallVec;

use super::days::{Calendar, Days};
use super::succession::{Schedule, forebears};
use crate::gtfs::Keys;

/// A run's orders may leave memory a day after it ends. If a later end could reopen it then, its
/// seats would look free.
const LONGEST_DELAY: u32 = 24 * 3600;

/// A train's keys, each with the dates that it is for.
type Parts = SmallVec<[(Id, Days); 1]>;

pub(super) fn inherit_keys(old: &Network, new: &mut Network) {
    let calendar = Calendar::of(new);
    let mut handover = Handover::new(old, new, &calendar);
    handover.keep_unchanged();
    handover.follow_numbers(|_| ());
    // A number may be on several trains a day, such as one each way.
    handover.follow_numbers(|Schedule(network, train)| {
        let ends = [0, train.calls.len() - 1];
        ends.map(|call| &network.station(train.calls[call].stop).id)
    });
    let parts = handover.finish();

    let mut more = Vec::new();
    for (train, mut parts) in new.trains.iter_mut().zip(parts) {
        if let [(key, _)] = &parts[..] {
            train.key = key.clone();
            continue;
        }
        parts.sort_by_cached_key(|(key, days)| (Reverse(days.count()), key.clone()));
        let whole = train.clone();
        let mut listed = parts.into_iter().map(|(key, days)| {
            let mut trips = Vec::new();
            for trip in &whole.trips {
                for service in calendar.days([trip]).and(&days).services() {
                    trips.push(Trip { service: new.services.len() as u32, ..trip.clone() });
                    new.services.push(service);
                }
            }
            Train { key, trips, ..whole.clone() }
        });
        *train = listed.next().expect("each train has a key");
        more.extend(listed);
    }
    new.trains.append(&mut more);
}

struct Handover<'a> {
    old: &'a Network,
    new: &'a Network,
    old_calendar: Calendar,
    new_calendar: &'a Calendar,
    /// For each old train, the dates that nothing has taken over yet.
    left: Vec<Days>,
    /// For each new train, the dates that have no key yet.
    open: Vec<Days>,
    parts: Vec<Parts>,
}

impl<'a> Handover<'a> {
    fn new(old: &'a Network, new: &'a Network, new_calendar: &'a Calendar) -> Handover<'a> {
        let old_calendar = Calendar::of(old);
        let left = old.trains.iter().map(|train| old_calendar.days(&train.trips)).collect();
        let open = new.trains.iter().map(|train| new_calendar.days(&train.trips)).collect();
        let parts = vec![Parts::new(); new.trains.len()];
        Handover { old, new, old_calendar, new_calendar, left, open, parts }
    }

    fn may_follow(&self, was: usize, is: usize) -> bool {
        let ends = |train: &Train| train.calls.last().map_or(0, |call| call.arrives);
        ends(&self.new.trains[is]) < ends(&self.old.trains[was]) + LONGEST_DELAY
    }

    fn give(&mut self, is: usize, key: &Id, days: Days) {
        self.open[is] = self.open[is].without(&days);
        match self.parts[is].iter_mut().find(|part| part.0 == *key) {
            Some(part) => part.1 = part.1.or(&days),
            None => self.parts[is].push((key.clone(), days)),
        }
    }

    /// New train `is` takes over the runs of old train `was` on the dates that both have to spare.
    fn take_over(&mut self, was: usize, is: usize, only: Option<&Days>) {
        let days = self.left[was].and(&self.open[is]);
        let days = only.map(|only| days.and(only)).unwrap_or(days);
        if !days.is_empty() && self.may_follow(was, is) {
            self.left[was] = self.left[was].without(&days);
            self.give(is, &self.old.trains[was].key, days);
        }
    }

    fn keep_unchanged(&mut self) {
        let (old, new) = (self.old, self.new);
        let mut same = HashMap::<_, SmallVec<[usize; 1]>>::new();
        for (was, train) in old.trains.iter().enumerate() {
            for trip in &train.trips {
                same.entry((Schedule(old, train), &trip.id)).or_default().push(was);
            }
        }
        for (is, train) in new.trains.iter().enumerate() {
            let known = train.trips.iter().filter_map(|t| same.get(&(Schedule(new, train), &t.id)));
            known.flatten().for_each(|&was| self.take_over(was, is, None));
        }
    }

    /// Goes by a number on the dates when only one train has it, among those alike in `route`.
    fn follow_numbers<R: Hash + Eq + Copy>(&mut self, route: impl Fn(Schedule<'a>) -> R) {
        if self.open.iter().all(Days::is_empty) {
            return;
        }
        let before = sole_bearers(self.old, &self.old_calendar, &route);
        let after = sole_bearers(self.new, self.new_calendar, &route);
        let mut pairs = Vec::new();
        for (number, bearers) in &after {
            for (is, own) in bearers.iter().filter(|(is, _)| !self.open[*is].is_empty()) {
                let earlier = before.get(number).into_iter().flatten();
                let shared = earlier.map(|(was, days)| (*is, *was, days.and(own)));
                pairs.extend(shared.filter(|pair| !pair.2.is_empty()));
            }
        }
        pairs.sort_by_key(|&(is, was, _)| (is, was));
        pairs.iter().for_each(|(is, was, days)| self.take_over(*was, *is, Some(days)));
    }

    /// Gives the dates that are still open to the key of the train's forebear, to another of its
    /// keys, or to a new one.
    fn finish(mut self) -> Vec<Parts> {
        let (old, mut forebears) = (self.old, forebears(self.old, self.new));
        for (is, forebear) in forebears.iter_mut().enumerate() {
            *forebear = forebear.filter(|&was| self.may_follow(was, is));
            forebear.inspect(|&was| self.take_over(was, is, None));
        }
        // The runs of removed trains stay taken, or their tickets would pass to a stranger.
        let (mut keys, mut taken) = (Keys::with_capacity(old.trains.len()), HashMap::new());
        for train in &old.trains {
            let days = taken.entry(train.key.clone()).or_insert_with(|| {
                keys.claim(train.key.clone());
                Days::default()
            });
            *days = days.or(&self.old_calendar.days(&train.trips));
        }
        for (is, forebear) in forebears.into_iter().enumerate() {
            let inherited = forebear.map(|was| &old.trains[was].key);
            let own: Vec<Id> = self.parts[is].iter().map(|part| part.0.clone()).collect();
            for key in inherited.into_iter().chain(&own) {
                let taken = taken.get_mut(key).expect("it is an old train's");
                let days = self.open[is].without(taken);
                if !days.is_empty() {
                    *taken = taken.or(&days);
                    self.give(is, key, days);
                }
            }
            let rest = self.open[is].clone();
            if !rest.is_empty() || self.parts[is].is_empty() {
                // A train that never runs is in nobody's way.
                let key = inherited.filter(|_| rest.is_empty()).cloned();
                let key = key.unwrap_or_else(|| keys.claim(self.new.trains[is].key.clone()));
                self.give(is, &key, rest);
            }
        }
        self.parts
    }
}

/// For each number and route, the trains that have it, with the dates on which no other does.
fn sole_bearers<'a, R: Hash + Eq + Copy>(
    network: &'a Network,
    calendar: &Calendar,
    route: impl Fn(Schedule<'a>) -> R,
) -> HashMap<(&'a Id, R), Vec<(usize, Days)>> {
    let mut all = HashMap::<_, Vec<(usize, Days)>>::new();
    for (index, train) in network.trains.iter().enumerate() {
        let route = route(Schedule(network, train));
        for trip in &train.trips {
            let (bearers, days) =
                (all.entry((&trip.name, route)).or_default(), calendar.days([trip]));
            match bearers.last_mut().filter(|last| last.0 == index) {
                Some(last) => last.1 = last.1.or(&days),
                None => bearers.push((index, days)),
            }
        }
    }
    for bearers in all.values_mut().filter(|bearers| bearers.len() > 1) {
        let (mut once, mut twice) = (Days::default(), Days::default());
        for (_, days) in &*bearers {
            (twice, once) = (twice.or(&once.and(days)), once.or(days));
        }
        bearers.retain_mut(|(_, days)| {
            *days = days.without(&twice);
            !days.is_empty()
        });
    }
    all
}

/// For each train of `new`, the trains of `old` whose runs it has, once keys are inherited.
pub(super) fn predecessors(old: &Network, new: &Network) -> Vec<SmallVec<[usize; 1]>> {
    let mut by_key = HashMap::<&Id, SmallVec<[usize; 1]>>::new();
    for (was, train) in old.trains.iter().enumerate() {
        by_key.entry(&train.key).or_default().push(was);
    }
    let (before, after) = (Calendar::of(old), Calendar::of(new));
    let of_train = |train: &Train| {
        let mut all = by_key.get(&train.key).cloned().unwrap_or_default();
        if let [first, _, ..] = all[..] {
            let own = after.days(&train.trips);
            all.retain(|was| !before.days(&old.trains[*was].trips).and(&own).is_empty());
            if all.is_empty() {
                all.push(first);
            }
        }
        all
    };
    new.trains.iter().map(of_train).collect()
}
