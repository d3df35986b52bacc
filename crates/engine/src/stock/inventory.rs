//! The catalog with what is left of it. The engine has one, and publishes a copy after each
//! commit, so that searches and early refusals follow the same rules as sales.

use std::sync::Arc;

use hashbrown::HashMap;

use super::{Crowd, Facts, Pool, PoolKey, Pools};
use crate::catalog::{Catalog, Class, Legs, Offer};
use crate::records::{Fact, FactKey};
use crate::values::{Id, Time};

#[derive(Clone, Default)]
pub struct Inventory {
    pub(crate) catalog: Arc<Catalog>,
    pub(crate) pools: Pools,
    pub facts: Facts,
    /// Only in a published copy.
    crowds: HashMap<Id, Crowd>,
}

/// What changed in one batch.
pub struct InventoryUpdate {
    pub(crate) catalog: Arc<Catalog>,
    pub(crate) pools: Vec<(PoolKey, Option<Arc<Pool>>)>,
    pub(crate) facts: Vec<(FactKey, Option<Fact>)>,
    pub(crate) crowds: Vec<(Id, Option<Crowd>)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Counts {
    pub available: u32,
    pub held: u32,
    pub sold: u32,
    /// Free, but in a coming wave, the reserve or an allotment.
    pub held_back: u32,
}

impl Inventory {
    pub fn catalog(&self) -> &Arc<Catalog> {
        &self.catalog
    }

    pub fn update(&mut self, update: InventoryUpdate) {
        self.catalog = update.catalog;
        for (key, pool) in update.pools {
            self.pools.set(key, pool);
        }
        for (key, fact) in update.facts {
            self.facts.set(&key, fact.as_ref());
        }
        for (offer, crowd) in update.crowds {
            match crowd {
                Some(crowd) => self.crowds.insert(offer, crowd),
                None => self.crowds.remove(&offer),
            };
        }
    }

    pub fn crowd(&self, offer: &str) -> Option<&Crowd> {
        self.crowds.get(offer)
    }

    /// In no order.
    pub fn crowds(&self) -> impl Iterator<Item = (&Id, &Crowd)> {
        self.crowds.iter()
    }

    pub(crate) fn free(&self, id: &str, class: &Class, legs: Legs) -> u32 {
        if self.facts.is_called_off(id) {
            return 0;
        }
        let pool = self.pools.get(id, &class.id);
        pool.map_or(class.capacity.size(), |pool| pool.available(&class.capacity, legs))
    }

    /// How many more of the public could have `class` on all of `legs`. `id` is that of `offer`.
    pub fn available(&self, id: &str, offer: &Offer, class: &Class, legs: Legs, now: Time) -> u32 {
        self.free(id, class, legs).saturating_sub(self.held_back(id, offer, class, legs, now))
    }

    /// `held` and `sold` count the tickets on some of `legs`.
    pub fn counts(&self, id: &str, offer: &Offer, class: &Class, legs: Legs, now: Time) -> Counts {
        let (held, sold) = self.pools.get(id, &class.id).map_or((0, 0), |p| p.held_and_sold(legs));
        let available = self.available(id, offer, class, legs, now);
        Counts { available, held, sold, held_back: self.free(id, class, legs) - available }
    }
}
