//! An order's story, from its record, the messages that were sent, and the access log.

use onsale_engine::records::{Deed, Handled, Order, RefundState, Status, Ticket};
use onsale_engine::values::{Amount, Currency, OrderNumber, Time, Zone};
use onsale_node::accounts::{Access, AccessFilter};
use onsale_node::{NodeError, OpenOrder, Sent, SentBy};
use serde::Serialize;
use utoipa::ToSchema;

use crate::app::App;
use crate::wire::{LocalTime, Money};

/// The latest lines of the access log.
const MOST_LINES: u32 = 200;

#[derive(Default, Serialize, ToSchema)]
#[schema(as = OrderHappening)]
pub(super) struct Happening {
    /// Null for a change that took no payment, whose time is not kept.
    at: Option<LocalTime>,
    /// `placed`, `expired`, `paid`, `refund`, `changed`, `shipped`, `scanned`, `reissued`,
    /// `reseated`, `resent`, `renamed`, `document_freed`, `recovered`, `conflict_settled`,
    /// `message` or `staff`.
    kind: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    ticket: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    amount: Option<Money>,
    #[serde(skip_serializing_if = "Option::is_none")]
    currency: Option<String>,
    /// Of a payment or refund. Of a message, `mail` or `sms`.
    #[serde(skip_serializing_if = "Option::is_none")]
    method: Option<&'static str>,
    /// Of a refund. Of a message, `sent` or `undelivered`.
    #[serde(skip_serializing_if = "Option::is_none")]
    state: Option<&'static str>,
    /// Of a refund; the event that a message was about; what an offline gate overlooked.
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<&'static str>,
    /// Seats.
    #[serde(skip_serializing_if = "Option::is_none")]
    from: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    to: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    gate: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    member: Option<String>,
    /// As the access log has it.
    #[serde(skip_serializing_if = "Option::is_none")]
    action: Option<String>,
}

impl Happening {
    fn new(kind: &'static str) -> Happening {
        Happening { kind, ..Happening::default() }
    }

    fn of_money(kind: &'static str, amount: Amount, currency: Currency) -> Happening {
        let (amount, currency) = (Money::of(currency, amount), currency.code().to_owned());
        Happening { amount: Some(amount), currency: Some(currency), ..Happening::new(kind) }
    }
}

/// Each with its time, oldest first among those of one second.
struct Story<'a> {
    number: OrderNumber,
    zone: &'a Zone,
    told: Vec<(Time, Happening)>,
}

impl Story<'_> {
    fn tell(&mut self, at: Time, happening: Happening) {
        self.told.push((at, Happening { at: Some(LocalTime::at(at, self.zone)), ..happening }));
    }

    fn of_ticket(&self, kind: &'static str, index: usize) -> Happening {
        Happening { ticket: Some(self.number.ticket(index).to_string()), ..Happening::new(kind) }
    }

    fn tell_money(&mut self, order: &Order, now: Time) {
        for payment in &order.payments {
            let Some((amount, at)) = payment.received.zip(payment.received_at) else { continue };
            let (currency, method) =
                (payment.currency.unwrap_or(order.currency), Some(payment.method.name()));
            self.tell(at, Happening { method, ..Happening::of_money("paid", amount, currency) });
            for refund in payment.refunds.iter().filter(|one| one.state != RefundState::Dropped) {
                let (state, reason) = (Some(refund.state.name()), Some(refund.reason.name()));
                let money = Happening::of_money("refund", refund.amount, currency);
                // One that is under way has the time of its next step.
                self.tell(refund.at.min(now), Happening { method, state, reason, ..money });
            }
        }
    }

    fn tell_ticket(&mut self, order: &Order, index: usize, ticket: &Ticket) {
        if let Some(origin) = ticket.extra().origin.filter(|_| !ticket.is_tentative()) {
            let paid = order.payments.iter().filter(|payment| payment.receipt.is_some());
            let changed = self.of_ticket("changed", index);
            match paid.filter(|payment| payment.change <= origin.change).max_by_key(|p| p.change) {
                Some(own) if own.change == origin.change => {
                    self.tell(own.received_at.unwrap_or(order.placed_at), changed)
                }
                earlier => {
                    let after = earlier.and_then(|payment| payment.received_at);
                    self.told.push((after.unwrap_or(order.placed_at), changed));
                }
            }
        }
        if let Some((_, at)) = ticket.extra().gate.as_ref().and_then(|log| log.reissued) {
            self.tell(at, self.of_ticket("reissued", index));
        }
        for passage in ticket.passages() {
            let (gate, reason) = (passage.gate.to_string(), passage.conflict.map(|own| own.name()));
            let scan = Happening { gate: Some(gate), reason, ..self.of_ticket("scanned", index) };
            self.tell(passage.at, scan);
        }
    }

    fn tell_step(&mut self, Handled { at, deed }: &Handled) {
        let happening = match deed {
            Deed::Reseated { ticket, from, to } => Happening {
                from: Some(from.to_string()),
                to: Some(to.to_string()),
                ..self.of_ticket("reseated", usize::from(*ticket))
            },
            Deed::DocumentFreed { ticket } => {
                self.of_ticket("document_freed", usize::from(*ticket))
            }
            Deed::Resent => Happening::new("resent"),
            Deed::Renamed => Happening::new("renamed"),
            Deed::Recovered => Happening::new("recovered"),
            Deed::ConflictSettled => Happening::new("conflict_settled"),
        };
        self.tell(*at, happening);
    }

    fn tell_message(&mut self, Sent { at, by, about, was_taken }: Sent) {
        let message = Happening {
            method: Some(if by == SentBy::Mail { "mail" } else { "sms" }),
            state: Some(if was_taken { "sent" } else { "undelivered" }),
            reason: Some(about.name()),
            ..Happening::new("message")
        };
        self.tell(at, message);
    }
}

/// Oldest first. Of each member's plain looks only the first stays, and of a reveal's two lines
/// the one that is written before the answer.
fn notable(mut lines: Vec<(u64, Access)>) -> impl Iterator<Item = Access> {
    lines.reverse();
    let mut lookers = Vec::new();
    lines.into_iter().map(|(_, line)| line).filter(move |line| {
        let is_view = line.action.starts_with("VIEW ");
        if line.status >= 400 || line.action.contains("/quote") {
            return false;
        } else if line.action.ends_with("/reveal") {
            return is_view;
        } else if is_view && lookers.contains(&line.member) {
            return false;
        }
        lookers.extend(is_view.then(|| line.member.clone()));
        true
    })
}

/// Newest first.
pub(super) async fn of(
    app: &App,
    open: &OpenOrder,
    zone: &Zone,
) -> Result<Vec<Happening>, NodeError> {
    let OpenOrder { number, order, .. } = open;
    let mut story = Story { number: *number, zone, told: Vec::new() };
    story.tell(order.placed_at, Happening::new("placed"));
    if order.status == Status::Expired {
        story.tell(order.pay_by.min(app.node.clock().now()), Happening::new("expired"));
    }
    story.tell_money(order, app.node.clock().now());
    for (index, ticket) in order.tickets.iter().enumerate() {
        story.tell_ticket(order, index, ticket);
    }
    if let Some(shipment) = &order.extra().shipment {
        story.tell(shipment.at, Happening::new("shipped"));
    }
    let subject = Some(number.to_string());
    let filter = AccessFilter { subject, most: MOST_LINES, ..AccessFilter::default() };
    for Access { at, member, action, .. } in notable(app.accounts.read_log(filter).await?) {
        let (member, action) = (Some(member), Some(action));
        story.tell(at, Happening { member, action, ..Happening::new("staff") });
    }
    order.handling().steps.iter().for_each(|step| story.tell_step(step));
    app.node.messages_of(*number).await?.into_iter().for_each(|sent| story.tell_message(sent));
    story.told.sort_by_key(|(at, _)| *at);
    Ok(story.told.into_iter().rev().map(|(_, happening)| happening).collect())
}
