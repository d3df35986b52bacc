//! Predicts what payments, cancellations and refunds do to an order.

use onsale_engine::records::{Method, Order, Payment, Refund, RefundReason, Status};
use onsale_engine::values::Amount;
use onsale_engine::{Action, Actor, Outcome, Refusal, Target};

use super::place::Choice;
use super::{Listing, Model, set_status, total};
use crate::journal::History;
use crate::server::Answer;

const MOST_PAYMENTS: usize = 50;

pub fn may_open(actor: Actor, order: &Order) -> bool {
    let Actor::Buyer(buyer) = actor else { return true };
    buyer.secret == order.keys.secret
        && [None, Some(order.keys.network)].contains(&buyer.confined_to)
}

impl Model {
    pub(super) fn act(
        &mut self,
        target: Target,
        actor: Actor,
        action: Action,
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
        match action {
            Action::Look | Action::IdentityChecked { .. } => {}
            Action::Confirm(method) => confirm(&mut order, method)?,
            Action::Cancel => self.cancel(&mut order, actor)?,
            Action::Receive { attempt, amount } => {
                self.receive(&mut order, attempt.into(), amount, journal)?;
            }
            Action::RefundReturned { attempt } => self.return_refund(&mut order, attempt.into())?,
        }
        self.orders[index].order = order;
        Ok(Outcome::Order(self.orders[index].stored()))
    }

    fn cancel(&mut self, order: &mut Order, actor: Actor) -> Result<(), Refusal> {
        match order.status {
            Status::Expired
            | Status::Cancelled
            | Status::Refused
            | Status::Queued
            | Status::Waiting => return Ok(()),
            Status::Held => self.coverage.note("hold cancelled"),
            Status::Paid => {
                let ticket = &order.tickets[0];
                let starts = Listing::find(&self.catalog, &ticket.offer)
                    .and_then(|listing| Some(listing.starts(&listing.span_of(ticket)?)));
                if matches!(actor, Actor::Buyer(_)) && starts.is_none_or(|at| at <= self.now) {
                    return Err(Refusal::TooLate);
                }
                for payment in &mut order.payments {
                    if payment.received.is_some() && payment.refund.is_none() {
                        self.owe(payment, RefundReason::Cancelled);
                        order.entries += 1;
                    }
                }
            }
        }
        set_status(order, Status::Cancelled);
        Ok(())
    }

    fn receive(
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
        order.payments[attempt].received = Some(amount);
        order.entries += 1;
        self.received += amount.0;

        let ticket = &order.tickets[0];
        let listing = Listing::find(&self.catalog, &ticket.offer);
        let departs = listing.and_then(|listing| Some(listing.starts(&listing.span_of(ticket)?)));
        if order.status == Status::Held
            && ticket.journey.is_some()
            && departs.is_none_or(|at| at <= self.now)
        {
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

    /// A late payer is seated if a newcomer with the same wish would be.
    fn seat_again(&mut self, order: &mut Order, journal: &History) -> Option<()> {
        let (catalog, ticket) = (self.catalog.clone(), order.tickets[0].clone());
        let listing = &Listing::find(&catalog, &ticket.offer)?;
        let choice = Choice {
            offer: &ticket.offer,
            listing,
            class: listing.class(&ticket.class)?,
            span: listing.span_of(&ticket).filter(|span| listing.serves(span))?,
            train: ticket.journey.map(|journey| journey.train),
        };
        let stock = self.check_stock(&choice, order.tickets.len()).ok()?;
        self.check_people(&choice, order).ok()?;
        self.seat(order, &choice, &stock, journal);
        Some(())
    }

    fn owe(&mut self, payment: &mut Payment, reason: RefundReason) {
        payment.refund = payment.received.map(|amount| Refund { amount, reason, returned: false });
        self.coverage.note(&format!("refund for {reason:?}"));
    }

    fn return_refund(&mut self, order: &mut Order, attempt: usize) -> Result<(), Refusal> {
        let refund = order.payments.get_mut(attempt).and_then(|payment| payment.refund.as_mut());
        let refund = refund.ok_or(Refusal::UnknownPayment)?;
        if !refund.returned {
            refund.returned = true;
            order.entries += 1;
            self.returned += refund.amount.0;
            self.coverage.note("refund returned");
        }
        Ok(())
    }
}

fn confirm(order: &mut Order, method: Method) -> Result<(), Refusal> {
    if order.status != Status::Held {
        return Err(Refusal::NotPayable);
    }
    if order.payments.len() == MOST_PAYMENTS {
        return Err(Refusal::TooManyPayments);
    }
    order.payments.push(Payment { method, received: None, refund: None });
    Ok(())
}
