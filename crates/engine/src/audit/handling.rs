//! What one order has to say of the steps that the desk took on it.

use crate::records::{Channel, Deed, Handled, Handling, Order, TicketState};

pub(super) fn check(order: &Order) -> impl Iterator<Item = &'static str> {
    let Handling { count, steps, is_conflict_settled } = order.handling();
    let ticket = |index: u8| order.tickets.get(usize::from(index));
    let is_untold = |step: &Handled| match step.deed {
        Deed::Reseated { ticket: index, .. } => {
            ticket(index).is_none_or(|ticket| ticket.extra().upset.is_none())
        }
        _ => false,
    };
    let still_binds = |step: &Handled| match step.deed {
        // Erasure makes all its people alike.
        Deed::DocumentFreed { ticket: index } if !order.is_erased() => {
            ticket(index).is_none_or(|freed| {
                order
                    .tickets
                    .iter()
                    .any(|t| t.person == freed.person && t.state != TicketState::Released)
            })
        }
        _ => false,
    };
    let resends: Vec<_> = steps.iter().filter(|step| step.deed == Deed::Resent).collect();
    let is_flood = |some: &[&Handled]| some[some.len() - 1].at < some[0].at.plus(86_400);
    let faults = [
        (
            steps.len() != Handling::MOST_STEPS.min(*count as usize)
                || !steps.is_sorted_by_key(|step| step.at),
            "its history at the desk is not whole",
        ),
        (steps.iter().any(is_untold), "a ticket was reseated without a word to its holder"),
        (steps.iter().any(still_binds), "it still has a ticket on a document that was freed"),
        (resends.windows(Handling::MOST_RESENDS + 1).any(is_flood), "it was resent too often"),
        (
            order.channel == Channel::Institution
                && steps.iter().any(|s| s.deed == Deed::Recovered),
            "it is an institution's, but its secret was recovered",
        ),
        (
            *is_conflict_settled && !order.extra().has_conflict,
            "it settled a conflict that it lacks",
        ),
    ];
    faults.into_iter().filter_map(|(is_found, fault)| is_found.then_some(fault))
}
