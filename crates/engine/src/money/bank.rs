//! Paying by debit: who may, the batches, and what the bank says of each.

use super::payment_mut;
use crate::Engine;
use crate::command::{Outcome, Refusal};
use crate::records::{
    BankBatch, BatchKind, Cause, Destination, Fact, Method, Order, Phase, RefundReason,
    RefundState, Reversal, Status, Ticket, TicketState,
};
use crate::values::{Amount, KeyedHash, Time};

const SLICE: usize = 1000;
/// Banks limit a file's length, and so does our reading of their answer.
const MOST_IN_BATCH: u32 = 200_000;

impl Order {
    /// Whether it has its places only because it waits for the bank.
    pub fn waits_for_bank(&self) -> bool {
        self.status == Status::Held
            && self.payments.iter().any(|p| {
                p.method == Method::Bank && matches!(p.phase, Phase::Agreed | Phase::Batched(_))
            })
    }
}

impl Ticket {
    /// What it counts under while it waits for the bank: its person, and its offer.
    pub fn bank_keys(&self) -> [KeyedHash; 2] {
        [self.person, KeyedHash(0).within(&self.offer)].map(|key| key.within("(bank)"))
    }
}

impl Engine {
    /// Until when `order` may wait for the bank.
    pub(super) fn bank_cut_off(&self, order: &Order) -> Result<Time, Refusal> {
        let located = self.inventory().catalog().locate(&order.tickets[0]);
        let (offer, legs) =
            located.filter(|_| order.status == Status::Held).ok_or(Refusal::NoBank)?;
        // Or an empty account could hold places again and again.
        let was_declined = order.payments.iter().any(|payment| payment.phase == Phase::Declined);
        let terms = offer.terms().money.bank.filter(|_| !was_declined).ok_or(Refusal::NoBank)?;
        let cut_off = offer.starts(legs).plus(-i64::from(terms.cut_off_seconds));
        if cut_off <= self.state.now {
            return Err(Refusal::BankTooLate);
        }
        let keys: Vec<_> = order.tickets.iter().map(Ticket::bank_keys).collect();
        for (kind, most) in [terms.per_person, terms.per_offer].into_iter().enumerate() {
            let count = |key| {
                self.state.tallies.get(key)
                    + keys.iter().filter(|own| own[kind] == key).count() as u32
            };
            if keys.iter().any(|own| count(own[kind]) > most) {
                return Err(Refusal::BankLimit { most, is_per_person: kind == 0 });
            }
        }
        Ok(cut_off)
    }

    /// Adds a slice to the batch that is being made, or begins one. None if nothing waits.
    pub(crate) fn fill_batch(&mut self, kind: BatchKind) -> Outcome {
        let begun = self.facts().batches().find(|batch| batch.kind == kind && !batch.is_complete);
        let new = || {
            let currency = self.state.outbox.lengths().find_map(|(lane, _)| match lane {
                Destination::Bank(of, currency) if of == kind => Some(currency),
                _ => None,
            })?;
            let number = self.facts().batches().next_back().map_or(0, |last| last.number) + 1;
            Some(BankBatch {
                number,
                kind,
                currency,
                made_at: self.state.now,
                count: 0,
                total: Amount::ZERO,
                is_complete: false,
            })
        };
        let Some(mut batch) = begun.copied().or_else(new) else { return Outcome::Batch(None) };

        let lane = Destination::Bank(kind, batch.currency);
        for _ in 0..SLICE.min((MOST_IN_BATCH - batch.count) as usize) {
            let Some(message) = self.state.outbox.first(lane) else { break };
            let mut order = self.state.order(message.order).expect("the outbox has live orders");
            self.catch_up(&mut order);
            if order.messages().any(|still| still == message) {
                let payment =
                    &mut order.payments[usize::from(message.attempt.expect("it is about money"))];
                let amount =
                    match message.refund.map(|index| &mut payment.refunds[usize::from(index)]) {
                        Some(refund) => {
                            refund.state = RefundState::Batched(batch.number);
                            refund.amount
                        }
                        None => {
                            payment.phase = Phase::Batched(batch.number);
                            payment.asked
                        }
                    };
                (batch.count, batch.total) = (batch.count + 1, batch.total + amount);
                self.put_order(&mut order);
            }
        }
        batch.is_complete = batch.count == MOST_IN_BATCH || self.state.outbox.first(lane).is_none();
        // Every hold that it came to had just run out.
        if batch.count == 0 {
            return Outcome::Batch((!batch.is_complete).then_some(batch));
        }
        self.put_fact(Fact::BankBatch(batch));
        Outcome::Batch(Some(batch))
    }

    /// The bank could not take the money. One that it has taken stands, whatever a file says.
    pub(crate) fn decline(&mut self, order: &mut Order, attempt: u8) -> Result<(), Refusal> {
        let payment = payment_mut(order, attempt)?;
        // A store that was restored may not know that it has sent the debit.
        let is_open = matches!(payment.phase, Phase::Batched(_) | Phase::Agreed);
        if payment.method != Method::Bank || !is_open {
            return Ok(());
        }
        payment.close(Phase::Declined);
        if order.status == Status::Held && order.bill().closing_until.is_none() {
            // No checkout may outlast the hold.
            let checkouts = order.payments.iter().filter_map(|payment| payment.checkout());
            order.pay_by = checkouts.map(|checkout| checkout.until).fold(self.state.now, Time::max);
            if order.pay_by == self.state.now {
                self.end_hold(order);
                return Ok(());
            }
        }
        self.put_order(order);
        Ok(())
    }

    /// The bank has taken a debit back, so what it bought is void.
    pub(crate) fn reverse(&mut self, order: &mut Order, attempt: u8) -> Result<(), Refusal> {
        let (now, payment) = (self.state.now, payment_mut(order, attempt)?);
        if payment.reversal.is_some() {
            return Ok(());
        }
        let is_out =
            |state: RefundState| state.is_back() || matches!(state, RefundState::Batched(_));
        let shortfall = payment.refunds_that(|refund| is_out(refund.state));
        let needs_staff = shortfall > Amount::ZERO;
        let mut reversal = Reversal { shortfall, at: now, needs_staff, is_after_start: false };
        if payment.received.is_none() {
            // Its files were imported out of order, and the earlier one must not count now.
            payment.reversal = Some(reversal);
            self.put_order(order);
            return self.decline(order, attempt);
        }
        if payment.receipt.is_some() {
            let is_used = |t: &Ticket| t.state == TicketState::Valid && self.has_started(t);
            reversal.is_after_start = order.tickets.iter().any(is_used);
            reversal.needs_staff |= reversal.is_after_start;
            order.void(Some(Cause::PaymentReturned), RefundReason::Reversed, now);
        }
        let payment = &mut order.payments[usize::from(attempt)];
        for refund in payment.refunds.iter_mut().filter(|r| r.state.is_owed() && !is_out(r.state)) {
            (refund.state, refund.at) = (RefundState::Offset, now);
        }
        payment.reversal = Some(reversal);
        self.put_order(order);
        Ok(())
    }
}
