//! No seat is claimed twice on a leg, no capacity is exceeded, and nobody has more than they may.

use std::collections::BTreeMap;
use std::sync::Arc;

use hashbrown::HashMap;

use super::Report;
use crate::catalog::{Catalog, Legs};
use crate::records::{Archived, Disruption, Order, Status, TicketState};
use crate::state::Spot;
use crate::stock::PoolKey;
use crate::values::{Id, KeyedHash, OrderNumber, Serial, Time};

pub(super) struct StockAudit {
    catalog: Arc<Catalog>,
    now: Time,
    /// Orders that it has not come to may claim places that are gone.
    disruption: Disruption,
    pools: HashMap<PoolKey, PoolClaims>,
    offer_numbers: HashMap<Id, u32>,
    holdings: Vec<Holding>,
}

#[derive(Default)]
struct PoolClaims {
    /// Each with its seat's index, or none in a counted pool.
    claims: Vec<(Option<u32>, Legs, Serial)>,
    capacity: u32,
    is_open: bool,
    retired: u32,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Holding {
    person: KeyedHash,
    offer: u32,
    allowance: u16,
    /// As sold; empty for an event.
    travels: (Time, Time),
    order: Serial,
}

impl StockAudit {
    pub fn new(catalog: Arc<Catalog>, now: Time, disruption: Disruption) -> StockAudit {
        let (pools, offer_numbers) = Default::default();
        StockAudit { catalog, now, disruption, pools, offer_numbers, holdings: Vec::new() }
    }

    pub fn add(&mut self, order: &Order, retired: bool) -> Vec<String> {
        let mut findings = Vec::new();
        for ticket in order.tickets.iter().filter(|ticket| ticket.state == TicketState::Released) {
            if retired && ticket.journey.is_none() && order.status != Status::Refused {
                let key = PoolKey { offer: ticket.offer.clone(), pool: Archived::RELEASED.into() };
                self.pools.entry(key).or_default().retired += ticket.places().len() as u32;
            }
        }
        for ticket in order.live_tickets() {
            let offer = self.catalog.offer(&ticket.offer);
            let is_open = offer.is_some_and(|offer| self.now < offer.ends());
            if is_open && retired {
                findings.push(format!("it has left memory, but {} is not over", ticket.offer));
            }
            if ticket.claims.is_empty() {
                findings.push("a ticket has no place".to_owned());
            }
            for claim in ticket.places() {
                let key = PoolKey { offer: ticket.offer.clone(), pool: claim.pool.clone() };
                let pool = self.pools.entry(key).or_default();
                pool.retired += u32::from(retired && ticket.journey.is_none());
                match offer.and_then(|offer| Spot::of(claim, &offer)) {
                    Some(Spot { capacity, seat, legs, .. }) => {
                        (pool.capacity, pool.is_open) = (capacity.size(), is_open);
                        pool.claims.push((seat, legs, order.serial));
                    }
                    None if order.serial <= self.disruption.next
                        && self.disruption.is_rebooking(&ticket.offer) => {}
                    None if is_open => findings.push(format!("{} lacks its place", ticket.offer)),
                    None => {}
                }
            }
            // Until a change is paid for, its person has two places and may use one.
            if ticket.is_tentative() || order.is_erased() {
                continue;
            }
            let next_number = self.offer_numbers.len() as u32;
            self.holdings.push(Holding {
                person: ticket.person,
                offer: *self.offer_numbers.entry_ref(&ticket.offer).or_insert(next_number),
                allowance: ticket.allowance,
                travels: ticket.sold_times().unwrap_or_default(),
                order: order.serial,
            });
        }
        findings
    }

    pub fn finish(
        &mut self,
        archived: &BTreeMap<PoolKey, u32>,
        number: impl Fn(Serial) -> OrderNumber,
        report: &mut Report,
    ) {
        for key in archived.keys() {
            self.pools.entry_ref(key).or_default();
        }
        let mut pools: Vec<_> = self.pools.drain().collect();
        pools.sort_by(|a, b| a.0.cmp(&b.0));
        for (key, mut pool) in pools {
            let mut fault = |what| report.fault(format!("{} {}: {what}", key.offer, key.pool));
            pool.claims.sort_unstable();
            for pair in pool.claims.windows(2) {
                let [(seat, legs, a), (next_seat, next_legs, b)] = [pair[0], pair[1]];
                // A run that is over may have had its calls rearranged since, so there only
                // a shared call proves a clash.
                let shares_call = legs.from == next_legs.from || legs.to == next_legs.to;
                let clashes = shares_call || pool.is_open && legs.overlaps(next_legs);
                if seat.is_some() && seat == next_seat && clashes {
                    fault(format!("orders {} and {} have one seat", number(a), number(b)));
                }
            }
            let peak = peak_load(pool.claims.iter().map(|claim| claim.1));
            // What is over may have been made smaller since.
            if pool.is_open && peak > pool.capacity && !self.disruption.is_rebooking(&key.offer) {
                fault(format!("{peak} places are taken, but there are only {}", pool.capacity));
            }
            let counted = archived.get(&key).copied().unwrap_or(0);
            if counted != pool.retired {
                fault(format!("{} tickets have left memory, not {counted}", pool.retired));
            }
        }
        self.check_people(number, report);
    }

    fn check_people(&mut self, number: impl Fn(Serial) -> OrderNumber, report: &mut Report) {
        self.holdings.sort_unstable();
        for person in self.holdings.chunk_by_mut(|a, b| a.person == b.person) {
            for offer in person.chunk_by(|a, b| a.offer == b.offer) {
                let widest = &offer[offer.len() - 1];
                if offer.len() > widest.allowance.into() {
                    let (order, tickets) = (number(widest.order), offer.len());
                    report.fault(format!("order {order}: one document has {tickets} tickets"));
                }
            }
            person.sort_unstable_by_key(|holding| holding.travels);
            for (index, first) in person.iter().enumerate() {
                let mut during =
                    person[index + 1..].iter().take_while(|h| h.travels.0 < first.travels.1);
                let overlaps =
                    |h: &&Holding| h.offer != first.offer && first.travels.0 < h.travels.1;
                if let Some(second) = during.find(overlaps) {
                    let (a, b) = (number(first.order), number(second.order));
                    report
                        .fault(format!("orders {a} and {b} put one person on two trains at once"));
                }
            }
        }
    }
}

fn peak_load(claims: impl Iterator<Item = Legs>) -> u32 {
    let mut load = Vec::new();
    for legs in claims {
        load.resize(load.len().max(legs.range().end), 0);
        load[legs.range()].iter_mut().for_each(|load| *load += 1);
    }
    load.into_iter().max().unwrap_or(0)
}
