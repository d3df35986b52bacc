//! Takes orders from those who have no right to the document on them.

use crate::Engine;
use crate::command::Outcome;
use crate::records::{Cause, Check, Order, RefundReason};
use crate::values::{Amount, Id, KeyedHash, Serial};

impl Engine {
    /// The identity service has answered. Only its first answer counts.
    pub(super) fn identity_checked(&mut self, order: &mut Order, passed: bool) {
        if order.extra().check != Some(Check::Pending) {
            return;
        }
        order.extra_mut().check = Some(if passed { Check::Passed } else { Check::Failed });
        if passed { self.put_order(order) } else { self.revoke(order, Cause::IdentityFailed) }
    }

    /// Ends the unpaid orders and stored forms that name `person`, but for those with the
    /// owner's own secret.
    pub(crate) fn displace(
        &mut self,
        person: KeyedHash,
        offer: Option<&Id>,
        own_secret: Option<KeyedHash>,
    ) -> Outcome {
        let (orders, mut displaced): (Vec<_>, _) =
            (self.state.orders_of(person, Serial::NONE).collect(), 0);
        for mut order in orders {
            self.catch_up(&mut order);
            let mut tickets = order.tickets.iter();
            if order.status.is_pending()
                && order.prepaid() == Amount::ZERO
                && Some(order.keys.secret) != own_secret
                && tickets.any(|t| t.person == person && offer.is_none_or(|id| t.offer == *id))
            {
                self.revoke(&mut order, Cause::Displaced);
                displaced += 1;
            }
        }
        Outcome::Displaced(displaced)
    }

    pub(super) fn revoke(&mut self, order: &mut Order, cause: Cause) {
        if order.status.is_undecided() {
            return self.refuse(order, cause);
        }
        order.void(Some(cause), RefundReason::Cancelled, self.state.now);
        self.put_order(order);
    }
}
