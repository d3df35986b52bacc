//! An erased order has nothing of its people, and had no more need of them.

use super::Scene;
use crate::records::{Method, Order, Payment, RefundState};
use crate::values::KeyedHash;

pub(super) fn check(order: &Order, scene: &Scene) -> Option<&'static str> {
    order.erased_at()?;
    let (keys, extra, application) = (order.keys, order.extra(), order.application());
    let mut hashes = [keys.form, keys.content, keys.secret, keys.contact]
        .into_iter()
        .chain(keys.contact_document)
        .chain((!order.channel.has_key()).then_some(keys.network))
        .chain(order.tickets.iter().map(|ticket| ticket.person))
        .chain(extra.uses.iter().map(|used| used.key));
    let has_sealed = order.payments.iter().any(|payment| payment.payer.is_some())
        || order.bill().invoice.is_some()
        || application.is_some_and(|own| own.photo.is_some() || own.reason.is_some())
        || extra.shipment.as_ref().is_some_and(|shipment| shipment.tracking.is_some());
    let needs_account = |payment: &Payment| {
        payment.method == Method::Bank
            && payment.refunds.iter().any(|refund| refund.state == RefundState::Owed)
    };
    if has_sealed || hashes.any(|hash| hash != KeyedHash(0)) {
        Some("it is erased, but still has something of its people")
    } else if order.status.is_pending()
        || order.live_tickets().any(|ticket| scene.open_offer(ticket).is_some())
    {
        Some("it is erased, but its people still have or await a ticket")
    } else if order.payments.iter().any(needs_account) {
        Some("it is erased, but a refund waits for its bank account")
    } else {
        None
    }
}
