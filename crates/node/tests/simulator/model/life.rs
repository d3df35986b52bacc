//! Predicts what payments, cancellations and refunds do to an order.

use onsale_engine::records::{
    Channel, Method, Order, Payment, Phase, Refund, RefundReason, RefundState, Status,
};
use onsale_engine::values::Amount;
use onsale_engine::{Action, Actor, Outcome, Refusal, Target};

use super::limits::strike;
use super::{Listing, Model, extra, set_status, total};
use crate::journal::History;
use crate::server::Answer;

const MOST_PAYMENTS: usize = 50;

pub fn may_open(actor: Actor, order: &Order) -> bool {
    match actor {
        Actor::Buyer(buyer) => {
            buyer.secret == order.keys.secret
                && [None, Some(order.keys.network)].contains(&buyer.confined_to)
        }
        Actor::Institution(key) => {
            (order.channel, order.keys.network) == (Channel::Institution, key)
        }
        Actor::Clerk(_) | Actor::Staff | Actor::Provider => true,
        Actor::Notice { .. } => unreachable!("only the market has notices"),
    }
}

impl Model {
    pub(super) fn act(
        &mut self,
        target: Target,
        actor: Actor,
        action: &Action,
        journal: &History,
    ) -> Answer {
        let index = match target {
            Target::Form(form) => self.index_of_form(form),
            Target::Serial(serial) | Target::Retired(serial) => {
                self.orders.iter().position(|known| {
                    known.order.serial == serial
                        && (known.in_memory || target == Target::Retired(serial))
                })
            }
        };
        let index = index.filter(|&index| may_open(actor, &self.orders[index].order));
        let index = index.ok_or(Refusal::UnknownOrder)?;
        self.coverage.note_if(!self.orders[index].in_memory, "recalled");
        self.orders[index].in_memory = true;

        let mut order = self.orders[index].order.clone();
        match *action {
            Action::FlagConflict => extra(&mut order).has_conflict = true,
            Action::Look => {}
            Action::IdentityChecked { passed } => self.identity_checked(&mut order, passed),
            Action::Confirm { method, .. } => self.confirm(&mut order, method, actor, journal)?,
            Action::Cancel(_) => self.cancel(&mut order, actor)?,
            Action::Receive { attempt, ref taken } => {
                self.receive(&mut order, attempt.into(), taken.amount, journal)?;
            }
            Action::Refund { attempt, .. } => self.return_refund(&mut order, attempt.into())?,
            _ => unreachable!("only the market sends {action:?}"),
        }
        self.store(order);
        Ok(Outcome::Order(self.stored(&self.orders[index])))
    }

    fn has_started(&self, order: &Order) -> bool {
        let ticket = &order.tickets[0];
        let listing = Listing::find(&self.catalog, &ticket.offer);
        let starts = listing.and_then(|listing| Some(listing.starts(&listing.span_of(ticket)?)));
        starts.is_none_or(|at| at <= self.now)
    }

    fn has_left(&self, order: &Order) -> bool {
        order.tickets[0].journey.is_some() && self.has_started(order)
    }

    fn confirm(
        &mut self,
        order: &mut Order,
        method: Method,
        actor: Actor,
        journal: &History,
    ) -> Result<(), Refusal> {
        let (is_cash, attempt) = (method == Method::Cash, order.payments.len());
        if is_cash && !matches!(actor, Actor::Clerk(_)) {
            return Err(Refusal::CashIsForClerks);
        }
        if order.status != Status::Held || is_cash && self.has_left(order) {
            return Err(Refusal::NotPayable);
        }
        if attempt == MOST_PAYMENTS {
            return Err(Refusal::TooManyPayments);
        }
        order.payments.push(Payment::new(method, Amount(total(order)), 0));
        self.coverage.note_if(is_cash, "hold paid in cash");
        if is_cash { self.receive(order, attempt, None, journal) } else { Ok(()) }
    }

    fn cancel(&mut self, order: &mut Order, actor: Actor) -> Result<(), Refusal> {
        let is_customer = matches!(actor, Actor::Buyer(_) | Actor::Institution(_));
        let first = &order.tickets[0];
        // A train that was brought forward may have left without them.
        let is_excused = first.extra().upset.is_some()
            && first.journey.as_ref().is_some_and(|sold| self.now < sold.departs);
        match order.status {
            Status::Paid if self.notice_for(order).is_some() => return Err(Refusal::TryAgain),
            Status::Paid if is_customer && self.has_started(order) && !is_excused => {
                return Err(Refusal::TooLate);
            }
            Status::Held if is_customer => strike(order, self.now),
            Status::Queued | Status::Waiting => extra(order).withdrawn = true,
            _ => {}
        }
        let was_paid = order.status == Status::Paid;
        if ![Status::Expired, Status::Cancelled, Status::Refused].contains(&order.status) {
            self.coverage.note(&format!("{:?} order cancelled", order.status));
            self.end(order, Status::Cancelled);
        }
        let is_cash_owed =
            |p: &Payment| p.method == Method::Cash && p.refunds.iter().any(|r| r.state.is_owed());
        let attempt = order.payments.iter().position(is_cash_owed).filter(|_| was_paid);
        if let (Actor::Clerk(_), Some(attempt)) = (actor, attempt) {
            self.coverage.note("cash handed back");
            self.return_refund(order, attempt)?;
        }
        Ok(())
    }

    pub(super) fn receive(
        &mut self,
        order: &mut Order,
        attempt: usize,
        amount: Option<Amount>,
        journal: &History,
    ) -> Result<(), Refusal> {
        if order.payments.get(attempt).ok_or(Refusal::UnknownPayment)?.received.is_some() {
            self.coverage.note("notice repeated");
            return Ok(());
        }
        let amount = amount.unwrap_or(Amount(total(order)));
        let payment = &mut order.payments[attempt];
        (payment.received, payment.received_at) = (Some(amount), Some(self.now));
        payment.phase = Phase::Closed;
        order.entries += u16::from(amount.0 > 0);
        self.received += amount.0;

        if order.status == Status::Held && self.has_left(order) {
            set_status(order, Status::Expired);
        }
        let (was, is_exact) = (order.status, amount.0 == total(order));
        if is_exact
            && (was == Status::Held
                || was == Status::Expired && self.seat_again(order, journal).is_some())
        {
            self.coverage.note(if was == Status::Held {
                "paid on time"
            } else {
                "paid late and seated"
            });
            set_status(order, Status::Paid);
            self.receipts += 1;
            order.payments[attempt].receipt = Some(self.receipts);
            return Ok(());
        }
        let reason = match was {
            Status::Paid => RefundReason::SecondPayment,
            Status::Held | Status::Expired if !is_exact => RefundReason::WrongAmount,
            _ => RefundReason::LatePayment,
        };
        self.owe(&mut order.payments[attempt], reason);
        Ok(())
    }

    pub(super) fn owe(&mut self, payment: &mut Payment, reason: RefundReason) {
        let amount = payment.received.filter(|amount| amount.0 > 0);
        payment.refunds.extend(amount.map(|amount| Refund::new(amount, reason, self.now)));
        self.coverage.note(&format!("refund for {reason:?}"));
    }

    fn return_refund(&mut self, order: &mut Order, attempt: usize) -> Result<(), Refusal> {
        let refund =
            order.payments.get_mut(attempt).and_then(|payment| payment.refunds.first_mut());
        let refund = refund.ok_or(Refusal::UnknownPayment)?;
        if refund.state == RefundState::Owed {
            (refund.state, refund.at) = (RefundState::Returned, self.now);
            order.entries += 1;
            self.returned += refund.amount.0;
            self.coverage.note("refund returned");
        }
        Ok(())
    }
}
