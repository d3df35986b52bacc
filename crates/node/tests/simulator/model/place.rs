//! Predicts the answer to a form, and judges the engine's choice of seats.

use onsale_engine::catalog::{Class, Fare};
use onsale_engine::records::{Claim, Journey, Order, Status, Ticket, TicketState};
use onsale_engine::values::{Amount, Id, KeyedHash, Serial};
use onsale_engine::{Form, Outcome, Refusal};

use super::stock::{CLOSENESS, Stock, best_closeness, seat_of};
use super::{Known, Listing, Model, Span, set_status, total};
use crate::journal::History;
use crate::server::Answer;
use crate::world::{self, HOUR};

/// A class of an offer, between two calls.
pub struct Choice<'a> {
    pub offer: &'a Id,
    pub listing: &'a Listing<'a>,
    pub class: &'a Class,
    pub span: Span,
    pub train: Option<Id>,
}

impl Model {
    pub(super) fn place(&mut self, form: &Form, journal: &History) -> Answer {
        if let Some(index) = self.index_of_form(form.keys.form) {
            if self.orders[index].order.keys.content != form.keys.content {
                return Err(Refusal::FormReused);
            }
            self.coverage.note("resent");
            return Ok(Outcome::Order(self.orders[index].stored()));
        }
        // A node looks for a retired order only when the engine refuses its form.
        let is_resend = self.orders.iter().any(|known| known.order.keys == form.keys);
        self.coverage.note_if(is_resend, "resent after retirement");
        let order = self.new_order(form, journal)?;
        assert!(!is_resend, "a resend makes a second order: {form:?}");
        self.coverage.note(if total(&order) == 0 { "placed for free" } else { "placed" });
        self.coverage.note_if(form.wish.fares.contains(&Fare::Student), "placed at a reduced fare");
        let sealed = form.sealed.clone();
        self.orders.push(Known { order: order.clone(), sealed, in_memory: true });
        Ok(Outcome::Placed { order, place: None })
    }

    fn new_order(&mut self, form: &Form, journal: &History) -> Result<Order, Refusal> {
        let (now, wish, catalog) = (self.now, &form.wish, self.catalog.clone());
        if (form.issued_at.0 - now.0).abs() > HOUR {
            return Err(Refusal::FormExpired { now });
        }
        let listing = &Listing::find(&catalog, &wish.offer).ok_or(Refusal::UnknownOffer)?;
        let class = listing.class(&wish.class).ok_or(Refusal::UnknownClass)?;
        let (train, span) = listing.ride(wish.route.as_ref())?;
        let terms = listing.terms;
        let ticket = |(&person, &fare)| Ticket {
            offer: wish.offer.clone(),
            class: wish.class.clone(),
            state: TicketState::Held,
            price: listing.price(class, &span, fare),
            fare,
            person,
            allowance: 0,
            code_version: 0,
            claims: Vec::new(),
            journey: None,
        };
        let mut order = Order {
            serial: Serial(self.orders.len() as u64 + 1),
            status: Status::Held,
            keys: form.keys,
            placed_at: now,
            pay_by: now.plus(terms.hold_seconds),
            currency: terms.currency,
            tickets: form.people.iter().zip(&wish.fares).map(ticket).collect(),
            payments: Vec::new(),
            entries: 0,
            channel: form.applicant.channel,
            extra: None,
        };
        if listing.run.is_some() {
            order.pay_by = order.pay_by.min(listing.starts(&span));
        }
        if form.people.len() > terms.max_attendees.into() {
            return Err(Refusal::TooManyAttendees { most: terms.max_attendees });
        }
        if let Some(most) = terms.max_total.filter(|&most| Amount(total(&order)) > most) {
            return Err(Refusal::AmountLimit { most, currency: terms.currency });
        }
        let choice = Choice { offer: &wish.offer, listing, class, span, train };
        let stock = self.check_stock(&choice, form.people.len())?;
        if form.applicant.is_throttled {
            return Err(Refusal::Throttled);
        }
        self.check_people(&choice, &order)?;
        if total(&order) == 0 {
            set_status(&mut order, Status::Paid);
        } else {
            self.check_unpaid(form.keys.contact)?;
        }
        self.seat(&mut order, &choice, &stock, journal);
        Ok(order)
    }

    pub(super) fn check_stock(&self, choice: &Choice, people: usize) -> Result<Stock, Refusal> {
        let Choice { offer, listing, class, span, .. } = choice;
        let told = |time| (time, world::zone());
        let opens_later = listing.opens.filter(|&opens| opens > self.now);
        if opens_later.is_some() || listing.closes(span) <= self.now {
            return Err(Refusal::NotOnSale { opens_at: opens_later.map(told) });
        }
        let stock = self.stock(offer, listing, class);
        if stock.available(span) < people {
            let first_expiry = stock.on(span).filter_map(|taken| taken.held_until).min();
            return Err(Refusal::SoldOut {
                may_return_at: first_expiry.map(told),
                next_wave_at: None,
            });
        }
        Ok(stock)
    }

    pub(super) fn check_people(&self, choice: &Choice, order: &Order) -> Result<(), Refusal> {
        let theirs = |person| {
            let tickets = self.live_tickets().map(|(_, ticket)| ticket).chain(&order.tickets);
            tickets.filter(move |ticket| ticket.person == person)
        };
        let people = || order.tickets.iter().map(|ticket| ticket.person);
        let here = |person| theirs(person).filter(|ticket| ticket.offer == *choice.offer).count();
        if people().any(|person| here(person) > choice.listing.terms.per_person.into()) {
            return Err(Refusal::PersonLimit);
        }
        let Some(run) = &choice.listing.run else { return Ok(()) };
        let (departs, arrives) = run.times(&choice.span);
        for other in people().flat_map(theirs).filter(|ticket| ticket.offer != *choice.offer) {
            let as_sold = other.journey.as_ref().map(|journey| (journey.departs, journey.arrives));
            let today = Listing::find(&self.catalog, &other.offer)
                .and_then(|listing| Some(listing.run.as_ref()?.times(&listing.span_of(other)?)));
            if as_sold.into_iter().chain(today).any(|(from, to)| from < arrives && departs < to) {
                return Err(Refusal::TripConflict);
            }
        }
        Ok(())
    }

    fn check_unpaid(&self, phone: KeyedHash) -> Result<(), Refusal> {
        let most = self.limits.unpaid_orders_per_phone;
        let orders = self.orders.iter().map(|known| &known.order);
        let unpaid = orders.filter(|o| o.status == Status::Held && o.keys.contact == phone);
        if unpaid.count() < most as usize { Ok(()) } else { Err(Refusal::UnpaidLimit { most }) }
    }

    pub(super) fn seat(
        &mut self,
        order: &mut Order,
        choice: &Choice,
        stock: &Stock,
        journal: &History,
    ) {
        let Choice { listing, class, span, train, .. } = choice;
        let chosen = journal.orders.get(&order.serial);
        let chosen = chosen.unwrap_or_else(|| panic!("the engine did not place {order:?}"));
        let labels: Vec<_> = chosen.tickets.iter().filter_map(seat_of).collect();
        self.judge_seats(&labels, order.tickets.len(), stock, span);

        let run = listing.run.as_ref();
        let calls = run.map(|run| (run.name_call(span.start), run.name_call(span.end)));
        let revisits = calls.as_ref().is_some_and(|(from, to)| from.visit + to.visit > 0);
        self.coverage.note_if(revisits, "seated at a second visit");
        for (index, ticket) in order.tickets.iter_mut().enumerate() {
            let seat = stock.seats.as_ref().map(|_| labels[index].clone());
            ticket.claims =
                vec![Claim { pool: class.id.clone(), seat, calls: calls.clone(), allotment: None }];
            ticket.allowance = listing.terms.per_person;
            ticket.journey = run.zip(train.clone()).map(|(run, train)| {
                let (departs, arrives) = run.times(span);
                Journey { train, departs, arrives }
            });
        }
    }

    fn judge_seats(&mut self, labels: &[&Id], people: usize, stock: &Stock, span: &Span) {
        let Some(free) = stock.free_seats(span) else { return };
        let given: Vec<_> = free.iter().filter(|s| labels.contains(&&s.label)).cloned().collect();
        assert_eq!(given.len(), people, "{labels:?} are not that many free seats");
        let closeness = best_closeness(&given, people);
        assert_eq!(closeness, best_closeness(&free, people), "closer than {labels:?}: {free:?}");

        let is_reused = stock.taken.iter().flat_map(|t| &t.seat).any(|seat| labels.contains(&seat));
        self.coverage.note_if(people > 1, CLOSENESS[closeness]);
        self.coverage.note_if(is_reused, "seat reused on other legs");
        self.coverage.note_if(span.end > 64, "seated past leg 64");
        self.coverage.note_if(given[people - 1].index >= 64, "seated past seat 64");
    }
}
