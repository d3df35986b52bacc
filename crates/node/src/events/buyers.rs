//! Which buyer hears of an event, where, and as what. It goes by the order as it is now.

use onsale_engine::people::canonical_phone;
use onsale_engine::records::{
    Cause, Channel, EventKind, Method, Order, RefundReason, RefundState, Status, Why,
};
use onsale_engine::values::{Amount, Time};
use onsale_engine::{Action, Actor};
use onsale_providers::SmsMessages;

use super::Outlet;
use super::deliver::{Delivery, Withheld};
use super::limits::Worth;
use super::log::Happening;
use super::wording::{Topic, Words};
use crate::{Contact, Node, SellerHandle};

/// A destination that was off for longer does not tell buyers what is history by now.
const OLDEST_SECONDS: u32 = 7 * 86_400;

pub(super) struct Letter {
    pub id: String,
    /// A canonical address or phone.
    pub to: String,
    pub worth: Worth,
    pub words: Words,
}

/// A refused form keeps no contact, and the others are no news to the buyer.
pub(super) fn may_hear_of(kind: EventKind) -> bool {
    use EventKind::*;
    !matches!(kind, Renamed | ConflictFound)
        && !matches!(
            kind,
            Queued | Waiting | Refused | RefundOwed | RefundFailed | Imported | Corrected
        )
}

/// None if the order has moved on, or another event says it better.
fn topic(kind: EventKind, order: &Order, now: Time) -> Option<Topic> {
    let is_to_pay = order.status == Status::Held && now < order.pay_by && !order.waits_for_bank();
    let (is_paid, cause) = (order.status == Status::Paid, order.extra().cause);
    let by_bank = order.latest_by(Method::Bank).is_some();
    let is_late = |is_withheld| {
        let mut late = order.refunds().filter(|refund| refund.reason == RefundReason::LatePayment);
        late.any(|refund| {
            (refund.state == RefundState::Withheld) == is_withheld
                && refund.state != RefundState::Dropped
        })
    };
    let is_application = order.application().is_some();
    let was_in_line = order.extra().wait.as_ref().is_some_and(|wait| wait.turn.is_some());
    let stands = order.status.has_places();
    // A ticket remembers only the latest news, which may have overtaken a suspension or its end.
    let is_latest = |why, opposite| {
        let has = |why| order.live_tickets().any(|t| t.extra().upset.is_some_and(|u| u.why == why));
        stands && (has(why) || !has(opposite))
    };
    match kind {
        EventKind::Held | EventKind::Expiring if is_application => {
            is_to_pay.then_some(Topic::FeeDue)
        }
        EventKind::Paid if is_application => is_paid.then_some(Topic::Registered),
        // A prepaid entry is filled and paid in one step, which makes one message.
        EventKind::Paid if was_in_line => is_paid.then_some(Topic::WaitPaid),
        EventKind::Expired if was_in_line => Some(Topic::Unfilled),
        EventKind::Expired if cause == Some(Cause::NotCorrected) => Some(Topic::NotCorrected),
        // At a counter the clerk has just said so.
        EventKind::Held => (is_to_pay && order.channel != Channel::Clerk).then_some(Topic::Held),
        EventKind::Drawn => is_to_pay.then_some(Topic::Drawn),
        EventKind::Filled => is_to_pay.then_some(Topic::Filled),
        EventKind::Expiring => is_to_pay.then_some(Topic::Expiring),
        // Any other buyer knows that they have not paid.
        EventKind::Expired => {
            (order.status == Status::Expired && by_bank).then_some(Topic::Expired)
        }
        EventKind::Paid => is_paid.then_some(Topic::Paid),
        EventKind::Changed => is_paid.then_some(Topic::Changed),
        EventKind::TicketsCancelled => is_paid.then_some(Topic::TicketsCancelled),
        EventKind::Cancelled => match cause {
            Some(Cause::CalledOff) if is_application => Some(Topic::PostCancelled),
            Some(Cause::CalledOff) => Some(Topic::CalledOff),
            Some(Cause::PlaceWithdrawn) => Some(Topic::PlaceWithdrawn),
            Some(Cause::Switched) => Some(Topic::Switched),
            Some(Cause::PaymentReturned) => None,
            _ if is_application => Some(Topic::Withdrawn),
            _ if order.extra().withdrawn && order.extra().wait.is_some() => Some(Topic::LeftLine),
            _ => Some(Topic::Cancelled),
        },
        EventKind::PaymentReturned => Some(Topic::PaymentReturned),
        EventKind::Refunded => Some(Topic::Refunded),
        EventKind::LatePayment if is_late(true) => Some(Topic::LateReview),
        EventKind::LatePayment => is_late(false).then_some(Topic::LateRefund),
        EventKind::SecondPayment => Some(Topic::SecondPayment),
        EventKind::WrongAmount | EventKind::WrongCurrency => Some(Topic::WrongPayment),
        EventKind::Prepaid if order.prepaid() > Amount::ZERO => Some(Topic::Prepaid),
        EventKind::Prepaid => order.live_wait().map(|_| Topic::InLine),
        EventKind::Retimed => stands.then_some(Topic::Retimed),
        EventKind::Reseated => stands.then_some(Topic::Reseated),
        EventKind::Suspended => {
            is_latest(Why::Suspended, Why::Reinstated).then_some(Topic::Suspended)
        }
        EventKind::Reinstated => {
            is_latest(Why::Reinstated, Why::Suspended).then_some(Topic::Reinstated)
        }
        EventKind::Shipped => is_paid.then_some(Topic::Shipped),
        EventKind::Submitted => (order.status == Status::Submitted).then_some(Topic::Submitted),
        EventKind::Returned => (order.status == Status::Returned).then_some(Topic::Returned),
        // With nothing to pay, it is paid in the same step.
        EventKind::Approved => is_to_pay.then_some(Topic::Approved),
        EventKind::Rejected => Some(Topic::Rejected),
        EventKind::DeskAssigned => order.desk().map(|_| Topic::DeskAssigned),
        EventKind::Resent => topic(order.latest_news()?, order, now),
        EventKind::Imported
        | EventKind::Renamed
        | EventKind::ConflictFound
        | EventKind::Corrected
        | EventKind::Queued
        | EventKind::Waiting
        | EventKind::Refused
        | EventKind::RefundOwed
        | EventKind::RefundFailed => None,
    }
}

fn worth(topic: Topic, order: &Order) -> Worth {
    if order.payments.iter().any(|payment| payment.received > Some(Amount::ZERO)) {
        Worth::Paid
    } else if matches!(topic, Topic::Held | Topic::Expiring | Topic::Cancelled | Topic::InLine)
        || matches!(topic, Topic::Submitted | Topic::FeeDue | Topic::Switched)
        || matches!(topic, Topic::Withdrawn | Topic::LeftLine)
    {
        Worth::Unpaid
    } else {
        Worth::Places
    }
}

impl Node {
    /// The error is what comes of an event that makes no letter.
    pub(super) async fn letter(
        &self,
        seller: &SellerHandle,
        outlet: &Outlet,
        happening: &Happening,
    ) -> Result<Letter, Delivery> {
        let open = self.act_on(happening.order(seller), Actor::Provider, Action::Look).await?;
        let (order, now) = (&open.order, self.clock().now());
        // An institution deals with its customers itself, at its own prices.
        let topic = topic(happening.event.kind, order, now);
        let topic = topic.filter(|_| order.channel != Channel::Institution);
        let to = self.recipient(outlet, &open.personal.contact);
        let (topic, to) = topic.zip(to).ok_or(Delivery::NoNews)?;
        if happening.at.plus(OLDEST_SECONDS) < now {
            return Err(Delivery::Withheld(Withheld::TooOld));
        }
        let language = open.personal.language.unwrap_or(self.services.messaging.language);
        let site = &self.services.payments.public_url;
        let words =
            Words::new(topic, happening.event.amount, (&open, now), language, site, self.is_test());
        Ok(Letter { id: self.event_id(seller, happening), to, worth: worth(topic, order), words })
    }

    fn recipient(&self, outlet: &Outlet, contact: &Contact) -> Option<String> {
        let (messaging, address) = (&self.services.messaging, contact.mail_address());
        let Outlet::Sms(gateway) = outlet else { return address };
        let is_mailed = address.is_some() && messaging.mailer.is_some();
        let phone = contact.phone.as_deref();
        let phone = phone.filter(|_| !is_mailed || gateway.messages == SmsMessages::Always)?;
        canonical_phone(phone, messaging.calling_code).ok().map(String::from)
    }
}
