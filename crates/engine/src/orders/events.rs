//! Says what has happened to an order, from two versions of it.

use crate::Engine;
use crate::records::{End, Event, EventKind, Order, Payment, RefundReason, RefundState, Status};
use crate::values::{Amount, Currency};

impl Engine {
    pub(crate) fn note_events(&mut self, earlier: Option<&Order>, order: &Order) {
        let mut note = |kind, amount| self.events.push(Event { order: order.serial, kind, amount });
        let was = earlier.map(|earlier| earlier.status);
        if was != Some(order.status) {
            let has_places = matches!(order.status, Status::Held | Status::Paid);
            let turn = match was {
                Some(Status::Waiting) if has_places => Some(EventKind::Filled),
                Some(Status::Queued) if has_places && order.extra().rank.is_some() => {
                    Some(EventKind::Drawn)
                }
                _ => None,
            };
            let status =
                (turn.is_none() || order.status == Status::Paid).then(|| kind_of(order.status));
            turn.into_iter().chain(status).for_each(|kind| note(kind, None));
        }
        let Some(earlier) = earlier else { return };
        if order.status == Status::Paid {
            let ends = |order: &Order, end| {
                order.tickets.iter().filter(|t| t.extra().end == Some(end)).count()
            };
            let has_new = |end| ends(order, end) > ends(earlier, end);
            if has_new(End::Replaced) {
                note(EventKind::Changed, None);
            }
            if has_new(End::Refunded) || has_new(End::CalledOff) {
                note(EventKind::TicketsCancelled, None);
            }
        }
        for (attempt, payment) in order.payments.iter().enumerate() {
            let currency = payment.currency.unwrap_or(order.currency);
            note_payment(earlier.payments.get(attempt), payment, currency, &mut note);
        }
    }
}

fn kind_of(status: Status) -> EventKind {
    match status {
        Status::Held => EventKind::Held,
        Status::Paid => EventKind::Paid,
        Status::Expired => EventKind::Expired,
        Status::Cancelled => EventKind::Cancelled,
        Status::Queued => EventKind::Queued,
        Status::Waiting => EventKind::Waiting,
        Status::Refused => EventKind::Refused,
    }
}

fn note_payment(
    earlier: Option<&Payment>,
    payment: &Payment,
    currency: Currency,
    note: &mut impl FnMut(EventKind, Option<(Amount, Currency)>),
) {
    let Some(received) = payment.received else { return };
    if payment.reversal.is_some() && earlier.is_some_and(|earlier| earlier.reversal.is_none()) {
        // The refunds that this settles are the bank's doing, and no news of their own.
        return note(EventKind::PaymentReturned, Some((received, currency)));
    }
    for (index, refund) in payment.refunds.iter().enumerate() {
        let was = earlier.and_then(|earlier| earlier.refunds.get(index)).map(|refund| refund.state);
        let mishap = match refund.reason {
            _ if was.is_some() => None,
            RefundReason::LatePayment => Some(EventKind::LatePayment),
            RefundReason::SecondPayment => Some(EventKind::SecondPayment),
            RefundReason::WrongAmount => Some(EventKind::WrongAmount),
            RefundReason::WrongCurrency => Some(EventKind::WrongCurrency),
            RefundReason::Cancelled
            | RefundReason::Changed
            | RefundReason::CalledOff
            | RefundReason::Reversed => None,
        };
        let step = match (was, refund.state) {
            (Some(was), state) if was == state || was.is_back() && state.is_back() => None,
            (None | Some(RefundState::Withheld | RefundState::Returned), RefundState::Owed) => {
                Some(EventKind::RefundOwed)
            }
            (_, RefundState::Returned | RefundState::ByHand) => Some(EventKind::Refunded),
            (_, RefundState::Failed) => Some(EventKind::RefundFailed),
            _ => None,
        };
        mishap.into_iter().chain(step).for_each(|kind| note(kind, Some((refund.amount, currency))));
    }
}
