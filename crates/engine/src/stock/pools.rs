//! All the pools that have claims.

use std::sync::Arc;

use hashbrown::{Equivalent, HashMap};
use minicbor::{Decode, Encode};

use super::Pool;
use crate::catalog::{Impact, Legs, Succession};
use crate::values::Id;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Encode, Decode)]
pub struct PoolKey {
    #[n(0)]
    pub offer: Id,
    #[n(1)]
    pub pool: Id,
}

/// A [`PoolKey`] that borrows.
#[derive(Hash)]
struct PoolRef<'a>(&'a str, &'a str);

impl Equivalent<PoolKey> for PoolRef<'_> {
    fn equivalent(&self, key: &PoolKey) -> bool {
        self.0 == key.offer.as_str() && self.1 == key.pool.as_str()
    }
}

pub(crate) type Affected<'a> = (&'a PoolKey, &'a Arc<Pool>, Impact);

/// A published copy shares each pool with the engine, until the engine next changes it.
#[derive(Clone, Default)]
pub(crate) struct Pools(HashMap<PoolKey, Arc<Pool>>);

impl Pools {
    pub fn get(&self, offer: &str, pool: &str) -> Option<&Pool> {
        self.0.get(&PoolRef(offer, pool)).map(|pool| &**pool)
    }

    pub fn get_mut(&mut self, key: &PoolKey, all_legs: Legs) -> &mut Pool {
        let pool = self.0.entry_ref(key).or_default();
        let pool = Arc::make_mut(pool);
        pool.fit(all_legs);
        pool
    }

    pub fn set(&mut self, key: PoolKey, pool: Option<Arc<Pool>>) {
        match pool {
            Some(pool) => self.0.insert(key, pool),
            None => self.0.remove(&key),
        };
    }

    /// The pool for a published copy. One that is no longer used is dropped instead.
    pub fn share(&mut self, key: &PoolKey) -> Option<Arc<Pool>> {
        let pool = self.0.get(key).filter(|pool| !pool.is_unused()).cloned();
        if pool.is_none() {
            self.0.remove(key);
        }
        pool
    }

    /// The pools for which the next catalog may change anything.
    pub fn affected<'a>(&'a self, succession: &Succession) -> impl Iterator<Item = Affected<'a>> {
        self.0.iter().filter_map(|(key, pool)| Some((key, pool, succession.impact_on(&key.offer)?)))
    }
}
