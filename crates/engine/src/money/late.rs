//! Late money that finds no place, when the seller wants staff to decide about it.

use crate::Engine;
use crate::command::Refusal;
use crate::records::{Order, Refund, RefundReason, RefundState};
use crate::values::Time;

impl Order {
    /// Each with the index of its payment, whose only refund it is.
    pub(crate) fn withheld(&self) -> impl Iterator<Item = (u8, Time)> {
        self.payments.iter().zip(0..).filter_map(|(payment, attempt)| {
            payment
                .refunds
                .first()
                .filter(|r| r.state == RefundState::Withheld)
                .map(|r| (attempt, r.at))
        })
    }

    /// Sends withheld money back, since nobody wants tickets for it any more.
    pub(crate) fn release_withheld(&mut self, now: Time) {
        let refunds = self.payments.iter_mut().flat_map(|payment| &mut payment.refunds);
        let withheld = refunds.filter(|refund| refund.state == RefundState::Withheld);
        withheld.for_each(|refund| (refund.state, refund.at) = (RefundState::Owed, now));
    }
}

impl Engine {
    /// Staff have until the seller's deadline, or until the start if that is sooner.
    pub(super) fn withhold_if_late(&self, order: &Order, refund: Refund) -> Refund {
        let (first, now) = (&order.tickets[0], self.state.now);
        let is_case = refund.reason == RefundReason::LatePayment
            && order.could_be_revived()
            && !self.facts().is_called_off(&first.offer);
        let until = self.inventory().catalog().locate(first).filter(|_| is_case).and_then(
            |(offer, legs)| {
                Some(now.plus(offer.terms().money.late_review_seconds?).min(offer.starts(legs)))
            },
        );
        match until.filter(|&until| now < until) {
            Some(at) => Refund { state: RefundState::Withheld, at, ..refund },
            None => refund,
        }
    }

    /// Turns withheld money into its tickets, if there are places by now.
    pub(super) fn seat_withheld(&mut self, order: &mut Order, attempt: u8) -> Result<(), Refusal> {
        if !self.seat_again(order) {
            return Err(Refusal::NoPlace);
        }
        let refund = &mut order.payments[usize::from(attempt)].refunds[0];
        (refund.state, refund.at) = (RefundState::Dropped, self.state.now);
        self.issue(order, attempt);
        Ok(())
    }

    /// Staff have not decided in time: one more try for places, and then the refund.
    pub(crate) fn end_withholding_if_due(&mut self, order: &mut Order) {
        let due = order.withheld().find(|&(_, until)| until <= self.state.now);
        if let Some((attempt, _)) = due {
            let _ = self.seat_withheld(order, attempt);
            order.release_withheld(self.state.now);
            self.put_order(order);
        }
    }
}
