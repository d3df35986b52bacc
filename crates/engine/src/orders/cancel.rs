//! Gives up a hold or a place in line, or refunds a paid order.

use crate::Engine;
use crate::command::{Actor, Refusal};
use crate::records::{Account, Method, Order, RefundReason, Status, Ticket};

impl Engine {
    pub(super) fn cancel(&mut self, order: &mut Order, actor: Actor) -> Result<(), Refusal> {
        let is_customer = matches!(actor, Actor::Buyer(_) | Actor::Institution(_));
        match order.status {
            Status::Paid if is_customer && order.tickets.iter().any(|t| self.has_started(t)) => {
                return Err(Refusal::TooLate);
            }
            Status::Held if is_customer => {
                order.strike(self.state.now);
                self.refund_and_release(order);
            }
            Status::Held | Status::Paid => self.refund_and_release(order),
            Status::Queued | Status::Waiting => {
                order.extra_mut().withdrawn = true;
                self.release(order, Status::Cancelled);
            }
            Status::Expired | Status::Cancelled | Status::Refused => {}
        }
        // Cash goes back only over a counter, also after the buyer has cancelled from home.
        for attempt in (0..order.payments.len()).filter(|_| matches!(actor, Actor::Clerk)) {
            let payment = &order.payments[attempt];
            if payment.method == Method::Cash && payment.refund.is_some() {
                self.refund_returned(order, attempt as u8)?;
            }
        }
        Ok(())
    }

    pub(super) fn refund_and_release(&mut self, order: &mut Order) {
        let kept = order.payments.iter().position(|p| p.received.is_some() && p.refund.is_none());
        if let Some(attempt) = kept {
            self.owe_refund(order, attempt as u8, Account::Tickets, RefundReason::Cancelled);
        }
        self.release(order, Status::Cancelled);
    }

    pub(super) fn has_started(&self, ticket: &Ticket) -> bool {
        let located = self.inventory().catalog().locate(ticket);
        located.is_none_or(|(offer, legs)| offer.starts(legs) <= self.state.now)
    }
}
