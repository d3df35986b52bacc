//! The checks of a form that need no order, which the engine and early refusals share.

use super::Inventory;
use crate::catalog::{Class, Legs, Offer, Terms, Trip};
use crate::command::{Refusal, Wish};
use crate::doors::Applicant;
use crate::pricing;
use crate::records::Channel;
use crate::values::{Amount, Id, Time};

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

impl Inventory {
    pub fn select(&self, wish: &Wish, by: &Applicant, now: Time) -> Result<Selection<'_>, Refusal> {
        let (id, people) = (&wish.offer, wish.fares.len());
        let offer = self.catalog.offer(id).ok_or(Refusal::UnknownOffer)?;
        let class = offer.class(&wish.class).ok_or(Refusal::UnknownClass)?;
        let (trip, legs) = offer.route(wish.route.as_ref())?;
        check_terms(wish, by, &offer, class, legs)?;

        let institution = by.key_holder.as_ref().filter(|_| by.channel == Channel::Institution);
        let mut selection = self.source(id, (offer, class, legs), institution, people, now);
        selection.trip = trip;
        self.check_on_sale(
            id,
            &selection,
            by.code.is_some() || selection.allotment.is_some(),
            now,
        )?;
        selection.way = self.way(id, &selection, now)?;
        if selection.way == Way::Decide || people > class.capacity.size() as usize {
            self.check_stock(id, &selection, people, now)?;
        }
        // Before the proofs, or a throttled guesser would still learn which ones are right.
        if by.is_throttled {
            return Err(Refusal::Throttled);
        }
        self.check_proofs(id, &selection, by, now)?;
        Ok(selection)
    }

    /// An order comes wholly from its institution's allotment or, if that is too small, wholly
    /// from the public's stock.
    pub(crate) fn source<'a>(
        &self,
        id: &str,
        (offer, class, legs): (Offer<'a>, &'a Class, Legs),
        institution: Option<&Id>,
        people: usize,
        now: Time,
    ) -> Selection<'a> {
        let allotment = institution.and_then(|name| {
            self.allotment_for(id, (&offer, class, legs), (name, people as u32), now)
        });
        let allotment = allotment.map(|allotment| &allotment.institution);
        Selection { offer, class, legs, trip: None, allotment, way: Way::Decide }
    }

    pub(crate) fn check_on_sale(
        &self,
        id: &str,
        selection: &Selection,
        early: bool,
        now: Time,
    ) -> Result<(), Refusal> {
        let Selection { offer, legs, .. } = *selection;
        if self.facts.is_called_off(id) {
            return Err(Refusal::CalledOff);
        }
        if offer.is_on_sale(legs, early, now) {
            return Ok(());
        }
        let opens = offer.opens_to(early).filter(|&opens| now < opens);
        Err(Refusal::NotOnSale { opens_at: opens.map(|time| (time, offer.zone(legs).clone())) })
    }

    pub(crate) fn way(&self, id: &str, selection: &Selection, now: Time) -> Result<Way, Refusal> {
        if selection.allotment.is_none() {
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
        let Selection { offer, class, legs, allotment, .. } = selection;
        if allotment.is_none() && (self.available(id, offer, class, *legs, now) as usize) < people {
            return Err(self.sold_out(id, selection, now));
        }
        Ok(())
    }

    pub(crate) fn sold_out(&self, id: &str, selection: &Selection, now: Time) -> Refusal {
        let Selection { offer, class, legs, .. } = selection;
        let told = |time| (time, offer.zone(*legs).clone());
        let returns = self.pools.get(id, &class.id).and_then(|pool| pool.may_return_at(*legs));
        let wave = self.next_wave_at(id, offer, class, now);
        Refusal::SoldOut { may_return_at: returns.map(told), next_wave_at: wave.map(told) }
    }
}

fn check_terms(
    wish: &Wish,
    by: &Applicant,
    offer: &Offer,
    class: &Class,
    legs: Legs,
) -> Result<(), Refusal> {
    let terms = offer.terms();
    if let Some(kind) = by.identities.first_outside(&terms.admission.identify_by) {
        return Err(Refusal::NotIdentified {
            by: kind,
            takes: terms.admission.identify_by.clone(),
        });
    }
    let prices = wish.fares.iter().map(|&fare| pricing::price(offer, class, legs, fare));
    check_size(terms, by.channel, prices)
}

/// Whether one order may have tickets at these prices.
pub(crate) fn check_size(
    terms: &Terms,
    channel: Channel,
    prices: impl ExactSizeIterator<Item = Amount>,
) -> Result<(), Refusal> {
    let (most_attendees, most_total) = match channel {
        Channel::Institution => (terms.wholesale.max_attendees, terms.wholesale.max_total),
        Channel::Public | Channel::Exempt | Channel::Clerk => {
            (terms.max_attendees, terms.max_total)
        }
    };
    if prices.len() > most_attendees.into() {
        return Err(Refusal::TooManyAttendees { most: most_attendees });
    }
    if let Some(most) = most_total.filter(|&most| prices.sum::<Amount>() > most) {
        return Err(Refusal::AmountLimit { most, currency: terms.currency });
    }
    Ok(())
}
