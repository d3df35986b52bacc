//! The claims on one pool of one offer.

use std::collections::{BTreeMap, VecDeque};

use smallvec::SmallVec;

use super::seat_map::SeatMap;
use crate::catalog::{Capacity, Legs};
use crate::values::{Id, Time};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Tenure {
    HeldUntil(Time),
    Sold,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Pool {
    /// For each leg, how many places are taken.
    pub(super) load: SmallVec<[u32; 4]>,
    pub(super) seats: SeatMap,
    /// How many claims there are of each kind, sorted by when they run out. Sold ones never do.
    pub(super) groups: VecDeque<Group>,
    /// Sold tickets that have left memory.
    pub archived: u32,
    /// How many claims are of applications that have not passed their review.
    pub in_review: u32,
    /// How many claims count against each institution's allotment.
    pub(super) allotted: BTreeMap<Id, BTreeMap<Legs, u32>>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Group {
    pub until: Time,
    pub legs: Legs,
    pub count: u32,
}

impl Tenure {
    fn until(self) -> Time {
        match self {
            Tenure::HeldUntil(time) => time,
            Tenure::Sold => Time::NEVER,
        }
    }
}

impl Pool {
    pub fn new(all_legs: Legs) -> Pool {
        let legs = all_legs.range().len();
        Pool { load: smallvec::smallvec![0; legs], seats: SeatMap::new(legs), ..Pool::default() }
    }

    /// Gives a pool without claims the legs of its offer.
    pub(super) fn fit(&mut self, all_legs: Legs) {
        if self.groups.is_empty() && self.load.len() != all_legs.range().len() {
            *self = Pool { archived: self.archived, ..Pool::new(all_legs) };
        }
    }

    pub fn only_archived(&self) -> Option<Pool> {
        (self.archived > 0).then(|| Pool { archived: self.archived, ..Pool::new(Legs::ONLY) })
    }

    pub fn is_unused(&self) -> bool {
        self.groups.is_empty() && self.archived == 0
    }

    pub fn claims(&self) -> u32 {
        self.groups.iter().map(|group| group.count).sum()
    }

    pub fn available(&self, capacity: &Capacity, legs: Legs, changes_seats: bool) -> u32 {
        // A search that began under the last catalog may ask for legs that are gone.
        if legs.range().end > self.load.len() {
            return 0;
        }
        let on_every_leg = capacity.size().saturating_sub(self.peak_load(legs) + self.archived);
        if on_every_leg == 0
            || changes_seats
            || legs.range().len() == 1
            || capacity.seating().is_none()
        {
            return on_every_leg;
        }
        on_every_leg.min(capacity.size().saturating_sub(self.seats.count_taken(legs)))
    }

    pub fn is_free(&self, seat: u32, legs: Legs) -> bool {
        self.seats.is_free(seat, legs)
    }

    /// A copy that is only good for picking seats from.
    pub fn with_seats_taken(&self, taken: &[u32], legs: Legs) -> Pool {
        let mut seats = self.seats.clone();
        taken.iter().for_each(|&seat| seats.set(seat, legs, true));
        Pool { seats, ..Pool::default() }
    }

    pub fn load_on(&self, leg: usize) -> u32 {
        self.load.get(leg).copied().unwrap_or(0) + self.archived
    }

    /// The legs of its claims, each with how many have them. Some come twice.
    pub(super) fn trips(&self) -> impl Iterator<Item = (Legs, u32)> {
        self.groups.iter().map(|group| (group.legs, group.count))
    }

    pub fn peak_load(&self, legs: Legs) -> u32 {
        self.load[legs.range()].iter().copied().max().unwrap_or(0)
    }

    fn groups_on(&self, legs: Legs) -> impl Iterator<Item = &Group> {
        self.groups.iter().filter(move |group| group.legs.overlaps(legs))
    }

    /// How many claims on some of `legs` are held, and how many are sold.
    pub fn held_and_sold(&self, legs: Legs) -> (u32, u32) {
        self.groups_on(legs).fold((0, self.archived), |(held, sold), group| match group.until {
            Time::NEVER => (held, sold + group.count),
            _ => (held + group.count, sold),
        })
    }

    /// When the first hold on some of `legs` runs out.
    pub fn may_return_at(&self, legs: Legs) -> Option<Time> {
        self.groups_on(legs).map(|group| group.until).next().filter(|&until| until != Time::NEVER)
    }

    /// For each of `legs`, how much of an allotment is used.
    pub(super) fn used_by(&self, institution: &str, legs: Legs) -> impl Iterator<Item = u32> {
        let claims = self.allotted.get(institution);
        (legs.from..legs.to).map(move |from| {
            let on_leg = claims
                .into_iter()
                .flatten()
                .filter(|(legs, _)| legs.overlaps(Legs { from, to: from + 1 }));
            on_leg.map(|(_, count)| count).sum()
        })
    }

    pub fn allot(&mut self, institution: &Id, legs: Legs, change: i32) {
        let claims = self.allotted.entry(institution.clone()).or_default();
        let count = claims.entry(legs).or_default();
        *count = count.saturating_add_signed(change);
        claims.retain(|_, count| *count > 0);
    }

    /// Adds a claim, unless there is no room for it.
    #[must_use]
    pub fn take(
        &mut self,
        capacity: &Capacity,
        seat: Option<u32>,
        legs: Legs,
        tenure: Tenure,
    ) -> bool {
        let has_room = match seat {
            Some(seat) => self.seats.is_free(seat, legs),
            None => self.peak_load(legs) < capacity.size(),
        };
        if has_room {
            seat.inspect(|&seat| self.seats.set(seat, legs, true));
            self.add(Group { until: tenure.until(), legs, count: 1 });
        }
        has_room
    }

    /// Adds a claim that has lost its seat, or is one too many, until it is rebooked.
    pub fn overbook(&mut self, legs: Legs, tenure: Tenure) {
        self.add(Group { until: tenure.until(), legs, count: 1 });
    }

    pub(super) fn add(&mut self, group: Group) {
        self.load[group.legs.range()].iter_mut().for_each(|load| *load += group.count);
        match self.find(group.until, group.legs) {
            Ok(at) => self.groups[at].count += group.count,
            Err(at) => self.groups.insert(at, group),
        }
    }

    /// Removes a claim, unless it is not there.
    #[must_use]
    pub fn release(&mut self, seat: Option<u32>, legs: Legs, tenure: Tenure) -> bool {
        let Ok(at) = self.find(tenure.until(), legs) else { return false };
        self.groups[at].count -= 1;
        if self.groups[at].count == 0 {
            self.groups.remove(at);
        }
        self.load[legs.range()].iter_mut().for_each(|load| *load -= 1);
        seat.inspect(|&seat| self.seats.set(seat, legs, false));
        true
    }

    fn find(&self, until: Time, legs: Legs) -> Result<usize, usize> {
        self.groups.binary_search_by_key(&(until, legs), |group| (group.until, group.legs))
    }
}
