//! Changes the catalog under live sales. Tickets that it would strand are rebooked, if staff ask
//! for that, and otherwise it is refused.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::Engine;
use crate::catalog::{Catalog, Impact, Legs, Offer, Run, Succession, listing_of};
use crate::command::{Outcome, Refusal};
use crate::records::{Activation, Archived, BlobHash, Desk, Record, Why};
use crate::stock::{Affected, PoolKey, Stranded, Stretch, reshape};
use crate::values::Id;

impl Engine {
    pub(crate) fn change_catalog(
        &mut self,
        catalog: &Arc<Catalog>,
        (replaces_version, rebooks): (u64, bool),
        blob: Option<BlobHash>,
    ) -> Result<Outcome, Refusal> {
        let (stranded, retimed) = self.check_catalog(catalog, replaces_version, rebooks)?;
        if let Some(blob) = blob {
            let rebooking: BTreeSet<Id> =
                stranded.iter().map(|lost| listing_of(&lost.pool.offer).into()).collect();
            let others = rebooking.difference(&retimed).map(|id| (id.clone(), Why::Reseated));
            let news: Vec<_> =
                retimed.iter().map(|id| (id.clone(), Why::Retimed)).chain(others).collect();
            if !news.is_empty() {
                self.announce(news, rebooking.into_iter().collect());
            }
            let after = Some(self.state.last_serial);
            let activation = Activation { version: replaces_version + 1, blob, after };
            self.put_with(&Record::Catalog(activation), Some(catalog));
        }
        Ok(Outcome::of_catalog(stranded))
    }

    /// The tickets that would have to be rebooked, and the listings that would be retimed.
    pub(crate) fn check_catalog(
        &self,
        catalog: &Catalog,
        replaces_version: u64,
        rebooks: bool,
    ) -> Result<(Vec<Stranded>, BTreeSet<Id>), Refusal> {
        let earlier = &self.facts().disruption;
        if replaces_version != self.state.catalog_version {
            return Err(Refusal::CatalogMoved);
        } else if !earlier.rebooking.is_empty() {
            return Err(Refusal::StillRebooking);
        }
        let succession = Succession::new(self.inventory().catalog(), catalog);
        let affected: Vec<_> = self.inventory().pools.affected(&succession).collect();
        let mut stranded = self.stranded_by(catalog, &affected);
        if rebooks && stranded.iter().any(|lost| !lost.can_rebook) {
            stranded.retain(|lost| !lost.can_rebook);
        }
        if stranded.iter().any(|lost| !rebooks || !lost.can_rebook) {
            return Err(Refusal::Strands(stranded));
        } else if !stranded.is_empty() && !earlier.is_done() {
            return Err(Refusal::StillRebooking);
        }
        self.guard_forms(catalog)?;
        self.guard_desks(catalog).map(|()| (stranded, self.retimed_by(catalog, &affected)))
    }

    /// The events and timetables in which something that has tickets gets other times.
    fn retimed_by(&self, new: &Catalog, affected: &[Affected]) -> BTreeSet<Id> {
        let (inventory, mut retimed) = (self.inventory(), BTreeSet::<Id>::new());
        for (key, ..) in affected {
            let listing = listing_of(&key.offer);
            if retimed.contains(listing) {
                continue;
            }
            let differs = match [&**inventory.catalog(), new].map(|c| c.offer(&key.offer)) {
                [Some(Offer::Event(old)), Some(Offer::Event(new))] => {
                    old.starts != new.starts && !new.terms.booking.is_delivered
                }
                [Some(Offer::Run(old)), Some(Offer::Run(new))] => {
                    let times = |run: Run| {
                        let legs =
                            (1..run.train.calls.len() as u16).map(|to| Legs { from: to - 1, to });
                        legs.map(|leg| {
                            (run.station(leg.to).clone(), run.departs(leg), run.arrives(leg))
                        })
                        .collect::<Vec<_>>()
                    };
                    (old.train.calls != new.train.calls
                        || old.timetable.network.zone != new.timetable.network.zone)
                        && times(old) != times(new)
                }
                _ => false,
            };
            retimed.extend(differs.then(|| listing.into()));
        }
        retimed
    }

    fn guard_desks(&self, new: &Catalog) -> Result<(), Refusal> {
        for old in self.inventory().catalog().exams() {
            let rooms = new.exam(&old.id).map_or(&[][..], |exam| &exam.rooms);
            let desks: hashbrown::HashMap<_, _> =
                rooms.iter().map(|room| ((&room.id, &room.site), room.desks)).collect();
            for room in &old.rooms {
                let mut gone = (desks.get(&(&room.id, &room.site)).copied().unwrap_or(0)
                    ..room.desks)
                    .map(|last| last + 1);
                if gone.any(|number| {
                    self.state.tallies.get(Desk { room: room.id.clone(), number }.key(&old.id)) > 0
                }) {
                    return Err(Refusal::RoomInUse { exam: old.id.clone(), room: room.id.clone() });
                }
            }
        }
        Ok(())
    }

    /// By how many a capacity that the pool's class shares would be too small.
    fn beyond_shared(&self, key: &PoolKey, after: &Offer) -> Option<u32> {
        let class = after.class(&key.pool)?;
        let stretch = Stretch::new(&key.offer, after, class, Legs::ONLY);
        let over =
            |shared| self.inventory().shared_load(stretch, shared).checked_sub(shared.size + 1);
        // Each is told of once.
        let has_claims = |class: &&Id| self.inventory().pools.get(&key.offer, class).is_some();
        class
            .bounds
            .shared
            .iter()
            .filter(|s| s.classes.iter().find(has_claims) == Some(&key.pool))
            .filter_map(over)
            .max()
            .map(|over| over + 1)
    }

    fn stranded_by(&self, new: &Catalog, affected: &[Affected]) -> Vec<Stranded> {
        let claims = &self.state.claims;
        let old = claims.inventory.catalog();
        let now = self.state.now;
        let is_open = |offer: Option<Offer>| offer.is_some_and(|offer| now < offer.ends());
        let has_retired = |offer: Option<Offer>| offer.is_some_and(|offer| offer.retires() <= now);
        let currency = |offer: Option<Offer>| offer.map(|offer| offer.terms().currency);
        let for_good = |key: &PoolKey, tickets, cause: &'static str| Stranded {
            pool: key.clone(),
            tickets,
            cause: cause.into(),
            can_rebook: false,
        };
        let reopened = |key: &PoolKey, tickets| {
            for_good(
                key,
                tickets,
                "it is over, so it cannot go on sale again; give the new one another id",
            )
        };

        let orphans = claims.orphans.iter().filter(|(key, _)| is_open(new.offer(&key.offer)));
        let mut stranded: Vec<_> = orphans.map(|(key, &count)| reopened(key, count)).collect();
        for &(key, pool, _) in affected.iter().filter(|(.., impact)| *impact == Impact::Places) {
            let [before, after] = [&**old, new].map(|catalog| catalog.offer(&key.offer));
            // A new timetable need not repeat the runs that are over. An event's tickets stay
            // protected while they are in memory, in case its date was mistyped.
            let is_event = matches!(before, Some(Offer::Event(_)));
            let may_go =
                || !is_open(before) && !is_open(after) && (!is_event || has_retired(before));
            let lost = if pool.archived > 0 && is_open(after) {
                Some(reopened(key, pool.archived))
            } else if has_retired(after) && is_open(before) {
                // Its orders would leave memory, and then the date could not be put right.
                Some(for_good(key, pool.claims(), "it would have ended days ago; check the date"))
            } else if is_open(after) && currency(before) != currency(after) && before.is_some() {
                Some(for_good(key, pool.claims(), "its currency would change"))
            } else if let Some(over) =
                after.filter(|_| is_open(after)).and_then(|after| self.beyond_shared(key, &after))
            {
                Some(for_good(key, over, "a shared capacity would be too small for them"))
            } else {
                // Whoever is on the way has used the ticket already.
                let is_ahead = |offer: Offer| now < offer.starts(offer.all_legs());
                let can_rebook = before.is_some_and(is_ahead) && after.map_or(!is_event, is_ahead);
                let lost = reshape(key, pool, before, after)
                    .map_or_else(Some, |reshaped| reshaped.stranded);
                lost.filter(|_| !may_go()).map(|lost| match can_rebook {
                    true => lost,
                    false => Stranded {
                        cause: format!("{}, and it has started", lost.cause).into(),
                        can_rebook,
                        ..lost
                    },
                })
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
