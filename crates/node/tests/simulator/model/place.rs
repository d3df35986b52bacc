//! Predicts the answer to a form.

use onsale_engine::catalog::{Fare, IdentifyBy, Terms};
use onsale_engine::records::{
    Channel, Check, Extra, Method, Order, Payment, Status, Ticket, TicketState,
};
use onsale_engine::stock::Way;
use onsale_engine::values::{Amount, Serial};
use onsale_engine::{Form, Outcome, Refusal};

use super::choice::Choice;
use super::seat::describe;
use super::travels::check_elsewhere;
use super::{Known, Listing, Model, extra, total};
use crate::journal::History;
use crate::server::Answer;
use crate::world::HOUR;

impl Model {
    pub(super) fn place(&mut self, form: &Form, journal: &History) -> Answer {
        if let Some(index) = self.index_of_form(form.keys.form) {
            if self.orders[index].order.keys.content != form.keys.content {
                return Err(Refusal::FormReused);
            }
            self.coverage.note(if form.is_promised { "resent and promised" } else { "resent" });
            self.coverage.note_if(self.orders[index].is_kept_refusal, "kept refusal resent");
            return Ok(Outcome::Order(self.stored(&self.orders[index])));
        }
        // A node looks for a retired order only when the engine refuses its form.
        let is_resend = self.orders.iter().any(|known| known.order.keys == form.keys);
        self.coverage.note_if(is_resend, "resent after retirement");
        self.coverage.note_if(is_resend && form.is_promised, "promised after retirement");
        let mut order = match self.new_order(form, journal) {
            Ok(order) => order,
            Err(refusal) => return self.refuse_form(form, refusal, journal),
        };
        self.coverage.note_if(form.is_promised, &format!("promised and {:?}", order.status));
        assert!(!is_resend, "a resend makes a second order: {form:?}");
        self.coverage.note(if total(&order) == 0 { "placed for free" } else { "placed" });
        self.coverage.note_if(form.wish.fares.contains(&Fare::Student), "placed at a reduced fare");
        if let Some(method) = form.pay.filter(|_| order.status == Status::Held) {
            order.payments.push(Payment::new(method, Amount(total(&order)), 0));
            if method == Method::Cash {
                self.coverage.note("sold for cash");
                self.receive(&mut order, 0, None, journal)?;
            }
        }
        self.use_pass(form, &order);
        let (sealed, in_memory, is_kept_refusal) = (form.sealed.clone(), true, false);
        self.orders.push(Known { order: order.clone(), sealed, in_memory, is_kept_refusal });
        Ok(Outcome::Placed { place: self.place_of(&order), order })
    }

    fn new_order(&mut self, form: &Form, journal: &History) -> Result<Order, Refusal> {
        let (now, by, catalog) = (self.now, &form.applicant, self.catalog.clone());
        if (form.issued_at.0 - now.0).abs() > HOUR {
            return Err(Refusal::FormExpired { now });
        }
        if form.pay == Some(Method::Cash) && by.channel != Channel::Clerk {
            return Err(Refusal::CashIsForClerks);
        }
        let (offer, people) = (form.wish.offer.clone(), form.people.len());
        let listing = Listing::find(&catalog, &offer).ok_or(Refusal::UnknownOffer)?;
        let class = listing.class(&form.wish.class).ok_or(Refusal::UnknownClass)?;
        let (train, span) = listing.ride(form.wish.route.as_ref())?;
        let mut choice = Choice { offer, listing, class, span, train, people, allotment: None };
        let terms = choice.listing.terms;
        let mut order = self.draft(form, terms, Some(&choice));
        check_terms(form, &order, terms)?;

        choice.allotment = self.allotment(&choice, by.channel, &by.key_holder);
        self.check_on_sale(&choice, by.code.is_some() || choice.allotment.is_some())?;
        let way = self.way(&choice)?;
        if way == Way::Decide || people > self.stock_for(&choice).size {
            self.check_stock(&choice)?;
        }
        if by.is_throttled {
            return Err(Refusal::Throttled);
        }
        self.check_proofs(&choice, by)?;
        if way == Way::Decide {
            self.check_line(&choice)?;
        }
        let is_checked = terms.admission.checks_identity
            && by.identities.contains(IdentifyBy::Document)
            && !by.documents_verified;
        let more = Extra {
            uses: self.uses(form, &choice, way)?,
            phone_verified: by.phone_verified,
            check: is_checked.then_some(Check::Pending),
            key_holder: by.key_holder.clone(),
            ..Extra::default()
        };
        order.extra = (more != Extra::default()).then(|| Box::new(more));
        if let strikes @ 1.. = self.check_strikes(&order, terms)? {
            extra(&mut order).strikes = strikes;
        }
        self.check_last(form, &order, &choice, way)?;
        match way {
            Way::Decide => self.grant(&mut order, &choice, journal)?,
            Way::Queue | Way::Enter => self.keep(&mut order, form, &choice, way),
        }
        Ok(order)
    }

    /// Other sellers' journeys come after all of the seller's own rules.
    fn check_last(
        &mut self,
        form: &Form,
        order: &Order,
        choice: &Choice,
        way: Way,
    ) -> Result<(), Refusal> {
        let own = self.check_people(choice, order, Some(way)).and_then(|()| match way {
            Way::Decide => self.may_grant(order, choice),
            Way::Queue | Way::Enter => self.may_keep(form, way),
        });
        let elsewhere = check_elsewhere(form, choice);
        match (&own, &elsewhere) {
            (Ok(()), Err(_)) => self.coverage.note(&format!("busy elsewhere, with way {way:?}")),
            (Err(Refusal::UnpaidLimit { .. } | Refusal::NetworkLimit { .. }), Err(_)) => {
                self.coverage.note("busy elsewhere, but refused as unpaid");
            }
            (Ok(()), Ok(())) => {
                self.coverage.note_if(!form.elsewhere.is_empty(), "clear elsewhere")
            }
            (Err(_), _) => {}
        }
        own.and(elsewhere)
    }

    /// Without `choice` it has no prices.
    pub(super) fn draft(&self, form: &Form, terms: &Terms, choice: Option<&Choice>) -> Order {
        let ticket = |(&person, &fare)| Ticket {
            offer: form.wish.offer.clone(),
            class: form.wish.class.clone(),
            state: TicketState::Wanted,
            price: choice.map_or(Amount(0), |c| c.listing.price(c.class, &c.span, fare)),
            fare,
            person,
            allowance: 0,
            code_version: 0,
            claims: Vec::new(),
            journey: None,
            extra: None,
        };
        Order {
            serial: Serial(self.orders.len() as u64 + 1),
            status: Status::Queued,
            keys: form.keys,
            placed_at: self.now,
            pay_by: self.now.plus(HOUR),
            currency: terms.currency,
            tickets: form.people.iter().zip(&form.wish.fares).map(ticket).collect(),
            payments: Vec::new(),
            entries: 0,
            channel: form.applicant.channel,
            extra: None,
            bill: None,
        }
    }

    fn may_keep(&self, form: &Form, way: Way) -> Result<(), Refusal> {
        let queued = self.all().filter(|order| order.status == Status::Queued).count();
        let is_nameless = way == Way::Enter && form.entry.is_none();
        if queued >= self.limits.queued_forms as usize || is_nameless {
            return Err(Refusal::TryAgain);
        }
        Ok(())
    }

    fn keep(&mut self, order: &mut Order, form: &Form, choice: &Choice, way: Way) {
        describe(order, choice, &[]);
        if way == Way::Enter {
            extra(order).entry = form.entry;
            order.pay_by = choice.listing.closes(&choice.span);
            self.open_draw(&choice.offer);
        }
        self.coverage.note_on(order, if way == Way::Enter { "entered" } else { "queued" });
    }
}

fn check_terms(form: &Form, order: &Order, terms: &Terms) -> Result<(), Refusal> {
    let takes = terms.admission.identify_by.clone();
    let is_foreign =
        |by: &IdentifyBy| form.applicant.identities.contains(*by) && !takes.contains(by);
    if let Some(by) = IdentifyBy::ALL.into_iter().find(is_foreign) {
        return Err(Refusal::NotIdentified { by, takes });
    }
    let (most, most_total) = match order.channel {
        Channel::Institution => (terms.wholesale.max_attendees, terms.wholesale.max_total),
        _ => (terms.max_attendees, terms.max_total),
    };
    if order.tickets.len() > most.into() {
        return Err(Refusal::TooManyAttendees { most });
    }
    match most_total.filter(|&most| Amount(total(order)) > most) {
        Some(most) => Err(Refusal::AmountLimit { most, currency: terms.currency }),
        None => Ok(()),
    }
}
