//! Keeps the inventory in step with the claims of live tickets.

use std::sync::Arc;

use hashbrown::{HashMap, HashSet};

use super::StateError;
use crate::catalog::{Capacity, Catalog, Legs, Offer};
use crate::records::{Archived, Claim, Fact, FactKey, Order, TicketState};
use crate::stock::{Crowd, Inventory, InventoryUpdate, PoolKey, Tenure, reshape};
use crate::values::{Id, Time};

#[derive(Default)]
pub(crate) struct Claims {
    pub inventory: Inventory,
    /// How many claims the catalog has no place for. Only offers that have ended can have any,
    /// and those are never sold again.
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
        let capacity = &offer.class(&claim.pool)?.capacity;
        let seat = match (capacity.seating(), &claim.seat) {
            (Some(seating), Some(label)) => Some(seating.seat(label)?),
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
}

/// The claims of an order's live tickets, with their offer. Tickets nearly always share one, so
/// it is looked up once for them all.
fn live_claims<'a>(
    order: &'a Order,
    catalog: &'a Catalog,
) -> impl Iterator<Item = (PoolKey, Option<Offer<'a>>, Option<Spot<'a>>, Tenure)> {
    order.tickets.chunk_by(|a, b| a.offer == b.offer && a.state == b.state).flat_map(|tickets| {
        let first = &tickets[0];
        let (tickets, tenure) = match first.state {
            TicketState::Held => (tickets, Tenure::HeldUntil(order.pay_by)),
            TicketState::Valid => (tickets, Tenure::Sold),
            TicketState::Released | TicketState::Wanted => (&[][..], Tenure::Sold),
        };
        let offer = tickets.first().and_then(|ticket| catalog.offer(&ticket.offer));
        tickets.iter().flat_map(|ticket| &ticket.claims).map(move |claim| {
            let key = PoolKey { offer: first.offer.clone(), pool: claim.pool.clone() };
            (key, offer, offer.and_then(|offer| Spot::of(claim, &offer)), tenure)
        })
    })
}

impl Claims {
    pub fn take(&mut self, order: &Order, now: Time) -> Result<(), StateError> {
        let Inventory { catalog, pools, .. } = &mut self.inventory;
        for (key, offer, spot, tenure) in live_claims(order, catalog) {
            let taken =
                offer.zip(spot).is_some_and(|(offer, Spot { capacity, seat, legs, allotment })| {
                    let pool = pools.get_mut(&key, offer.all_legs());
                    let taken = pool.take(capacity, seat, legs, tenure);
                    allotment.filter(|_| taken).inspect(|name| pool.allot(name, legs, 1));
                    taken
                });
            if taken {
                self.unpublished.insert(key);
            } else if offer.is_some_and(|offer| now < offer.ends()) {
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

    pub fn activate(&mut self, new: Arc<Catalog>) {
        let old = std::mem::replace(&mut self.inventory.catalog, new.clone());
        for (key, pool) in self.inventory.pools.changed_between(&old, &new) {
            let reshaped = match reshape(&key, &pool, old.offer(&key.offer), new.offer(&key.offer))
            {
                Ok(None) => continue,
                Ok(Some(reshaped)) => Some(reshaped),
                Err(_) => {
                    if pool.claims() > 0 {
                        *self.orphans.entry(key.clone()).or_default() += pool.claims();
                    }
                    pool.only_archived()
                }
            };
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
