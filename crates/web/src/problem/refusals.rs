//! The engine's refusals, in the buyer's words.

use std::time::Duration;

use axum::http::StatusCode;
use onsale_engine::stock::Stranded;
use onsale_engine::{Denial, Refusal};

use super::Problem;
use crate::limits::Limit;
use crate::wire::LocalTime;

const STRANDED_TOLD: usize = 10;

impl From<Refusal> for Problem {
    fn from(refusal: Refusal) -> Problem {
        let conflict =
            |code, detail: &'static str| Problem::new(StatusCode::CONFLICT, code, detail);
        let unknown =
            |code, detail: &'static str| Problem::new(StatusCode::NOT_FOUND, code, detail);
        let local = |told: Option<_>| told.map(|(time, zone)| LocalTime::at(time, &zone));
        match refusal {
            Refusal::FormExpired { now } => {
                let detail = format!("issued_at is over an hour from the server's time, {now}.");
                Problem::new(StatusCode::UNPROCESSABLE_ENTITY, "form_expired", detail)
                    .about("issued_at")
                    .with(|problem| problem.now = Some(LocalTime::utc(now)))
            }
            Refusal::FormReused => {
                conflict("form_reused", "This form_id was used for another form. Make a new one.")
            }
            Refusal::Throttled => Problem::rate_limited(Limit::Refusals, Duration::from_secs(1)),
            Refusal::NetworkLimit { .. } => {
                Problem::rate_limited(Limit::UnpaidPerNetwork, Duration::from_secs(10))
            }
            Refusal::CoolingDown { seconds } => {
                Problem::rate_limited(Limit::CoolingDown, Duration::from_secs(seconds.into()))
            }
            Refusal::TryAgain => Problem::overloaded(
                "This cannot be done at the moment. Send it again.",
                Duration::from_secs(5),
            ),
            Refusal::Denied(denial) => denial.into(),
            Refusal::Erased => conflict("erased", "The personal data of this order has been erased."),
            Refusal::CalledOff => conflict("not_on_sale", "It has been called off."),
            Refusal::NotCalledOff => {
                unknown("not_called_off", "This offer has not been called off.")
            }
            Refusal::LongOver => {
                conflict("too_late", "It has been over for days. Refund its orders one by one.")
            }
            Refusal::TicketNotValid => conflict(
                "ticket_not_valid",
                "Only the order's own tickets that are paid for and have not been changed can be named.",
            ),
            Refusal::CostsMore { amount, currency } => Problem::new(
                StatusCode::CONFLICT,
                "costs_more",
                format!(
                    "It is now {} {}, which is more than was agreed.",
                    currency.format(amount),
                    currency.code()
                ),
            ),
            Refusal::OtherSum { amount, currency } => Problem::new(
                StatusCode::CONFLICT,
                "other_sum",
                format!(
                    "{} {} is due. Once the buyer has agreed to that, send it as `due`.",
                    currency.format(amount),
                    currency.code()
                ),
            ),
            Refusal::StaffOnly => Problem::new(
                StatusCode::FORBIDDEN,
                "staff_only",
                "Only the seller's staff can do this.",
            ),
            Refusal::NotInterchangeable => {
                conflict("not_interchangeable", "That offer does not go with these tickets.")
            }
            Refusal::ChangeLimit { most: 0 } => {
                conflict("change_limit", "These tickets cannot be changed.")
            }
            Refusal::ChangeLimit { most } => Problem::new(
                StatusCode::CONFLICT,
                "change_limit",
                format!("A ticket has had all the changes that it may have, which is {most}."),
            ),
            Refusal::TooManyChanges { most } => Problem::new(
                StatusCode::CONFLICT,
                "change_limit",
                format!("An order can begin {most} changes."),
            ),
            Refusal::DoorIsShut => conflict(
                "change_not_open",
                "That offer is paused, or has a draw, a waiting room or checks that need a form of its own.",
            ),
            Refusal::NoBank => {
                conflict("bank_not_offered", "This cannot be paid by bank. Pay another way.")
            }
            Refusal::DebitIsOut => conflict(
                "debit_sent",
                "The debit has gone to the bank with the earlier account, which cannot be changed now.",
            ),
            Refusal::ReferenceReused => {
                conflict("reference_reused", "Another sum was reported under this reference.")
            }
            Refusal::BankTooLate => {
                conflict("bank_too_late", "The bank could not answer in time. Pay another way.")
            }
            Refusal::BankLimit { most, is_per_person } => {
                let of = if is_per_person { "one person" } else { "this offer" };
                Problem::new(
                    StatusCode::CONFLICT,
                    "bank_limit",
                    format!(
                        "At most {most} tickets of {of} can wait for the bank. Pay another way."
                    ),
                )
            }
            Refusal::NoPlace => conflict(
                "no_place",
                "There is no place for these people, in the free stock or the reserve.",
            ),
            Refusal::NoSuchTask => conflict(
                "no_such_task",
                "No open task has this id and takes this decision. `onsale tasks` lists both.",
            ),
            Refusal::InvoiceRequested => conflict(
                "invoice_requested",
                "An invoice has been asked for with other details. Ask the seller to correct it.",
            ),
            Refusal::NothingToInvoice => conflict(
                "nothing_to_invoice",
                "Nothing has been paid for this order, or all of it goes back.",
            ),
            Refusal::CursorMoved => {
                conflict("cursor_moved", "The reader has been moved meanwhile.")
            }
            Refusal::DrawClosed => conflict(
                "not_on_sale",
                "The draw has closed. What it leaves goes on sale once it is decided.",
            ),
            Refusal::NotIdentified { by, takes } => {
                let names: Vec<_> = takes.iter().map(|kind| kind.name()).collect();
                Problem::invalid(
                    "attendees",
                    format_args!(
                        "this offer identifies people by {}, not by {}",
                        names.join(" or "),
                        by.name()
                    ),
                )
            }
            Refusal::PhoneLimit { most } => Problem::new(
                StatusCode::CONFLICT,
                "phone_limit",
                format!("This contact has as many orders for this offer as one may: {most}."),
            ),
            Refusal::CashIsForClerks => Problem::new(
                StatusCode::FORBIDDEN,
                "clerks_only",
                "Only a clerk's key can take cash.",
            ),
            Refusal::NoRoom => {
                conflict("no_room", "This offer has no waiting room. Send the form.")
            }
            Refusal::NoQuiz => conflict("no_quiz", "This offer has no quiz. Send the form."),
            Refusal::NoDraw => unknown("no_draw", "This offer has no draw."),
            Refusal::RoomTakesDocuments => {
                Problem::invalid("document", "this room is joined with a document, not a phone")
            }
            Refusal::UnknownKey => unknown("unknown_key", "The seller has no key of this name."),
            Refusal::UnknownWave => Problem::invalid("wave", "this class has no such wave"),
            Refusal::BeyondReserve { reserve, released } => Problem::invalid(
                "reserve",
                format_args!(
                    "the reserve is {reserve}, and {released} of it are on sale; give the number to be on sale in all, from {released} to {reserve}"
                ),
            ),
            Refusal::WrongsForms { offer, forms, cause } => Problem::new(
                StatusCode::CONFLICT,
                "strands_forms",
                format!(
                    "Forms are stored for `{offer}` ({forms}), and {cause}. Nothing was changed."
                ),
            ),
            Refusal::DrawHeld(offer) => Problem::new(
                StatusCode::CONFLICT,
                "draw_held",
                format!(
                    "The draw of `{offer}` has closed, and cannot be opened again. For another round, add an event. Nothing was changed."
                ),
            ),
            Refusal::UnknownOffer => unknown("unknown_offer", "There is no such offer."),
            Refusal::UnknownClass => Problem::invalid("class", "this offer has no such class"),
            Refusal::RouteMissing => Problem::invalid("from", "a train needs `from` and `to`"),
            Refusal::RouteOnEvent => Problem::invalid("from", "only a train takes `from` and `to`"),
            Refusal::RouteNotServed => Problem::invalid(
                "to",
                "this train does not carry passengers from `from` to `to`; give both, and any \
                 `train`, as a journey gave them",
            ),
            Refusal::TooManyAttendees { most } => {
                Problem::invalid("attendees", format_args!("one order takes at most {most}"))
            }
            Refusal::AmountLimit { most, currency } => {
                let (most, code) = (currency.format(most), currency.code());
                let detail = format!("One order may cost at most {most} {code}.");
                Problem::new(StatusCode::UNPROCESSABLE_ENTITY, "amount_limit", detail)
                    .about("attendees")
            }
            Refusal::NotOnSale { opens_at } => {
                let detail = if opens_at.is_some() {
                    "The sale has not opened."
                } else {
                    "The sale has closed."
                };
                conflict("not_on_sale", detail).with(|problem| problem.opens_at = local(opens_at))
            }
            Refusal::SoldOut { may_return_at, next_wave_at, seat_change_at } => {
                let stops = Some(seat_change_at).filter(|stops| !stops.is_empty());
                let detail = match stops {
                    Some(_) => "No seat is free all the way. Send `change_seats` to take one after another.",
                    None => "Too few places are left.",
                };
                conflict("sold_out", detail).with(|problem| {
                    problem.seat_change_at = stops.map(|stops| stops.iter().map(|id| id.to_string()).collect());
                    (problem.may_return_at, problem.next_wave_at) =
                        (local(may_return_at), local(next_wave_at))
                })
            }
            Refusal::PersonLimit => {
                conflict("person_limit", "An attendee would have more tickets than one person may.")
            }
            Refusal::TripConflict => {
                conflict("trip_conflict", "An attendee cannot take this journey.")
            }
            Refusal::UnpaidLimit { most } => {
                let detail =
                    format!("This contact has {most} unpaid orders. Pay or cancel one first.");
                Problem::new(StatusCode::CONFLICT, "unpaid_limit", detail)
            }
            Refusal::UnknownOrder => unknown(
                "unknown_order",
                "No order has these details and this secret (Authorization: Bearer SECRET).",
            ),
            Refusal::UnknownPayment => unknown("unknown_payment", "There is no such payment."),
            Refusal::NotPayable => {
                conflict("not_payable", "Nothing is due now: it is paid, has ended, or waits for a decision.")
            }
            Refusal::TooManyPayments => {
                conflict("too_many_payments", "Too many payments were started. Finish one of them.")
            }
            Refusal::TooLate => {
                conflict("too_late", "The time to refund or change it is over. Ask the seller.")
            }
            Refusal::CatalogMoved => {
                conflict("catalog_moved", "The catalog changed meanwhile. Apply the file again.")
            }
            Refusal::About(part, refusal) => Problem::from(*refusal).of_part(part),
            Refusal::NoWaitlist => Problem::invalid("waitlist", "this offer has none"),
            Refusal::TooManyChoices { most } => Problem::invalid(
                "attendees",
                format_args!("a group of this size can have {most} rides or options in all"),
            ),
            Refusal::CutOffPassed => Problem::invalid("waitlist.until", "has passed"),
            Refusal::NotCombinable => conflict(
                "not_combinable",
                "`onward` is for trains, and neither it nor `replaces` goes with a waitlist or a draw.",
            ),
            Refusal::NoConnection { least_seconds } => Problem::new(
                StatusCode::CONFLICT,
                "no_connection",
                format!(
                    "It has to be another train, which leaves at least {} minutes after the one before arrives.",
                    least_seconds.div_ceil(60)
                ),
            ),
            Refusal::Counter(why) => why.into(),
            Refusal::Service(refusal) => refusal.into(),
            Refusal::SeveralRides => Problem::invalid("tickets", "name those of one ride"),
Refusal::NoFare => Problem::invalid("class", "it is not sold between these stations"),
            Refusal::FareNotAllowed { attendee, why } => super::booking::fare_not_allowed(attendee, why),
            Refusal::InfantAlone => conflict("infant_alone", "Each infant needs an adult on the same trip."),
            Refusal::ForWheelchairs => {
                Problem::invalid("class", "it is for attendees with `wheelchair`, and one companion each")
            }
            Refusal::NoSeatChoice => Problem::invalid(
                "attendees",
                "name a `seat` for everyone or nobody, and only where the offer has `seat_choice`; a waitlist takes none",
            ),
            Refusal::UnknownSeat { attendee } => Problem::invalid(
                format!("attendees[{attendee}].seat"),
                "this class does not sell such a seat, or it is named twice",
            ),
            Refusal::SeatTaken { attendee } => {
                conflict("seat_taken", "This seat is taken.").about(format!("attendees[{attendee}].seat"))
            }
            Refusal::Suspended => conflict("not_on_sale", "It is suspended."),
            Refusal::AddressRequired => Problem::invalid("address", "is required for goods"),
            Refusal::PhotoRequired => Problem::invalid("photo", "is required for this exam"),
            Refusal::Gate(refusal) => refusal.into(),
            Refusal::Shipped => conflict("shipped", "It has been shipped. Ask the seller."),
            Refusal::NotShippable => conflict("not_shippable", "Only goods that are paid for can be shipped."),
            Refusal::NotAnApplication => conflict("not_an_application", "This order is not for an exam."),
            Refusal::WrongStage => conflict("wrong_stage", "The application's status does not allow this."),
            Refusal::Corrected => conflict("corrected", "It has been corrected since. Read it again."),
            Refusal::CorrectionsClosed => conflict("too_late", "The time for corrections is over."),
            Refusal::NotReplaceable => conflict(
                "not_replaceable",
                "Name an application of the same person, with the same secret, for another post of this exam. It has to stand, or its post to have been cancelled.",
            )
            .about("replaces"),
            Refusal::UnknownDesk => Problem::invalid("desk", "the exam has no such room or desk"),
            Refusal::DeskTaken => conflict("desk_taken", "Somebody else has this desk."),
            Refusal::RoomInUse { exam, room } => Problem::new(
                StatusCode::CONFLICT,
                "room_in_use",
                format!("Room `{room}` of `{exam}` has applicants at desks that would be gone or at another site. Add the new room, move them with `onsale exam assign --vacate`, and then remove the old one. Nothing was changed."),
            ),
            Refusal::StillRebooking => conflict(
                "still_rebooking",
                "Ticket holders are still being seen to after the last change. Try again in a moment.",
            ),
            Refusal::Strands(stranded) => strands_tickets(&stranded),
        }
    }
}

fn strands_tickets(stranded: &[Stranded]) -> Problem {
    let tickets: u64 = stranded.iter().map(|lost| u64::from(lost.tickets)).sum();
    let noun = if tickets == 1 { "ticket" } else { "tickets" };
    let mut detail = format!("This change would strand {tickets} {noun}:");
    for Stranded { pool, tickets, cause, .. } in stranded.iter().take(STRANDED_TOLD) {
        detail += &format!("\n  {tickets} of {}, class {}: {cause}", pool.offer, pool.pool);
    }
    if stranded.len() > STRANDED_TOLD {
        detail += &format!("\n  and more in {} other classes", stranded.len() - STRANDED_TOLD);
    }
    detail += "\nNothing was changed.";
    if stranded.iter().all(|lost| lost.can_rebook) {
        detail += " To reseat or refund them, apply it with --rebook.";
    }
    Problem::new(StatusCode::CONFLICT, "strands_tickets", detail)
        .with(|problem| problem.tickets = Some(tickets))
}

impl From<Denial> for Problem {
    fn from(denial: Denial) -> Problem {
        let (code, detail) = match denial {
            Denial::PassRequired => (
                "pass_required",
                "Join this offer's waiting room, and send the pass that it gives.",
            ),
            Denial::PassInvalid => {
                ("pass_invalid", "This pass is not from this offer's waiting room.")
            }
            Denial::PassOfAnother => (
                "pass_invalid",
                "This pass is for a document or verified phone that is not on the form.",
            ),
            Denial::PassUsed => {
                ("pass_used", "This turn has made its order. Join the room again for another.")
            }
            Denial::PassExpired => ("pass_expired", "This turn has run out. Join the room again."),
            Denial::PassElsewhere => (
                "pass_elsewhere",
                "This person has been let in on another device. Order there, or join again in 15 minutes.",
            ),
            Denial::TicketInvalid => (
                "ticket_invalid",
                "This place is not in this room, or was left for an hour. Join again.",
            ),
            Denial::QuizRequired => (
                "quiz_required",
                "Get a question for this offer, and send its token and your answer.",
            ),
            Denial::QuizInvalid => {
                ("quiz_invalid", "This question can no longer be answered. Get a new one.")
            }
            Denial::QuizWrong => ("quiz_wrong", "That is not the answer."),
            Denial::QuizUsed => {
                ("quiz_used", "This answer has made its order. Get a new question.")
            }
            Denial::ConsentRequired => (
                "consent_required",
                "The buyer has to agree to the seller's terms. Show them, and send the offer's `shop.consent` as `consent`.",
            ),
            Denial::ConsentOutdated => (
                "consent_outdated",
                "The seller's terms have changed. Show them again, and send the offer's new `shop.consent`.",
            ),
            Denial::CodeRequired => ("code_required", "This sale needs a presale code."),
            Denial::CodeInvalid => ("code_invalid", "This is not one of the sale's presale codes."),
            Denial::CodeUsed => ("code_used", "This presale code has been used up."),
            Denial::DiscountInvalid => {
                ("discount_invalid", "This is no discount code for this offer, or it has run out.")
            }
            Denial::DiscountUsed => ("discount_used", "This discount code has been used up."),
            Denial::PhoneUnverified => (
                "phone_unverified",
                "Verify the contact's phone by a one-time code, and send the token.",
            ),
            Denial::ChallengeInvalid => (
                "challenge_invalid",
                "This code has expired, or was tried too often. Ask for a new one.",
            ),
            Denial::SmsCodeWrong => ("sms_code_wrong", "That is not the code that was sent."),
            Denial::IdentityUnverified => (
                "identity_unverified",
                "Verify each person's name and document, and send their tokens.",
            ),
            Denial::IdentityMismatch => (
                "identity_mismatch",
                "The identity service does not know this name with this document.",
            ),
            Denial::NotOwner => (
                "not_owner",
                "The identity service has not found you to be the owner. Ask the seller's staff.",
            ),
            Denial::NotRegistered => {
                ("not_registered", "Nobody with these details is registered with this seller.")
            }
        };
        Problem::new(StatusCode::FORBIDDEN, code, detail)
    }
}
