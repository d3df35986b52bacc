//! Changes the catalog under live sales, unless that would strand tickets.

use std::sync::Arc;

use crate::Engine;
use crate::catalog::{Catalog, Offer};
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
        self.check_catalog(catalog, replaces_version)?;
        if let Some(blob) = blob {
            let after = Some(self.state.last_serial);
            let activation = Activation { version: replaces_version + 1, blob, after };
            self.put_with(&Record::Catalog(activation), Some(catalog));
        }
        Ok(Outcome::Done)
    }

    pub(crate) fn check_catalog(
        &self,
        catalog: &Catalog,
        replaces_version: u64,
    ) -> Result<(), Refusal> {
        if replaces_version != self.state.catalog_version {
            return Err(Refusal::CatalogMoved);
        }
        let stranded = self.stranded_by(catalog);
        if !stranded.is_empty() {
            return Err(Refusal::Strands(stranded));
        }
        self.guard_forms(catalog)
    }

    fn stranded_by(&self, new: &Catalog) -> Vec<Stranded> {
        let claims = &self.state.claims;
        let old = claims.inventory.catalog();
        let now = self.state.now;
        let is_open = |offer: Option<Offer>| offer.is_some_and(|offer| now < offer.ends());
        let has_retired = |offer: Option<Offer>| offer.is_some_and(|offer| offer.retires() <= now);
        let currency = |offer: Option<Offer>| offer.map(|offer| offer.terms().currency);
        let reopened = |key: &PoolKey, tickets| Stranded {
            pool: key.clone(),
            tickets,
            cause: "it is over, so it cannot go on sale again; give the new one another id".into(),
        };

        let orphans = claims.orphans.iter().filter(|(key, _)| is_open(new.offer(&key.offer)));
        let mut stranded: Vec<_> = orphans.map(|(key, &count)| reopened(key, count)).collect();
        for (key, pool) in claims.inventory.pools.changed_between(old, new) {
            let [before, after] = [&**old, new].map(|catalog| catalog.offer(&key.offer));
            // A new timetable need not repeat the runs that are over. An event's tickets stay
            // protected while they are in memory, in case its date was mistyped.
            let is_event = matches!(before, Some(Offer::Event(_)));
            let may_go =
                || !is_open(before) && !is_open(after) && (!is_event || has_retired(before));
            let lost = if pool.archived > 0 && is_open(after) {
                Some(reopened(&key, pool.archived))
            } else if has_retired(after) && is_open(before) {
                // Its orders would leave memory, and then the date could not be put right.
                let cause = "it would have ended days ago; check the date".into();
                Some(Stranded { pool: key, tickets: pool.claims(), cause })
            } else if is_open(after) && currency(before) != currency(after) && before.is_some() {
                let cause = "its currency would change".into();
                Some(Stranded { pool: key, tickets: pool.claims(), cause })
            } else {
                reshape(&key, &pool, before, after).err().filter(|_| !may_go())
            };
            stranded.extend(lost.filter(|lost| lost.tickets > 0));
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
