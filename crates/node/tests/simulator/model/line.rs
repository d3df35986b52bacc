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

    /// By rank, whatever the class.
    pub fn waiting(&self, offer: &Id) -> Vec<Order> {
        let mut line: Vec<_> = self.on_offer(offer, Status::Waiting).cloned().collect();
        line.sort_by_key(|order| order.extra().rank);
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
            while let Some(order) = self.next_in_line(&offer) {
                self.serve_waiting(order, journal);
            }
            self.queue(&offer).into_iter().for_each(|order| self.serve_queued(order, journal));
        }
    }

    /// The first who can have places that nobody before them is short of, or who never can.
    fn next_in_line(&mut self, offer: &Id) -> Option<Order> {
        let (line, catalog) = (self.waiting(offer), self.catalog.clone());
        let choices: Vec<_> = line.iter().map(|order| Choice::of(&catalog, order)).collect();
        for (index, own) in choices.iter().enumerate() {
            if let Some(own) = own.as_ref().filter(|c| self.now < c.listing.closes(&c.span)) {
                let stock = self.stock_for(own);
                if self.check_on_sale(own, true).is_err() || stock.available(&own.span) < own.people
                {
                    continue;
                }
                let short = choices[..index].iter().flatten().filter(|c| self.leaves_short(own, c));
                let passable_from = short
                    .map(|Choice { listing, span, .. }| {
                        listing.closes(span).plus(-i64::from(listing.terms.booking.passing_seconds))
                    })
                    .max();
                if passable_from > Some(self.now) {
                    self.coverage.note("kept for someone further ahead");
                    continue;
                }
                self.coverage.note_if(passable_from.is_some(), "served past a larger group");
            }
            return Some(line[index].clone());
        }
        None
    }

    fn serve_waiting(&mut self, mut order: Order, journal: &History) {
        let catalog = self.catalog.clone();
        if let Ok(choice) = self.choose_again(&catalog, &order) {
            let granted = self.grant(&mut order, &choice, journal);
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

    /// Whether `own` would leave too few, on the legs that they share, for one who waits.
    fn leaves_short(&self, own: &Choice, theirs: &Choice) -> bool {
        let shared = theirs.span.start.max(own.span.start)..theirs.span.end.min(own.span.end);
        let stock = self.stock_for(own);
        theirs.class.id == own.class.id
            && overlap(&theirs.span, &own.span)
            && theirs.people <= theirs.class.capacity.size() as usize
            && self.check_on_sale(theirs, true).is_ok()
            && (stock.available(&shared) < theirs.people + own.people
// What they have to leave for someone before them is not for anyone behind them.
|| stock.available(&theirs.span) >= theirs.people)
    }

    /// A newcomer passes nobody.
    pub(super) fn check_line(&mut self, choice: &Choice) -> Result<(), Refusal> {
        let waiting = self.waiting(&choice.offer);
        let mut line = waiting.iter().filter_map(|order| Choice::of(&self.catalog, order));
        if choice.allotment.is_none() && line.any(|theirs| self.leaves_short(choice, &theirs)) {
            self.coverage.note("kept for the line");
            return Err(self.stock_for(choice).sold_out(&choice.span, Vec::new()));
        }
        Ok(())
    }
}
