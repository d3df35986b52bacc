//! One deadline: nobody can pay for places that have gone to somebody else, but after the grace.

use onsale_engine::records::{End, Order, Payment, Phase, Status, Ticket};
use onsale_engine::values::Time;
use onsale_engine::{Action, GRACE_SECONDS};

use super::Turn;
use crate::market::Market;
use crate::model::Listing;
use crate::world::HOUR;

const LONGEST_WAIT: i64 = 2 * HOUR;

impl Market {
    pub(super) fn check_checkouts(&mut self, order: &Order) {
        assert!(i64::from(order.bill().extended_seconds) <= LONGEST_WAIT, "{order:#?}");
        for (payment, attempt) in order.payments.iter().zip(0..) {
            if let Some(checkout) = payment.checkout() {
                let trade = self.outside.trades.entry((order.serial, attempt)).or_default();
                trade.is_shown = true;
                let until = if self.is_wild { checkout.until } else { trade.until };
                let is_within = !order.awaits(payment) || until <= order.pay_by;
                assert!(is_within, "a checkout outlasts its hold: {order:#?}");
            }
        }
    }

    /// Of the holds that end unasked and unpaid, while there is still something to pay for.
    pub(super) fn check_end_of_hold(&mut self, Turn { earlier, order, now, actions }: &Turn) {
        let is_lapsed = |index: usize| order.tickets[index].extra().end == Some(End::Lapsed);
        let mut held = earlier.tickets.iter().enumerate().filter(|(_, t)| t.is_live());
        let has_ended = earlier.status == Status::Held && order.status == Status::Expired
            || order.status == Status::Paid && held.any(|(index, _)| is_lapsed(index));
        let is_given_up = |action: &&Action| {
            matches!(action, Action::Cancel(_) | Action::Change(_) | Action::DropChange)
        };
        let is_over = |ticket: &Ticket| {
            self.inventory().facts.is_called_off(&ticket.offer) || self.has_started(ticket, *now)
        };
        if !has_ended || actions.iter().any(is_given_up) || earlier.live_tickets().any(is_over) {
            return;
        }
        assert!(order.pay_by <= *now, "it ended early: {order:#?}");

        let awaited = || order.payments.iter().zip(0..).filter(|(p, _)| earlier.awaits(p));
        let may_be_paid = |(_, attempt): (&Payment, u8)| {
            let trade = self.outside.trades.get(&(order.serial, attempt));
            trade.is_some_and(|t| t.is_shown && (!t.is_closed || t.taken.is_some()))
        };
        if !self.is_wild && awaited().any(may_be_paid) {
            let grace = earlier.bill().closing_until.expect("the provider was never asked");
            let is_over = order.pay_by.plus(GRACE_SECONDS) <= grace && grace <= *now;
            assert!(is_over, "its places went while it could be paid: {order:#?}");
            self.coverage.note("grace ran out");
        }
        if awaited().any(|(payment, _)| matches!(payment.phase, Phase::Queued { .. })) {
            let cap =
                earlier.pay_by.plus(LONGEST_WAIT - i64::from(earlier.bill().extended_seconds));
            let departures =
                earlier.live_tickets().filter_map(|t| Some(t.journey.as_ref()?.departs));
            let is_over = departures.chain(earlier.bill().change_by).fold(cap, Time::min) <= *now;
            assert!(is_over, "it ended while its buyer was queued: {order:#?}");
            self.coverage.note("queued for too long");
        }
    }

    fn has_started(&self, ticket: &Ticket, now: Time) -> bool {
        let listing = Listing::find(self.inventory().catalog(), &ticket.offer);
        listing.and_then(|l| Some(l.starts(&l.span_of(ticket)?))).is_none_or(|at| at <= now)
    }
}
