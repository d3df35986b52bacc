//! What one order has to say of its tickets at gates.

use crate::records::{End, Order, Passage, Ticket};

pub(super) fn check(order: &Order) -> impl Iterator<Item = &'static str> {
    order.tickets.iter().enumerate().filter_map(|(index, ticket)| fault(order, index, ticket))
}

fn fault(order: &Order, index: usize, ticket: &Ticket) -> Option<&'static str> {
    let log = ticket.extra().gate.as_ref()?;
    let is_unflagged = |passage: &Passage| passage.conflict.is_none();
    let mut later = log.passages.iter().filter(|passage| passage.uses_ticket()).skip(1);
    let was_admitted = log.passages.iter().any(is_unflagged);
    let is_changing = order.change_tickets().any(|(_, from)| usize::from(from.ticket) == index);
    if later.any(is_unflagged) {
        Some("a ticket has admitted twice, and no conflict is flagged")
    } else if log.passages.iter().any(|passage| !passage.was_offline && !is_unflagged(passage)) {
        Some("an online gate let in a ticket that it should have refused")
    } else if was_admitted && ticket.code_version == 0 {
        Some("a ticket has admitted, but was never issued")
    } else if was_admitted && (is_changing || ticket.extra().end == Some(End::Replaced)) {
        Some("a ticket was changed after it had been used")
    } else if log.reissued.is_some_and(|(count, _)| ticket.code_version <= count.into()) {
        Some("a ticket was reissued, but kept its code")
    } else {
        None
    }
}
