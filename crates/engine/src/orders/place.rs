//! Takes a form: decides it, or stores it for later.

use crate::catalog::IdentifyBy;
use crate::command::{Form, Outcome, Refusal, Taken};
use crate::doors::Proof;
use crate::people::{check_elsewhere, check_people, check_strikes};
use crate::records::{
    Channel, Check, Extra, FormKeys, Method, Order, PassState, Payment, Record, Status, Ticket,
    TicketState,
};
use crate::stock::{Selection, Way};
use crate::values::{Amount, Currency, Serial, Time};
use crate::{Engine, pricing};

/// How far a form's time mark may be behind the server's clock, or ahead of it. A queued form
/// lapses after as long.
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

/// `form` as an order that has no places. Without `selection` it has no prices either.
pub(super) fn wanted(
    form: &Form,
    serial: Serial,
    currency: Currency,
    selection: Option<&Selection>,
    now: Time,
) -> Order {
    let wish = &form.wish;
    let tickets = form.people.iter().zip(&wish.fares).map(|(&person, &fare)| Ticket {
        offer: wish.offer.clone(),
        class: wish.class.clone(),
        state: TicketState::Wanted,
        price: selection.map_or(Amount::ZERO, |s| pricing::price(&s.offer, s.class, s.legs, fare)),
        fare,
        person,
        allowance: 0,
        code_version: 0,
        claims: Vec::new(),
        journey: None,
        extra: None,
    });
    let mut order = Order {
        serial,
        status: Status::Queued,
        keys: form.keys,
        placed_at: now,
        pay_by: now,
        currency,
        tickets: tickets.collect(),
        payments: Vec::new(),
        entries: 0,
        channel: form.applicant.channel,
        extra: None,
        bill: None,
    };
    if let Some(selection) = selection {
        pricing::write_bill(&mut order, &selection.offer.terms().money, form.applicant.discount);
    }
    order
}

impl Engine {
    pub(crate) fn place(&mut self, form: &Form) -> Result<Outcome, Refusal> {
        if let Some(mut order) = self.state.find(crate::Target::Form(form.keys.form)) {
            resend(&form.keys, &order)?;
            self.catch_up(&mut order);
            return Ok(Outcome::Order(self.state.with_personal(order)));
        }
        let mut order = match self.plan(form) {
            Err(refusal) if form.is_promised => return self.refuse_promised(form, refusal),
            planned => planned?,
        };
        // A debit has terms of its own, which only a confirmation checks.
        let pay = form.pay.filter(|&method| order.status == Status::Held && method != Method::Bank);
        order.payments.extend(pay.map(|method| Payment::new(method, order.total(), 0)));

        if order.extra().entry.is_some() {
            self.open_draw(&form.wish.offer);
        }
        if let Proof::Signed(pass) = form.applicant.pass
            && order.counted_uses().any(|used| used.key == pass.key(&form.wish.offer))
        {
            self.end_pass(&form.wish.offer, pass.visitor, PassState::Used);
        }
        self.put_order(&mut order);
        self.put(&Record::Personal(order.serial, &form.sealed));

        if pay == Some(Method::Cash) {
            self.receive(&mut order, 0, &Taken::default())?;
        }
        let place = self.state.lines.place(&order);
        Ok(Outcome::Placed { order, place })
    }

    fn plan(&self, form: &Form) -> Result<Order, Refusal> {
        let (now, wish) = (self.state.now, &form.wish);
        check_form_age(form.issued_at, now)?;
        if form.pay == Some(Method::Cash) && form.applicant.channel != Channel::Clerk {
            return Err(Refusal::CashIsForClerks);
        }
        let mut selection = self.inventory().select(wish, &form.applicant, now)?;
        if selection.way == Way::Decide {
            self.check_line(&wish.offer, &selection, wish.fares.len())?;
            // Those who came before are still being served.
            if self.state.lines.due.contains(&wish.offer) {
                selection.way = Way::Queue;
            }
        }
        let mut order = self.draft(form, &selection)?;
        if selection.way == Way::Decide {
            self.grant(&mut order, &selection)?;
        } else {
            check_people(&self.state, &order, &selection)?;
            self.store_for_later(&mut order, form, &selection)?;
        }
        check_elsewhere(&order, &form.elsewhere)?;
        Ok(order)
    }

    /// The order that `form` asks for, as yet without places.
    fn draft(&self, form: &Form, selection: &Selection) -> Result<Order, Refusal> {
        let (applicant, terms) = (&form.applicant, selection.offer.terms());
        let is_checked = terms.admission.checks_identity
            && applicant.identities.contains(IdentifyBy::Document)
            && !applicant.documents_verified;
        let extra = Extra {
            uses: self.uses_of(form, selection)?,
            phone_verified: applicant.phone_verified,
            check: is_checked.then_some(Check::Pending),
            key_holder: applicant.key_holder.clone(),
            ..Extra::default()
        };
        let serial = Serial(self.state.last_serial.0 + 1);
        let mut order = wanted(form, serial, terms.currency, Some(selection), self.state.now);
        order.extra = (extra != Extra::default()).then(|| Box::new(extra));
        match check_strikes(&self.state, &order, selection)? {
            0 => {}
            strikes => order.extra_mut().strikes = strikes,
        }
        Ok(order)
    }

    fn store_for_later(
        &self,
        order: &mut Order,
        form: &Form,
        selection: &Selection,
    ) -> Result<(), Refusal> {
        if self.state.lines.queued >= self.limits.queued_forms {
            return Err(Refusal::TryAgain);
        }
        super::seat::describe(&mut order.tickets, selection, |_| None);
        order.pay_by = self.state.now.plus(FORM_LIFE_SECONDS);
        if selection.way == Way::Enter {
            // The sender works the code out only for a draw, and the door may have just changed.
            order.extra_mut().entry = Some(form.entry.ok_or(Refusal::TryAgain)?);
            order.pay_by = selection.offer.closes(selection.legs);
        }
        Ok(())
    }
}
