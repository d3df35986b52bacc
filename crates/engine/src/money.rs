//! The ledger and refunds. The caller puts the order afterwards, except where this ends a step.

use crate::Engine;
use crate::command::Refusal;
use crate::records::{Account, Effect, Entry, Message, Order, Record, Refund, RefundReason};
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
        let effect = Effect::Refund { attempt, method: payment.method, amount };
        self.book(order, attempt, from, Account::RefundsOwed, amount);
        self.put(&Record::Outgoing(Message { order: order.serial, effect }));
    }

    pub(crate) fn refund_returned(
        &mut self,
        order: &mut Order,
        attempt: u8,
    ) -> Result<(), Refusal> {
        let payment =
            order.payments.get_mut(usize::from(attempt)).ok_or(Refusal::UnknownPayment)?;
        let refund = payment.refund.as_mut().ok_or(Refusal::UnknownPayment)?;
        if !std::mem::replace(&mut refund.returned, true) {
            let amount = refund.amount;
            let effect = Effect::Refund { attempt, method: payment.method, amount };
            self.book(order, attempt, Account::RefundsOwed, Account::Provider, amount);
            self.put(&Record::Sent(Message { order: order.serial, effect }));
            self.put_order(order);
        }
        Ok(())
    }
}
