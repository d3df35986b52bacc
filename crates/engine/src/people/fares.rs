//! Who travels at which fare: by age on the day, class, date and card.

use smallvec::SmallVec;

use crate::catalog::{Class, Conditions, Fare, Legs, Offer, Terms};
use crate::command::{FareFault, Particulars, Refusal, Wish};
use crate::records::Ticket;
use crate::values::Day;

/// No ticket can be changed to a later day, so a birthday beyond it is not worth keeping.
const KEPT_DAYS: i32 = 800;

/// Someone who is known to be younger cannot take an infant.
const ESCORT_AGE: u8 = 18;

pub(crate) type Fares = SmallVec<[Fare; 8]>;

pub(crate) fn places_of(fares: &[Fare]) -> usize {
    fares.iter().filter(|fare| fare.takes_place()).count()
}

fn day_of(offer: &Offer, legs: Legs) -> Day {
    offer.zone(legs).day(offer.starts(legs))
}

impl Terms {
    pub fn asks_age(&self) -> bool {
        self.fares.iter().any(|rate| rate.conditions.asks_age())
    }

    fn conditions(&self, fare: Fare) -> Option<&Conditions> {
        self.fares.iter().find(|rate| rate.fare == fare).map(|rate| &rate.conditions)
    }

    /// A fare that is not listed is only a mark, except that no other goes without a place.
    fn check_trip(&self, fare: Fare, class: &Class, day: Day) -> Result<(), FareFault> {
        let Some(Conditions { classes, periods, .. }) = self.conditions(fare) else {
            return if fare.takes_place() { Ok(()) } else { Err(FareFault::NotOffered) };
        };
        if !classes.is_empty() && !classes.contains(&class.id) {
            Err(FareFault::Class)
        } else if !periods.is_empty() && !periods.iter().any(|&(a, b)| (a..=b).contains(&day)) {
            Err(FareFault::Date)
        } else {
            Ok(())
        }
    }

    fn check_person(&self, fare: Fare, person: &Particulars, day: Day) -> Result<(), FareFault> {
        let Some(conditions) = self.conditions(fare) else { return Ok(()) };
        if conditions.asks_age() {
            let born = person.born.ok_or(FareFault::NeedsBirthDate)?;
            let has_reached = |age| born.plus_years(age) <= day;
            if day < born
                || conditions.under_age.is_some_and(has_reached)
                || !conditions.from_age.is_none_or(has_reached)
            {
                return Err(FareFault::Age);
            }
        }
        if conditions.needs_card && !person.has_card { Err(FareFault::NeedsCard) } else { Ok(()) }
    }
}

/// Each attendee's fare on one trip. A child who names none gets the best that their age allows.
pub(crate) fn fares_for(
    wish: &Wish,
    (offer, class, legs): (&Offer, &Class, Legs),
) -> Result<Fares, Refusal> {
    let (terms, mut fares) = (offer.terms(), wish.fares.clone());
    if wish.extra().people.is_empty() && fares.iter().all(|&fare| fare == Fare::Adult) {
        return Ok(fares);
    }
    let day = day_of(offer, legs);
    let check = |attendee: usize, fare| {
        let of_trip = terms.check_trip(fare, class, day);
        of_trip.and_then(|()| terms.check_person(fare, wish.person(attendee), day))
    };
    let is_young_enough = |attendee, fare| {
        terms.conditions(fare).is_some_and(|c| c.under_age.is_some())
            && check(attendee, fare).is_ok()
    };
    let mut could_be_held = Vec::new();
    for (attendee, fare) in fares.iter_mut().enumerate() {
        if *fare != Fare::Adult {
            let refusal = |why| Refusal::FareNotAllowed { attendee: attendee as u8, why };
            check(attendee, *fare).map_err(refusal)?;
            continue;
        }
        could_be_held.extend(is_young_enough(attendee, Fare::Infant).then_some(attendee));
        if is_young_enough(attendee, Fare::Child) {
            *fare = Fare::Child;
        }
    }
    let is_minor = |at| wish.person(at).born.is_some_and(|born| day < born.plus_years(ESCORT_AGE));
    let others = fares
        .iter()
        .enumerate()
        .filter(|&(at, fare)| !fare.takes_place() || !could_be_held.contains(&at) && !is_minor(at));
    let laps = spare_laps(others.map(|(_, &fare)| fare)).ok_or(Refusal::InfantAlone)?;
    could_be_held.into_iter().take(laps).for_each(|attendee| fares[attendee] = Fare::Infant);
    Ok(fares)
}

/// How many more infants a party could take. None if it has too many.
fn spare_laps(fares: impl Iterator<Item = Fare> + Clone) -> Option<usize> {
    let infants = fares.clone().filter(|fare| !fare.takes_place()).count();
    fares.filter(|fare| fare.is_grown_up()).count().checked_sub(infants)
}

/// Whether each infant among `tickets` has an adult, and each companion a wheelchair user, on the
/// same trip and in the same class.
pub(crate) fn check_escorts<'a>(tickets: impl Iterator<Item = &'a Ticket>) -> Result<(), Refusal> {
    let tickets: Vec<_> = tickets.collect();
    let has_lap = |infant: &&Ticket| {
        spare_laps(tickets.iter().filter(|t| t.is_beside(infant)).map(|t| t.fare)).is_some()
    };
    let is_alone = |companion: &&Ticket| {
        let count = |uses| {
            tickets
                .iter()
                .filter(|t| t.is_beside(companion) && t.extra().uses_wheelchair == Some(uses))
                .count()
        };
        companion.extra().uses_wheelchair == Some(false) && count(false) > count(true)
    };
    if tickets.iter().any(is_alone) {
        return Err(Refusal::ForWheelchairs);
    }
    let mut infants = tickets.iter().filter(|ticket| !ticket.fare.takes_place());
    if infants.all(has_lap) { Ok(()) } else { Err(Refusal::InfantAlone) }
}

/// The first day on which `person` is too old for `fare`, if a change could reach it.
pub(crate) fn fare_ends(
    offer: &Offer,
    legs: Legs,
    fare: Fare,
    person: &Particulars,
) -> Option<Day> {
    let ends = person.born?.plus_years(offer.terms().conditions(fare)?.under_age?);
    (ends < day_of(offer, legs).plus(KEPT_DAYS)).then_some(ends)
}

/// Whether the holder of `old` can keep its fare on another trip.
pub(crate) fn check_fare_carries(
    old: &Ticket,
    from: &Terms,
    (offer, class, legs): (&Offer, &Class, Legs),
) -> Result<(), FareFault> {
    if old.fare == Fare::Adult {
        return Ok(());
    }
    let (terms, day) = (offer.terms(), day_of(offer, legs));
    terms.check_trip(old.fare, class, day)?;
    let personal = |terms: &Terms| {
        terms
            .conditions(old.fare)
            .map_or((None, None, false), |c| (c.from_age, c.under_age, c.needs_card))
    };
    if personal(from) != personal(terms) && personal(terms) != (None, None, false) {
        return Err(FareFault::NotOffered);
    }
    if old.extra().fare_ends.is_some_and(|ends| ends <= day) { Err(FareFault::Age) } else { Ok(()) }
}
