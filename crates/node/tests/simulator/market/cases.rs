//! The cases that the market must reach, and how they show in an order.

use onsale_engine::records::{End, Order, Payment, Status};
use onsale_engine::values::Amount;

use super::promises::Turn;
use crate::coverage::Coverage;

const REFUSALS: &str = "NotPayable CalledOff NotCalledOff TicketNotValid CostsMore StaffOnly \
    TooLate NotInterchangeable ChangeLimit DoorIsShut NoBank BankTooLate BankLimit NoPlace \
    NoSuchTask InvoiceRequested NothingToInvoice CursorMoved DiscountInvalid DiscountUsed OtherSum";

const EVENTS: &str = "order.held order.paid order.drawn order.filled order.expiring order.expired \
    order.cancelled order.queued order.waiting order.refused order.changed \
    order.tickets_cancelled refund.owed refund.returned refund.failed payment.late payment.second \
    payment.wrong_amount payment.wrong_currency payment.returned";

const CASES: &[&str] = &[
    "append failed",
    "recovered",
    "takeover",
    "repeated",
    "notice lost",
    "notice repeated",
    "bought by test",
    "bought by cash",
    "bought by alipay",
    "bought by wechat",
    "bought by stripe",
    "bought by shop",
    "bought by bank",
    "bought in 0 decimals",
    "bought in 2 decimals",
    "bought in 3 decimals",
    "bought with a booking fee",
    "discounted",
    "free by a discount",
    "payment Queued to Open",
    "payment Queued to Failed",
    "payment Open to Closed",
    "payment Agreed to Batched",
    "payment Batched to Closed",
    "payment Batched to Declined",
    "hold put off",
    "queued for too long",
    "paid within the grace",
    "closed within the grace",
    "grace ran out",
    "late and seated from stock",
    "late and seated from the reserve",
    "refund Withheld to Dropped",
    "refund Withheld to Owed",
    "refund Owed to Accepted",
    "refund Accepted to Returned",
    "refund Accepted to Owed",
    "refund Owed to Batched",
    "refund Batched to Returned",
    "refund Batched to Failed",
    "refund Owed to Failed",
    "refund Returned to Owed",
    "refund Failed to Owed",
    "refund Failed to ByHand",
    "refund for Cancelled",
    "refund for Changed",
    "refund for CalledOff",
    "refunded with a fee",
    "refunded in part",
    "refunded out of two payments",
    "change paid for",
    "change lapsed",
    "changed twice",
    "change paid for too late",
    "fee carried through a change",
    "Held order called off",
    "Paid order called off",
    "debit taken back",
    "debit taken back after a refund",
];

pub fn missed(coverage: &Coverage) -> Vec<String> {
    let words = REFUSALS.split_whitespace().chain(EVENTS.split_whitespace());
    let required = words.chain(CASES.iter().copied());
    required.filter(|case| !coverage.has(case)).map(str::to_owned).collect()
}

pub fn note(Turn { earlier, order, .. }: &Turn, coverage: &mut Coverage) {
    let (was, bill) = (earlier.bill(), order.bill());
    let ends =
        |order: &Order, end| order.tickets.iter().filter(|t| t.extra().end == Some(end)).count();
    let has_new = |end| ends(order, end) > ends(earlier, end);
    let is_closing = was.closing_until.is_some();
    let is_seated = (earlier.status, order.status) == (Status::Expired, Status::Paid);
    let is_in_reserve =
        order.tickets.iter().any(|t| t.claims.iter().any(|c| c.allotment.is_some()));
    let has_checkout = order.payments.iter().any(|payment| payment.checkout().is_some());
    let is_changed_twice =
        order.tickets.iter().any(|t| t.extra().origin.is_some_and(|o| o.generation > 1));
    for (is_reached, case) in [
        (bill.extended_seconds > was.extended_seconds, "hold put off"),
        (
            is_closing && earlier.status != order.status && order.status == Status::Paid,
            "paid within the grace",
        ),
        (is_closing && order.status == Status::Expired && !has_checkout, "closed within the grace"),
        (is_seated && !is_in_reserve, "late and seated from stock"),
        (is_seated && is_in_reserve, "late and seated from the reserve"),
        (bill.keeps_booking_fee && !was.keeps_booking_fee, "bought with a booking fee"),
        (has_new(End::Refunded) && order.fees() > earlier.fees(), "refunded with a fee"),
        (has_new(End::Refunded) && order.status == Status::Paid, "refunded in part"),
        (order.refunds().count() > earlier.refunds().count() + 1, "refunded out of two payments"),
        (has_new(End::Replaced) && order.paid() > earlier.paid(), "change paid for"),
        (has_new(End::Replaced) && is_changed_twice, "changed twice"),
        (has_new(End::Lapsed), "change lapsed"),
        (has_new(End::CalledOff), &format!("{:?} order called off", earlier.status)),
    ] {
        coverage.note_if(is_reached, case);
    }
    for (attempt, payment) in order.payments.iter().enumerate() {
        let begun = Payment::new(payment.method, payment.asked, payment.change);
        note_payment(earlier.payments.get(attempt).unwrap_or(&begun), payment, order, coverage);
    }
}

fn note_payment(was: &Payment, payment: &Payment, order: &Order, coverage: &mut Coverage) {
    if was.receipt != payment.receipt {
        coverage.note(&format!("bought by {}", payment.method.provider().name()));
        coverage.note(&format!("bought in {} decimals", order.currency.decimals()));
    }
    let is_late = was.received != payment.received && payment.receipt.is_none();
    coverage.note_if(is_late && payment.change > 0, "change paid for too late");
    if let Some(reversal) = payment.reversal.filter(|_| was.reversal.is_none()) {
        coverage.note("debit taken back");
        coverage.note_if(reversal.shortfall > Amount::ZERO, "debit taken back after a refund");
    }
    coverage.note_move("payment", &was.phase, &payment.phase);
    for (index, refund) in payment.refunds.iter().enumerate() {
        match was.refunds.get(index) {
            Some(was) => coverage.note_move("refund", &was.state, &refund.state),
            None => coverage.note(&format!("refund for {:?}", refund.reason)),
        }
    }
}
