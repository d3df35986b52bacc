//! The order that a form asks for, as yet without places.

use super::seat::describe;
use crate::catalog::{IdentifyBy, listing_of};
use crate::command::{Aim, Form, Part, Refusal, Waitlist};
use crate::doors::Needs;
use crate::people::{Fares, check_strikes, fare_ends};
use crate::records::{
    Application, Check, Extra, Order, SeatWish, Status, Ticket, TicketState, Wait, WaitOption,
};
use crate::stock::{Inventory, Selection, Way, check_total, check_waitlist};
use crate::values::{Amount, Currency, Serial, Time};
use crate::{Engine, pricing};

impl Inventory {
    /// The tickets for one of a form's choices. Without `selection` they have no prices.
    pub(super) fn wanted(
        &self,
        form: &Form,
        aim: Aim,
        (selection, fares): (Option<&Selection>, &Fares),
        now: Time,
    ) -> Vec<Ticket> {
        let has_wheelchair = selection.is_some_and(|s| s.class.bounds.for_wheelchairs)
            && form.wish.extra().people.iter().any(|one| one.uses_wheelchair);
        let full = selection.and_then(|s| self.full_price(s.stretch(aim.offer), now));
        let tickets =
            form.people.iter().zip(fares).enumerate().map(|(attendee, (&person, &fare))| {
                let price = selection
                    .zip(full)
                    .map(|(s, full)| pricing::reduced(&s.offer, s.class, full, fare));
                let mut ticket = Ticket {
                    offer: aim.offer.clone(),
                    class: aim.class.clone(),
                    state: TicketState::Wanted,
                    price: price.unwrap_or_default(),
                    fare,
                    person,
                    allowance: 0,
                    code_version: 0,
                    claims: Vec::new(),
                    journey: None,
                    extra: None,
                };
                let particulars = form.wish.person(attendee);
                let ends = selection.and_then(|s| fare_ends(&s.offer, s.legs, fare, particulars));
                if particulars.seat.is_some() || ends.is_some() {
                    let extra = ticket.extra_mut();
                    (extra.wish, extra.fare_ends) = (particulars.seat.clone(), ends);
                }
                if has_wheelchair && fare.takes_place() {
                    ticket.extra_mut().uses_wheelchair = Some(particulars.uses_wheelchair);
                }
                selection.inspect(|s| pricing::write_terms(&mut ticket, &s.offer.terms().money));
                ticket
            });
        tickets.collect()
    }
}

pub(super) fn queued(
    form: &Form,
    serial: Serial,
    currency: Currency,
    tickets: Vec<Ticket>,
    now: Time,
) -> Order {
    Order {
        serial,
        status: Status::Queued,
        keys: form.keys,
        placed_at: now,
        pay_by: now,
        currency,
        tickets,
        payments: Vec::new(),
        entries: 0,
        channel: form.applicant.channel,
        extra: None,
        bill: None,
    }
}

impl Engine {
    pub(super) fn draft(
        &self,
        form: &Form,
        selection: &Selection,
        fares: &Fares,
    ) -> Result<Order, Refusal> {
        let (applicant, terms, wish) = (&form.applicant, selection.offer.terms(), &form.wish);
        let (inventory, now) = (self.inventory(), self.state.now);
        let is_checked = terms.admission.checks_identity
            && applicant.identities.contains(IdentifyBy::Document)
            && !applicant.documents_verified;
        let application = inventory.catalog().exam_of(&selection.offer).map(|exam| Application {
            exam: exam.id.clone(),
            is_reviewed: exam.review.is_some(),
            photo: wish.extra().photo,
            replaces: wish.extra().replaces,
            ..Application::default()
        });
        let extra = Extra {
            uses: self.uses_of(form, selection)?,
            phone_verified: applicant.phone_verified,
            check: is_checked.then_some(Check::Pending),
            key_holder: applicant.key_holder.clone(),
            changes_seats: selection.changes_seats,
            application: application.map(Box::new),
            consent: inventory.catalog().shop().consent_of(applicant, now),
            ..Extra::default()
        };
        let tickets = inventory.wanted(form, wish.aim(), (Some(selection), fares), now);
        let mut order = queued(form, self.state.next_serial(), terms.currency, tickets, now);
        order.extra = (extra != Extra::default()).then(|| Box::new(extra));
        if !wish.extra().onward.is_empty() {
            self.add_rides(&mut order, form, selection)?;
        }
        pricing::write_bill(&mut order, &terms.money, applicant.discount);
        // Those who miss a draw stand in line anyway.
        if let Some(waitlist) = wish.extra().waitlist.as_ref().filter(|_| !selection.way.is_entry())
        {
            self.add_options(&mut order, form, selection, waitlist)?;
        }
        match check_strikes(&self.state, &order, selection)? {
            0 => {}
            strikes => order.extra_mut().strikes = strikes,
        }
        Ok(order)
    }

    /// Another of the form's choices than its `first`. It passes no door that the form has not.
    fn beside(
        &self,
        form: &Form,
        first: &Selection,
        aim: Aim,
    ) -> Result<(Selection<'_>, Vec<Ticket>), Refusal> {
        let (inventory, now, by) = (self.inventory(), self.state.now, &form.applicant);
        let (mut selection, fares) = inventory.choose(&form.wish, aim, by, now)?;
        let (terms, from) = (selection.offer.terms(), first.offer.terms());
        if terms.currency != from.currency {
            return Err(Refusal::NotInterchangeable);
        }
        let is_own_offer = *aim.offer == form.wish.offer;
        let is_own_listing = listing_of(aim.offer) == listing_of(&form.wish.offer);
        let has_code = is_own_listing && Needs::of_form(first, by, now).code;
        inventory.check_on_sale(
            aim.offer,
            &selection,
            has_code || selection.allotment.is_some(),
            now,
        )?;
        selection.way = inventory.way(aim.offer, &selection, now)?;

        let needs = Needs::of_form(&selection, by, now);
        let exam = |of: &Selection| inventory.catalog().exam_of(&of.offer).map(|exam| &exam.id);
        let is_barred = needs.code && !has_code
            || !is_own_offer
                && (needs.pass || terms.caps.per_phone.is_some() && !by.channel.has_key())
            || !is_own_listing
                && (needs.quiz || !super::change::is_admitted_alike(from, &selection.offer))
            || needs.phone && !by.phone_verified
            || needs.identity && !by.documents_verified
            || exam(&selection) != exam(first);
        if is_barred || selection.way.is_entry() {
            return Err(Refusal::DoorIsShut);
        }
        let mut tickets = inventory.wanted(form, aim, (Some(&selection), &fares), now);
        describe(&mut tickets, &selection);
        for extra in tickets.iter_mut().filter_map(|ticket| ticket.extra.as_mut()) {
            extra.wish.take_if(|wish| matches!(wish, SeatWish::Exact(_)));
        }
        Ok((selection, tickets))
    }

    fn add_rides(&self, order: &mut Order, form: &Form, first: &Selection) -> Result<(), Refusal> {
        describe(&mut order.tickets, first);

        for (choice, index) in form.wish.extra().onward.iter().zip(0..) {
            let about = |refusal: Refusal| refusal.about(Part::Onward(index));
            let (next, mut tickets) = self.beside(form, first, choice.aim()).map_err(about)?;
            if order.tickets.iter().any(|ticket| ticket.offer == choice.offer) {
                return Err(about(Refusal::NoConnection { least_seconds: 0 }));
            }
            if next.way != Way::Decide && first.way == Way::Decide {
                return Err(about(Refusal::DoorIsShut));
            }
            for (ticket, attendee) in tickets.iter_mut().zip(0..) {
                ticket.extra_mut().onward = Some((index + 1, attendee));
            }
            order.tickets.append(&mut tickets);
            self.inventory().catalog().check_connections(order.tickets.iter()).map_err(about)?;
        }
        check_total(
            first.offer.terms(),
            order.channel,
            order.tickets.iter().map(|ticket| ticket.price),
        )
    }

    fn add_options(
        &self,
        order: &mut Order,
        form: &Form,
        first: &Selection,
        wish: &Waitlist,
    ) -> Result<(), Refusal> {
        if wish.until.is_some_and(|until| until <= self.state.now) {
            return Err(Refusal::CutOffPassed);
        }
        describe(&mut order.tickets, first);
        let mut options = vec![WaitOption::of(order, first)];
        for (choice, index) in wish.options.iter().zip(0..) {
            let about = |refusal: Refusal| refusal.about(Part::Option(index));
            let (selection, tickets) = self.beside(form, first, choice.aim()).map_err(about)?;
            let (terms, catalog) = (selection.offer.terms(), self.inventory().catalog());
            check_waitlist(terms, catalog.exam_of(&selection.offer).map(|exam| &**exam))
                .map_err(about)?;
            if options.iter().all(|option| !option.tickets[0].is_beside(&tickets[0])) {
                let is_own_listing = listing_of(&choice.offer) == listing_of(&form.wish.offer);
                let mut other = queued(form, order.serial, order.currency, tickets, self.state.now);
                pricing::write_bill(
                    &mut other,
                    &terms.money,
                    form.applicant.discount.filter(|_| is_own_listing),
                );
                options.push(WaitOption::of(&other, &selection));
            }
        }
        let (until, method) = (wish.until, wish.method);
        let wait = Wait { options, until, method, prepay: Amount::ZERO, turn: None, paid_by: None };
        order.extra_mut().wait = Some(Box::new(wait));
        Ok(())
    }
}

impl WaitOption {
    fn of(order: &Order, selection: &Selection) -> WaitOption {
        let bill = order.bill();
        WaitOption {
            tickets: order.tickets.clone(),
            booking_fee: bill.booking_fee,
            fee_tax: bill.fee_tax,
            starts: selection.offer.starts(selection.legs),
        }
    }
}
