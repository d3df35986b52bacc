//! The orders that are not decided, by offer: a paused sale's queue, a draw's entries, and the
//! lines of those who missed it or are on the waitlist.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound;

use hashbrown::{HashMap, HashSet};
use indexset::BTreeSet as RankedSet;

use super::agenda::Agenda;
use crate::records::{CallRef, DrawPage, Order, Status, Ticket, places_for};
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
    turns: RankedSet<u64>,
    /// Turn, option and order. Only the first of each kind has to be looked at when stock is freed.
    by_need: BTreeMap<Need, BTreeSet<(u64, u8, Serial)>>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Need {
    calls: Option<(CallRef, CallRef)>,
    pub people: u32,
    pub changes_seats: bool,
}

/// The first in line of those with one need.
#[derive(Clone, Copy)]
pub(crate) struct Head<'a> {
    pub class: &'a Id,
    pub need: &'a Need,
    pub turn: u64,
    pub option: u8,
    pub serial: Serial,
}

impl Need {
    fn of(order: &Order, tickets: &[Ticket]) -> Need {
        Need {
            calls: tickets[0].owned_calls(),
            people: places_for(tickets) as u32,
            changes_seats: order.extra().changes_seats,
        }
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
    /// `order` is queued, or has its turn in a line.
    pub fn add(&mut self, order: &Order) {
        let Some(turn) = order.turn() else {
            let (first, is_entry) = (&order.tickets[0], order.extra().entry.is_some());
            self.queued += 1;
            let offer = self.touch(&first.offer);
            *offer.by_class.entry(first.class.clone()).or_default() += 1;
            if is_entry {
                offer.entries.insert(order.serial);
            } else {
                offer.queue.insert(queue_key(order));
                self.due.set(&first.offer, true);
            }
            return;
        };
        for (tickets, option) in order.awaited().zip(0..) {
            let line = self.touch(&tickets[0].offer).lines.entry(tickets[0].class.clone());
            let line = line.or_insert_with(|| Line { turns: ranked(), by_need: BTreeMap::new() });
            line.turns.insert(turn);
            line.by_need.entry(Need::of(order, tickets)).or_default().insert((
                turn,
                option,
                order.serial,
            ));
            self.due.set(&tickets[0].offer, true);
        }
    }

    pub fn remove(&mut self, order: &Order) {
        let Some(turn) = order.turn() else {
            let first = &order.tickets[0];
            self.queued -= 1;
            let offer = self.touch(&first.offer);
            offer.by_class.entry(first.class.clone()).and_modify(|forms| *forms -= 1);
            offer.entries.remove(&order.serial);
            offer.queue.remove(&queue_key(order));
            return self.tidy(&first.offer);
        };
        for (tickets, option) in order.awaited().zip(0..) {
            let (first, need) = (&tickets[0], Need::of(order, tickets));
            let lines = &mut self.touch(&first.offer).lines;
            if let Some(line) = lines.get_mut(&first.class) {
                line.turns.remove(&turn);
                if let Some(same) = line.by_need.get_mut(&need)
                    && same.remove(&(turn, option, order.serial))
                    && same.is_empty()
                {
                    line.by_need.remove(&need);
                }
            }
            lines.retain(|_, line| !line.by_need.is_empty());
            // What was kept for it may serve those behind it.
            self.freed(&first.offer);
            self.tidy(&first.offer);
        }
    }

    fn touch(&mut self, offer: &Id) -> &mut Undecided {
        self.unpublished.get_or_insert_with(offer.as_str(), |_| offer.clone());
        self.offers.entry_ref(offer).or_insert_with(|| Undecided {
            queue: ranked(),
            entries: BTreeSet::new(),
            lines: BTreeMap::new(),
            by_class: BTreeMap::new(),
        })
    }

    fn tidy(&mut self, id: &Id) {
        let is_empty =
            |o: &Undecided| o.queue.is_empty() && o.entries.is_empty() && o.lines.is_empty();
        if self.offers.get(id).is_some_and(is_empty) {
            self.offers.remove(id);
        }
    }

    /// Whether the queue of `offer` has a form that goes before `order`.
    pub fn is_queued_before(&self, offer: &str, order: &Order) -> bool {
        let first = self.offers.get(offer).and_then(|offer| offer.queue.first());
        first.is_some_and(|first| *first < queue_key(order))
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

    /// From 1: in its queue, or in each line that it is in. An entry has none before its draw.
    pub fn places(&self, order: &Order) -> Vec<u32> {
        let offer = |ticket: &Ticket| self.offers.get(&ticket.offer);
        let ahead: Vec<_> = match order.turn() {
            Some(turn) => {
                let lines =
                    order.awaited().filter_map(|own| offer(&own[0])?.lines.get(&own[0].class));
                lines.map(|line| line.turns.rank(&turn)).collect()
            }
            None if order.status == Status::Queued && order.extra().entry.is_none() => {
                offer(&order.tickets[0])
                    .map(|offer| offer.queue.rank(&queue_key(order)))
                    .into_iter()
                    .collect()
            }
            None => return Vec::new(),
        };
        ahead.into_iter().map(|ahead| ahead as u32 + 1).collect()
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

    /// How many kinds of need its lines have.
    pub fn kinds(&self, offer: &str) -> usize {
        let lines = self.offers.get(offer).into_iter().flat_map(|offer| offer.lines.values());
        lines.map(|line| line.by_need.len()).sum()
    }

    pub fn heads(&self, offer: &str) -> impl Iterator<Item = Head<'_>> + use<'_> {
        let lines = self.offers.get(offer).into_iter().flat_map(|offer| &offer.lines);
        lines.flat_map(|(class, line)| {
            line.by_need.iter().filter_map(move |(need, same)| {
                same.first().map(|&(turn, option, serial)| Head {
                    class,
                    need,
                    turn,
                    option,
                    serial,
                })
            })
        })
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
            waiting: offer.lines.iter().map(|(id, l)| (id.clone(), l.turns.len() as u32)).collect(),
        };
        let changed = std::mem::take(&mut self.unpublished).into_iter();
        changed.map(|id| (id.clone(), self.offers.get(&id).map(crowd))).collect()
    }
}
