//! Goods on their way to the buyer.

use crate::Engine;
use crate::command::{Actor, Amendment, Refusal};
use crate::records::{Order, Record, Sealed, Shipment, Status};

impl Engine {
    /// Sending it again can correct the parcel's number.
    pub(super) fn ship(
        &mut self,
        order: &mut Order,
        tracking: &Option<Sealed>,
        actor: Actor,
    ) -> Result<(), Refusal> {
        let terms =
            order.live_tickets().next().and_then(|t| self.inventory().catalog().terms_of(&t.offer));
        if actor.is_customer() {
            return Err(Refusal::StaffOnly);
        } else if order.status != Status::Paid
            || terms.is_none_or(|terms| !terms.booking.is_delivered)
        {
            return Err(Refusal::NotShippable);
        }
        let earlier = order.extra().shipment.as_ref();
        if earlier.is_none_or(|earlier| tracking.is_some() && earlier.tracking != *tracking) {
            let at = earlier.map_or(self.state.now, |earlier| earlier.at);
            order.extra_mut().shipment = Some(Shipment { at, tracking: tracking.clone() });
            order.drop_change();
            self.put_order(order);
        }
        Ok(())
    }

    /// Replaces the personal data of goods that have not gone out.
    pub(super) fn readdress(
        &mut self,
        order: &mut Order,
        personal: &Amendment,
    ) -> Result<(), Refusal> {
        let terms = self.inventory().catalog().terms_of(&order.tickets[0].offer);
        if terms.is_none_or(|terms| !terms.booking.is_delivered) {
            return Err(Refusal::NotAnApplication);
        } else if order.has_shipped() {
            return Err(Refusal::Shipped);
        } else if !order.status.is_pending() && order.status != Status::Paid {
            return Err(Refusal::WrongStage);
        }
        if self.amends(order, personal)? {
            // The tables take personal data only together with its order.
            self.put_order(order);
            self.put(&Record::Personal(order.serial, &personal.new.0));
        }
        Ok(())
    }
}
