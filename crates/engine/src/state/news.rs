//! What one step did that an operator wants to see. No decision depends on it.

use crate::records::{Draw, Order, RefundReason, Status};
use crate::values::{Amount, Id};

#[derive(Default)]
pub struct News {
    /// Stored forms that were decided, by what became of them.
    pub stored_forms: Tally,
    /// Money that arrived, by what became of it.
    pub payments: Tally,
    /// How much of that came after its hold had ended.
    pub late_payments: u64,
    /// How much came in a wrong amount or currency, or for what had been paid.
    pub wrong_payments: u64,
    /// Orders that were flagged for overlapping a journey with another seller.
    pub conflicts: u64,
    /// The stages that draws reached, each with the offer and the number of entries listed.
    pub draws: Vec<(Id, &'static str, u32)>,
}

#[derive(Default)]
pub struct Tally(pub Vec<(&'static str, u64)>);

impl Tally {
    fn count(&mut self, outcome: &'static str) {
        match self.0.iter_mut().find(|(known, _)| *known == outcome) {
            Some((_, count)) => *count += 1,
            None => self.0.push((outcome, 1)),
        }
    }
}

impl News {
    pub(super) fn note_order(&mut self, earlier: &Order, order: &Order) {
        if earlier.status.is_undecided() && order.status != earlier.status {
            self.stored_forms.count(match (order.status, order.extra().cause) {
                (status, _) if status.has_places() => "placed",
                (_, Some(cause)) => cause.code(),
                (status, None) => status.name(),
            });
        }
        self.conflicts += u64::from(order.extra().has_conflict && !earlier.extra().has_conflict);
        for (index, payment) in order.payments.iter().enumerate() {
            let was_received = earlier.payments.get(index).is_some_and(|p| p.received.is_some());
            if payment.received.is_some() && !was_received {
                let is_late =
                    !matches!(earlier.status, Status::Held | Status::Paid | Status::Waiting)
                        || payment
                            .refunds
                            .first()
                            .is_some_and(|refund| refund.reason == RefundReason::LatePayment);
                // A report of no money at all leaves nothing to refund.
                let of_nothing =
                    (payment.received == Some(Amount::ZERO)).then_some(RefundReason::WrongAmount);
                let reason = payment.refunds.first().map(|refund| refund.reason).or(of_nothing);
                let refunded = reason.and_then(RefundReason::flag);
                self.wrong_payments +=
                    u64::from(refunded.is_some() && reason != Some(RefundReason::LatePayment));
                self.payments.count(refunded.unwrap_or(if is_late { "paid_late" } else { "paid" }));
                self.late_payments += u64::from(is_late);
            }
        }
    }

    pub(super) fn note_draw(&mut self, earlier: Option<&Draw>, draw: &Draw) {
        const STAGES: [&str; 5] = ["open", "closed", "sealed", "deciding", "decided"];
        let reached = |draw: &Draw| {
            let steps = [draw.closed.is_some(), draw.seal.is_some(), draw.randomness.is_some()];
            1 + steps.into_iter().filter(|&done| done).count() + usize::from(draw.is_decided())
        };
        let new = STAGES.into_iter().take(reached(draw)).skip(earlier.map_or(0, reached));
        self.draws.extend(new.map(|stage| (draw.offer.clone(), stage, draw.listed)));
    }
}
