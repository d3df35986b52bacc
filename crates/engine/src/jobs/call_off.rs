//! Cancels a whole event or run, and gives everyone their money back.

use std::collections::BTreeSet;

use super::sieve::Sieve;
use crate::Engine;
use crate::command::{CallOffProgress, Outcome, Refusal};
use crate::records::{CallOff, Cause, End, Fact, Order, RefundState, Status, Ticket};
use crate::values::{Id, KeyedHash, Serial};

/// In one step, so many pages of orders are looked through, or about so many orders ended.
const PAGES_PER_SLICE: usize = 32;
const ORDERS_PER_SLICE: usize = 1000;

/// What the orders of a called-off offer are counted under: all, those that are still owed money,
/// and those whose refund has failed.
fn progress_keys(offer: &str) -> [KeyedHash; 3] {
    ["(called off)", "(owed)", "(failed)"].map(|what| KeyedHash(0).within(offer).within(what))
}

impl Order {
    pub(crate) fn call_off_keys(&self) -> impl Iterator<Item = KeyedHash> {
        let called_off =
            self.tickets.iter().filter(|ticket| ticket.extra().end == Some(End::CalledOff));
        let offers: BTreeSet<_> = called_off.map(|ticket| &ticket.offer).collect();
        offers.into_iter().flat_map(|offer| {
            let has = |is: fn(RefundState) -> bool| self.refunds().any(|refund| is(refund.state));
            let counts =
                [true, has(RefundState::is_owed), has(|state| state == RefundState::Failed)];
            progress_keys(offer)
                .into_iter()
                .zip(counts)
                .filter_map(|(key, counts)| counts.then_some(key))
        })
    }
}

impl Engine {
    pub(crate) fn call_off(&mut self, offer: &Id) -> Result<(), Refusal> {
        let (catalog, at) = (self.inventory().catalog(), self.state.now);
        if !self.facts().is_called_off(offer) {
            if catalog.offer(offer).ok_or(Refusal::UnknownOffer)?.retires() <= at {
                return Err(Refusal::LongOver);
            }
            let call_off =
                CallOff { offer: offer.clone(), at, next: Serial(1), last: self.state.last_serial };
            self.put_fact(Fact::CallOff(call_off));
        }
        Ok(())
    }

    pub(crate) fn call_off_progress(&self, offer: &str) -> Result<Outcome, Refusal> {
        let call_off = self.facts().call_off(offer).ok_or(Refusal::NotCalledOff)?.clone();
        let [orders, owed, failed] = progress_keys(offer).map(|key| self.state.tallies.get(key));
        Ok(Outcome::CallOff(CallOffProgress { call_off, orders, owed, failed }))
    }

    /// Nothing finds orders by their offer, so it walks through them all: once for any number of
    /// offers, from where the hindmost has come to.
    pub(crate) fn call_off_slice(&mut self) {
        let jobs = self.state.calling_off.iter().filter_map(|offer| self.facts().call_off(offer));
        let jobs: Vec<_> = jobs.cloned().collect();
        let (next, last) = (jobs.iter().map(|j| j.next).min(), jobs.iter().map(|j| j.last).max());
        let Some((mut next, last)) = next.zip(last) else { return };
        let sieve = Sieve::for_tickets_of(jobs.iter().map(|job| &job.offer));
        let ended_before = self.changed.len();
        for _ in 0..PAGES_PER_SLICE {
            let page = self.state.shelf.page_from(next);
            next = page.map_or(Serial(last.0 + 1), |page| page.end());
            for serial in page.map(|page| page.serials()).into_iter().flatten() {
                if let Some(mut order) = sieve.order(&self.state, serial) {
                    self.end_if_called_off(&mut order);
                }
            }
            if next > last || self.changed.len() - ended_before >= ORDERS_PER_SLICE {
                break;
            }
        }
        for job in jobs.into_iter().filter(|job| job.next <= next) {
            self.put_fact(Fact::CallOff(CallOff { next, ..job }));
        }
    }

    pub(crate) fn end_if_called_off(&mut self, order: &mut Order) {
        let all = order.tickets.iter().chain(order.awaited().map(|option| &option[0]));
        let off: BTreeSet<Id> =
            all.filter(|t| self.facts().is_called_off(&t.offer)).map(|t| t.offer.clone()).collect();
        let is_off = |ticket: &Ticket| off.contains(&ticket.offer);
        match order.status {
            // Goods that have gone out are the buyer's.
            _ if off.is_empty() || order.has_shipped() => {}
            Status::Waiting if order.live_wait().is_some() => {
                self.drop_options(order, Cause::CalledOff, is_off)
            }
            Status::Queued | Status::Waiting => self.refuse(order, Cause::CalledOff),
            Status::Expired if order.withheld().next().is_some() => {
                order.release_withheld(self.state.now);
                self.put_order(order);
            }
            _ if order.live_tickets().any(is_off) => {
                self.take_back(order, Cause::CalledOff, |_, t| is_off(t))
            }
            _ => {}
        }
    }
}
