//! The catalog with what is left of it. The engine has one, and publishes a copy after each
//! commit, so that searches and early refusals follow the same rules as sales.

use std::sync::Arc;

use hashbrown::HashMap;

use super::{Crowd, Facts, Pool, PoolKey, Pools};
use crate::catalog::Catalog;
use crate::records::{Fact, FactKey};
use crate::values::Id;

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
}
