//! How much of a class is kept from the public at one moment: waves, the reserve and allotments.

use super::{Inventory, Stretch};
use crate::catalog::{Allotment, Class, Offer, Wave, listing_of};
use crate::records::{Control, Released};
use crate::values::{Amount, Time};

/// Stands for an institution on the claims that late payers have on the reserve. No key has such a name.
pub(crate) const RESERVE: &str = "(reserve)";

impl Inventory {
    fn controls(&self, offer: &str) -> impl Iterator<Item = &Control> {
        let controls = self.facts.has_controls().then(|| {
            let post = self.catalog.event(offer).and_then(|event| event.post.as_ref());
            [offer, post.map_or(listing_of(offer), |post| &post.exam)]
                .map(|t| self.facts.control(t))
        });
        controls.into_iter().flatten().flatten()
    }

    /// Staff can pause an event, a run, or a whole timetable or exam. It also pauses while tickets that
    /// have lost their places get others.
    pub fn is_paused(&self, offer: &str) -> bool {
        self.controls(offer).any(|control| control.paused)
            || self.facts.disruption.is_rebooking(offer)
    }

    pub fn is_suspended(&self, offer: &str) -> bool {
        self.suspended_since(offer).is_some()
    }

    pub(crate) fn suspended_since(&self, offer: &str) -> Option<Time> {
        self.controls(offer).filter_map(|control| control.suspended_at).min()
    }

    fn released(&self, offer: &str, class: &Class) -> impl Iterator<Item = &Released> {
        let released = self.controls(offer).flat_map(|control| &control.released);
        released.filter(|released| released.class == class.id)
    }

    /// Whether staff have.
    pub fn has_released(&self, id: &str, class: &Class, wave: &Wave) -> bool {
        self.released(id, class).any(|released| released.waves.contains(&wave.id))
    }

    fn is_coming(
        &self,
        id: &str,
        offer: &Offer,
        (class, wave): (&Class, &Wave),
        now: Time,
    ) -> bool {
        wave.at.is_none_or(|at| now < offer.time_of(at)) && !self.has_released(id, class, wave)
    }

    /// The waves that are still to come, each with its time if it has one.
    pub fn coming_waves<'a>(
        &'a self,
        id: &'a str,
        offer: &'a Offer,
        class: &'a Class,
        now: Time,
    ) -> impl Iterator<Item = (&'a Wave, Option<Time>)> {
        let waves = class.held_back.waves.iter();
        let coming = waves.filter(move |wave| self.is_coming(id, offer, (class, wave), now));
        coming.map(|wave| (wave, wave.at.map(|at| offer.time_of(at))))
    }

    /// That of the last wave that is out and has one, or else the class's own.
    pub(crate) fn base_price(
        &self,
        Stretch { id, offer, class, .. }: Stretch,
        now: Time,
    ) -> Amount {
        let mut waves = class.held_back.waves.iter().rev();
        let of_wave =
            waves.find_map(|w| w.price.filter(|_| !self.is_coming(id, offer, (class, w), now)));
        of_wave.unwrap_or(class.base_price)
    }

    pub fn next_wave_at(&self, id: &str, offer: &Offer, class: &Class, now: Time) -> Option<Time> {
        self.coming_waves(id, offer, class, now).filter_map(|(_, at)| at).min()
    }

    pub fn reserve_left(&self, offer: &str, class: &Class) -> u32 {
        let released = self.released(offer, class).map(|released| released.reserve).max();
        class.held_back.reserve.saturating_sub(released.unwrap_or(0))
    }

    pub(crate) fn held_back(&self, stretch: Stretch, now: Time) -> u32 {
        let Stretch { id, offer, class, .. } = stretch;
        if class.held_back.is_empty() {
            return 0;
        }
        let waves: u32 = self.coming_waves(id, offer, class, now).map(|(wave, _)| wave.size).sum();
        waves + self.promised(stretch, now)
    }

    /// What is left of the reserve and the allotments.
    pub(super) fn promised(
        &self,
        Stretch { id, offer, class, legs, .. }: Stretch,
        now: Time,
    ) -> u32 {
        let pool = self.pools.get(id, &class.id);
        let unused = |name: &str, size: u32| {
            size.saturating_sub(pool.and_then(|pool| pool.used_by(name, legs).min()).unwrap_or(0))
        };
        let allotted = allotments(offer, class, now).map(|a| unused(&a.institution, a.size));
        unused(RESERVE, self.reserve_left(id, class)) + allotted.sum::<u32>()
    }

    /// The most that is used of an allotment or the reserve on any of the legs.
    fn used(&self, Stretch { id, class, legs, .. }: Stretch, name: &str) -> u32 {
        self.pools.get(id, &class.id).and_then(|pool| pool.used_by(name, legs).max()).unwrap_or(0)
    }

    /// How many more late payers the reserve has room for.
    pub(crate) fn reserve_room(&self, stretch: Stretch) -> u32 {
        let left = self.reserve_left(stretch.id, stretch.class);
        left.saturating_sub(self.used(stretch, RESERVE)).min(self.free(stretch))
    }

    /// Whether the allotment of `institution` has room for `people`.
    pub(super) fn allots(
        &self,
        stretch: Stretch,
        institution: &str,
        people: u32,
        now: Time,
    ) -> bool {
        allotments(stretch.offer, stretch.class, now).any(|allotment| {
            allotment.institution.as_str() == institution
                && self.used(stretch, institution) + people <= allotment.size
                && people <= self.free(stretch)
        })
    }

    /// When more of a class next goes on sale by itself.
    pub(crate) fn next_change(
        &self,
        id: &str,
        offer: &Offer,
        class: &Class,
        now: Time,
    ) -> Option<Time> {
        let quotas = class.held_back.quotas.iter().filter_map(|quota| quota.until);
        let ends = class.held_back.allotments.iter().filter_map(|a| a.until).chain(quotas);
        let ends = ends.map(|until| offer.time_of(until)).filter(|&at| now < at);
        ends.chain(self.next_wave_at(id, offer, class, now)).min()
    }
}

fn allotments<'a>(
    offer: &Offer,
    class: &'a Class,
    now: Time,
) -> impl Iterator<Item = &'a Allotment> {
    let lasts = move |a: &&Allotment| a.until.is_none_or(|until| now < offer.time_of(until));
    class.held_back.allotments.iter().filter(lasts)
}
