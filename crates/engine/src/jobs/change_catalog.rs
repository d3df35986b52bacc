//! Changes the catalog under live sales, unless that would strand tickets.

use std::sync::Arc;

use crate::Engine;
use crate::catalog::Catalog;
use crate::command::{Outcome, Refusal};
use crate::records::{Activation, Archived, BlobHash, Record};
use crate::stock::{PoolKey, Stranded, reshape};

impl Engine {
    pub(crate) fn change_catalog(
        &mut self,
        catalog: &Arc<Catalog>,
        replaces_version: u64,
        blob: Option<BlobHash>,
    ) -> Result<Outcome, Refusal> {
        if replaces_version != self.state.catalog_version {
            return Err(Refusal::CatalogMoved);
        }
        let stranded = self.stranded_by(catalog);
        if !stranded.is_empty() {
            return Err(Refusal::Strands(stranded));
        }
        if let Some(blob) = blob {
            let activation = Activation { version: replaces_version + 1, blob };
            self.put_with(&Record::Catalog(activation), Some(catalog));
        }
        Ok(Outcome::Done)
    }

    fn stranded_by(&self, new: &Catalog) -> Vec<Stranded> {
        let claims = &self.state.claims;
        let old = claims.inventory.catalog();
        let is_open = |catalog: &Catalog, key: &PoolKey| {
            catalog.offer(&key.offer).is_some_and(|offer| self.state.now < offer.ends())
        };
        let reopened = |key: &PoolKey, tickets| Stranded {
            pool: key.clone(),
            tickets,
            cause: "it is over, so it cannot go on sale again; give the new one another id",
        };

        let orphans = claims.orphans.iter().filter(|(key, _)| is_open(new, key));
        let mut stranded: Vec<_> = orphans.map(|(key, &count)| reopened(key, count)).collect();
        for (key, pool) in claims.inventory.pools.changed_between(old, new) {
            if pool.archived > 0 && is_open(new, &key) {
                stranded.push(reopened(&key, pool.archived));
            } else if let Err(lost) = reshape(&key, &pool, old, new)
                // A new timetable need not repeat the runs that are over.
                && (is_open(old, &key) || is_open(new, &key))
                && lost.tickets > 0
            {
                stranded.push(lost);
            }
        }
        // Released tickets would only inflate the count of a change that is refused anyway.
        let is_released = |lost: &Stranded| lost.pool.pool.as_str() == Archived::RELEASED;
        if !stranded.iter().all(is_released) {
            stranded.retain(|lost| !is_released(lost));
        }
        stranded.sort_by(|a, b| a.pool.cmp(&b.pool));
        stranded
    }
}
