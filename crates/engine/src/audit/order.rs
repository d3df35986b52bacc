//! What one order's record has to say of itself.

use crate::records::{Check, Effect, Message, Order, Status, TicketState};
use crate::values::KeyedHash;

pub(super) fn check(order: &Order, retired: bool, outbox: &[Message]) -> Vec<String> {
    let (status, extra) = (order.status, order.extra());
    let mut wanted = order.tickets.iter().filter(|ticket| ticket.state == TicketState::Wanted);
    let is_asked = outbox.iter().any(|message| message.effect == Effect::CheckIdentity);
    let is_pending = extra.check == Some(Check::Pending);
    let has_ended = status.ticket_state() == TicketState::Released;
    let mut hashes = order.tickets.iter().map(|ticket| ticket.person).chain([order.keys.contact]);
    let faults = [
        (wanted.any(|ticket| ticket.seat().is_some()), "it is not decided, but has a seat"),
        (status == Status::Waiting && extra.rank.is_none(), "it waits, but has no rank"),
        (retired && status.is_pending(), "it has left memory, but has not ended"),
        (is_pending && !is_asked, "its identity check is pending, but not in the outbox"),
        (is_asked && !is_pending, "the outbox has an identity check that is not pending"),
        (
            extra.check == Some(Check::Failed) && !has_ended,
            "it failed its identity check, but stands",
        ),
        (
            status == Status::Refused && hashes.any(|hash| hash != KeyedHash(0)),
            "it was refused, but still has the hashes of its people",
        ),
    ];
    faults.into_iter().filter(|(is_found, _)| *is_found).map(|(_, text)| text.to_owned()).collect()
}
