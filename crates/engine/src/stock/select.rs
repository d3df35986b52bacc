//! The checks of a form that need no order, which the engine and early refusals share.

use smallvec::SmallVec;

use super::fit::{check_people_fit, check_shape, check_size};
use super::{Inventory, Picker, Stretch};
use crate::catalog::{Class, Legs, Offer, Trip};
use crate::command::{Aim, Refusal, Wish};
use crate::doors::Applicant;
use crate::people::{Fares, fares_for, places_of};
use crate::pricing;
use crate::records::{Channel, SeatWish};
use crate::values::{Id, Time};

/// A class of an offer, on some of its legs.
#[derive(Clone, Copy)]
pub struct Selection<'a> {
    pub offer: Offer<'a>,
    pub class: &'a Class,
    pub legs: Legs,
    pub trip: Option<&'a Trip>,
    /// The institution whose allotment it comes from.
    pub allotment: Option<&'a Id>,
    pub way: Way,
    pub changes_seats: bool,
}

/// What is done with a form that is taken.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Way {
    Decide,
    Queue,
    Enter,
}

impl Way {
    pub(crate) fn is_entry(self) -> bool {
        self == Way::Enter
    }
}

impl<'a> Selection<'a> {
    pub(crate) fn new(offer: Offer<'a>, class: &'a Class, legs: Legs) -> Selection<'a> {
        let (trip, allotment, way) = (None, None, Way::Decide);
        Selection { offer, class, legs, trip, allotment, way, changes_seats: false }
    }

    /// `id` is that of its offer.
    pub(crate) fn stretch(&'a self, id: &'a str) -> Stretch<'a> {
        let Selection { offer, class, legs, changes_seats, .. } = self;
        Stretch { id, offer, class, legs: *legs, changes_seats: *changes_seats }
    }
}

impl Class {
    /// A named hold is for its institution and for clerks. `key_holder` names the sender's key.
    pub fn is_open_to(&self, channel: Channel, key_holder: Option<&Id>) -> bool {
        self.bounds.kept_for.is_none()
            || channel == Channel::Clerk
            || channel == Channel::Institution && self.bounds.kept_for.as_ref() == key_holder
    }
}

impl Inventory {
    pub fn select(&self, wish: &Wish, by: &Applicant, now: Time) -> Result<Selection<'_>, Refusal> {
        self.select_with_fares(wish, by, now).map(|(selection, _)| selection)
    }

    pub(crate) fn select_with_fares(
        &self,
        wish: &Wish,
        by: &Applicant,
        now: Time,
    ) -> Result<(Selection<'_>, Fares), Refusal> {
        if wish.extra().imported.is_some() {
            return self.select_imported(wish, now);
        }
        let (id, (mut selection, fares)) = (&wish.offer, self.choose(wish, wish.aim(), by, now)?);
        let early = by.code.is_some()
            || selection.allotment.is_some()
            || selection.class.bounds.kept_for.is_some();
        if wish.extra().replaces.is_none() || !self.takes_rechoosers(id, &selection.offer, now) {
            self.check_on_sale(id, &selection, early, now)?;
        }
        selection.way = self.way(id, &selection, now)?;
        check_shape(wish, &selection, self.catalog.exam_of(&selection.offer).map(|exam| &**exam))?;
        let (people, waits) = (places_of(&fares), wish.extra().waitlist.is_some());
        if selection.way == Way::Decide && !waits
            || people > selection.class.capacity.size() as usize
        {
            self.check_stock(id, &selection, people, now)?;
        }
        if !wish.extra().people.is_empty() {
            let seats = wish.extra().people.iter().zip(&fares);
            self.check_named(
                id,
                &selection,
                seats.map(|(one, fare)| (fare.takes_place(), one.seat.as_ref())),
            )?;
        }
        // Before the proofs, or a throttled guesser would still learn which ones are right.
        if by.is_throttled {
            return Err(Refusal::Throttled);
        }
        self.check_proofs(id, &selection, by, now)?;
        Ok((selection, fares))
    }

    /// What `aim` names in today's catalog.
    pub(crate) fn find(&self, aim: Aim) -> Result<Selection<'_>, Refusal> {
        let offer = self.catalog.offer(aim.offer).ok_or(Refusal::UnknownOffer)?;
        let class = offer.class(aim.class).ok_or(Refusal::UnknownClass)?;
        let (trip, legs) = offer.route(aim.route)?;
        Ok(Selection { trip, ..Selection::new(offer, class, legs) })
    }

    /// One of a form's choices, with the fares that its people have there, if they may ask for it.
    pub(crate) fn choose(
        &self,
        wish: &Wish,
        aim: Aim,
        by: &Applicant,
        now: Time,
    ) -> Result<(Selection<'_>, Fares), Refusal> {
        let selection = Selection { changes_seats: wish.extra().changes_seats, ..self.find(aim)? };
        let Selection { offer, class, legs, .. } = selection;
        if !class.is_open_to(by.channel, by.key_holder.as_ref()) {
            return Err(Refusal::UnknownClass);
        }
        let fares = fares_for(wish, (&offer, class, legs))?;
        check_people_fit(wish, by, &selection, &fares)?;
        let full = self.full_price(selection.stretch(aim.offer), now).ok_or(Refusal::NoFare)?;
        let prices = fares.iter().map(|&fare| pricing::reduced(&offer, class, full, fare));
        check_size(offer.terms(), by.channel, prices)?;
        let institution = by.key_holder.as_ref().filter(|_| by.channel == Channel::Institution);
        Ok((self.source(aim.offer, selection, institution, places_of(&fares), now), fares))
    }

    /// What another system has sold needs only its places, whoever they are kept for.
    fn select_imported(&self, wish: &Wish, now: Time) -> Result<(Selection<'_>, Fares), Refusal> {
        let (id, selection) =
            (&wish.offer, Selection { changes_seats: true, ..self.find(wish.aim())? });
        if self.facts.is_called_off(id) {
            return Err(Refusal::CalledOff);
        } else if selection.offer.ends() <= now {
            return Err(Refusal::TooLate);
        } else if self.facts.disruption.is_rebooking(id) {
            return Err(Refusal::TryAgain);
        }
        let seats = wish.fares.iter().enumerate();
        self.check_named(
            id,
            &selection,
            seats.map(|(at, fare)| (fare.takes_place(), wish.person(at).seat.as_ref())),
        )?;
        if (self.free(selection.stretch(id)) as usize) < places_of(&wish.fares) {
            return Err(self.sold_out(id, &selection, now));
        }
        Ok((selection, wish.fares.clone()))
    }

    /// Whether those whose post was cancelled can still choose `offer`.
    fn takes_rechoosers(&self, id: &str, offer: &Offer, now: Time) -> bool {
        self.catalog.exam_of(offer).is_some_and(|exam| now < exam.rechoosing_closes)
            && offer.closes(Legs::ONLY) <= now
            && self.check_running(id).is_ok()
    }

    /// An order comes wholly from its institution's allotment or, if that is too small, wholly
    /// from the public's stock.
    pub(crate) fn source<'a>(
        &self,
        id: &str,
        selection: Selection<'a>,
        institution: Option<&Id>,
        people: usize,
        now: Time,
    ) -> Selection<'a> {
        let institution =
            institution.filter(|name| self.allots(selection.stretch(id), name, people as u32, now));
        let mut names = selection.class.held_back.allotments.iter().map(|a| &a.institution);
        Selection {
            allotment: institution.and_then(|own| names.find(|&name| name == own)),
            ..selection
        }
    }

    fn check_running(&self, id: &str) -> Result<(), Refusal> {
        if self.facts.is_called_off(id) {
            Err(Refusal::CalledOff)
        } else if self.is_suspended(id) {
            Err(Refusal::Suspended)
        } else {
            Ok(())
        }
    }

    pub(crate) fn check_on_sale(
        &self,
        id: &str,
        selection: &Selection,
        early: bool,
        now: Time,
    ) -> Result<(), Refusal> {
        let Selection { offer, legs, .. } = *selection;
        self.check_running(id)?;
        if offer.is_on_sale(legs, early, now) {
            return Ok(());
        }
        let opens = offer.opens_for(legs, early).filter(|&opens| now < opens);
        Err(Refusal::NotOnSale { opens_at: opens.map(|time| (time, offer.zone(legs).clone())) })
    }

    pub(crate) fn way(&self, id: &str, selection: &Selection, now: Time) -> Result<Way, Refusal> {
        if selection.allotment.is_none() && selection.class.bounds.kept_for.is_none() {
            let draw = self.facts.draw(id);
            let takes_entries = selection.offer.draw_closes().is_some_and(|closes| now < closes);
            if takes_entries && draw.is_none_or(|draw| draw.closed.is_none()) {
                return Ok(Way::Enter);
            } else if draw.is_some_and(|draw| !draw.is_decided()) {
                return Err(Refusal::DrawClosed);
            }
        }
        Ok(if self.is_paused(id) { Way::Queue } else { Way::Decide })
    }

    pub(crate) fn check_stock(
        &self,
        id: &str,
        selection: &Selection,
        people: usize,
        now: Time,
    ) -> Result<(), Refusal> {
        let stretch = selection.stretch(id);
        if selection.allotment.is_some() || self.available(stretch, now) as usize >= people {
            return Ok(());
        }
        let mut refusal = self.sold_out(id, selection, now);
        if let Refusal::SoldOut { seat_change_at, .. } = &mut refusal {
            *seat_change_at = self.seat_changes(stretch, people, now).unwrap_or_default();
        }
        Err(refusal)
    }

    /// The stops where `people` would change seats, if there are places for them so.
    fn seat_changes(&self, stretch: Stretch, people: usize, now: Time) -> Option<Vec<Id>> {
        let (run, seating) = stretch.offer.run().zip(stretch.class.capacity.seating())?;
        if (self.available(Stretch { changes_seats: true, ..stretch }, now) as usize) < people {
            return None;
        }
        let picker =
            Picker::new(self.pools.get(stretch.id, &stretch.class.id), seating, stretch.legs);
        let party = picker.stretches(people)?;
        let mut calls: Vec<_> =
            party.iter().flat_map(|own| &own[1..]).map(|(_, legs)| legs.from).collect();
        calls.sort_unstable();
        calls.dedup();
        Some(calls.into_iter().map(|call| run.stop(call).id.clone()).collect())
    }

    /// Whether the seats that attendees have named exist and, if the form is decided now, are
    /// free. Each attendee comes with whether they take a place.
    pub(crate) fn check_named<'a>(
        &self,
        id: &str,
        selection: &Selection,
        attendees: impl Iterator<Item = (bool, Option<&'a SeatWish>)>,
    ) -> Result<(), Refusal> {
        let seated = attendees.zip(0..).filter(|((takes_place, _), _)| *takes_place);
        let (wishes, numbers): (SmallVec<[_; 8]>, SmallVec<[u8; 8]>) =
            seated.map(|((_, wish), attendee)| (wish, attendee)).unzip();
        if !wishes.iter().any(|wish| matches!(wish, Some(SeatWish::Exact(_)))) {
            return Ok(());
        }
        let seating = selection.class.capacity.seating().ok_or(Refusal::NoSeatChoice)?;
        let picker = Picker::new(self.pools.get(id, &selection.class.id), seating, selection.legs);
        match picker.named(&wishes) {
            Err(Refusal::SeatTaken { .. }) if selection.way != Way::Decide => Ok(()),
            Err(Refusal::SeatTaken { attendee }) => {
                Err(Refusal::SeatTaken { attendee: numbers[usize::from(attendee)] })
            }
            Err(Refusal::UnknownSeat { attendee }) => {
                Err(Refusal::UnknownSeat { attendee: numbers[usize::from(attendee)] })
            }
            named => named.map(drop),
        }
    }

    pub(crate) fn sold_out(&self, id: &str, selection: &Selection, now: Time) -> Refusal {
        let Selection { offer, class, legs, .. } = selection;
        let told = |time| (time, offer.zone(*legs).clone());
        let sharing = class.bounds.shared.iter().flat_map(|shared| &shared.classes);
        let pools = sharing.chain([&class.id]).filter_map(|class| self.pools.get(id, class));
        let returns = pools.filter_map(|pool| pool.may_return_at(*legs)).min();
        let wave = self.next_wave_at(id, offer, class, now);
        Refusal::SoldOut {
            may_return_at: returns.map(told),
            next_wave_at: wave.map(told),
            seat_change_at: Vec::new(),
        }
    }
}
