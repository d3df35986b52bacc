//! Gives up a hold, or refunds a paid order.

use crate::Engine;
use crate::command::{Actor, Refusal};
use crate::records::{Account, Order, RefundReason, Status, Ticket};

impl Engine {
    pub(super) fn cancel(&mut self, order: &mut Order, actor: Actor) -> Result<(), Refusal> {
        match order.status {
            Status::Expired | Status::Cancelled => return Ok(()),
            Status::Held => {}
            Status::Paid => {
                let is_buyer = matches!(actor, Actor::Buyer(_));
                if is_buyer && order.tickets.iter().any(|ticket| self.has_started(ticket)) {
                    return Err(Refusal::TooLate);
                }
                let kept =
                    order.payments.iter().position(|p| p.received.is_some() && p.refund.is_none());
                if let Some(attempt) = kept {
                    self.owe_refund(
                        order,
                        attempt as u8,
                        Account::Tickets,
                        RefundReason::Cancelled,
                    );
                }
            }
        }
        self.release(order, Status::Cancelled);
        Ok(())
    }

    pub(super) fn has_started(&self, ticket: &Ticket) -> bool {
        let located = self.state.claims.inventory.catalog().locate(ticket);
        located.is_none_or(|(offer, legs)| offer.starts(legs) <= self.state.now)
    }
}
