//! The cases that a season must reach, and how they show in an order.

use onsale_engine::records::{End, RefundReason, Status};

use super::promises::Turn;
use crate::coverage::Coverage;

const REFUSALS: &str = "SoldOut PersonLimit UnknownClass NoWaitlist CutOffPassed NotCombinable \
    NoConnection FareNotAllowed InfantAlone ForWheelchairs NoSeatChoice SeatTaken UnknownSeat \
    Suspended AddressRequired Shipped NotShippable WrongStage Corrected NotReplaceable \
    UnknownDesk DeskTaken Strands About";

const EVENTS: &str = "order.prepaid order.filled order.retimed order.reseated order.suspended \
    order.reinstated order.imported order.shipped order.changed application.submitted \
    application.returned application.approved application.rejected application.corrected \
    application.desk_assigned";

const CASES: &[&str] = &[
    "append failed",
    "entry Waiting to Paid",
    "entry Waiting to Cancelled",
    "entry Queued to Waiting",
    "entry ended for SoldOut",
    "entry never prepaid",
    "entry filled as it was prepaid",
    "entry filled with money back",
    "entry lost an option",
    "entry paid WrongAmount",
    "entry paid LatePayment",
    "entry paid SecondPayment",
    "kept for the line",
    "kept for someone further ahead",
    "kept for another class",
    "served past a larger group",
    "told where to change seats",
    "changes seats",
    "journey of two rides",
    "paid late and seated",
    "infant on a lap",
    "fare found by age",
    "priced by a wave",
    "priced by a table",
    "its station opens later",
    "seated as named",
    "seated as wished",
    "kept for a quota",
    "shared capacity full",
    "sold from a named hold",
    "rebooked for a dropped coach",
    "rebooked for a dropped class",
    "rebooked for a dropped row",
    "rebooked for a dropped stop",
    "rebooked for a dropped train",
    "rebooked for a smaller class",
    "interrupted in a rebooking",
    "reseated in its class",
    "reseated in a better class",
    "order ended for PlaceWithdrawn",
    "taken back in part",
    "order ended for Switched",
    "order ended for NotCorrected",
    "order ended for NotReviewed",
    "fee waived",
    "reseated at the desk",
    "document freed",
    "paid document freed",
    "secret recovered",
];

pub fn missed(coverage: &Coverage) -> Vec<String> {
    let words = REFUSALS.split_whitespace().chain(EVENTS.split_whitespace());
    let required = words.chain(CASES.iter().copied());
    required.filter(|case| !coverage.has(case)).map(str::to_owned).collect()
}

pub fn note(Turn { earlier, order, .. }: &Turn, coverage: &mut Coverage) {
    let live = || order.live_tickets();
    coverage.note_if(live().any(|ticket| ticket.claims.len() > 1), "changes seats");
    coverage.note_if(live().any(|ticket| ticket.ride() > 0), "journey of two rides");
    coverage.note_if(live().any(|ticket| !ticket.fare.takes_place()), "infant on a lap");
    coverage.note_if(order.application().is_some_and(|own| own.fee_is_waived), "fee waived");
    let Some(earlier) = earlier else { return };
    let (is_entry, is_paid) = (order.extra().wait.is_some(), order.status == Status::Paid);
    coverage.note_if(earlier.status == Status::Expired && is_paid, "paid late and seated");
    if let Some(cause) = order.extra().cause.filter(|_| earlier.status != order.status) {
        coverage.note(&format!("{} ended for {cause:?}", if is_entry { "entry" } else { "order" }));
    }
    for (was, is) in earlier.tickets.iter().zip(&order.tickets).filter(|(was, _)| was.is_live()) {
        coverage.note_if(is_paid && is.extra().end == Some(End::CalledOff), "taken back in part");
        if is.is_live() && !was.is_tentative() && was.claims != is.claims {
            coverage.note(if was.class == is.class {
                "reseated in its class"
            } else {
                "reseated in a better class"
            });
        }
    }
    if is_entry {
        coverage.note_move("entry", &earlier.status, &order.status);
        order
            .refunds()
            .for_each(|refund| coverage.note(&format!("entry paid {:?}", refund.reason)));
        let (was_unpaid, options) =
            (earlier.live_wait().is_some() && earlier.turn().is_none(), order.awaited().count());
        coverage.note_if(was_unpaid && order.status == Status::Expired, "entry never prepaid");
        coverage.note_if(was_unpaid && is_paid, "entry filled as it was prepaid");
        coverage.note_if((1..earlier.awaited().count()).contains(&options), "entry lost an option");
        let has_rest = order.refunds().any(|refund| refund.reason == RefundReason::Waitlist);
        coverage.note_if(is_paid && has_rest, "entry filled with money back");
    }
}
