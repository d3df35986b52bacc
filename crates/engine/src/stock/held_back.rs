//! How much of a class is kept from the public at one moment: waves, the reserve and allotments.

use super::Inventory;
use crate::catalog::{Allotment, Class, Legs, Offer, Wave, listing_of};
use crate::records::Released;
use crate::values::Time;

/// Stands for an institution on the claims that late payers have on the reserve. No key has such a name.
pub(crate) const RESERVE: &str = "(reserve)";

impl Inventory {
    /// Staff can pause an event, a run or a whole timetable.
    pub fn is_paused(&self, offer: &str) -> bool {
        let targets = [offer, listing_of(offer)].into_iter();
        targets.filter_map(|target| self.facts.control(target)).any(|control| control.paused)
    }

    fn released(&self, offer: &str, class: &Class) -> impl Iterator<Item = &Released> {
        let controls = [offer, listing_of(offer)].map(|target| self.facts.control(target));
        let released = controls.into_iter().flatten().flat_map(|control| &control.released);
        released.filter(|released| released.class == class.id)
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
        waves.map(|wave| (wave, wave.at.map(|at| offer.time_of(at)))).filter(move |(wave, at)| {
            at.is_none_or(|at| now < at)
                && self.released(id, class).all(|released| !released.waves.contains(&wave.id))
        })
    }

    pub fn next_wave_at(&self, id: &str, offer: &Offer, class: &Class, now: Time) -> Option<Time> {
        self.coming_waves(id, offer, class, now).filter_map(|(_, at)| at).min()
    }

    pub fn reserve_left(&self, offer: &str, class: &Class) -> u32 {
        let released = self.released(offer, class).map(|released| released.reserve).max();
        class.held_back.reserve.saturating_sub(released.unwrap_or(0))
    }

    pub(crate) fn held_back(
        &self,
        id: &str,
        offer: &Offer,
        class: &Class,
        legs: Legs,
        now: Time,
    ) -> u32 {
        if class.held_back.is_empty() {
            return 0;
        }
        let waves: u32 = self.coming_waves(id, offer, class, now).map(|(wave, _)| wave.size).sum();
        let pool = self.pools.get(id, &class.id);
        let unused = |name: &str, size: u32| {
            size.saturating_sub(pool.and_then(|pool| pool.used_by(name, legs).min()).unwrap_or(0))
        };
        let allotted = allotments(offer, class, now).map(|a| unused(&a.institution, a.size));
        waves + unused(RESERVE, self.reserve_left(id, class)) + allotted.sum::<u32>()
    }

    /// How many more late payers the reserve has room for on all of `legs`.
    pub(crate) fn reserve_room(&self, id: &str, class: &Class, legs: Legs) -> u32 {
        let used = self.pools.get(id, &class.id).and_then(|pool| pool.used_by(RESERVE, legs).max());
        self.reserve_left(id, class)
            .saturating_sub(used.unwrap_or(0))
            .min(self.free(id, class, legs))
    }

    /// The allotment of `institution`, if it has room for `people` on all of `legs`.
    pub(super) fn allotment_for<'a>(
        &self,
        id: &str,
        (offer, class, legs): (&Offer, &'a Class, Legs),
        (institution, people): (&str, u32),
        now: Time,
    ) -> Option<&'a Allotment> {
        let allotment =
            allotments(offer, class, now).find(|a| a.institution.as_str() == institution)?;
        let pool = self.pools.get(id, &class.id);
        let used = pool.and_then(|pool| pool.used_by(institution, legs).max()).unwrap_or(0);
        (used + people <= allotment.size && people <= self.free(id, class, legs))
            .then_some(allotment)
    }

    /// When more of a class next goes on sale by itself.
    pub(crate) fn next_change(&self, id: &str, class: &str, now: Time) -> Option<Time> {
        let offer = self.catalog.offer(id)?;
        let class = offer.class(class)?;
        let wave = self.next_wave_at(id, &offer, class, now);
        let ends = allotments(&offer, class, now).filter_map(|a| Some(offer.time_of(a.until?)));
        ends.chain(wave).chain(offer.opens_to(true).filter(|&opens| now < opens)).min()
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
