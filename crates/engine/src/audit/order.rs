//! What one order's record has to say of itself.

use super::Scene;
use crate::records::{Check, Fact, FactKind, Order, Status, Ticket, TicketState};
use crate::values::KeyedHash;

pub(super) fn check(order: &Order, retired: bool, scene: &Scene) -> Vec<String> {
    let (status, extra) = (order.status, order.extra());
    let mut wanted = order.tickets.iter().filter(|ticket| ticket.state == TicketState::Wanted);
    let is_called_off = |ticket: &Ticket| {
        scene.facts_of(FactKind::CallOff, &ticket.offer).any(
            |fact| matches!(fact, Fact::CallOff(job) if order.serial < job.next || job.is_done()),
        )
    };
    let standing = order.tickets.iter().enumerate().filter(|(_, t)| t.state == TicketState::Valid);
    let mut attendees: Vec<_> =
        standing.map(|(index, ticket)| (ticket.ride(), ticket.attendee(index))).collect();
    attendees.sort_unstable();
    let is_dodged = |new: &Ticket| {
        new.extra().origin.is_some_and(|origin| {
            new.extra().refund_fee.is_some_and(|fee| fee < origin.least_refund_fee)
        })
    };
    let has_ended = status.ticket_state() == TicketState::Released;
    let mut hashes = order.tickets.iter().map(|ticket| ticket.person).chain([order.keys.contact]);
    let faults = [
        (wanted.any(|ticket| ticket.seat().is_some()), "it is not decided, but has a seat"),
        (
            status == Status::Waiting && extra.rank.is_none() && extra.wait.is_none(),
            "it waits, but has no rank",
        ),
        (
            retired && (order.deadline().is_some() || order.messages().next().is_some()),
            "it has left memory, but has not ended",
        ),
        (!tickets_fit(order), "its tickets do not fit its status"),
        (attendees.windows(2).any(|pair| pair[0] == pair[1]), "one attendee has two valid tickets"),
        (
            !order.has_shipped()
                && order
                    .tickets
                    .iter()
                    .any(|t| t.state != TicketState::Released && is_called_off(t)),
            "it stands, but was called off",
        ),
        (order.tickets.iter().any(is_dodged), "a change made a refund cheaper"),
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

fn tickets_fit(order: &Order) -> bool {
    let is_valid = |ticket: &Ticket| ticket.state == TicketState::Valid;
    let fits_paid = |ticket: &Ticket| match (ticket.state, ticket.extra()) {
        (TicketState::Valid, extra) => extra.end.is_none(),
        (TicketState::Released, extra) => extra.end.is_some(),
        // The ticket that it replaces stands until it is paid for.
        (TicketState::Held, extra) => extra
            .origin
            .and_then(|origin| order.tickets.get(usize::from(origin.ticket)))
            .is_some_and(is_valid),
        (TicketState::Wanted, _) => false,
    };
    match order.status {
        Status::Paid => order.tickets.iter().any(is_valid) && order.tickets.iter().all(fits_paid),
        status => order.tickets.iter().all(|ticket| ticket.state == status.ticket_state()),
    }
}
