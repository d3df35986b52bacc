//! One deadline. A checkout's follows from the hold, and a hold keeps its places until its
//! checkouts are closed or a short grace is over.

use super::payment_mut;
use crate::Engine;
use crate::command::Refusal;
use crate::records::{Cause, Checkout, Order, Payment, Phase, Sealed, Status, TicketState};
use crate::values::Time;

/// How long places wait for a provider that does not say what became of a checkout.
pub const GRACE_SECONDS: u32 = 120;
/// Alipay and WeChat Pay take no deadline that is under a minute away, or silently move it.
const SHORTEST_CHECKOUT_SECONDS: u32 = 75;
/// What a buyer who comes at the last moment is given, unless the hold has grown by as much already.
const LEAST_TIME_SECONDS: u32 = 90;
/// No provider's link lasts longer. On a longer hold, the buyer starts another payment.
const LONGEST_CHECKOUT_SECONDS: u32 = 7200;
/// A hold whose buyer still waits for a checkout is put off by this much at a time...
const WAIT_STEP_SECONDS: u32 = 60;
/// ...and by this much in all, so that nobody can keep places for ever.
const MOST_EXTENDED_SECONDS: u32 = 7200;

impl Order {
    /// The deadline to give the provider for a queued payment. None if too little time is left.
    pub fn checkout_deadline(&self, attempt: u8, now: Time) -> Option<Time> {
        let ends = self.hold_after_wait(self.payments.get(usize::from(attempt))?, now)?;
        (now.plus(SHORTEST_CHECKOUT_SECONDS) <= ends)
            .then(|| ends.min(now.plus(LONGEST_CHECKOUT_SECONDS)))
    }

    /// The checkout that a payment's buyer may be sent to now.
    pub fn usable_checkout(&self, attempt: u8, now: Time) -> Option<&Checkout> {
        let payment = self.payments.get(usize::from(attempt)).filter(|p| self.is_payable_by(p))?;
        payment.checkout().filter(|checkout| now < checkout.link_until)
    }

    pub fn is_payable_by(&self, payment: &Payment) -> bool {
        self.awaits(payment) && self.bill().closing_until.is_none()
    }

    /// When the hold would end if the wait for `payment` ended now: the wait does not count.
    fn hold_after_wait(&self, payment: &Payment, now: Time) -> Option<Time> {
        let Phase::Queued { seconds_left, .. } = payment.phase else { return None };
        self.is_payable_by(payment).then(|| self.put_off_to(now.plus(seconds_left)))
    }

    fn seconds_to_pay(&self, now: Time) -> u32 {
        let left = (self.pay_by.0 - now.0).try_into().unwrap_or(0);
        let has_had_more = self.bill().extended_seconds >= LEAST_TIME_SECONDS;
        if has_had_more { left } else { left.max(LEAST_TIME_SECONDS) }
    }

    fn put_off_to(&self, wished: Time) -> Time {
        let most = self.pay_by.plus(MOST_EXTENDED_SECONDS - self.bill().extended_seconds);
        let held = self.live_tickets().filter(|ticket| ticket.state == TicketState::Held);
        let departures =
            held.filter_map(|ticket| ticket.journey.as_ref()).map(|journey| journey.departs);
        departures.chain(self.bill().change_by).fold(wished.min(most), Time::min).max(self.pay_by)
    }

    fn extend_hold(&mut self, to: Time) {
        self.bill_mut().extended_seconds += (to.0 - self.pay_by.0) as u32;
        self.pay_by = to;
    }

    fn has_open_checkout(&self) -> bool {
        self.payments.iter().any(|payment| payment.checkout().is_some() && self.awaits(payment))
    }

    pub(crate) fn end_closing(&mut self) {
        if let Some(bill) = &mut self.bill {
            bill.closing_until = None;
        }
    }
}

impl Engine {
    /// The buyer has come to pay. Checkouts are asked for only then, since providers allow few.
    pub(crate) fn queue_checkout(
        &mut self,
        order: &mut Order,
        attempt: u8,
        payer: Option<&Sealed>,
    ) -> Result<(), Refusal> {
        let (now, payment) = (self.state.now, payment_mut(order, attempt)?.clone());
        if payment.phase == Phase::Agreed
            && payment.method.provider().is_online()
            && order.is_payable_by(&payment)
        {
            let (phase, payer) = (
                Phase::Queued { since: now, seconds_left: order.seconds_to_pay(now) },
                payment.payer.clone().or(payer.cloned()),
            );
            order.payments[usize::from(attempt)] = Payment { phase, payer, ..payment };
            self.put_order(order);
        }
        Ok(())
    }

    /// A checkout that is not kept is never shown, so nobody can pay it and it needs no closing.
    pub(crate) fn checkout_opened(
        &mut self,
        order: &mut Order,
        attempt: u8,
        checkout: Option<&Checkout>,
    ) -> Result<(), Refusal> {
        if !matches!(payment_mut(order, attempt)?.phase, Phase::Queued { .. }) {
            return Ok(());
        }
        let index = usize::from(attempt);
        let ends =
            order.hold_after_wait(&order.payments[index], self.state.now.max(self.holds_from));
        match checkout.zip(ends).filter(|(checkout, ends)| checkout.until <= *ends) {
            Some((checkout, ends)) => {
                order.extend_hold(ends);
                let link_until = checkout.link_until.min(checkout.until);
                order.payments[index]
                    .close(Phase::Open(Box::new(Checkout { link_until, ..checkout.clone() })));
            }
            None => order.payments[index].close(Phase::Failed),
        }
        self.put_order(order);
        Ok(())
    }

    /// The provider has said that the checkout can no longer be paid.
    pub(crate) fn checkout_closed(
        &mut self,
        order: &mut Order,
        attempt: u8,
    ) -> Result<(), Refusal> {
        let payment = payment_mut(order, attempt)?;
        if payment.checkout().is_some() {
            payment.close(Phase::Closed);
            match order.bill().closing_until {
                Some(_) if !order.has_open_checkout() => self.lapse(order),
                _ => self.put_order(order),
            }
        }
        Ok(())
    }

    /// The time to pay for an order or a change is up.
    pub(crate) fn end_hold(&mut self, order: &mut Order) {
        let now = self.state.now.max(self.holds_from);
        let later = order.put_off_to(now.plus(WAIT_STEP_SECONDS));
        let is_queued =
            |p: &Payment| matches!(p.phase, Phase::Queued { .. }) && order.is_payable_by(p);
        if now < later && order.payments.iter().any(is_queued) {
            order.extend_hold(later);
        } else if order.bill().closing_until.is_none() && order.has_open_checkout() {
            // From now and not from `pay_by`, so that the provider is also asked after an outage.
            order.bill_mut().closing_until = Some(now.plus(GRACE_SECONDS));
        } else {
            return self.lapse(order);
        }
        self.put_order(order);
    }

    fn lapse(&mut self, order: &mut Order) {
        let has = |phase| order.payments.iter().any(|payment| payment.phase == phase);
        let is_declined = has(Phase::Declined);
        let could_not_pay = has(Phase::Failed) && !has(Phase::Closed) && !order.has_open_checkout();
        if order.status == Status::Held && is_declined {
            order.extra_mut().cause = Some(Cause::PaymentDeclined);
        }
        // A provider that was down is not the buyer's fault.
        if order.status == Status::Held && !could_not_pay {
            order.strike(order.pay_by);
        }
        self.give_up_hold(order);
    }

    /// Frees what is held for an order or its change, or ends an entry that was not prepaid.
    pub(crate) fn give_up_hold(&mut self, order: &mut Order) {
        if order.status == Status::Held || order.status == Status::Waiting && order.due().is_some()
        {
            self.release(order, Status::Expired);
        } else if order.due().is_some() {
            order.drop_change();
            self.put_order(order);
        }
    }
}
