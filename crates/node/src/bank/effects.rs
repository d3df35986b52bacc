//! What an order's record says of a row that went to the bank, before and after an answer.

use onsale_engine::records::{Method, Order, Phase, RefundState};
use onsale_engine::values::{Amount, Currency, TradeId};
use onsale_engine::{Action, RefundNews, Taken};

use super::answer::Verdict;

#[derive(Clone, Copy)]
pub(super) struct Sent {
    pub amount: Amount,
    pub currency: Currency,
    /// The answer that stands.
    pub verdict: Option<Verdict>,
}

/// What came of a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    Settled,
    Unwanted,
    Released,
    Reversed,
    ReversedForStaff,
    Refunded,
    RefundFailed,
    Overruled,
    Repeated,
    Pending,
    /// Only in a dry run.
    New,
    /// Only in a dry run.
    Revised,
}

impl Effect {
    pub fn name(self) -> &'static str {
        self.words().0
    }

    pub fn meaning(self) -> &'static str {
        self.words().1
    }

    fn words(self) -> (&'static str, &'static str) {
        match self {
            Effect::Settled => ("settled", "the debit has bought its tickets"),
            Effect::Unwanted => {
                ("unwanted", "the money came late or twice, and goes back or to staff")
            }
            Effect::Released => ("released", "the bank keeps no money, and no place waits for it"),
            Effect::Reversed => {
                ("reversed", "the debit was taken back, and what it bought is void")
            }
            Effect::ReversedForStaff => (
                "reversed_for_staff",
                "the debit was taken back after a refund or the start: a task for staff",
            ),
            Effect::Refunded => ("refunded", "the refund has been paid"),
            Effect::RefundFailed => {
                ("refund_failed", "the refund did not arrive: a task for staff")
            }
            Effect::Overruled => {
                ("overruled", "the bank has also said otherwise, and that stands; ask it")
            }
            Effect::Repeated => ("repeated", "known already, so nothing changes"),
            Effect::Pending => ("pending", "the bank has not decided, so nothing changes"),
            Effect::New => ("new", "the first answer to this row"),
            Effect::Revised => ("revised", "it differs from an earlier answer"),
        }
    }

    /// Whether staff should look at each such row.
    pub(super) fn is_remarkable(self) -> bool {
        use Effect::*;
        matches!(self, Unwanted | Reversed | ReversedForStaff | RefundFailed | Overruled | Revised)
    }

    /// `order` is as the answer has left it.
    pub(super) fn of(verdict: Verdict, id: TradeId, order: &Order) -> Effect {
        let payment = &order.payments[usize::from(id.payment.attempt)];
        match (id.refund, verdict) {
            _ if sent(order, id).and_then(|row| row.verdict) != Some(verdict.on(id)) => {
                Effect::Overruled
            }
            (Some(_), Verdict::Paid) => Effect::Refunded,
            (Some(_), Verdict::Failed | Verdict::Returned) => Effect::RefundFailed,
            (None, Verdict::Paid) if payment.receipt.is_some() => Effect::Settled,
            (None, Verdict::Paid) => Effect::Unwanted,
            (None, Verdict::Returned) if payment.reversal.is_some_and(|r| r.needs_staff) => {
                Effect::ReversedForStaff
            }
            (None, Verdict::Returned) if payment.received.is_some() => Effect::Reversed,
            (None, Verdict::Failed | Verdict::Returned) => Effect::Released,
        }
    }
}

/// None unless `id` has been in a batch or could have been: a restored store forgets later batches.
pub(super) fn sent(order: &Order, id: TradeId) -> Option<Sent> {
    let payment = order.payments.get(usize::from(id.payment.attempt));
    let payment = payment.filter(|payment| payment.method == Method::Bank)?;
    let currency = payment.currency.unwrap_or(order.currency);
    let Some((index, round)) = id.refund else {
        let verdict = match payment.phase {
            _ if payment.reversal.is_some() => Some(Verdict::Returned),
            _ if payment.received.is_some() => Some(Verdict::Paid),
            Phase::Declined => Some(Verdict::Failed),
            Phase::Agreed | Phase::Batched(_) => None,
            _ => return None,
        };
        return Some(Sent { amount: payment.asked, currency, verdict });
    };
    let refund = payment.refunds.get(usize::from(index)).filter(|refund| round <= refund.round)?;
    let verdict = match refund.state {
        _ if round < refund.round => Some(Verdict::Failed),
        state if state.is_paid_out() => Some(Verdict::Paid),
        RefundState::Owed | RefundState::Batched(_) => None,
        _ => return None,
    };
    Some(Sent { amount: refund.amount, currency, verdict })
}

impl Verdict {
    /// A refund that came back has failed like any other.
    pub fn on(self, id: TradeId) -> Verdict {
        if self == Verdict::Returned && id.refund.is_some() { Verdict::Failed } else { self }
    }

    /// `before` is the answer that stands.
    pub fn action(self, id: TradeId, before: Option<Verdict>) -> Action {
        let attempt = id.payment.attempt;
        match (id.refund, self) {
            (None, Verdict::Paid) => Action::Receive { attempt, taken: Taken::default() },
            (None, Verdict::Failed) => Action::Declined { attempt },
            (None, Verdict::Returned) => Action::Reversed { attempt },
            (Some(refund), Verdict::Paid) => {
                Action::Refund { attempt, refund, news: RefundNews::Returned }
            }
            (Some(refund), Verdict::Failed | Verdict::Returned) => {
                // A final failure gives another try a new reference, which this file cannot touch.
                // But only a return undoes a refund that was paid.
                let is_final = self == Verdict::Returned || before != Some(Verdict::Paid);
                let cause = "the bank did not pay it, or it came back".to_owned();
                Action::Refund { attempt, refund, news: RefundNews::Failed { cause, is_final } }
            }
        }
    }
}
