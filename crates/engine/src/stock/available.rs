//! How many places of a class a trip could have.

use super::Inventory;
use crate::catalog::{Class, Legs, Offer, Quota, Shared};
use crate::values::{Id, Share, Time};

/// A class of an offer, on some of its legs.
#[derive(Clone, Copy)]
pub struct Stretch<'a> {
    /// That of `offer`.
    pub id: &'a str,
    pub offer: &'a Offer<'a>,
    pub class: &'a Class,
    pub legs: Legs,
    /// Whether a place may be one seat after another.
    pub changes_seats: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Counts {
    pub available: u32,
    /// A ticket counts once for each seat that it has on the way.
    pub held: u32,
    pub sold: u32,
    /// Free, but in a coming wave, the reserve, an allotment or a quota.
    pub held_back: u32,
    /// The applications among the held that have not passed their review.
    pub in_review: u32,
}

impl<'a> Stretch<'a> {
    /// With one seat all the way.
    pub fn new(id: &'a str, offer: &'a Offer<'a>, class: &'a Class, legs: Legs) -> Stretch<'a> {
        Stretch { id, offer, class, legs, changes_seats: false }
    }

    fn classes_of(self, shared: &'a Shared) -> impl Iterator<Item = Stretch<'a>> {
        let classes = shared.classes.iter().filter_map(|id| self.offer.class(id));
        classes.map(move |class| Stretch { class, ..self })
    }
}

impl Quota {
    /// The legs of `offer` on which it keeps places, and whether it is for a trip.
    pub fn on<'a>(&'a self, offer: &'a Offer) -> Option<(Legs, impl Fn(Legs) -> bool)> {
        let (run, all) = (offer.run()?, offer.all_legs());
        let find =
            |id: &str, first| (first..=all.to).find(|&at| run.is_named(run.call(at).stop, id));
        let from = self.from.as_ref().map_or(Some(0), |id| find(id, 0))?;
        let to = self.to.as_ref().map_or(Some(all.to), |id| find(id, from + 1))?;
        // A feed without distances has its lengths in legs.
        let length = move |legs: Legs| match offer.metres(all) {
            0 => legs.range().len() as u64,
            _ => offer.metres(legs).into(),
        };
        Some((Legs { from, to }, move |trip: Legs| {
            (self.from.is_none() || trip.from == from)
                && (self.to.is_none() || trip.from < to && to <= trip.to)
                && length(trip) * u64::from(Share::ALL.0) >= length(all) * u64::from(self.least.0)
        }))
    }
}

impl Inventory {
    /// How many more of the public could have it.
    pub fn available(&self, stretch: Stretch, now: Time) -> u32 {
        let open = self.open_to_some(stretch, now);
        if open == 0 || stretch.class.held_back.quotas.is_empty() {
            return open;
        }
        let fewest = self.beside_quotas(stretch, now).into_iter().min().unwrap_or(0);
        open.min(fewest.saturating_sub(self.held_back(stretch, now)))
    }

    /// The same, for a trip that no quota stands in the way of.
    pub(crate) fn open_to_some(&self, stretch: Stretch, now: Time) -> u32 {
        let own = self.open_in_class(stretch, now);
        let shared = stretch.class.bounds.shared.iter();
        shared.map(|shared| self.open_in_shared(stretch, shared, now)).fold(own, u32::min)
    }

    pub(crate) fn open_in_class(&self, stretch: Stretch, now: Time) -> u32 {
        self.free_in_class(stretch).saturating_sub(self.held_back(stretch, now))
    }

    pub(crate) fn open_in_shared(&self, stretch: Stretch, shared: &Shared, now: Time) -> u32 {
        let promised = stretch.classes_of(shared).map(|class| self.promised(class, now));
        shared.size.saturating_sub(self.shared_load(stretch, shared) + promised.sum::<u32>())
    }

    /// The places that nobody has, whoever they are kept for.
    pub(crate) fn free(&self, stretch: Stretch) -> u32 {
        let shared = stretch.class.bounds.shared.iter();
        let shared =
            shared.map(|shared| shared.size.saturating_sub(self.shared_load(stretch, shared)));
        shared.fold(self.free_in_class(stretch), u32::min)
    }

    /// The same for `people` who leave class `from`, and so free what they had of shared capacities.
    pub(crate) fn free_for_move(&self, stretch: Stretch, from: &Id, people: u32) -> u32 {
        let room = |shared: &Shared| {
            let freed = if shared.classes.contains(from) { people } else { 0 };
            (shared.size + freed).saturating_sub(self.shared_load(stretch, shared))
        };
        stretch.class.bounds.shared.iter().map(room).fold(self.free_in_class(stretch), u32::min)
    }

    fn free_in_class(&self, Stretch { id, class, legs, changes_seats, .. }: Stretch) -> u32 {
        if self.facts.is_called_off(id) {
            return 0;
        }
        let pool = self.pools.get(id, &class.id);
        pool.map_or(class.capacity.size(), |pool| {
            pool.available(&class.capacity, legs, changes_seats)
        })
    }

    /// Only events share a capacity, so there is one leg.
    pub(crate) fn shared_load(&self, stretch: Stretch, shared: &Shared) -> u32 {
        let pools = shared.classes.iter().filter_map(|class| self.pools.get(stretch.id, class));
        pools.map(|pool| pool.load_on(0)).sum()
    }

    /// The places that are free on each leg, less what other trips' quotas have left there.
    fn beside_quotas(&self, stretch: Stretch, now: Time) -> Vec<u32> {
        let Stretch { id, class, legs, .. } = stretch;
        let (pool, size) = (self.pools.get(id, &class.id), class.capacity.size());
        let load = |leg| pool.map_or(0, |pool| pool.load_on(leg));
        let mut left: Vec<u32> = legs.range().map(|leg| size.saturating_sub(load(leg))).collect();
        for unused in self.quotas_closed_to(stretch, None, now) {
            left.iter_mut()
                .zip(unused)
                .for_each(|(left, unused)| *left = left.saturating_sub(unused));
        }
        left
    }

    /// Whether `people` on `trip` would leave `other` fewer than `needed` of the places that no
    /// quota keeps from it, on a leg where they have no such quota to draw on.
    pub(crate) fn crowds_out(
        &self,
        (other, needed): (Stretch, u32),
        (trip, people): (Legs, u32),
        now: Time,
    ) -> bool {
        if other.class.held_back.quotas.is_empty() {
            return false;
        }
        let (shared, first) = (trip.shared_with(other.legs), other.legs.range().start);
        let least = needed + people + self.held_back(Stretch { legs: shared, ..other }, now);
        let left = self.beside_quotas(other, now);
        let own_quotas: Vec<_> = self.quotas_closed_to(other, Some(trip), now).collect();
        let mut legs = shared.range().map(|leg| leg - first);
        legs.any(|leg| left[leg] < least && own_quotas.iter().all(|unused| unused[leg] < people))
    }

    /// Whether `people` on `trip` would take, where they share the legs of `other`, only places
    /// that a quota keeps from `other`.
    pub(crate) fn quota_covers(&self, other: Stretch, trip: Legs, people: u32, now: Time) -> bool {
        let (shared, first) = (trip.shared_with(other.legs).range(), other.legs.range().start);
        let mut quotas = self.quotas_closed_to(other, Some(trip), now);
        quotas.any(|unused| shared.clone().all(|leg| unused[leg - first] >= people))
    }

    /// For each quota that lasts and is not for this stretch, what is left of it on each leg.
    fn quotas_closed_to<'a>(
        &'a self,
        Stretch { id, offer, class, legs, .. }: Stretch<'a>,
        open_to: Option<Legs>,
        now: Time,
    ) -> impl Iterator<Item = Vec<u32>> {
        let lasts =
            move |quota: &&Quota| quota.until.is_none_or(|until| now < offer.time_of(until));
        class.held_back.quotas.iter().filter(lasts).filter_map(move |quota| {
            let (kept_on, is_for) = quota
                .on(offer)
                .filter(|(_, is_for)| !is_for(legs) && open_to.is_none_or(is_for))?;
            let size_on = |leg| if kept_on.range().contains(&leg) { quota.size } else { 0 };
            let mut unused: Vec<_> = legs.range().map(size_on).collect();
            let trips = self.pools.get(id, &class.id).into_iter().flat_map(|pool| pool.trips());
            for (trip, count) in trips.filter(|&(trip, _)| is_for(trip)) {
                for leg in trip.shared_with(legs).range().map(|leg| leg - legs.range().start) {
                    unused[leg] = unused[leg].saturating_sub(count);
                }
            }
            Some(unused)
        })
    }

    /// `held` and `sold` count the tickets on some of the legs.
    pub fn counts(&self, stretch: Stretch, now: Time) -> Counts {
        let pool = self.pools.get(stretch.id, &stretch.class.id);
        let (held, sold) = pool.map_or((0, 0), |pool| pool.held_and_sold(stretch.legs));
        let (available, in_review) =
            (self.available(stretch, now), pool.map_or(0, |p| p.in_review));
        Counts { available, held, sold, held_back: self.free(stretch) - available, in_review }
    }

    /// For each seat of a numbered class, whether nobody has it on any of the legs.
    pub fn free_seats<'a>(&'a self, stretch: Stretch<'a>) -> impl Iterator<Item = bool> {
        let pool = self.pools.get(stretch.id, &stretch.class.id);
        let seats = stretch.class.capacity.seating().map_or(0, |seating| seating.size());
        (0..seats).map(move |seat| pool.is_none_or(|pool| pool.seats.is_free(seat, stretch.legs)))
    }
}
