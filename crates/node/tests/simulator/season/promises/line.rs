//! Nobody is served past someone who waits, nobody waits in vain, and nobody is refused in vain.

use onsale_engine::catalog::Shared;
use onsale_engine::records::Status;
use onsale_engine::{Choice, Form, Part, Refusal};

use super::{Turn, fares};
use crate::coverage::Coverage;
use crate::model::Listing;
use crate::season::Season;
use crate::season::book::Want;

pub fn goes_first(turn: &Turn, coverage: &mut Coverage) {
    let Turn { earlier, order, book, catalog, now, .. } = *turn;
    let is_drawn = earlier.is_some_and(|e| e.status == Status::Queued && e.extra().entry.is_some());
    if is_drawn || turn.is_import() {
        return;
    }
    let own_turn = earlier.and_then(|earlier| earlier.turn());
    for party in turn.new_parties() {
        let own = Want::of(catalog, order, &party, now).expect("it is in the catalog");
        if earlier.is_none() || own_turn.is_some() {
            let opens = own.listing.opens_for(&own.span);
            assert!(opens <= Some(now), "sold before its station opened: {order:#?}");
        }
        for (passed, theirs) in book.left_short(catalog, &own, own_turn) {
            assert!(own_turn.is_some() && theirs.can_be_passed(), "past {passed:?}: {order:#?}");
            coverage.note("served past a larger group");
        }
    }
    if let Some(wait) = earlier.and_then(|e| e.live_wait()).filter(|_| order.status.has_places()) {
        assert!(wait.until.is_none_or(|until| now < until), "filled after its cut-off: {order:#?}");
    }
}

impl Season {
    pub(super) fn check_nobody_waits_in_vain(&mut self) {
        let (inventory, now) = (&self.sale.server.leader.published, self.now());
        let catalog = inventory.catalog();
        for order in self.book.orders().filter(|order| order.turn().is_some()) {
            let until = order.live_wait().and_then(|wait| wait.until);
            assert!(until.is_none_or(|until| now < until), "past its cut-off: {order:#?}");
            for party in order.awaited().filter(|party| !inventory.is_paused(&party[0].offer)) {
                let own = Want::of(catalog, order, party, now);
                let own = own.filter(|own| {
                    now < own.listing.closes(&own.span) && !inventory.facts.is_called_off(own.offer)
                });
                let own = own.unwrap_or_else(|| panic!("it waits for what is over: {order:#?}"));
                if own.is_on_sale()
                    && !inventory.is_suspended(own.offer)
                    && self.book.available(&own) >= own.people
                {
                    let short = self.book.left_short(catalog, &own, order.turn());
                    let first = short.iter().find(|(_, theirs)| !theirs.can_be_passed());
                    let (_, theirs) = first.unwrap_or_else(|| panic!("not served: {order:#?}"));
                    self.coverage.note(match theirs.class.id == own.class.id {
                        true => "kept for someone further ahead",
                        false => "kept for another class",
                    });
                }
            }
        }
    }

    pub(in crate::season) fn check_refusal(&mut self, form: &Form, refusal: &Refusal) {
        let (wish, catalog) = (&form.wish, self.inventory().catalog().clone());
        let first = Choice {
            offer: wish.offer.clone(),
            class: wish.class.clone(),
            route: wish.route.clone(),
        };
        let (choice, refusal) = match refusal {
            Refusal::About(Part::Onward(index), refusal) => {
                (&wish.extra().onward[usize::from(*index)], &**refusal)
            }
            _ => (&first, refusal),
        };
        if let Refusal::NotOnSale { opens_at: Some((at, _)) } = refusal {
            let listing = Listing::find(&catalog, &choice.offer).unwrap();
            let (_, span) = listing.ride(choice.route.as_ref()).unwrap();
            assert!(listing.opens_for(&span) == Some(*at) && self.now() < *at, "{form:#?}");
            return self.coverage.note_if(listing.opens != Some(*at), "its station opens later");
        }
        let Refusal::SoldOut { seat_change_at, .. } = refusal else { return };
        if wish.extra().imported.is_some() {
            return;
        }
        let listing = Listing::find(&catalog, &choice.offer).unwrap();
        let (_, span) = listing.ride(choice.route.as_ref()).unwrap();
        let fares = fares::by_age(wish, listing.starts(&span)).expect("its fares were taken");
        let own = Want {
            offer: &choice.offer,
            class: listing.class(&choice.class).unwrap(),
            people: fares.iter().filter(|fare| fare.takes_place()).count(),
            changes_seats: wish.extra().changes_seats,
            now: self.now(),
            span,
            listing,
        };
        if wish.extra().waitlist.is_some() {
            return assert!(
                own.people > own.class.capacity.size() as usize,
                "it could wait: {form:#?}"
            );
        }
        let fits = |want: &Want| self.book.available(want) >= want.people;
        if fits(&own) {
            // A newcomer has to leave enough for any two.
            let rivals = self.book.rivals(&catalog, &own, None);
            let is_short = |(index, (_, theirs)): (usize, &(_, Want))| {
                let others = rivals
                    .iter()
                    .enumerate()
                    .filter(|(at, (_, other))| *at != index && other.class.id == own.class.id);
                let spared = others.map(|(_, (_, other))| other.people).max();
                self.book.leaves_short(&own, theirs, spared.unwrap_or(0))
            };
            assert!(rivals.iter().enumerate().any(is_short), "refused in vain: {form:#?}");
            return self.coverage.note("kept for the line");
        }
        let could_change = fits(&Want { changes_seats: true, ..own.clone() });
        assert_eq!(!seat_change_at.is_empty(), could_change, "{seat_change_at:?} for {form:#?}");
        self.coverage.note_if(could_change, "told where to change seats");
        self.coverage.note_if(self.book.open(&own) >= own.people, "kept for a quota");
        let is_full = |shared: &Shared| self.book.shared_load(&own, shared) == shared.size as usize;
        self.coverage.note_if(own.class.bounds.shared.iter().any(is_full), "shared capacity full");
    }
}
