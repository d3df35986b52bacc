//! What has still to be done outside for an order. It follows from the order's record, so it is
//! durable with it and cannot drift from it.

use minicbor::{Decode, Encode};

use super::{BatchKind, Check, Order, Payment, Phase, Provider, Refund, RefundState};
use crate::values::{Currency, Serial, Time};

/// Most buyers have paid, and the notice has come, before a checkout is first asked about.
const FIRST_POLL_SECONDS: u32 = 20;

/// Something to do after the commit, at least once. Each lane is in the order of these fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Encode, Decode)]
pub struct Message {
    #[n(0)]
    pub destination: Destination,
    #[n(1)]
    pub due: Time,
    #[n(2)]
    pub order: Serial,
    /// The index of the payment that it is about, and of that payment's refund.
    #[n(3)]
    pub attempt: Option<u8>,
    #[n(4)]
    pub refund: Option<u8>,
}

/// Each has its own lane in the outbox, so that a dead one delays no other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Encode, Decode)]
pub enum Destination {
    /// Those of the counter, the shop and imported tickets wait until they are reported as made.
    #[n(0)]
    Refunds(#[n(0)] Provider),
    #[n(1)]
    IdentityService,
    #[n(2)]
    Checkouts(#[n(0)] Provider),
    /// Open checkouts, whose notice may never come.
    #[n(3)]
    Polls(#[n(0)] Provider),
    #[n(4)]
    Closings(#[n(0)] Provider),
    /// What goes into the next batch.
    #[n(5)]
    Bank(#[n(0)] BatchKind, #[n(1)] Currency),
    /// What the bank has not answered of this batch.
    #[n(6)]
    BankAnswers(#[n(0)] u32),
    /// Late money, refunds that have failed or were paid twice, and debits that came back.
    #[n(7)]
    Staff,
    /// Offline scans that wait for staff.
    #[n(120)]
    GateConflicts,
}

impl Destination {
    pub fn name(self) -> String {
        match self {
            Destination::Refunds(provider) => format!("{}_refunds", provider.name()),
            Destination::Checkouts(provider) => format!("{}_checkouts", provider.name()),
            Destination::Polls(provider) => format!("{}_polls", provider.name()),
            Destination::Closings(provider) => format!("{}_closings", provider.name()),
            Destination::IdentityService => "identity".to_owned(),
            Destination::Bank(BatchKind::Debits, _) => "bank_debits".to_owned(),
            Destination::Bank(BatchKind::Refunds, _) => "bank_refunds".to_owned(),
            Destination::BankAnswers(_) => "bank_answers".to_owned(),
            Destination::Staff => "staff".to_owned(),
            Destination::GateConflicts => "gate_conflicts".to_owned(),
        }
    }
}

impl Order {
    pub fn messages(&self) -> impl Iterator<Item = Message> {
        let message = |(destination, due), attempt, refund| Message {
            destination,
            due,
            order: self.serial,
            attempt,
            refund,
        };
        let check = (self.extra().check == Some(Check::Pending))
            .then(|| message((Destination::IdentityService, self.placed_at), None, None));
        let of_payments = self.payments.iter().zip(0..).flat_map(move |(payment, attempt)| {
            let refunds = payment.refunds.iter().zip(0..).filter_map(move |(refund, index)| {
                Some(message(self.refund_lane(payment, refund)?, Some(attempt), Some(index)))
            });
            self.payment_lane(payment)
                .map(|lane| message(lane, Some(attempt), None))
                .into_iter()
                .chain(refunds)
        });
        let conflict = self.gate_conflicts().map(|(_, passage)| passage.at).min();
        let conflict = conflict.map(|at| message((Destination::GateConflicts, at), None, None));
        check.into_iter().chain(conflict).chain(of_payments)
    }

    fn payment_lane(&self, payment: &Payment) -> Option<(Destination, Time)> {
        let provider = payment.method.provider();
        let is_wanted = || self.awaits(payment) && self.bill().closing_until.is_none();
        match &payment.phase {
            Phase::Agreed if provider == Provider::Bank && is_wanted() => {
                Some((Destination::Bank(BatchKind::Debits, self.currency), self.placed_at))
            }
            Phase::Queued { since, .. } if is_wanted() => {
                Some((Destination::Checkouts(provider), *since))
            }
            Phase::Open(checkout) if is_wanted() => {
                Some((Destination::Polls(provider), checkout.opened_at.plus(FIRST_POLL_SECONDS)))
            }
            Phase::Open(checkout) => Some((Destination::Closings(provider), checkout.opened_at)),
            Phase::Batched(batch) => Some((Destination::BankAnswers(*batch), self.placed_at)),
            _ => payment.reversal.filter(|r| r.needs_staff).map(|r| (Destination::Staff, r.at)),
        }
    }

    fn refund_lane(&self, payment: &Payment, refund: &Refund) -> Option<(Destination, Time)> {
        let destination = match (refund.state, payment.method.provider()) {
            (RefundState::Owed, Provider::Bank) => {
                Destination::Bank(BatchKind::Refunds, payment.currency.unwrap_or(self.currency))
            }
            (RefundState::Owed | RefundState::Accepted, provider) => Destination::Refunds(provider),
            (RefundState::Batched(batch), _) => Destination::BankAnswers(batch),
            (RefundState::Withheld, _) => return Some((Destination::Staff, payment.received_at?)),
            (RefundState::Failed | RefundState::Twice { needs_staff: true }, _) => {
                Destination::Staff
            }
            (RefundState::Returned | RefundState::ByHand | RefundState::Offset, _)
            | (RefundState::Dropped | RefundState::Twice { .. }, _) => return None,
        };
        Some((destination, refund.at))
    }
}
