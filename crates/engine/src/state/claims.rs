//! Keeps the inventory in step with the claims of live tickets.

use std::sync::Arc;

use hashbrown::{HashMap, HashSet};

use super::StateError;
use crate::catalog::{Capacity, Catalog, Impact, Legs, Offer, Succession};
use crate::records::{Archived, Claim, Fact, FactKey, Order, Ticket, TicketState};
use crate::stock::{Crowd, Inventory, InventoryUpdate, PoolKey, Reshaped, Tenure, reshape};
use crate::values::{Id, Time};

#[derive(Default)]
pub(crate) struct Claims {
    pub inventory: Inventory,
    /// How many claims the catalog has no place for. Only offers that have ended can have any,
    /// and those are never sold again; or offers whose tickets are being rebooked.
    pub orphans: HashMap<PoolKey, u32>,
    unpublished: HashSet<PoolKey>,
    unpublished_facts: Vec<(FactKey, Option<Fact>)>,
}

/// Where a claim lies in today's catalog.
pub(crate) struct Spot<'a> {
    pub capacity: &'a Capacity,
    pub seat: Option<u32>,
    pub legs: Legs,
    pub allotment: Option<&'a Id>,
}

impl<'a> Spot<'a> {
    pub fn of(claim: &'a Claim, offer: &Offer<'a>) -> Option<Spot<'a>> {
        Spot::or_seatless(claim, offer).filter(|spot| spot.seat.is_some() == claim.seat.is_some())
    }

    /// Also for a claim whose seat is gone. It still counts against its class until it is rebooked.
    pub fn or_seatless(claim: &'a Claim, offer: &Offer<'a>) -> Option<Spot<'a>> {
        let capacity = &offer.class(&claim.pool)?.capacity;
        let seat = match (capacity.seating(), &claim.seat) {
            (Some(seating), Some(label)) => seating.seat(label),
            (None, None) => None,
            (Some(_), None) | (None, Some(_)) => return None,
        };
        Some(Spot {
            capacity,
            seat,
            legs: offer.legs(claim.calls())?,
            allotment: claim.allotment.as_ref(),
        })
    }

    fn is_seatless(&self) -> bool {
        self.seat.is_none() && self.capacity.seating().is_some()
    }
}

/// None unless the ticket is live.
pub(crate) fn tenure_of(order: &Order, ticket: &Ticket) -> Option<Tenure> {
    match ticket.state {
        TicketState::Held => Some(Tenure::HeldUntil(order.pay_by)),
        TicketState::Valid => Some(Tenure::Sold),
        TicketState::Released | TicketState::Wanted => None,
    }
}

/// The claims of an order's live tickets, with their offer. Tickets nearly always share one, so
/// it is looked up once for them all.
fn live_claims<'a>(
    order: &'a Order,
    catalog: &'a Catalog,
) -> impl Iterator<Item = (PoolKey, Option<Offer<'a>>, Option<Spot<'a>>, Tenure)> {
    let alike = order.tickets.chunk_by(|a, b| a.offer == b.offer && a.state == b.state);
    let live = alike.filter_map(|tickets| Some((tickets, tenure_of(order, &tickets[0])?)));
    live.flat_map(|(tickets, tenure)| {
        let (first, offer) = (&tickets[0], catalog.offer(&tickets[0].offer));
        tickets.iter().flat_map(Ticket::places).map(move |claim| {
            let key = PoolKey { offer: first.offer.clone(), pool: claim.pool.clone() };
            (key, offer, offer.and_then(|offer| Spot::or_seatless(claim, &offer)), tenure)
        })
    })
}

impl Claims {
    pub fn take(&mut self, order: &Order, now: Time) -> Result<(), StateError> {
        let Inventory { catalog, pools, facts, .. } = &mut self.inventory;
        for (key, offer, spot, tenure) in live_claims(order, catalog) {
            let is_open = || offer.is_some_and(|offer| now < offer.ends());
            let is_rebooking = || facts.disruption.is_rebooking(&key.offer);
            let is_lost = spot.is_none();
            let taken = offer.zip(spot).is_some_and(|(offer, spot)| {
                let (pool, legs) = (pools.get_mut(&key, offer.all_legs()), spot.legs);
                if spot.is_seatless() || !pool.take(spot.capacity, spot.seat, legs, tenure) {
                    if spot.seat.is_some() || !is_open() || !is_rebooking() {
                        return false;
                    }
                    pool.overbook(legs, tenure);
                }
                spot.allotment.inspect(|name| pool.allot(name, legs, 1));
                pool.in_review += u32::from(order.status.is_in_review());
                true
            });
            if taken {
                self.unpublished.insert(key);
            } else if is_open() && !(is_rebooking() && is_lost) {
                return Err(StateError::ImpossibleClaim { order: order.serial, offer: key.offer });
            } else {
                *self.orphans.entry(key).or_default() += 1;
            }
        }
        Ok(())
    }

    pub fn release(&mut self, order: &Order) {
        let Inventory { catalog, pools, .. } = &mut self.inventory;
        for (key, offer, spot, tenure) in live_claims(order, catalog) {
            let released =
                offer.zip(spot).is_some_and(|(offer, Spot { seat, legs, allotment, .. })| {
                    let pool = pools.get_mut(&key, offer.all_legs());
                    allotment.inspect(|name| pool.allot(name, legs, -1));
                    pool.in_review =
                        pool.in_review.saturating_sub(order.status.is_in_review().into());
                    pool.release(seat, legs, tenure)
                });
            if !released && let Some(orphans) = self.orphans.get_mut(&key) {
                *orphans -= 1;
                if *orphans == 0 {
                    self.orphans.remove(&key);
                }
            }
            self.unpublished.insert(key);
        }
    }

    pub fn archive(&mut self, Archived { offer, pool, sold }: &Archived) {
        let key = PoolKey { offer: offer.clone(), pool: pool.clone() };
        self.inventory.pools.get_mut(&key, Legs::ONLY).archived = *sold;
        self.unpublished.insert(key);
    }

    pub fn set_fact(&mut self, key: &FactKey, fact: Option<&Fact>) {
        self.inventory.facts.set(key, fact);
        self.unpublished_facts.push((key.clone(), fact.cloned()));
    }

    pub fn activate(&mut self, new: Arc<Catalog>, now: Time) {
        let old = std::mem::replace(&mut self.inventory.catalog, new.clone());
        let succession = Succession::new(&old, &new);
        let affected = self.inventory.pools.affected(&succession);
        let moved = affected.filter(|(.., impact)| *impact == Impact::Places);
        let moved: Vec<_> = moved.map(|(key, pool, _)| (key.clone(), pool.clone())).collect();
        for (key, pool) in moved {
            let after = new.offer(&key.offer);
            let is_rebooking = self.inventory.facts.disruption.is_rebooking(&key.offer)
                && after.is_some_and(|offer| now < offer.ends());
            let (reshaped, dropped) = match reshape(&key, &pool, old.offer(&key.offer), after) {
                Ok(Reshaped { pool: reshaped, dropped, stranded })
                    if stranded.is_none() || is_rebooking =>
                {
                    let Some(reshaped) = reshaped else { continue };
                    (Some(reshaped), dropped)
                }
                _ => (pool.only_archived(), pool.claims()),
            };
            if dropped > 0 {
                *self.orphans.entry(key.clone()).or_default() += dropped;
            }
            self.inventory.pools.set(key.clone(), reshaped.map(Arc::new));
            self.unpublished.insert(key);
        }
    }

    /// What has changed since the last call.
    pub fn publish(&mut self, crowds: Vec<(Id, Option<Crowd>)>) -> InventoryUpdate {
        let pools = &mut self.inventory.pools;
        let changed = self.unpublished.drain().map(|key| {
            let pool = pools.share(&key);
            (key, pool)
        });
        let pools = changed.collect();
        // Clearing a set takes as long as it was ever large.
        self.unpublished.shrink_to(1024);
        let facts = std::mem::take(&mut self.unpublished_facts);
        InventoryUpdate { catalog: self.inventory.catalog.clone(), pools, facts, crowds }
    }
}
