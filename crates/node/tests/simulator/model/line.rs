//! Serves every line and queue after everything that happens, so it cannot miss a reason to.

use std::collections::BTreeSet;

use onsale_engine::Refusal;
use onsale_engine::records::{Cause, Channel, Order, Status};
use onsale_engine::stock::Way;
use onsale_engine::values::Id;

use super::choice::Choice;
use super::{Model, overlap};
use crate::journal::History;

impl Model {
    pub fn on_offer(&self, offer: &Id, status: Status) -> impl Iterator<Item = &Order> {
        self.all().filter(move |order| order.status == status && order.tickets[0].offer == *offer)
    }

    pub fn queue(&self, offer: &Id) -> Vec<Order> {
        let forms = self.on_offer(offer, Status::Queued).filter(|o| o.extra().entry.is_none());
        let mut queue: Vec<_> = forms.cloned().collect();
        queue.sort_by_key(|o| (o.channel != Channel::Clerk, o.channel != Channel::Institution));
        queue
    }

    /// By class, and then by rank.
    pub fn waiting(&self, offer: &Id) -> Vec<Order> {
        let mut line: Vec<_> = self.on_offer(offer, Status::Waiting).cloned().collect();
        line.sort_by_key(|order| (order.tickets[0].class.clone(), order.extra().rank));
        line
    }

    pub(super) fn place_of(&self, order: &Order) -> Option<u32> {
        let first = order.tickets.first().filter(|_| order.status.is_undecided())?;
        let mut line = self.queue(&first.offer);
        if order.status == Status::Waiting {
            line = self.waiting(&first.offer);
            line.retain(|other| other.tickets[0].class == first.class);
        }
        line.iter().position(|other| other.serial == order.serial).map(|at| at as u32 + 1)
    }

    pub(super) fn serve_lines(&mut self, journal: &History) {
        let undecided = self.all().filter(|order| order.status.is_undecided());
        let mut offers: BTreeSet<_> =
            undecided.map(|order| order.tickets[0].offer.clone()).collect();
        offers.retain(|offer| !self.is_paused(offer));
        for offer in offers {
            self.waiting(&offer).into_iter().for_each(|order| self.serve_waiting(order, journal));
            self.queue(&offer).into_iter().for_each(|order| self.serve_queued(order, journal));
        }
    }

    fn serve_waiting(&mut self, mut order: Order, journal: &History) {
        let catalog = self.catalog.clone();
        let open = Choice::of(&catalog, &order).filter(|c| self.now < c.listing.closes(&c.span));
        if open.is_some_and(|c| self.check_on_sale(&c, true).and(self.check_stock(&c)).is_err()) {
            return;
        }
        if let Ok(choice) = self.choose_again(&catalog, &order) {
            let granted = self.grant(&mut order, &choice, journal);
            let passes_another = granted.is_ok()
                && self.place_of(&self.orders[order.serial.0 as usize - 1].order) > Some(1);
            self.coverage.note_if(passes_another, "served past a larger group");
            self.conclude(order, granted, "served from the line");
        } else {
            self.coverage.note("line ended by a new catalog");
            self.refuse(&mut order, Cause::SoldOut);
            self.store(order);
        }
    }

    fn serve_queued(&mut self, mut order: Order, journal: &History) {
        let catalog = self.catalog.clone();
        let granted = self.choose_again(&catalog, &order).and_then(|choice| {
            if self.way(&choice)? == Way::Enter {
                return Err(Refusal::DrawClosed);
            }
            self.check_line(&choice)?;
            self.grant(&mut order, &choice, journal)
        });
        self.conclude(order, granted, "served from the queue");
    }

    pub(super) fn conclude(&mut self, mut order: Order, granted: Result<(), Refusal>, case: &str) {
        match granted {
            Ok(()) => self.coverage.note_on(&order, case),
            Err(Refusal::SoldOut { .. }) => self.refuse(&mut order, Cause::SoldOut),
            Err(Refusal::PersonLimit) => self.refuse(&mut order, Cause::PersonLimit),
            Err(Refusal::TripConflict) => self.refuse(&mut order, Cause::TripConflict),
            Err(Refusal::UnpaidLimit { .. } | Refusal::NetworkLimit { .. }) => {
                self.refuse(&mut order, Cause::UnpaidLimit)
            }
            Err(_) => self.refuse(&mut order, Cause::NotOnSale),
        }
        self.store(order);
    }

    /// A newcomer must leave, on the legs that they share, enough for each one who waits.
    pub(super) fn check_line(&mut self, choice: &Choice) -> Result<(), Refusal> {
        let (waiting, ours) = (self.waiting(&choice.offer), &choice.span);
        let stock = self.stock_for(choice);
        let is_short = |theirs: Choice| {
            let shared = theirs.span.start.max(ours.start)..theirs.span.end.min(ours.end);
            theirs.class.id == choice.class.id
                && overlap(&theirs.span, ours)
                && self.check_on_sale(&theirs, true).is_ok()
                && stock.available(&shared) < theirs.people + choice.people
        };
        let mut line = waiting.iter().filter_map(|order| Choice::of(&self.catalog, order));
        if choice.allotment.is_none() && line.any(is_short) {
            self.coverage.note("kept for the line");
            return Err(stock.sold_out(ours));
        }
        Ok(())
    }
}
