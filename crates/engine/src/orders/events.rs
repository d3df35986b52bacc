//! Says what has happened to an order, from two versions of it.

use crate::Engine;
use crate::records::{
    Deed, End, Event, EventKind, Order, Payment, RefundReason, RefundState, Status, Why,
};
use crate::values::{Amount, Currency};

impl Engine {
    pub(crate) fn note_events(&mut self, earlier: Option<&Order>, order: &Order) {
        let mut note = |kind, amount| self.events.push(Event { order: order.serial, kind, amount });
        let was = earlier.map(|earlier| earlier.status);
        if order.extra().is_imported && matches!(was, None | Some(Status::Held)) {
            // Its buyer was told of the purchase by whoever sold it.
            return if was.is_none() {
                note(EventKind::Imported, None)
            };
        }
        if was != Some(order.status) {
            let is_restored = |was| {
                was == Status::Rejected || was == Status::Expired && order.status == Status::Held
            };
            let turn = match was {
                _ if !order.status.has_places() => None,
                Some(Status::Waiting) => Some(EventKind::Filled),
                Some(Status::Queued) if order.extra().rank.is_some() => Some(EventKind::Drawn),
                Some(was)
                    if !order.status.is_in_review() && (was.is_in_review() || is_restored(was)) =>
                {
                    Some(EventKind::Approved)
                }
                _ => None,
            };
            let status =
                (turn.is_none() || order.status != Status::Held).then(|| kind_of(order.status));
            turn.into_iter().chain(status).for_each(|kind| note(kind, None));
        }
        if order.live_wait().is_some()
            && order.turn().is_some()
            && earlier.is_none_or(|e| e.turn().is_none())
        {
            note(EventKind::Prepaid, Some((order.prepaid(), order.currency)));
        }
        let Some(earlier) = earlier else { return };
        if order.extra.is_some() || order.tickets.iter().any(|ticket| ticket.extra.is_some()) {
            sellers_steps(earlier, order).for_each(|kind| note(kind, None));
        }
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

/// What the seller, or an applicant, has done that leaves the status as it was.
fn sellers_steps(earlier: &Order, order: &Order) -> impl Iterator<Item = EventKind> {
    let is_told = |why| {
        earlier.tickets.iter().zip(&order.tickets).any(|(was, is)| {
            let [was, is] = [was, is].map(|ticket| ticket.extra().upset.map(|u| (u.why, u.number)));
            was != is && is.is_some_and(|(own, _)| own == why)
        })
    };
    let corrections = |order: &Order| order.application().map_or(0, |own| own.corrections);
    let deed = order.deed_since(earlier);
    let steps = [
        (is_told(Why::Retimed), EventKind::Retimed),
        (
            is_told(Why::Reseated) || matches!(deed, Some(Deed::Reseated { .. })),
            EventKind::Reseated,
        ),
        (deed == Some(&Deed::Resent), EventKind::Resent),
        (deed == Some(&Deed::Renamed), EventKind::Renamed),
        (order.extra().has_conflict && !earlier.extra().has_conflict, EventKind::ConflictFound),
        (is_told(Why::Suspended), EventKind::Suspended),
        (is_told(Why::Reinstated), EventKind::Reinstated),
        (earlier.extra().shipment != order.extra().shipment, EventKind::Shipped),
        (corrections(earlier) < corrections(order), EventKind::Corrected),
        (order.desk().is_some() && earlier.desk() != order.desk(), EventKind::DeskAssigned),
    ];
    steps.into_iter().filter_map(|(happened, kind)| happened.then_some(kind))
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
        Status::Submitted => EventKind::Submitted,
        Status::Returned => EventKind::Returned,
        Status::Rejected => EventKind::Rejected,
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
            | RefundReason::Waitlist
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
