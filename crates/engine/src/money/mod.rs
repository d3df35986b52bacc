//! Payments, refunds and the ledger. A rule changes only the order's record: the ledger's
//! entries, the outbox and the events all follow from that.

mod bank;
mod checkout;
mod late;
mod ledger;
mod pay;
mod refunds;

pub use checkout::GRACE_SECONDS;

use crate::command::Refusal;
use crate::records::{Order, Payment};

fn payment_mut(order: &mut Order, attempt: u8) -> Result<&mut Payment, Refusal> {
    order.payments.get_mut(usize::from(attempt)).ok_or(Refusal::UnknownPayment)
}
