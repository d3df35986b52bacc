//! The orders that have places or wait for them, and what is left, counted afresh for each question.

use std::collections::BTreeMap;

use onsale_engine::catalog::{Catalog, Class, Quota, Shared, Wave};
use onsale_engine::records::{Claim, Order, Status, Ticket};
use onsale_engine::values::{Id, Serial, Time};

use crate::model::{Listing, Span, needs_their_seats, overlap};

#[derive(Default)]
pub struct Book {
    orders: BTreeMap<Serial, Order>,
    /// The claims of each order's live tickets, by offer.
    claims: BTreeMap<Id, Vec<(Serial, Claim)>>,
}

/// Places in one class, between two calls, at one moment.
#[derive(Clone)]
pub struct Want<'a> {
    pub offer: &'a Id,
    pub listing: Listing<'a>,
    pub class: &'a Class,
    pub span: Span,
    pub people: usize,
    pub changes_seats: bool,
    pub now: Time,
}

impl<'a> Want<'a> {
    pub fn of(
        catalog: &'a Catalog,
        order: &Order,
        party: &'a [Ticket],
        now: Time,
    ) -> Option<Want<'a>> {
        let (first, listing) = (&party[0], Listing::find(catalog, &party[0].offer)?);
        Some(Want {
            offer: &first.offer,
            class: listing.class(&first.class)?,
            span: listing.span_of(first)?,
            people: party.iter().filter(|ticket| ticket.fare.takes_place()).count(),
            changes_seats: order.extra().changes_seats,
            listing,
            now,
        })
    }

    pub fn is_on_sale(&self) -> bool {
        self.listing.opens_for(&self.span) <= Some(self.now)
            && self.now < self.listing.closes(&self.span)
    }

    pub fn can_be_passed(&self) -> bool {
        self.listing.closes(&self.span) <= self.now.plus(self.listing.terms.booking.passing_seconds)
    }

    pub fn is_out(&self, wave: &Wave) -> bool {
        self.listing.time_of(wave.at.expect("it is timed")) <= self.now
    }

    fn in_waves(&self) -> usize {
        self.class.held_back.waves.iter().filter(|w| !self.is_out(w)).map(|w| w.size as usize).sum()
    }

    /// The legs on which `quota` keeps places, and whether it is for a trip.
    fn reach(&self, quota: &Quota) -> Option<(Span, impl Fn(&Span) -> bool)> {
        let (run, legs) = (self.listing.run.as_ref()?, self.listing.legs());
        let find = |id: &Option<Id>, otherwise| match id {
            Some(id) => (0..=legs).find(|&call| run.stop(call).id == *id),
            None => Some(otherwise),
        };
        let kept = Some(find(&quota.from, 0)?..find(&quota.to, legs)?).filter(|s| !s.is_empty())?;
        let metres = |span: &Span| {
            u64::from(run.train.calls[span.end].metres - run.train.calls[span.start].metres)
        };
        let lasts = quota.until.is_none_or(|until| self.now < self.listing.time_of(until));
        lasts.then_some((kept.clone(), move |trip: &Span| {
            (quota.from.is_none() || trip.start == kept.start)
                && (quota.to.is_none() || trip.contains(&(kept.end - 1)))
                && metres(trip) * 10_000 >= metres(&(0..legs)) * u64::from(quota.least.0)
        }))
    }
}

impl Book {
    pub fn put(&mut self, order: &Order) {
        for ticket in self.orders.remove(&order.serial).iter().flat_map(Order::live_tickets) {
            self.claims.get_mut(&ticket.offer).unwrap().retain(|(own, _)| *own != order.serial);
        }
        for ticket in order.live_tickets() {
            let claims = ticket.claims.iter().filter(|_| ticket.fare.takes_place());
            self.claims
                .entry(ticket.offer.clone())
                .or_default()
                .extend(claims.map(|claim| (order.serial, claim.clone())));
        }
        if order.status.has_places() || order.status == Status::Waiting {
            self.orders.insert(order.serial, order.clone());
        }
    }

    pub fn orders(&self) -> impl Iterator<Item = &Order> {
        self.orders.values()
    }

    pub fn offers(&self) -> impl Iterator<Item = &Id> {
        self.claims.keys()
    }

    /// In the class of `want`, on any leg.
    pub fn taken(&self, want: &Want) -> Vec<(Span, Option<&Id>)> {
        let claims = self.claims.get(want.offer).into_iter().flatten().map(|(_, claim)| claim);
        let own = claims.filter(|claim| claim.pool == want.class.id);
        own.filter_map(|c| Some((want.listing.span_between(c.calls())?, c.seat.as_ref()))).collect()
    }

    pub fn peak(&self, want: &Want) -> usize {
        let taken = self.taken(want);
        let load = |leg| taken.iter().filter(|(span, _)| span.contains(&leg)).count();
        want.span.clone().map(load).max().unwrap()
    }

    /// Those that nobody has on any of the legs.
    pub fn free_seats(&self, want: &Want) -> Option<Vec<Id>> {
        let (seats, taken) = (want.class.capacity.seating()?.seats(), self.taken(want));
        let is_free = |label: &Id| {
            !taken.iter().any(|(span, seat)| *seat == Some(label) && overlap(span, &want.span))
        };
        Some(seats.map(|seat| seat.label).filter(is_free).collect())
    }

    pub fn shared_load(&self, want: &Want, shared: &Shared) -> usize {
        let claims = self.claims.get(want.offer).into_iter().flatten();
        claims.filter(|(_, claim)| shared.classes.contains(&claim.pool)).count()
    }

    fn left_of(&self, want: &Want, shared: &Shared) -> usize {
        (shared.size as usize).saturating_sub(self.shared_load(want, shared))
    }

    fn open_in_class(&self, want: &Want) -> usize {
        let on_each_leg = (want.class.capacity.size() as usize).saturating_sub(self.peak(want));
        let seats = if want.changes_seats { None } else { self.free_seats(want) };
        seats
            .map_or(on_each_leg, |seats| seats.len().min(on_each_leg))
            .saturating_sub(want.in_waves())
    }

    /// If no quota stood in the way.
    pub fn open(&self, want: &Want) -> usize {
        let shared = want.class.bounds.shared.iter().map(|shared| self.left_of(want, shared));
        shared.fold(self.open_in_class(want), usize::min)
    }

    /// What is left on `leg` of each quota that is not for `want`, with whether it is for `other`.
    fn kept_from(&self, want: &Want, leg: usize, other: &Span) -> Vec<(usize, bool)> {
        let left = |quota: &Quota| {
            let (_, is_for) = want
                .reach(quota)
                .filter(|(kept, is_for)| kept.contains(&leg) && !is_for(&want.span))?;
            // Whoever changes seats makes a trip in each.
            let used = self
                .taken(want)
                .iter()
                .filter(|(span, _)| span.contains(&leg) && is_for(span))
                .count();
            Some(((quota.size as usize).saturating_sub(used), is_for(other)))
        };
        want.class.held_back.quotas.iter().map(|quota| left(quota).unwrap_or_default()).collect()
    }

    fn left_on(&self, want: &Want, leg: usize) -> usize {
        let riders = self.taken(want).iter().filter(|(span, _)| span.contains(&leg)).count();
        let kept: usize = self.kept_from(want, leg, &want.span).iter().map(|(left, _)| left).sum();
        (want.class.capacity.size() as usize).saturating_sub(riders + kept + want.in_waves())
    }

    pub fn available(&self, want: &Want) -> usize {
        want.span.clone().map(|leg| self.left_on(want, leg)).fold(self.open(want), usize::min)
    }

    /// Whether one quota has places for `own` on all of `legs` that `theirs` could never have.
    fn is_out_of_reach(&self, own: &Want, theirs: &Want, legs: Span) -> bool {
        let kept: Vec<_> = legs.map(|leg| self.kept_from(theirs, leg, &own.span)).collect();
        let covers = |(left, is_for_own)| is_for_own && left >= own.people;
        (0..kept[0].len()).any(|quota| kept.iter().all(|on_leg| covers(on_leg[quota])))
    }

    /// Those in line before `turn`, or all, who could be served and share a leg with `own`.
    pub fn rivals<'a>(
        &'a self,
        catalog: &'a Catalog,
        own: &Want,
        turn: Option<u64>,
    ) -> Vec<(Serial, Want<'a>)> {
        let is_before =
            |other: &&Order| other.turn().is_some_and(|its| turn.is_none_or(|own| its < own));
        let wants = self.orders().filter(is_before).flat_map(|other| {
            let here = other.awaited().filter(|party| party[0].offer == *own.offer);
            here.filter_map(|party| Some((other.serial, Want::of(catalog, other, party, own.now)?)))
        });
        let is_rival = |theirs: &Want| {
            overlap(&theirs.span, &own.span)
                && theirs.is_on_sale()
                && theirs.people <= theirs.class.capacity.size() as usize
        };
        wants.filter(|(_, theirs)| is_rival(theirs)).collect()
    }

    /// Whether serving `own` would leave a rival, and `spared` others, too few places.
    pub fn leaves_short(&self, own: &Want, theirs: &Want, spared: usize) -> bool {
        let span = theirs.span.start.max(own.span.start)..theirs.span.end.min(own.span.end);
        let there = Want { span, ..theirs.clone() };
        if theirs.class.id == own.class.id {
            let seats = self
                .free_seats(own)
                .zip(self.free_seats(theirs))
                .filter(|_| !own.changes_seats && !theirs.changes_seats);
            let is_short = self.open(&there) < theirs.people + spared + own.people
                || seats.is_some_and(|(ours, gathered)| {
                    needs_their_seats((&ours, own.people), (&gathered, theirs.people))
                });
            let is_short_on = |leg| {
                self.left_on(theirs, leg) < theirs.people + spared + own.people
                    && !self.is_out_of_reach(own, theirs, leg..leg + 1)
            };
            return there.span.clone().any(is_short_on)
                || is_short && !self.is_out_of_reach(own, theirs, there.span);
        }
        let usable = theirs.people.min(self.open_in_class(&there));
        let mut both =
            own.class.bounds.shared.iter().filter(|s| s.classes.contains(&theirs.class.id));
        both.any(|shared| self.left_of(own, shared) < usable + own.people)
    }

    /// `turn` is that of `own`, unless it is a newcomer.
    pub fn left_short<'a>(
        &'a self,
        catalog: &'a Catalog,
        own: &Want,
        turn: Option<u64>,
    ) -> Vec<(Serial, Want<'a>)> {
        let mut rivals = self.rivals(catalog, own, turn);
        rivals.retain(|(_, theirs)| self.leaves_short(own, theirs, 0));
        rivals
    }
}
