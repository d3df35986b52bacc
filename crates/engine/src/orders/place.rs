//! Decides a form.

use super::set_status;
use crate::command::{Form, Outcome, Refusal};
use crate::people::check_unpaid;
use crate::records::{FormKeys, Order, Record, Status, Ticket, TicketState};
use crate::values::{Amount, Serial, Time};
use crate::{Engine, pricing};

/// How far a form's time mark may be behind the server's clock, or ahead of it.
pub const FORM_LIFE_SECONDS: u32 = 3600;

pub fn check_form_age(issued_at: Time, now: Time) -> Result<(), Refusal> {
    if issued_at.0.abs_diff(now.0) > FORM_LIFE_SECONDS.into() {
        return Err(Refusal::FormExpired { now });
    }
    Ok(())
}

/// Whether a form that has the id of `order` is the one that made it.
pub fn resend(keys: &FormKeys, order: &Order) -> Result<(), Refusal> {
    if keys.content == order.keys.content { Ok(()) } else { Err(Refusal::FormReused) }
}

impl Engine {
    pub(crate) fn place(&mut self, form: &Form) -> Result<Outcome, Refusal> {
        if let Some(mut order) = self.state.find(crate::Target::Form(form.keys.form)) {
            resend(&form.keys, &order)?;
            self.expire_if_due(&mut order);
            return Ok(Outcome::Order(self.state.with_personal(order)));
        }
        let order = self.plan(form)?;
        self.put_order(&order);
        self.put(&Record::Personal(order.serial, &form.sealed));
        Ok(Outcome::Placed(order))
    }

    fn plan(&self, form: &Form) -> Result<Order, Refusal> {
        let (now, wish) = (self.state.now, &form.wish);
        check_form_age(form.issued_at, now)?;
        let selection = self.state.claims.inventory.select(wish, now)?;
        if form.resend_only {
            return Err(Refusal::Throttled);
        }
        let (offer, terms) = (selection.offer, selection.offer.terms());
        let tickets = form.people.iter().zip(&wish.fares).map(|(&person, &fare)| Ticket {
            offer: wish.offer.clone(),
            class: wish.class.clone(),
            state: TicketState::Held,
            price: pricing::price(&offer, selection.class, selection.legs, fare),
            fare,
            person,
            allowance: 0,
            code_version: 0,
            claims: Vec::new(),
            journey: None,
        });
        // Nobody should be asked to pay for a train that has left.
        let departs = offer.run().map_or(Time::NEVER, |run| run.departs(selection.legs));
        let mut order = Order {
            serial: Serial(self.state.last_serial.0 + 1),
            status: Status::Held,
            keys: form.keys,
            placed_at: now,
            pay_by: now.plus(terms.hold_seconds).min(departs),
            currency: terms.currency,
            tickets: tickets.collect(),
            payments: Vec::new(),
            entries: 0,
        };
        self.seat(&mut order.tickets, &selection)?;
        if order.total() == Amount::ZERO {
            set_status(&mut order, Status::Paid);
        } else {
            check_unpaid(&self.state, &self.limits, form.keys.contact)?;
        }
        Ok(order)
    }
}
