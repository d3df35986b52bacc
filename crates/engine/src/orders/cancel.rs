//! Gives up a hold or a place in line, or refunds tickets.

use super::{Picked, set_status};
use crate::command::{Actor, Cancellation, Refusal};
use crate::people::check_escorts;
use crate::records::{Cause, Check, End, Order, RefundReason, Status, Ticket, TicketState};
use crate::stock::Inventory;
use crate::values::{Amount, Time};
use crate::{CounterRefusal, Engine};

/// What refunding some tickets would keep and return.
#[derive(Debug, PartialEq)]
pub struct RefundQuote {
    /// Each ticket's index with its fee.
    pub tickets: Vec<(u8, Amount)>,
    pub fee: Amount,
    pub refund: Amount,
}

impl Inventory {
    /// None once the catalog has no place for it, which is only after it is over.
    fn seconds_left(&self, ticket: &Ticket, now: Time) -> Option<i64> {
        self.catalog().locate(ticket).map(|(offer, legs)| offer.starts(legs).0 - now.0)
    }

    /// Whether the seller has suspended its event or run, or has lately changed it. A train that
    /// was brought forward may have left without its passenger.
    pub fn is_refunded_free(&self, ticket: &Ticket, now: Time) -> bool {
        let is_ahead = || {
            self.seconds_left(ticket, now).is_some_and(|left| left > 0)
                || ticket.journey.as_ref().is_some_and(|sold| now < sold.departs)
        };
        let until = ticket.extra().upset.and_then(|upset| upset.free_until);
        until.is_some_and(|until| now < until && is_ahead()) || self.is_stopped(ticket)
    }

    /// Whether it is suspended, and was before it started.
    fn is_stopped(&self, ticket: &Ticket) -> bool {
        let since = self.suspended_since(&ticket.offer);
        since.is_some_and(|since| self.seconds_left(ticket, since).is_some_and(|left| left > 0))
    }

    /// The other rides of a journey may be no use without one that is suspended.
    fn is_free_in(&self, order: &Order, ticket: &Ticket, now: Time) -> bool {
        let is_ahead = || self.seconds_left(ticket, now).is_some_and(|left| left > 0);
        self.is_refunded_free(ticket, now)
            || order.has_several_rides()
                && is_ahead()
                && order.live_tickets().any(|t| self.is_stopped(t))
    }

    /// What it costs to have `amount` of a ticket back: by the ladder that it was sold under, or
    /// by today's if that is kinder.
    pub(super) fn ladder_fee(
        &self,
        ticket: &Ticket,
        amount: Amount,
        actor: Actor,
        now: Time,
    ) -> Result<Amount, Refusal> {
        if self.is_refunded_free(ticket, now) {
            return Ok(Amount::ZERO);
        }
        let left = self.seconds_left(ticket, now).unwrap_or(i64::MIN);
        let sold = ticket.extra().ladder.as_ref();
        let today = self
            .catalog()
            .terms_of(&ticket.offer)
            .map_or(sold, |terms| terms.money.refund_fees.as_ref());
        let is_open = left > 0 && [sold, today].iter().any(|l| l.is_none_or(|l| l.is_open(left)));
        if actor.is_customer() && !is_open {
            return Err(Refusal::TooLate);
        }
        let [sold, today] = [sold, today].map(|l| l.map_or(Amount::ZERO, |l| l.fee(amount, left)));
        Ok(sold.min(today))
    }

    pub(super) fn refund_fee(
        &self,
        ticket: &Ticket,
        actor: Actor,
        now: Time,
    ) -> Result<Amount, Refusal> {
        let origin = ticket.extra().origin.filter(|_| !self.is_refunded_free(ticket, now));
        let least = origin.map_or(Amount::ZERO, |origin| origin.least_refund_fee);
        Ok(self.ladder_fee(ticket, ticket.price, actor, now)?.max(least))
    }

    /// Tickets that are refunded already are left out.
    pub fn quote_refund(
        &self,
        order: &Order,
        wish: &Cancellation,
        actor: Actor,
        now: Time,
    ) -> Result<RefundQuote, Refusal> {
        match actor {
            Actor::Staff => {}
            Actor::Clerk(clerk) if wish.waives_fee && !order.is_voidable_by(clerk, now) => {
                return Err(CounterRefusal::NotVoidable.into());
            }
            Actor::Clerk(_) => {}
            _ if wish.waives_fee => return Err(Refusal::StaffOnly),
            _ if order.has_shipped() && actor.is_customer() => return Err(Refusal::Shipped),
            _ => {}
        }
        let mut quote =
            RefundQuote { tickets: Vec::new(), fee: Amount::ZERO, refund: order.prepaid() };
        for Picked { index, ticket } in order.pick(wish.tickets.as_deref())? {
            match (ticket.state, ticket.extra().end) {
                (TicketState::Valid, _) => {
                    if actor.is_customer() {
                        ticket.check_unused()?;
                    }
                    let fee = if wish.waives_fee || self.is_free_in(order, ticket, now) {
                        Amount::ZERO
                    } else {
                        self.refund_fee(ticket, actor, now)?
                    };
                    quote.tickets.push((index, fee));
                    (quote.fee, quote.refund) =
                        (quote.fee + fee, quote.refund + ticket.price - fee);
                }
                (_, Some(End::Refunded | End::CalledOff)) => {}
                _ => return Err(Refusal::TicketNotValid),
            }
        }
        let stays = |(index, ticket): &(usize, &Ticket)| {
            ticket.state == TicketState::Valid
                && quote.tickets.iter().all(|&(at, _)| usize::from(at) != *index)
        };
        check_escorts(order.tickets.iter().enumerate().filter(stays).map(|(_, ticket)| ticket))?;
        if self.returns_booking_fee(order, &quote, wish, now) {
            quote.refund = quote.refund + order.kept_booking_fee();
        }
        Ok(quote)
    }

    /// It goes back with the last ticket, if the refund is the seller's doing.
    fn returns_booking_fee(
        &self,
        order: &Order,
        quote: &RefundQuote,
        wish: &Cancellation,
        now: Time,
    ) -> bool {
        let is_free = |&(index, _): &(u8, Amount)| {
            self.is_free_in(order, &order.tickets[usize::from(index)], now)
        };
        order.ends_without(&quote.tickets) && (wish.waives_fee || quote.tickets.iter().all(is_free))
    }
}

impl Order {
    pub fn has_shipped(&self) -> bool {
        self.status == Status::Paid && self.extra().shipment.is_some()
    }

    fn ends_without(&self, tickets: &[(u8, Amount)]) -> bool {
        let valid = self.tickets.iter().filter(|ticket| ticket.state == TicketState::Valid);
        self.status == Status::Paid && valid.count() == tickets.len()
    }

    /// Ends it, and gives back all its money, with every fee.
    pub(crate) fn void(&mut self, cause: Option<Cause>, reason: RefundReason, now: Time) {
        self.drop_change();
        self.release_withheld(now);
        self.end_wait(Amount::ZERO, now);
        for ticket in &mut self.tickets {
            if ticket.state == TicketState::Valid {
                ticket.end(End::Refunded);
            }
            if let Some(extra) = &mut ticket.extra {
                extra.refund_fee = None;
                extra.origin.iter_mut().for_each(|origin| origin.fee = Amount::ZERO);
            }
        }
        self.give_up_booking_fee();
        let bought = self.payments.iter().filter(|payment| payment.receipt.is_some());
        self.owe(bought.map(|payment| payment.kept()).sum(), reason, now);
        let extra = self.extra_mut();
        extra.cause = cause;
        extra.check.take_if(|check| *check == Check::Pending);
        set_status(self, Status::Cancelled);
    }
}

impl Engine {
    pub(super) fn cancel(
        &mut self,
        order: &mut Order,
        wish: &Cancellation,
        actor: Actor,
    ) -> Result<(), Refusal> {
        let now = self.state.now;
        let quote = self.inventory().quote_refund(order, wish, actor, now)?;
        if wish.most_fee.is_some_and(|most| quote.fee > most) {
            return Err(Refusal::CostsMore { amount: quote.fee, currency: order.currency });
        }
        match order.status {
            Status::Paid if !quote.tickets.is_empty() => {
                let with_booking_fee =
                    self.inventory().returns_booking_fee(order, &quote, wish, now);
                self.refund_tickets(order, &quote, with_booking_fee)
            }
            _ if wish.tickets.as_ref().is_some_and(Vec::is_empty) => {}
            Status::Held => {
                if actor.is_customer() {
                    order.strike(now);
                }
                self.release(order, Status::Cancelled);
            }
            Status::Submitted | Status::Returned => self.release(order, Status::Cancelled),
            Status::Queued | Status::Waiting => {
                order.extra_mut().withdrawn = true;
                self.release(order, Status::Cancelled);
            }
            Status::Expired if order.withheld().next().is_some() => {
                order.release_withheld(now);
                self.put_order(order);
            }
            Status::Paid
            | Status::Expired
            | Status::Cancelled
            | Status::Refused
            | Status::Rejected => {}
        }
        Ok(())
    }

    fn refund_tickets(&mut self, order: &mut Order, quote: &RefundQuote, with_booking_fee: bool) {
        let is_last = order.ends_without(&quote.tickets);
        let is_refunded = |ticket| quote.tickets.iter().any(|&(index, _)| index == ticket);
        if order.change_tickets().any(|(_, origin)| is_refunded(origin.ticket)) {
            order.drop_change();
        }
        for &(index, fee) in &quote.tickets {
            let ticket = &mut order.tickets[usize::from(index)];
            ticket.end(End::Refunded);
            ticket.extra_mut().refund_fee = Some(fee).filter(|&fee| fee > Amount::ZERO);
        }
        // An infant's adult may have been the one that the change leaves behind.
        if order.change_tickets().next().is_some() {
            let mut changed = order.clone();
            changed.complete_change();
            if check_escorts(changed.live_tickets()).is_err() {
                order.drop_change();
            }
        }
        if with_booking_fee {
            order.give_up_booking_fee();
        }
        order.owe(quote.refund, RefundReason::Cancelled, self.state.now);
        if is_last { self.release(order, Status::Cancelled) } else { self.put_order(order) }
    }

    pub(crate) fn has_started(&self, ticket: &Ticket) -> bool {
        self.inventory().seconds_left(ticket, self.state.now).is_none_or(|left| left <= 0)
    }
}
