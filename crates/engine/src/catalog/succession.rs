//! What the next catalog changes for the tickets that are out.
//!
//! A railway has tickets for a hundred thousand runs, and a new timetable leaves nearly all of them
//! alone. Comparing each train once keeps the writer from looking at every run.

use hashbrown::HashMap;

use super::{Call, Capacity, Catalog, Class, Run, Timetable, Train};
use crate::values::Day;

/// A run that ends within a day of when it did cannot have been over for days.
const MOST_SHIFT_SECONDS: u32 = 86_400;

/// The most that may differ for an offer's tickets.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Impact {
    /// Every claim has its place where it was.
    Times,
    Places,
}

pub(crate) struct Succession<'a> {
    catalogs: [&'a Catalog; 2],
    /// By timetable and key, the trains whose claims keep their places on any date that both run.
    kept: HashMap<(&'a str, &'a str), Kept<'a>>,
}

struct Kept<'a> {
    impact: Option<Impact>,
    /// Both versions, if their calendars differ.
    calendars: Option<[Version<'a>; 2]>,
}

#[derive(Clone, Copy)]
struct Version<'a> {
    timetable: &'a Timetable,
    train: &'a Train,
}

impl<'a> Succession<'a> {
    pub fn new(old: &'a Catalog, new: &'a Catalog) -> Succession<'a> {
        let mut kept = HashMap::new();
        for (before, old_keys) in old.timetables.iter().zip(&old.train_by_key) {
            let mut successors = new.timetables.iter().zip(&new.train_by_key);
            let Some((after, new_keys)) = successors.find(|(after, _)| after.id == before.id)
            else {
                continue;
            };
            if old.shares_listing(new, &before.id)
                || before.network.zone != after.network.zone
                || before.terms.currency != after.terms.currency
            {
                continue;
            }
            let mut makeups = HashMap::new();
            let mut keeps_places = |old: u32, new: u32| {
                *makeups.entry((old, new)).or_insert_with(|| {
                    keeps_places(&before.makeups[old as usize], &after.makeups[new as usize])
                })
            };
            for (key, trains) in old_keys {
                // Trains that stand in for each other are looked at run by run.
                if let ([old], Some([new])) = (&trains[..], new_keys.get(key).map(|new| &new[..])) {
                    let versions = [(before, old), (after, new)].map(|(timetable, &train)| {
                        Version { timetable, train: &timetable.network.trains[train as usize] }
                    });
                    let train = Kept::of(versions, &mut keeps_places);
                    kept.extend(train.map(|train| ((before.id.as_str(), key.as_str()), train)));
                }
            }
        }
        Succession { catalogs: [old, new], kept }
    }

    pub fn impact_on(&self, offer: &str) -> Option<Impact> {
        let train = offer
            .split_once('~')
            .and_then(|(timetable, rest)| self.kept.get(&(timetable, rest.split_once('~')?.0)));
        match train {
            Some(Kept { impact, calendars: None }) => *impact,
            Some(Kept { impact, calendars: Some([old, new]) })
                if Run::parse_id(offer).is_some_and(|id| old.runs(id.2).eq(new.runs(id.2))) =>
            {
                *impact
            }
            None if self.catalogs[0].shares_listing(self.catalogs[1], offer) => None,
            _ => Some(Impact::Places),
        }
    }
}

impl<'a> Kept<'a> {
    fn of(
        versions: [Version<'a>; 2],
        mut keeps_places: impl FnMut(u32, u32) -> bool,
    ) -> Option<Kept<'a>> {
        let [old, new] = versions.map(|version| version.train);
        let [before, after] = versions.map(|version| &version.timetable.network);
        let is_same_call = |a: &Call, b: &Call| {
            before.station(a.stop).id == after.station(b.stop).id
                && a.arrives.abs_diff(b.arrives) < MOST_SHIFT_SECONDS
        };
        let is_kept = all_pairs(&old.calls, &new.calls, is_same_call)
            && all_pairs(&old.trips, &new.trips, |a, b| a.access == b.access)
            && keeps_places(old.makeup, new.makeup)
            && all_pairs(&old.dated, &new.dated, |a, b| a.0 == b.0 && keeps_places(a.1, b.1));
        let has_same_times = all_pairs(&old.calls, &new.calls, |a, b| {
            (a.arrives, a.departs) == (b.arrives, b.departs)
        });
        let has_same_dates = all_pairs(&old.trips, &new.trips, |a, b| {
            before.services[a.service as usize] == after.services[b.service as usize]
        });
        is_kept.then(|| Kept {
            impact: (!has_same_times).then_some(Impact::Times),
            calendars: (!has_same_dates).then_some(versions),
        })
    }
}

impl Version<'_> {
    /// For each of its numbers, whether it runs on `day`.
    fn runs(&self, day: Day) -> impl Iterator<Item = bool> {
        let services = &self.timetable.network.services;
        self.train.trips.iter().map(move |trip| services[trip.service as usize].runs_on(day))
    }
}

fn all_pairs<T>(old: &[T], new: &[T], mut holds: impl FnMut(&T, &T) -> bool) -> bool {
    old.len() == new.len() && old.iter().zip(new).all(|(a, b)| holds(a, b))
}

fn keeps_places(old: &[Class], new: &[Class]) -> bool {
    old.iter().all(|before| {
        new.iter().find(|after| after.id == before.id).is_some_and(|after| {
            let keeps_seats = match (&before.capacity, &after.capacity) {
                (Capacity::Counted(_), Capacity::Counted(_)) => true,
                (Capacity::Numbered(old), Capacity::Numbered(new)) => new.extends(old),
                _ => false,
            };
            keeps_seats
                && before.capacity.size() <= after.capacity.size()
                && before.bounds.shared == after.bounds.shared
        })
    })
}
