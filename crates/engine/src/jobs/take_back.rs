//! Ends tickets that the seller cannot honour.

use crate::Engine;
use crate::records::{Cause, End, Order, RefundReason, Status, Ticket, TicketState};
use crate::values::Amount;

impl Engine {
    /// The seller cannot honour some of an order's live tickets, which `is_lost` tells by index.
    /// All their money goes back, and an order that is not paid for ends whole.
    pub(super) fn take_back(
        &mut self,
        order: &mut Order,
        cause: Cause,
        is_lost: impl Fn(usize, &Ticket) -> bool,
    ) {
        let now = self.state.now;
        if order.status != Status::Paid {
            order.tickets.iter_mut().for_each(|ticket| ticket.end(End::CalledOff));
            order.void(Some(cause), RefundReason::CalledOff, now);
            return self.put_order(order);
        }
        let lost = |index: usize| is_lost(index, &order.tickets[index]);
        let breaks_change = order.tickets.iter().enumerate().any(|(index, new)| {
            new.state == TicketState::Held
                && new.extra().origin.is_some_and(|o| lost(index) || lost(o.ticket.into()))
        });
        if breaks_change {
            order.drop_change();
        }
        let (mut refund, mut ended) = (Amount::ZERO, 0);
        for (index, ticket) in order.tickets.iter_mut().enumerate() {
            if ticket.state == TicketState::Valid && is_lost(index, ticket) {
                (refund, ended) = (refund + ticket.price, ended + 1);
                ticket.end(End::CalledOff);
            }
        }
        let is_last = order.live_tickets().next().is_none();
        if is_last {
            refund = refund + order.kept_booking_fee();
            order.give_up_booking_fee();
            order.extra_mut().cause = Some(cause);
        } else if ended > 0 && (order.has_several_rides() || cause == Cause::PlaceWithdrawn) {
            self.free_companions(order, |_| false);
        }
        order.owe(refund, RefundReason::CalledOff, now);
        if is_last { self.release(order, Status::Cancelled) } else { self.put_order(order) }
    }
}
