//! Gives tickets their places: at once, when a stored form's turn comes, and when a late payer
//! is taken back.

use smallvec::SmallVec;

use super::set_status;
use crate::Engine;
use crate::command::{Denial, Refusal};
use crate::doors::Needs;
use crate::people::{check_contact, check_hoard, check_people};
use crate::records::{Cause, Channel, Claim, Journey, Order, SeatWish, Status, Ticket, places_for};
use crate::stock::{Picker, Pool, RESERVE, Selection, Way};
use crate::values::{Amount, Time};

impl Engine {
    /// Gives `order` its places, or changes nothing. The caller has checked that there is stock for
    /// each of its `rides`.
    pub(crate) fn grant(&self, order: &mut Order, rides: &[Selection]) -> Result<(), Refusal> {
        let status = match order.total() {
            _ if order.is_reviewed() => Status::Submitted,
            Amount::ZERO => Status::Paid,
            _ => Status::Held,
        };
        for (tickets, selection) in order.rides().zip(rides) {
            check_people(&self.state, order, tickets, selection)?;
        }
        if status == Status::Held {
            check_contact(&self.state, &self.limits, order)?;
            for (tickets, selection) in order.rides().zip(rides) {
                check_hoard(&self.state, order, tickets, selection)?;
            }
        }
        let attendees = order.attendees();
        for (tickets, selection) in order.tickets.chunks_mut(attendees).zip(rides) {
            self.seat(tickets, selection);
        }
        set_status(order, status);
        order.pay_by = self.hold_end(order, &rides[0]);
        if let Some(deadline) = self.exam_deadline(order) {
            order.pay_by = order.pay_by.max(deadline);
        }
        Ok(())
    }

    pub(crate) fn hold_end(&self, order: &Order, selection: &Selection) -> Time {
        let (offer, terms) = (selection.offer, selection.offer.terms());
        let own_hold =
            terms.wholesale.hold_seconds.filter(|_| order.channel == Channel::Institution);
        // Nobody should be asked to pay for a train that has left.
        let departs = offer.run().map_or(Time::NEVER, |run| run.departs(selection.legs));
        self.state
            .now
            .max(self.holds_from)
            .plus(own_hold.unwrap_or(terms.hold_seconds))
            .min(departs)
    }

    pub(crate) fn seat(&self, tickets: &mut [Ticket], selection: &Selection) {
        let (id, seating) = (&tickets[0].offer, selection.class.capacity.seating());
        let pool = seating.and_then(|_| self.inventory().pools.get(id, &selection.class.id));
        // Seats that were named have been checked in the pool as it is.
        let is_named =
            || tickets.iter().any(|t| matches!(t.extra().wish, Some(SeatWish::Exact(_))));
        let rest = pool.and_then(|_| self.pool_beside_line(id, selection)).zip(seating).filter(
            |(rest, seating)| {
                let picker = Picker::new(Some(rest), seating, selection.legs);
                !is_named()
                    && picker.free_seats().take(tickets.len()).count() >= places_for(tickets)
            },
        );
        seat_in(rest.as_ref().map(|(rest, _)| rest).or(pool), tickets, selection);
    }

    /// What some of a stored order's `tickets` ask for, by today's catalog, provided that there is
    /// stock for it.
    pub(crate) fn reselect(
        &self,
        order: &Order,
        tickets: &[Ticket],
    ) -> Result<Selection<'_>, Refusal> {
        let (selection, id) = (self.relocate(order, tickets)?, &tickets[0].offer);
        self.inventory().check_stock(id, &selection, places_for(tickets), self.state.now)?;
        Ok(selection)
    }

    pub(crate) fn relocate(
        &self,
        order: &Order,
        tickets: &[Ticket],
    ) -> Result<Selection<'_>, Refusal> {
        let (inventory, first, now) = (self.inventory(), &tickets[0], self.state.now);
        let holder = order.extra().key_holder.as_ref();
        let located = inventory.catalog().locate(first).and_then(|(offer, legs)| {
            let class =
                offer.class(&first.class).filter(|c| c.is_open_to(order.channel, holder))?;
            offer
                .run()
                .is_none_or(|run| run.serves(legs))
                .then(|| Selection::new(offer, class, legs))
        });
        let located = located.ok_or(Refusal::NotOnSale { opens_at: None })?;
        let located = Selection { changes_seats: order.extra().changes_seats, ..located };
        let institution = holder.filter(|_| order.channel == Channel::Institution);
        let selection =
            inventory.source(&first.offer, located, institution, places_for(tickets), now);
        inventory.check_on_sale(&first.offer, &selection, true, now)?;
        // It showed no code, since it came by an allotment, which now has no room for it.
        let had_allotment = first.claims.iter().any(|claim| claim.allotment.is_some());
        let lost_allotment = had_allotment && selection.allotment.is_none();
        if lost_allotment && Needs::of(&selection.offer, order.channel, now).code {
            return Err(Denial::CodeRequired.into());
        }

        Ok(selection)
    }

    /// Seats released tickets again at their old price: from free stock, unless anybody is before
    /// them, and then from the reserve. Every ride gets places, or none does.
    pub(crate) fn seat_again(&self, order: &mut Order) -> bool {
        if !order.could_be_revived() || !self.can_use_again(order) {
            return false;
        }
        let rides = order.rides().map(|tickets| self.room_for_late(order, tickets));
        let Some(rides) = rides.collect::<Option<Vec<_>>>() else { return false };
        let attendees = order.attendees();
        for (tickets, (selection, from_stock)) in order.tickets.chunks_mut(attendees).zip(rides) {
            self.seat(tickets, &selection);
            // Its journey is today's again.
            let upsets = tickets.iter_mut().filter_map(|t| t.extra.as_mut()?.upset.as_mut());
            upsets.for_each(|upset| upset.times = None);
            let seated = tickets.iter_mut().filter(|ticket| ticket.fare.takes_place());
            let claims = seated.skip(from_stock).flat_map(|ticket| &mut ticket.claims);
            claims.for_each(|claim| claim.allotment = Some(RESERVE.into()));
        }
        true
    }

    /// Whether the codes and the phone that an ended order gave back are still there.
    pub(super) fn can_use_again(&self, order: &Order) -> bool {
        order
            .extra()
            .uses
            .iter()
            .all(|used| used.lasting || self.state.tallies.get(used.key) < used.most)
    }

    /// With how many of the places come from free stock.
    fn room_for_late(&self, order: &Order, tickets: &[Ticket]) -> Option<(Selection<'_>, usize)> {
        let (inventory, selection) = (self.inventory(), self.relocate(order, tickets).ok()?);
        let (offer, people) = (&tickets[0].offer, places_for(tickets));
        let from_stock =
            (1..=people).rfind(|&some| self.is_free_for(offer, &selection, some)).unwrap_or(0);
        let fits = people - from_stock <= inventory.reserve_room(selection.stretch(offer)) as usize
            && people <= inventory.free(selection.stretch(offer)) as usize
            && !self.facts().disruption.is_rebooking(offer)
            && check_people(&self.state, order, tickets, &selection).is_ok();
        fits.then_some((selection, from_stock))
    }

    /// Whether so many can have places now that nobody before them waits for.
    pub(crate) fn is_free_for(&self, offer: &str, selection: &Selection, people: usize) -> bool {
        let (inventory, lines, now) = (self.inventory(), &self.state.lines, self.state.now);
        let way = inventory.way(offer, selection, now);
        // A pause keeps the line from stock that is theirs.
        (way == Ok(Way::Decide) || way == Ok(Way::Queue) && lines.kinds(offer) == 0)
            && lines.first_queued(offer).is_none()
            && !lines.due.contains(offer)
            && inventory.check_stock(offer, selection, people, now).is_ok()
            && self.check_line(offer, selection, people).is_ok()
    }
}

impl Order {
    /// Whether it has expired as a hold, so that late money could still buy its tickets.
    pub(crate) fn could_be_revived(&self) -> bool {
        self.status == Status::Expired
            && !self.is_erased()
            && self.extra().wait.is_none()
            && self.extra().cause != Some(Cause::NotCorrected)
    }
}

/// Gives `tickets` places out of `pool`, which has room for them on every leg.
pub(crate) fn seat_in(pool: Option<&Pool>, tickets: &mut [Ticket], selection: &Selection) {
    describe(tickets, selection);
    let seating = selection.class.capacity.seating().filter(|_| places_for(tickets) > 0);
    let Some(seating) = seating else { return };
    let (picker, run) = (Picker::new(pool, seating, selection.legs), selection.offer.run());
    let takes_place = |ticket: &Ticket| ticket.fare.takes_place();
    let wishes: SmallVec<[_; 8]> = tickets
        .iter()
        .filter(|t| takes_place(t))
        .map(|ticket| ticket.extra().wish.as_ref())
        .collect();
    let (people, seats) = (wishes.len(), picker.seats(&wishes, run.is_none()));
    drop(wishes);
    let seated = tickets.iter_mut().filter(|ticket| takes_place(ticket));
    if let Some(seats) = seats {
        return seated
            .zip(seats)
            .for_each(|(ticket, seat)| ticket.claims[0].seat = Some(seating.label(seat)));
    }
    let party = picker.stretches(people).zip(run);
    let (party, run) = party.expect("the seats that were counted as free can be found");
    for (ticket, stretches) in seated.zip(party) {
        let claims = stretches.into_iter().map(|(seat, legs)| Claim {
            seat: Some(seating.label(seat)),
            calls: Some((run.call_ref(legs.from), run.call_ref(legs.to))),
            ..ticket.claims[0].clone()
        });
        ticket.claims = claims.collect();
    }
}

/// Writes on `tickets` what they are for, but no seats.
pub(super) fn describe(tickets: &mut [Ticket], selection: &Selection) {
    let Selection { offer, class, legs, trip, allotment, .. } = *selection;
    let calls = offer.run().map(|run| (run.call_ref(legs.from), run.call_ref(legs.to)));
    for ticket in tickets {
        let (pool, calls, allotment) = (class.id.clone(), calls.clone(), allotment.cloned());
        ticket.claims = vec![Claim { pool, seat: None, calls, allotment }];
        ticket.class = class.id.clone();
        ticket.allowance = offer.terms().per_person;
        let sold_as = ticket.journey.take().map(|journey| journey.train);
        let train = trip.map(|trip| trip.name.clone()).or(sold_as);
        ticket.journey = offer.run().zip(train).map(|(run, train)| Journey {
            train,
            departs: run.departs(legs),
            arrives: run.arrives(legs),
        });
    }
}
