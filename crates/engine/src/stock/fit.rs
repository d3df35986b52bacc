//! Whether a form is one that an offer takes, whatever is left of it.

use super::{Selection, Way};
use crate::catalog::{Exam, Fare, Terms};
use crate::command::{Refusal, Wish};
use crate::doors::Applicant;
use crate::people::places_of;
use crate::records::{Channel, Method, SeatWish};
use crate::values::Amount;

/// Bounds the size of an entry's record.
const MOST_AWAITED_TICKETS: usize = 600;

pub(super) fn check_people_fit(
    wish: &Wish,
    by: &Applicant,
    Selection { offer, class, .. }: &Selection,
    fares: &[Fare],
) -> Result<(), Refusal> {
    let (terms, extra) = (offer.terms(), wish.extra());
    if let Some(kind) = by.identities.first_outside(&terms.admission.identify_by) {
        return Err(Refusal::NotIdentified {
            by: kind,
            takes: terms.admission.identify_by.clone(),
        });
    }
    let wheelchairs = || {
        extra
            .people
            .iter()
            .zip(fares)
            .filter(|(one, fare)| one.uses_wheelchair && fare.takes_place())
            .count()
    };
    if class.bounds.for_wheelchairs && places_of(fares) > 2 * wheelchairs() {
        return Err(Refusal::ForWheelchairs);
    }
    if terms.booking.is_delivered && !extra.has_address {
        return Err(Refusal::AddressRequired);
    }
    Ok(())
}

/// Whether the parts of a form go together, and with its first choice.
pub(super) fn check_shape(
    wish: &Wish,
    selection: &Selection,
    exam: Option<&Exam>,
) -> Result<(), Refusal> {
    if exam.is_some_and(|exam| exam.photo.is_some()) && wish.extra().photo.is_none() {
        return Err(Refusal::PhotoRequired);
    }
    let Some(extra) = &wish.extra else { return Ok(()) };
    let (terms, people) = (selection.offer.terms(), wish.fares.len());
    let names_seats = extra.people.iter().any(|one| matches!(one.seat, Some(SeatWish::Exact(_))));
    if names_seats && (!terms.booking.has_seat_choice || extra.waitlist.is_some()) {
        return Err(Refusal::NoSeatChoice);
    }
    let within = |choices: usize, most: usize| match choices < most {
        true => Ok(()),
        false => Err(Refusal::TooManyChoices { most: most as u8 }),
    };
    if let Some(waitlist) = &extra.waitlist {
        check_waitlist(terms, exam)?;
        if waitlist.method == Method::Bank {
            return Err(Refusal::NoBank);
        }
        within(waitlist.options.len(), Wish::MOST_OPTIONS.min(MOST_AWAITED_TICKETS / people))?;
    }
    let is_plain = extra.waitlist.is_none() && selection.way != Way::Enter;
    if !extra.onward.is_empty() {
        if !is_plain || selection.offer.run().is_none() {
            return Err(Refusal::NotCombinable);
        }
        within(
            extra.onward.len(),
            Wish::MOST_RIDES.min(usize::from(Terms::MOST_ATTENDEES) / people),
        )?;
    }
    match extra.replaces {
        Some(_) if exam.is_none() => Err(Refusal::NotReplaceable),
        Some(_) if !is_plain => Err(Refusal::NotCombinable),
        Some(_) if selection.way == Way::Queue => Err(Refusal::DoorIsShut),
        _ => Ok(()),
    }
}

/// An entry is prepaid, so it cannot be for something that is reviewed before payment.
pub fn check_waitlist(terms: &Terms, exam: Option<&Exam>) -> Result<(), Refusal> {
    let has_one = terms.booking.has_waitlist && exam.is_none_or(|exam| exam.review.is_none());
    if has_one { Ok(()) } else { Err(Refusal::NoWaitlist) }
}

/// Whether one order may have tickets at these prices.
pub(crate) fn check_size(
    terms: &Terms,
    channel: Channel,
    prices: impl ExactSizeIterator<Item = Amount>,
) -> Result<(), Refusal> {
    let most = match channel {
        Channel::Institution => terms.wholesale.max_attendees,
        Channel::Public | Channel::Exempt | Channel::Clerk => terms.max_attendees,
    };
    if prices.len() > most.into() {
        return Err(Refusal::TooManyAttendees { most });
    }
    check_total(terms, channel, prices)
}

pub(crate) fn check_total(
    terms: &Terms,
    channel: Channel,
    prices: impl Iterator<Item = Amount>,
) -> Result<(), Refusal> {
    let most =
        if channel == Channel::Institution { terms.wholesale.max_total } else { terms.max_total };
    match most.filter(|&most| prices.sum::<Amount>() > most) {
        Some(most) => Err(Refusal::AmountLimit { most, currency: terms.currency }),
        None => Ok(()),
    }
}
