//! Whatever the seller changes, a ticket has a real place and true times, or all its money back.

use onsale_engine::catalog::Catalog;
use onsale_engine::records::{Cause, Claim, End, Order, Ticket};
use onsale_engine::stock::Inventory;
use onsale_engine::{Command, StaffChange};

use super::Turn;
use crate::model::Listing;
use crate::season::Season;
use crate::season::book::Want;
use crate::season::service::deed_of;
use crate::world::DAY;

fn has_place(catalog: &Catalog, ticket: &Ticket) -> bool {
    let Some(listing) = Listing::find(catalog, &ticket.offer) else { return false };
    let Some(class) = listing.class(&ticket.class) else { return false };
    let exists = |claim: &Claim| {
        let seating = class.capacity.seating().filter(|_| ticket.fare.takes_place());
        let seat =
            seating.map(|seating| seating.seats().any(|s| Some(&s.label) == claim.seat.as_ref()));
        claim.pool == class.id
            && seat.unwrap_or(claim.seat.is_none())
            && listing.span_between(claim.calls()).is_some()
    };
    ticket.claims.iter().all(exists)
}

/// Nobody is moved or refunded whose party has its places, and a move costs nothing.
pub fn take_only_what_is_gone(turn: &Turn) {
    let Turn { earlier: Some(earlier), order, book, catalog, now, .. } = *turn else { return };
    let is_in_trouble = |ticket: &Ticket| {
        let want = Want::of(catalog, earlier, std::slice::from_ref(ticket), now);
        !has_place(catalog, ticket)
            || want.is_none_or(|want| book.peak(&want) > want.class.capacity.size() as usize)
    };
    for (was, is) in earlier
        .tickets
        .iter()
        .zip(&order.tickets)
        .filter(|(was, _)| was.is_live() && !was.is_tentative())
    {
        let is_moved = is.is_live() && was.claims != is.claims;
        let is_taken = is.extra().end == Some(End::CalledOff)
            && order.extra().cause == Some(Cause::PlaceWithdrawn);
        if is_moved && deed_of(turn).is_none() || is_taken {
            assert!(earlier.live_tickets().any(is_in_trouble), "it had its places: {order:#?}");
            assert_eq!((is.price, is.extra().refund_fee), (was.price, None), "{order:#?}");
        }
        if is_moved {
            assert_eq!((&is.offer, is.calls()), (&was.offer, was.calls()), "{order:#?}");
            let has_new_code = was.code_version == 0 || is.code_version > was.code_version;
            assert!(has_new_code && is.extra().upset.is_some(), "not told: {order:#?}");
        }
    }
}

/// `inventory` is as its step left it.
pub fn suspension_holds(turn: &Turn, inventory: &Inventory) {
    let is_switch =
        |command: &Command| matches!(command, Command::Change(StaffChange::Suspend { .. }));
    if turn.commands.iter().any(is_switch) || turn.is_import() {
        return;
    }
    let order = turn.order;
    for party in turn.new_parties() {
        assert!(!inventory.is_suspended(&party[0].offer), "sold while suspended: {order:#?}");
    }
    for (was, is) in turn.earlier.iter().flat_map(|e| &e.tickets).zip(&order.tickets) {
        let is_free = was.is_live() && inventory.is_suspended(&was.offer);
        assert!(!is_free || is.extra().refund_fee.is_none(), "a fee while suspended: {order:#?}");
    }
}

impl Season {
    pub(super) fn check_holders(&self) {
        let (catalog, now) = (self.inventory().catalog(), self.now());
        let check = |order: &Order, ticket: &Ticket| {
            let listing = Listing::find(catalog, &ticket.offer);
            let sold = ticket.journey.as_ref().map(|sold| (sold.departs, sold.arrives));
            let told = ticket.extra().upset.and_then(|upset| upset.times).or(sold);
            let is_over = listing
                .as_ref()
                .map_or(told.is_some_and(|(departs, _)| departs <= now), |l| l.ends <= now);
            if !is_over {
                assert!(has_place(catalog, ticket), "it has no place: {order:#?}");
                let today = listing.and_then(|l| Some(l.run.as_ref()?.times(&l.span_of(ticket)?)));
                assert_eq!(told, today, "it has not been told: {order:#?}");
            }
        };
        let is_recent =
            |t: &&Ticket| t.journey.as_ref().is_none_or(|sold| now < sold.arrives.plus(DAY));
        for order in self.book.orders() {
            order.live_tickets().filter(is_recent).for_each(|ticket| check(order, ticket));
        }
    }
}
