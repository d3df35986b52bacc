//! What one order has to say of its entry, its journey, its fares and its application.

use super::Scene;
use crate::people::check_escorts;
use crate::records::{Order, Status, Ticket, Wait};
use crate::values::Amount;

pub(super) fn check(order: &Order, scene: &Scene) -> impl Iterator<Item = &'static str> {
    let (status, extra) = (order.status, order.extra());
    let is_unbroken = |ticket: &Ticket| {
        ticket
            .claims
            .windows(2)
            .all(|pair| pair[0].calls().map(|c| c.1) == pair[1].calls().map(|c| c.0))
    };
    let is_for_another = |ticket: &Ticket| {
        let class = scene.open_offer(ticket).and_then(|offer| offer.class(&ticket.class));
        let is_judged =
            scene.is_current(order) && !extra.is_imported && ticket.extra().origin.is_none();
        is_judged
            && class
                .is_some_and(|class| !class.is_open_to(order.channel, extra.key_holder.as_ref()))
    };
    let standing = || order.live_tickets().filter(|ticket| !ticket.is_tentative());
    let application = order.application();
    let lacks_desk = order.desk().is_some_and(|(exam, desk)| {
        let room = scene.catalog.exam_room(exam, &desk.room);
        room.is_none_or(|room| !(1..=room.desks).contains(&desk.number))
    });
    let was_reviewed = status.is_in_review() || status == Status::Rejected;
    let faults = [
        (!order.live_tickets().all(is_unbroken), "a ticket's seats leave a gap on the way"),
        (!is_whole(order), "its journey lacks a ticket"),
        (check_escorts(standing()).is_err(), "an infant has no adult, or a companion is alone"),
        (order.live_tickets().any(is_for_another), "it has places that are kept for somebody else"),
        (was_reviewed && application.is_none(), "it is reviewed, but is no application"),
        (
            status.is_in_review() && order.payments.iter().any(|p| p.receipt.is_some()),
            "it was paid before its review",
        ),
        (
            application.is_some_and(|own| own.fee_is_waived) && order.total() > Amount::ZERO,
            "its fee is waived, but charged",
        ),
        (lacks_desk, "its desk does not exist"),
        (
            extra.shipment.is_some() && order.tickets[0].code_version == 0,
            "it was shipped, but never paid for",
        ),
    ];
    let of_entry = extra.wait.as_deref().and_then(|wait| entry_fault(order, wait));
    faults.into_iter().filter_map(|(is_found, fault)| is_found.then_some(fault)).chain(of_entry)
}

/// Each attendee was given a ticket for each ride.
fn is_whole(order: &Order) -> bool {
    let people = order.attendees().max(1);
    let sold = order.tickets.iter().take_while(|ticket| ticket.extra().origin.is_none());
    let is_in_place = |(index, ticket): (usize, &Ticket)| {
        (usize::from(ticket.ride()), ticket.attendee(index)) == (index / people, index % people)
            && ticket.person == order.tickets[index % people].person
    };
    sold.clone().count() % people == 0 && sold.enumerate().all(is_in_place)
}

fn entry_fault(order: &Order, wait: &Wait) -> Option<&'static str> {
    let payment = wait.paid_by.and_then(|attempt| order.payments.get(usize::from(attempt)));
    let received = payment.and_then(|payment| payment.received).unwrap_or_default();
    let filled_at =
        payment.filter(|payment| payment.receipt.is_some()).map(|payment| payment.charged());
    let sold = order.tickets.iter().take_while(|ticket| ticket.extra().origin.is_none());
    let agreed = sold.map(|ticket| ticket.price).sum::<Amount>() + order.bill().booking_fee;
    if wait.options.is_empty() == order.status.is_undecided() {
        Some("its options do not fit its status")
    } else if wait.turn.is_some() && received != wait.prepay {
        Some("it joined the line without its prepayment")
    } else if order.status == Status::Waiting
        && wait.options.iter().any(|o| o.total() > wait.prepay)
    {
        Some("it prepays less than an option costs")
    } else if filled_at.is_some_and(|charged| charged != agreed) {
        Some("it was filled at another price than was agreed")
    } else {
        None
    }
}
