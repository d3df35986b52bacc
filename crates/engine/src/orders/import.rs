//! Takes over tickets that another system has sold, with their seats.

use super::draft::queued;
use super::set_status;
use crate::Engine;
use crate::command::{Form, Outcome, Refusal};
use crate::people::{check_escorts, check_people};
use crate::records::{Method, Payment, Record, Status};
use crate::values::Amount;

impl Engine {
    /// They were sold before anyone here asked, so neither a door nor a line stands in their way.
    pub(super) fn import(&mut self, form: &Form, prices: &[Amount]) -> Result<Outcome, Refusal> {
        let (inventory, now) = (self.inventory(), self.state.now);
        let (selection, fares) = inventory.select_with_fares(&form.wish, &form.applicant, now)?;
        let mut tickets = inventory.wanted(form, form.wish.aim(), (Some(&selection), &fares), now);
        tickets.iter_mut().zip(prices).for_each(|(ticket, &price)| ticket.price = price);
        let (serial, currency) = (self.state.next_serial(), selection.offer.terms().currency);
        let mut order = queued(form, serial, currency, tickets, now);
        check_people(&self.state, &order, &order.tickets, &selection)?;
        check_escorts(order.tickets.iter())?;
        self.seat(&mut order.tickets, &selection);

        let total = order.total();
        order.extra_mut().is_imported = true;
        order.pay_by = now.plus(1);
        set_status(&mut order, if total == Amount::ZERO { Status::Paid } else { Status::Held });
        order.payments.extend(order.due().map(|due| Payment::new(Method::Imported, due, 0)));
        self.put_order(&mut order);
        self.put(&Record::Personal(serial, &form.sealed));
        if order.status == Status::Held {
            self.take_imported(&mut order);
        }
        Ok(Outcome::Placed { order, place: None })
    }
}
