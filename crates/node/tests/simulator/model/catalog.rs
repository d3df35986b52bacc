//! Predicts whether a change of catalog strands tickets, and how many.

use std::collections::BTreeMap;
use std::sync::Arc;

use onsale_engine::catalog::Catalog;
use onsale_engine::records::{Activation, Archived, BlobHash, Status};
use onsale_engine::values::{Id, Serial};
use onsale_engine::{Outcome, Refusal};

use super::stock::{Stock, Taken, seat_of, seats_of};
use super::{Listing, Model};
use crate::journal::History;
use crate::server::Answer;

type Pool = (Id, Id);

impl Model {
    pub(super) fn change_catalog(
        &mut self,
        new: &Arc<Catalog>,
        replaces_version: u64,
        blob: Option<BlobHash>,
        journal: &History,
        told: Option<&Answer>,
    ) {
        if replaces_version != self.catalog_version {
            assert!(told.is_none_or(|told| *told == Err(Refusal::CatalogMoved)), "{told:?}");
            return self.coverage.note("CatalogMoved");
        }
        let expected = self.stranded_by(new);
        let after = Some(Serial(self.orders.len() as u64));
        let activation = blob.map(|blob| Activation { version: replaces_version + 1, blob, after });
        let is_activated = activation.is_some() && activation == journal.activation;
        assert!(!is_activated || expected.is_empty(), "the new catalog strands {expected:?}");
        let objection = self.reopened_by(new).map(|offer| (offer, 0));
        let objection = objection.or_else(|| self.wronged_by(new)).filter(|_| expected.is_empty());
        assert!(!is_activated || objection.is_none(), "it should have been {objection:?}");
        if let Some(told) = told {
            let mut stranded = BTreeMap::new();
            match told {
                Ok(Outcome::Done) => assert_eq!((is_activated, objection), (blob.is_some(), None)),
                Err(Refusal::DrawHeld(offer)) if objection == Some((offer.clone(), 0)) => {
                    self.coverage.note("DrawHeld")
                }
                Err(Refusal::WrongsForms { offer, forms, .. })
                    if objection == Some((offer.clone(), *forms as usize)) =>
                {
                    self.coverage.note("WrongsForms")
                }
                Err(Refusal::Strands(pools)) if !is_activated => {
                    self.coverage.note("Strands");
                    let entries = pools.iter().cloned();
                    stranded
                        .extend(entries.map(|s| ((s.pool.offer, s.pool.pool), s.tickets as usize)));
                    // An offer that was outgrown may be kept closed, whatever the count.
                    let is_doubtful =
                        |pool: &Pool| self.outgrown.contains(pool) && self.is_open(new, &pool.0);
                    if stranded.keys().any(is_doubtful) {
                        return;
                    }
                }
                other => panic!("a change of catalog gave {other:?}"),
            }
            assert_eq!(stranded, expected, "the engine and the model disagree on what is stranded");
            self.coverage.note_if(blob.is_none(), "dry run");
        }
        if is_activated {
            self.take_notices(new, journal);
            self.activate(new);
        }
    }

    /// The first offer whose stored forms would lose their class or their draw, and how many.
    fn wronged_by(&self, new: &Catalog) -> Option<(Id, usize)> {
        let mut stored = BTreeMap::<&Id, Vec<_>>::new();
        for order in self.all().filter(|order| order.status == Status::Queued) {
            stored.entry(&order.tickets[0].offer).or_default().push(order);
        }
        stored.into_iter().filter(|(offer, _)| self.is_open(&self.catalog, offer)).find_map(
            |(offer, forms)| {
                let [before, after] =
                    [&*self.catalog, new].map(|catalog| Listing::find(catalog, offer));
                let has = |listing: &Option<Listing>, id: &Id| {
                    listing.iter().flat_map(|l| l.classes).any(|class| class.id == *id)
                };
                let void = forms
                    .iter()
                    .map(|form| &form.tickets[0].class)
                    .filter(|class| has(&before, class) && !has(&after, class))
                    .count();
                let [was, will] =
                    [&before, &after].map(|listing| listing.as_ref().and_then(Listing::closing));
                let is_kept = was.is_none_or(|was| {
                    will.is_some_and(|will| {
                        will.round.is_some() == was.round.is_some()
                            && (will.at == was.at || self.now < will.at)
                    })
                });
                let is_open = self.draws.get(offer).is_some_and(|(draw, _)| draw.closed.is_none());
                let entries = forms
                    .iter()
                    .filter(|form| is_open && !is_kept && form.extra().entry.is_some())
                    .count();
                [void, entries]
                    .into_iter()
                    .find(|&forms| forms > 0)
                    .map(|forms| (offer.clone(), forms))
            },
        )
    }

    fn reopened_by(&self, new: &Catalog) -> Option<Id> {
        let is_open = |event: &Id| {
            let listing = Listing::find(new, event).filter(|listing| listing.run.is_none());
            listing
                .and_then(|listing| listing.closing())
                .is_some_and(|closing| self.now < closing.at)
        };
        let closed = self.draws.iter().filter(|(_, (draw, _))| draw.closed.is_some());
        closed.map(|(offer, _)| offer.clone()).find(is_open)
    }

    fn is_open(&self, catalog: &Catalog, offer: &Id) -> bool {
        Listing::find(catalog, offer).is_some_and(|listing| self.now < listing.ends)
    }

    fn stranded_by(&mut self, new: &Catalog) -> BTreeMap<Pool, usize> {
        let mut stranded = BTreeMap::new();
        for pool in self.pools() {
            let was_open = self.is_open(&self.catalog, &pool.0);
            let has_retired = |catalog: &Catalog| {
                let ends_on = Listing::find(catalog, &pool.0).map(|l| l.ends.0.div_euclid(86_400));
                ends_on.is_some_and(|day| day + 2 <= self.now.0.div_euclid(86_400))
            };
            // An event that is long over can be given a recent date, which protects nothing anew.
            let is_recent_event = self.catalog.event(&pool.0).is_some()
                && !has_retired(&self.catalog)
                && !self.outgrown.contains(&pool)
                && self.live_tickets_in(&pool.0, &pool.1).any(|(known, _)| known.in_memory);
            if was_open && has_retired(new) {
                let tickets = self.live_tickets_in(&pool.0, &pool.1).count();
                stranded.insert(pool, tickets);
            } else if was_open || self.is_open(new, &pool.0) || is_recent_event {
                let misfits = self.misfits(&pool, new);
                stranded.insert(pool, misfits);
            }
        }
        // An event whose orders have left memory could not apply its limits or know their forms.
        let (mut valid, mut released) = (BTreeMap::new(), BTreeMap::new());
        for known in
            self.orders.iter().filter(|k| !k.in_memory && k.order.status != Status::Refused)
        {
            let ticket = &known.order.tickets[0];
            if ticket.journey.is_none() && self.is_open(new, &ticket.offer) {
                let (counts, pool) = match known.is_live() {
                    true => (&mut valid, ticket.class.clone()),
                    false => (&mut released, Archived::RELEASED.into()),
                };
                *counts.entry((ticket.offer.clone(), pool)).or_default() +=
                    known.order.tickets.len();
            }
        }
        self.coverage.note_if(!valid.is_empty(), "finished offer kept closed");
        stranded.extend(valid);
        stranded.retain(|_, tickets| *tickets > 0);
        if stranded.is_empty() { released } else { stranded }
    }

    /// How many of a pool's live tickets have no place in `new`.
    fn misfits(&self, (offer, class): &Pool, new: &Catalog) -> usize {
        let mut tickets: Vec<_> = self.live_tickets_in(offer, class).map(|(_, t)| t).collect();
        let Some(listing) = Listing::find(new, offer) else { return tickets.len() };
        let Some(class) = listing.class(class) else { return tickets.len() };
        // Of two tickets that would share a seat, the one that boards first keeps it.
        let old = Listing::find(&self.catalog, offer);
        tickets.sort_by_cached_key(|ticket| Some(old.as_ref()?.span_of(ticket)?.start));

        let (mut stock, mut clashes, mut unserved) = (Stock::empty(class), 0, 0);
        for ticket in &tickets {
            let Some(span) = listing.span_of(ticket) else { continue };
            clashes +=
                usize::from(seat_of(ticket).is_some_and(|label| !stock.is_free(label, &span)));
            let fits = match (&stock.seats, seat_of(ticket)) {
                (Some(seats), Some(label)) => {
                    seats.iter().any(|seat| seat.label == *label) && stock.is_free(label, &span)
                }
                (seats, label) => seats.is_none() && label.is_none(),
            };
            if fits {
                unserved += usize::from(!listing.serves(&span));
                stock.taken.push(Taken {
                    span,
                    seat: seat_of(ticket).cloned(),
                    held_until: None,
                    allotment: None,
                });
            }
        }
        match tickets.len() - stock.taken.len() + unserved {
            _ if clashes > 0 => clashes,
            0 => stock.peak(&(0..listing.legs())).saturating_sub(stock.size),
            lost => lost,
        }
    }

    fn activate(&mut self, new: &Arc<Catalog>) {
        let old = self.catalog.clone();
        let live =
            self.live_tickets().map(|(_, t)| ((t.offer.clone(), t.class.clone()), t.clone()));
        for (pool, ticket) in live.collect::<BTreeMap<_, _>>() {
            if self.misfits(&pool, new) > 0 {
                self.outgrown.insert(pool);
            } else if let [Some(old), Some(new)] = [&old, new].map(|c| Listing::find(c, &pool.0)) {
                let seats = |listing: &Listing| listing.class(&pool.1).and_then(seats_of);
                let has_moved = old.span_of(&ticket) != new.span_of(&ticket);
                self.coverage.note_if(has_moved, "claims moved to other legs");
                self.coverage.note_if(seats(&old) != seats(&new), "claims moved to other seats");
            }
        }
        // What is on sale again has room for all its tickets, and is counted exactly.
        let outgrown = std::mem::take(&mut self.outgrown).into_iter();
        self.outgrown = outgrown.filter(|(offer, _)| !self.is_open(new, offer)).collect();
        self.earlier_catalog = (self.catalog_version > 0).then_some(old);
        self.catalog = new.clone();
        self.catalog_version += 1;
        self.note_stages("new catalog");
    }
}
