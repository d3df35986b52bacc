//! What becomes of one stored form when its turn comes.

use super::Progress;
use crate::Engine;
use crate::command::Refusal;
use crate::records::{Cause, Method, Order, Payment, Status, places_for};
use crate::values::Serial;

impl Engine {
    /// The first of a paused sale's queue, under the rules for a newcomer.
    pub(super) fn decide_queued(&mut self, serial: Serial) -> Progress {
        let Some(stored) = self.undecided(serial) else { return Progress::Done };
        if self.serve_before(&stored) == Progress::More {
            return Progress::More;
        }
        let mut order = stored.clone();
        if let Err(refusal) = self.grant_queued(&mut order) {
            self.refuse(&mut { stored }, refusal.cause());
            return Progress::Done;
        }
        self.join_if_free(&mut order);
        // Cash counts as taken at once, so a clerk has to confirm it.
        let method =
            order.live_wait().map(|wait| wait.method).filter(|&method| method != Method::Cash);
        let payment = method.zip(order.due()).map(|(method, due)| Payment::new(method, due, 0));
        order.payments.extend(payment);
        self.put_order(&mut order);
        Progress::Done
    }

    fn grant_queued(&self, order: &mut Order) -> Result<(), Refusal> {
        if order.extra().wait.is_some() {
            return self.grant_or_wait(order);
        }
        let (inventory, tickets) = (self.inventory(), &order.tickets[..order.attendees()]);
        let (selection, offer) = (self.reselect(order, tickets)?, &tickets[0].offer);
        // Its allotment may have run out, or the door have changed. Nobody skips a draw so.
        if inventory.way(offer, &selection, self.state.now)?.is_entry() {
            return Err(Refusal::DrawClosed);
        }
        self.check_line(offer, &selection, places_for(tickets))?;
        let wishes = tickets.iter().map(|t| (t.fare.takes_place(), t.extra().wish.as_ref()));
        inventory.check_named(offer, &selection, wishes)?;
        self.grant_journey(order, selection)
    }

    /// One who waits, and for whose `option` there is stock or never will be.
    pub(super) fn decide_waiting(&mut self, serial: Serial, option: usize) {
        let Some(mut order) = self.state.order(serial) else { return };
        let options = order.awaited().count();
        self.catch_up(&mut order);
        // Otherwise it has just ended or lost an option, and the line is looked at again.
        if order.awaited().count() != options {
            return;
        } else if order.live_wait().is_some() {
            return self.fill(&mut order, option);
        }
        match self
            .reselect(&order, &order.tickets)
            .map(|selection| self.grant(&mut order, &[selection]))
        {
            Ok(granted) => self.conclude(&mut order, granted),
            Err(_) => self.refuse(&mut order, Cause::SoldOut),
        }
    }

    /// Says whether the entry got places. One that was withdrawn after the close gets nothing.
    pub(crate) fn decide_entry(&mut self, serial: Serial, rank: u32) -> bool {
        let Some(mut order) = self.undecided(serial) else { return false };
        order.extra_mut().rank = Some(rank);
        match self
            .reselect(&order, &order.tickets)
            .and_then(|selection| self.grant(&mut order, &[selection]))
        {
            Err(
                Refusal::SoldOut { .. }
                | Refusal::NotOnSale { opens_at: Some(_) }
                | Refusal::Suspended,
            ) => {
                order.status = Status::Waiting;
                self.put_order(&mut order);
            }
            granted => self.conclude(&mut order, granted),
        }
        order.status.has_places()
    }

    fn undecided(&mut self, serial: Serial) -> Option<Order> {
        let mut order = self.state.order(serial)?;
        self.catch_up(&mut order);
        order.status.is_undecided().then_some(order)
    }

    fn conclude(&mut self, order: &mut Order, granted: Result<(), Refusal>) {
        match granted {
            Ok(()) => self.put_order(order),
            Err(refusal) => self.refuse(order, refusal.cause()),
        }
    }
}
