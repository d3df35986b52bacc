//! Starts payments, and decides what arriving money buys.

use super::set_status;
use crate::Engine;
use crate::command::Refusal;
use crate::records::{Account, Method, Order, Payment, RefundReason, Status, Ticket};
use crate::values::Amount;

/// Bounds the size of an order's record.
const MOST_PAYMENTS: usize = 50;

impl Engine {
    pub(super) fn confirm(&mut self, order: &mut Order, method: Method) -> Result<(), Refusal> {
        if order.status != Status::Held {
            return Err(Refusal::NotPayable);
        }
        if order.payments.len() >= MOST_PAYMENTS {
            return Err(Refusal::TooManyPayments);
        }
        order.payments.push(Payment { method, received: None, refund: None });
        self.put_order(order);
        Ok(())
    }

    /// Money is never refused: it becomes tickets or a refund.
    pub(super) fn receive(
        &mut self,
        order: &mut Order,
        attempt: u8,
        amount: Option<Amount>,
    ) -> Result<(), Refusal> {
        let (total, index) = (order.total(), usize::from(attempt));
        if order.payments.get(index).ok_or(Refusal::UnknownPayment)?.received.is_some() {
            return Ok(());
        }
        // A train can be brought forward, so that it leaves before the hold ends.
        let has_left = |ticket: &Ticket| ticket.journey.is_some() && self.has_started(ticket);
        if order.status == Status::Held && order.tickets.iter().any(has_left) {
            self.release(order, Status::Expired);
        }
        let amount = *order.payments[index].received.insert(amount.unwrap_or(total));
        let unwanted = match order.status {
            Status::Paid => Some(RefundReason::SecondPayment),
            Status::Cancelled => Some(RefundReason::LatePayment),
            Status::Held | Status::Expired if amount != total => Some(RefundReason::WrongAmount),
            Status::Held => None,
            Status::Expired if self.seat_again(&mut order.tickets) => None,
            Status::Expired => Some(RefundReason::LatePayment),
        };
        match unwanted {
            Some(reason) => self.owe_refund(order, attempt, Account::Provider, reason),
            None => {
                self.book(order, attempt, Account::Provider, Account::Tickets, amount);
                set_status(order, Status::Paid);
            }
        }
        self.put_order(order);
        Ok(())
    }
}
