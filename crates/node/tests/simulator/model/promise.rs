//! Forms that were answered as stored: how they look meanwhile, and what is kept of a refusal.

use onsale_engine::catalog::Catalog;
use onsale_engine::records::{Cause, Order};
use onsale_engine::values::Serial;
use onsale_engine::{Denial, Form, Outcome, Refusal, StoredOrder, Wish};

use super::choice::Choice;
use super::seat::describe;
use super::{Known, Listing, Model, extra};
use crate::journal::History;
use crate::server::Answer;
use crate::world::HOUR;

fn cause_of(refusal: &Refusal) -> Cause {
    match refusal {
        Refusal::FormExpired { .. } => Cause::Lapsed,
        Refusal::SoldOut { .. } => Cause::SoldOut,
        Refusal::Throttled | Refusal::CoolingDown { .. } => Cause::RateLimited,
        Refusal::PersonLimit => Cause::PersonLimit,
        Refusal::PhoneLimit { .. } => Cause::PhoneLimit,
        Refusal::TripConflict => Cause::TripConflict,
        Refusal::UnpaidLimit { .. } | Refusal::NetworkLimit { .. } => Cause::UnpaidLimit,
        Refusal::TryAgain => Cause::Overloaded,
        Refusal::Denied(Denial::CodeUsed) => Cause::CodeUsed,
        Refusal::Denied(Denial::PassOfAnother) => Cause::PassInvalid,
        Refusal::Denied(Denial::PassExpired) => Cause::PassExpired,
        Refusal::Denied(Denial::PassUsed) => Cause::PassUsed,
        Refusal::Denied(Denial::QuizInvalid) => Cause::QuizInvalid,
        Refusal::Denied(Denial::QuizUsed) => Cause::QuizUsed,
        _ => Cause::NotOnSale,
    }
}

fn case_of(cause: Cause) -> String {
    format!("promised and refused for {cause:?}")
}

/// What `old` has for `wish`, and `new` lacks.
pub fn removed(wish: &Wish, old: &Catalog, new: &Catalog) -> Option<&'static str> {
    let before = Listing::find(old, &wish.offer).filter(|l| l.class(&wish.class).is_some())?;
    let Some(after) = Listing::find(new, &wish.offer) else {
        let (key, trains) = (&before.run?.train.key, &new.timetables()[0].network.trains);
        return Some(if trains.iter().any(|train| train.key == *key) { "run" } else { "train" });
    };
    after.class(&wish.class).is_none().then_some("class")
}

impl Model {
    /// None for an offer of no event or timetable.
    pub fn preview(&self, form: &Form) -> Option<StoredOrder> {
        let (offer, people) = (form.wish.offer.clone(), form.people.len());
        let listing = Listing::find(&self.catalog, &offer);
        let terms = match offer.starts_with("rail~") {
            true => &self.catalog.timetables()[0].terms,
            false => listing.as_ref()?.terms,
        };
        let choice = listing.and_then(|listing| {
            let class = listing.class(&form.wish.class)?;
            let (train, span) = listing.ride(form.wish.route.as_ref()).ok()?;
            Some(Choice { offer, listing, class, span, train, people, allotment: None })
        });
        let draft = self.draft(form, terms, choice.as_ref());
        let mut order = Order { serial: Serial(0), pay_by: form.issued_at.plus(HOUR), ..draft };
        if let Some(choice) = &choice {
            describe(&mut order, choice, &[]);
        }
        if let Some(name) = &form.applicant.key_holder {
            extra(&mut order).key_holder = Some(name.clone());
        }
        Some(StoredOrder::new(order, form.sealed.clone()))
    }

    pub(super) fn refuse_form(
        &mut self,
        form: &Form,
        refusal: Refusal,
        journal: &History,
    ) -> Answer {
        let cause = cause_of(&refusal);
        if !form.is_promised {
            if !self.coverage.has(&case_of(cause)) {
                self.worth_promising.push(form.clone());
            }
            return Err(refusal);
        }
        self.coverage.note_refusal(&refusal);
        let mut order = self.preview(form).ok_or(refusal)?.order;
        order.serial = Serial(self.orders.len() as u64 + 1);
        self.strip(&mut order, cause);
        let is_personal = journal.personal.contains(&order.serial);
        assert!(!is_personal, "{:?} has personal data, but should refuse {form:?}", order.serial);

        self.coverage.note(&case_of(cause));
        let earlier = self.earlier_catalog.as_ref();
        if let Some(what) = earlier.and_then(|old| removed(&form.wish, old, &self.catalog)) {
            self.coverage.note(&format!("promised for a removed {what}"));
        }
        let (sealed, in_memory, is_kept_refusal) = (Vec::new(), true, true);
        self.orders.push(Known { order: order.clone(), sealed, in_memory, is_kept_refusal });
        Ok(Outcome::Placed { order, place: None })
    }
}
