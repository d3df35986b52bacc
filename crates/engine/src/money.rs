//! The ledger and refunds. The caller puts the order afterwards, except where this ends a step.

use crate::Engine;
use crate::command::Refusal;
use crate::records::{Account, Entry, Order, Record, Refund, RefundReason};
use crate::values::Amount;

impl Engine {
    pub(crate) fn book(
        &mut self,
        order: &mut Order,
        attempt: u8,
        debit: Account,
        credit: Account,
        amount: Amount,
    ) {
        let (index, at, currency) = (order.entries, self.state.now, order.currency);
        let entry =
            Entry { order: order.serial, index, attempt, at, debit, credit, amount, currency };
        order.entries += 1;
        self.put(&Record::Entry(entry));
    }

    /// Promises all of a payment back, out of the account that it is in.
    pub(crate) fn owe_refund(
        &mut self,
        order: &mut Order,
        attempt: u8,
        from: Account,
        reason: RefundReason,
    ) {
        let payment = &mut order.payments[usize::from(attempt)];
        let amount = payment.received.expect("only money that was received is refunded");
        payment.refund = Some(Refund { amount, reason, returned: false });
        let message = order.unsent_refund(attempt).expect("the refund was just promised");
        self.book(order, attempt, from, Account::RefundsOwed, amount);
        self.put(&Record::Outgoing(message));
    }

    pub(crate) fn refund_returned(
        &mut self,
        order: &mut Order,
        attempt: u8,
    ) -> Result<(), Refusal> {
        let unsent = order.unsent_refund(attempt);
        let payment = order.payments.get_mut(usize::from(attempt));
        let refund = payment.and_then(|p| p.refund.as_mut()).ok_or(Refusal::UnknownPayment)?;
        if let Some(message) = unsent {
            refund.returned = true;
            let amount = refund.amount;
            self.book(order, attempt, Account::RefundsOwed, Account::Provider, amount);
            self.put(&Record::Sent(message));
            self.put_order(order);
        }
        Ok(())
    }
}
