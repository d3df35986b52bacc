//! Forms that were answered as stored before any writer had seen them.

use super::place::wanted;
use super::seat::describe;
use crate::command::{Form, Outcome, Refusal, StoredOrder};
use crate::records::Extra;
use crate::stock::{Inventory, Selection, Way};
use crate::values::{Serial, Time};
use crate::{Engine, FORM_LIFE_SECONDS};

impl Inventory {
    /// What a promised form looks like until it is decided: queued, with [`Serial::NONE`]. None if
    /// this seller does not list its offer.
    pub fn preview(&self, form: &Form, now: Time) -> Option<StoredOrder> {
        let (wish, catalog) = (&form.wish, self.catalog());
        let selection = catalog.offer(&wish.offer).and_then(|offer| {
            let (class, (trip, legs)) =
                (offer.class(&wish.class)?, offer.route(wish.route.as_ref()).ok()?);
            Some(Selection { offer, class, legs, trip, allotment: None, way: Way::Queue })
        });
        let currency = catalog.terms_of(&wish.offer)?.currency;
        let mut order = wanted(form, Serial::NONE, currency, selection.as_ref(), now);
        selection.inspect(|selection| describe(&mut order.tickets, selection, |_| None));
        order.pay_by = form.issued_at.plus(FORM_LIFE_SECONDS);
        let key_holder = form.applicant.key_holder.clone();
        order.extra =
            key_holder.is_some().then(|| Box::new(Extra { key_holder, ..Extra::default() }));
        Some(StoredOrder { order, sealed: form.sealed.clone(), place: None })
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
        order.serial = Serial(self.state.last_serial.0 + 1);
        self.refuse(&mut order, cause);
        Ok(Outcome::Placed { order, place: None })
    }
}
