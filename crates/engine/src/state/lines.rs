//! The orders that are not decided, by offer: a paused sale's queue, a draw's entries, and the
//! lines of those who missed it.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound;

use hashbrown::{HashMap, HashSet};
use indexset::BTreeSet as RankedSet;

use super::agenda::Agenda;
use crate::records::{CallRef, DrawPage, Order, Status};
use crate::stock::Crowd;
use crate::values::{Id, Serial, Time};

#[derive(Default)]
pub(crate) struct Lines {
    offers: HashMap<Id, Undecided>,
    pages: HashMap<Id, BTreeMap<u32, DrawPage>>,
    /// How many orders are queued in all.
    pub queued: u32,
    /// The offers whose lines or queue may be able to move.
    pub due: Agenda,
    pub draws_due: Agenda,
    alarms: BTreeSet<(Time, Id)>,
    unpublished: HashSet<Id>,
}

struct Undecided {
    /// By priority, and then by arrival.
    queue: RankedSet<(u8, Serial)>,
    entries: BTreeSet<Serial>,
    lines: BTreeMap<Id, Line>,
    /// How many of the queue and the entries are for each class.
    by_class: BTreeMap<Id, u32>,
}

struct Line {
    ranks: RankedSet<u32>,
    /// Only the first of each kind has to be looked at when stock is freed.
    by_need: BTreeMap<Need, BTreeSet<(u32, Serial)>>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Need {
    calls: Option<(CallRef, CallRef)>,
    pub people: u32,
}

impl Need {
    fn of(order: &Order) -> Need {
        let calls = order.tickets[0].calls().map(|(from, to)| (from.clone(), to.clone()));
        Need { calls, people: order.tickets.len() as u32 }
    }

    pub fn calls(&self) -> Option<(&CallRef, &CallRef)> {
        self.calls.as_ref().map(|(from, to)| (from, to))
    }
}

/// A set takes a whole node when it is made, and a timetable can have thousands of them.
fn ranked<T: Ord>() -> RankedSet<T> {
    RankedSet::with_maximum_node_size(256)
}

fn queue_key(order: &Order) -> (u8, Serial) {
    (order.channel.priority(), order.serial)
}

impl Lines {
    pub fn add(&mut self, order: &Order) {
        let (first, extra) = (&order.tickets[0], order.extra());
        let offer = self.offers.entry_ref(&first.offer).or_insert_with(|| Undecided {
            queue: ranked(),
            entries: BTreeSet::new(),
            lines: BTreeMap::new(),
            by_class: BTreeMap::new(),
        });
        if order.status == Status::Queued {
            self.queued += 1;
            *offer.by_class.entry(first.class.clone()).or_default() += 1;
        }
        match (extra.rank, extra.entry) {
            (Some(rank), _) => {
                let line = offer.lines.entry(first.class.clone());
                let line =
                    line.or_insert_with(|| Line { ranks: ranked(), by_need: BTreeMap::new() });
                line.ranks.insert(rank);
                line.by_need.entry(Need::of(order)).or_default().insert((rank, order.serial));
                self.due.set(&first.offer, true);
            }
            (None, Some(_)) => drop(offer.entries.insert(order.serial)),
            (None, None) => {
                offer.queue.insert(queue_key(order));
                self.due.set(&first.offer, true);
            }
        }
        self.unpublished.get_or_insert_with(first.offer.as_str(), |_| first.offer.clone());
    }

    pub fn remove(&mut self, order: &Order) {
        let (first, extra) = (&order.tickets[0], order.extra());
        let Some(offer) = self.offers.get_mut(&first.offer) else { return };
        if let Some(forms) =
            offer.by_class.get_mut(&first.class).filter(|_| order.status == Status::Queued)
        {
            (*forms, self.queued) = (*forms - 1, self.queued - 1);
        }
        match (extra.rank, extra.entry) {
            (Some(rank), _) => {
                let Some(line) = offer.lines.get_mut(&first.class) else { return };
                let need = Need::of(order);
                line.ranks.remove(&rank);
                if let Some(same) = line.by_need.get_mut(&need)
                    && same.remove(&(rank, order.serial))
                    && same.is_empty()
                {
                    line.by_need.remove(&need);
                }
                offer.lines.retain(|_, line| !line.ranks.is_empty());
            }
            (None, Some(_)) => drop(offer.entries.remove(&order.serial)),
            (None, None) => drop(offer.queue.remove(&queue_key(order))),
        }
        if offer.queue.is_empty() && offer.entries.is_empty() && offer.lines.is_empty() {
            self.offers.remove(&first.offer);
        }
        self.unpublished.get_or_insert_with(first.offer.as_str(), |_| first.offer.clone());
    }

    /// Notes that some stock of `offer` is free again.
    pub fn freed(&mut self, offer: &Id) {
        if self.offers.get(offer).is_some_and(|offer| !offer.lines.is_empty()) {
            self.due.set(offer, true);
        }
    }

    /// After a change that may concern any offer.
    pub fn review_all(&mut self) {
        self.offers.keys().for_each(|offer| self.due.set(offer, true));
    }

    /// From 1. An entry has no place before its draw.
    pub fn place(&self, order: &Order) -> Option<u32> {
        let first = order.tickets.first().filter(|_| order.status.is_undecided())?;
        let offer = self.offers.get(&first.offer)?;
        let ahead = match (order.extra().rank, order.extra().entry) {
            (Some(rank), _) => offer.lines.get(&first.class)?.ranks.rank(&rank),
            (None, Some(_)) => return None,
            (None, None) => offer.queue.rank(&queue_key(order)),
        };
        Some(ahead as u32 + 1)
    }

    /// In no order.
    pub fn offers(&self) -> impl Iterator<Item = &Id> {
        self.offers.keys()
    }

    pub fn entries(&self, offer: &str) -> u32 {
        self.offers.get(offer).map_or(0, |offer| offer.entries.len() as u32)
    }

    pub fn queued_by_class(&self, offer: &str) -> impl Iterator<Item = (&Id, u32)> {
        self.offers
            .get(offer)
            .into_iter()
            .flat_map(|offer| &offer.by_class)
            .map(|(class, &forms)| (class, forms))
    }

    pub fn first_queued(&self, offer: &str) -> Option<Serial> {
        self.offers.get(offer)?.queue.first().map(|&(_, serial)| serial)
    }

    pub fn classes_awaited(&self, offer: &str) -> Vec<Id> {
        self.offers.get(offer).iter().flat_map(|offer| offer.lines.keys().cloned()).collect()
    }

    /// How many kinds of need its lines have.
    pub fn kinds(&self, offer: &str) -> usize {
        let lines = self.offers.get(offer).into_iter().flat_map(|offer| offer.lines.values());
        lines.map(|line| line.by_need.len()).sum()
    }

    /// The first in line of each kind, with their rank.
    pub fn heads(&self, offer: &str, class: &str) -> impl Iterator<Item = (&Need, (u32, Serial))> {
        let line = self.offers.get(offer).and_then(|offer| offer.lines.get(class));
        let kinds = line.into_iter().flat_map(|line| &line.by_need);
        kinds.filter_map(|(need, same)| Some((need, *same.first()?)))
    }

    /// The entries that come after the last page of the draw's list.
    pub fn unlisted(&self, offer: &str) -> impl Iterator<Item = Serial> {
        let last = self.pages.get(offer).and_then(|pages| pages.values().last()?.entries.last());
        let after = last.map_or(Bound::Unbounded, |&(_, serial)| Bound::Excluded(serial));
        let offer = self.offers.get(offer).into_iter();
        offer.flat_map(move |offer| offer.entries.range((after, Bound::Unbounded)).copied())
    }

    pub fn page(&self, offer: &str, first: u32) -> Option<&DrawPage> {
        self.pages.get(offer)?.get(&first)
    }

    pub fn page_numbers(&self, offer: &str) -> Vec<u32> {
        self.pages.get(offer).iter().flat_map(|pages| pages.keys().copied()).collect()
    }

    pub fn set_page(&mut self, offer: &Id, first: u32, page: Option<&DrawPage>) {
        let pages = self.pages.entry_ref(offer).or_default();
        match page {
            Some(page) => pages.insert(first, page.clone()),
            None => pages.remove(&first),
        };
        if pages.is_empty() {
            self.pages.remove(offer);
        }
    }

    pub fn wake_at(&mut self, time: Time, offer: &Id) {
        self.alarms.insert((time, offer.clone()));
    }

    pub fn ring_alarms(&mut self, now: Time) {
        while self.alarms.first().is_some_and(|(time, _)| *time <= now)
            && let Some((_, offer)) = self.alarms.pop_first()
        {
            self.due.set(&offer, true);
            self.draws_due.set(&offer, true);
        }
    }

    pub fn next_deadline(&self) -> Time {
        if self.due.len() + self.draws_due.len() > 0 {
            return Time(0);
        }
        self.alarms.first().map_or(Time::NEVER, |(time, _)| *time)
    }

    /// The offers whose numbers have changed since the last call.
    pub fn publish(&mut self) -> Vec<(Id, Option<Crowd>)> {
        let crowd = |offer: &Undecided| Crowd {
            queued: offer.queue.len() as u32,
            entries: offer.entries.len() as u32,
            waiting: offer.lines.iter().map(|(id, l)| (id.clone(), l.ranks.len() as u32)).collect(),
        };
        let changed = std::mem::take(&mut self.unpublished).into_iter();
        changed.map(|id| (id.clone(), self.offers.get(&id).map(crowd))).collect()
    }
}
