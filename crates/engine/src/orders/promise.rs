//! Forms that were answered as stored before any writer had seen them.

use super::draft::queued;
use super::seat::describe;
use crate::command::{Form, Outcome, Refusal, StoredOrder};
use crate::people::fares_for;
use crate::records::Extra;
use crate::stock::Inventory;
use crate::values::{Serial, Time};
use crate::{Engine, FORM_LIFE_SECONDS, pricing};

impl Inventory {
    /// What a promised form looks like until it is decided: queued, with [`Serial::NONE`]. None if
    /// this seller does not list its offer.
    pub fn preview(&self, form: &Form, now: Time) -> Option<StoredOrder> {
        let (wish, terms) = (&form.wish, self.catalog().terms_of(&form.wish.offer)?);
        let selection = self.find(wish.aim()).ok();
        let fares = selection.and_then(|s| fares_for(wish, (&s.offer, s.class, s.legs)).ok());
        let fares = fares.unwrap_or_else(|| wish.fares.clone());
        let tickets = self.wanted(form, wish.aim(), (selection.as_ref(), &fares), now);
        let mut order = queued(form, Serial::NONE, terms.currency, tickets, now);
        if let Some(selection) = &selection {
            pricing::write_bill(&mut order, &terms.money, form.applicant.discount);
            describe(&mut order.tickets, selection);
        }
        order.pay_by = form.issued_at.plus(FORM_LIFE_SECONDS);
        let key_holder = form.applicant.key_holder.clone();
        order.extra =
            key_holder.is_some().then(|| Box::new(Extra { key_holder, ..Extra::default() }));
        Some(StoredOrder::new(order, form.sealed.clone()))
    }
}

impl Engine {
    /// Its sender will ask what became of it, so the refusal gets a record.
    pub(super) fn refuse_promised(
        &mut self,
        form: &Form,
        refusal: Refusal,
    ) -> Result<Outcome, Refusal> {
        let cause = refusal.cause();
        let mut order = self.inventory().preview(form, self.state.now).ok_or(refusal)?.order;
        order.serial = self.state.next_serial();
        self.refuse(&mut order, cause);
        Ok(Outcome::Placed { order, place: None })
    }
}
