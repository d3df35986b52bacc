//! Starts payments, and decides what arriving money buys.

use super::set_status;
use crate::Engine;
use crate::command::{Actor, Refusal};
use crate::records::{Account, Method, Order, Payment, RefundReason, Status};
use crate::values::Amount;

/// Bounds the size of an order's record.
const MOST_PAYMENTS: usize = 50;

impl Engine {
    pub(super) fn confirm(
        &mut self,
        order: &mut Order,
        method: Method,
        actor: Actor,
    ) -> Result<(), Refusal> {
        if method == Method::Cash && !matches!(actor, Actor::Clerk) {
            return Err(Refusal::CashIsForClerks);
        }
        let has_left = method == Method::Cash && self.has_left(order);
        if order.status != Status::Held || has_left {
            return Err(Refusal::NotPayable);
        }
        if order.payments.len() >= MOST_PAYMENTS {
            return Err(Refusal::TooManyPayments);
        }
        order.payments.push(Payment { method, received: None, refund: None });
        if method == Method::Cash {
            return self.receive(order, order.payments.len() as u8 - 1, None);
        }
        self.put_order(order);
        Ok(())
    }

    /// A train can be brought forward, so that it leaves before the hold ends.
    fn has_left(&self, order: &Order) -> bool {
        order.tickets.iter().any(|ticket| ticket.journey.is_some() && self.has_started(ticket))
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
        if order.status == Status::Held && self.has_left(order) {
            self.release(order, Status::Expired);
        }
        let amount = *order.payments[index].received.insert(amount.unwrap_or(total));
        let unwanted = match order.status {
            Status::Paid => Some(RefundReason::SecondPayment),
            // Only a hold can start a payment, so the others here have none.
            Status::Cancelled | Status::Refused | Status::Queued | Status::Waiting => {
                Some(RefundReason::LatePayment)
            }
            Status::Held | Status::Expired if amount != total => Some(RefundReason::WrongAmount),
            Status::Held => None,
            Status::Expired => (!self.seat_again(order)).then_some(RefundReason::LatePayment),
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
