//! How orders end unasked: by time, by a failed identity check, or displaced.

use onsale_engine::Outcome;
use onsale_engine::records::{Cause, Check, End, Order, RefundReason, Status, TicketState};
use onsale_engine::values::{Id, KeyedHash};

use super::limits::strike;
use super::{Listing, Model, extra, set_status};

const PENDING: [Status; 3] = [Status::Held, Status::Queued, Status::Waiting];

impl Model {
    pub fn pending(&self) -> impl Iterator<Item = &Order> {
        self.all().filter(|order| PENDING.contains(&order.status))
    }

    pub(super) fn expire_orders(&mut self) {
        let due: Vec<_> =
            self.pending().filter(|order| order.pay_by <= self.now).cloned().collect();
        for mut order in due {
            let (ticket, due) = (&order.tickets[0], order.pay_by);
            let closes = Listing::find(&self.catalog, &ticket.offer)
                .and_then(|listing| Some(listing.closes(&listing.span_of(ticket)?)));
            match (order.status, closes.filter(|&closes| self.now < closes)) {
                (Status::Held, _) => {
                    strike(&mut order, due);
                    set_status(&mut order, Status::Expired);
                    self.coverage.note("expired");
                }
                _ if order.extra().entry.is_none() => self.refuse(&mut order, Cause::Lapsed),
                (_, Some(closes)) => order.pay_by = closes,
                (Status::Waiting, None) => self.refuse(&mut order, Cause::SoldOut),
                (_, None) => self.refuse(&mut order, Cause::NotOnSale),
            }
            self.store(order);
        }
    }

    pub(super) fn refuse(&mut self, order: &mut Order, cause: Cause) {
        self.strip(order, cause);
        self.coverage.note(&format!("refused later for {cause:?}"));
    }

    /// Leaves of `order` what a refusal keeps.
    pub(super) fn strip(&mut self, order: &mut Order, cause: Cause) {
        order.tickets.iter_mut().for_each(|ticket| ticket.person = KeyedHash(0));
        (order.keys.contact, order.keys.contact_document) = (KeyedHash(0), None);
        order.pay_by = self.now;
        extra(order).uses.retain(|used| used.lasting);
        extra(order).cause = Some(cause);
        self.end(order, Status::Refused);
    }

    /// For good, with a refund of what was kept.
    pub(super) fn end(&mut self, order: &mut Order, status: Status) {
        for payment in &mut order.payments {
            if payment.receipt.is_some() && payment.refunds.is_empty() {
                self.owe(payment, RefundReason::Cancelled);
                order.entries += 1;
            }
        }
        for ticket in order.tickets.iter_mut().filter(|t| t.state == TicketState::Valid) {
            ticket.extra.get_or_insert_default().end = Some(End::Refunded);
        }
        if order.extra().check == Some(Check::Pending) {
            extra(order).check = None;
        }
        set_status(order, status);
    }

    fn revoke(&mut self, order: &mut Order, cause: Cause) {
        if order.status.is_undecided() {
            return self.refuse(order, cause);
        }
        self.coverage.note(&format!("{:?} order cancelled for {cause:?}", order.status));
        extra(order).cause = Some(cause);
        self.end(order, Status::Cancelled);
    }

    pub(super) fn identity_checked(&mut self, order: &mut Order, passed: bool) {
        if order.extra().check == Some(Check::Pending) {
            extra(order).check = Some(if passed { Check::Passed } else { Check::Failed });
            match passed {
                true => self.coverage.note("identity confirmed"),
                false => self.revoke(order, Cause::IdentityFailed),
            }
        }
    }

    pub(super) fn displace(
        &mut self,
        person: KeyedHash,
        offer: Option<&Id>,
        own: Option<KeyedHash>,
    ) -> Outcome {
        let others = self.pending().filter(|order| {
            Some(order.keys.secret) != own
                && offer.is_none_or(|offer| order.tickets[0].offer == *offer)
                && order.tickets.iter().any(|ticket| ticket.person == person)
        });
        let others: Vec<_> = others.cloned().collect();
        let displaced = others.len() as u32;
        for mut order in others {
            self.revoke(&mut order, Cause::Displaced);
            self.store(order);
        }
        Outcome::Displaced(displaced)
    }
}
