//! Gives tickets their places: at once, when a stored form's turn comes, and when a late payer
//! is taken back.

use super::set_status;
use crate::Engine;
use crate::command::{Denial, Refusal};
use crate::doors::Needs;
use crate::people::{check_people, check_unpaid};
use crate::records::{Channel, Claim, Journey, Order, Status, Ticket};
use crate::stock::{RESERVE, Selection, Way, pick_seats};
use crate::values::{Amount, Id, Time};

impl Engine {
    /// Makes `order` a hold, or changes nothing. The caller has checked that there is stock.
    pub(crate) fn grant(&self, order: &mut Order, selection: &Selection) -> Result<(), Refusal> {
        let is_free = order.total() == Amount::ZERO;
        check_people(&self.state, order, selection)?;
        if !is_free {
            check_unpaid(&self.state, &self.limits, order, selection)?;
        }
        self.seat(&mut order.tickets, selection);
        set_status(order, if is_free { Status::Paid } else { Status::Held });

        order.pay_by = self.hold_end(order, selection);
        Ok(())
    }

    pub(super) fn hold_end(&self, order: &Order, selection: &Selection) -> Time {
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

    pub(super) fn seat(&self, tickets: &mut [Ticket], selection: &Selection) {
        let Selection { class, legs, .. } = *selection;
        let seats = class.capacity.seating().map(|seating| {
            let pool = self.inventory().pools.get(&tickets[0].offer, &class.id);
            let seats = pick_seats(pool, seating, legs, tickets.len());
            (seating, seats.expect("the seats that were counted as free can be found"))
        });
        describe(tickets, selection, |index| {
            seats.as_ref().map(|(plan, at)| plan.label(at[index]))
        });
    }

    /// What a stored order asks for, by today's catalog, provided that there is stock for it.
    pub(crate) fn reselect(&self, order: &Order) -> Result<Selection<'_>, Refusal> {
        let selection = self.relocate(order)?;
        self.inventory().check_stock(
            &order.tickets[0].offer,
            &selection,
            order.tickets.len(),
            self.state.now,
        )?;
        Ok(selection)
    }

    fn relocate(&self, order: &Order) -> Result<Selection<'_>, Refusal> {
        let (inventory, first, now) = (self.inventory(), &order.tickets[0], self.state.now);
        let located = inventory.catalog().locate(first).and_then(|(offer, legs)| {
            let class = offer.class(&first.class)?;
            offer.run().is_none_or(|run| run.serves(legs)).then_some((offer, class, legs))
        });
        let located = located.ok_or(Refusal::NotOnSale { opens_at: None })?;
        let holder = order.extra().key_holder.as_ref();
        let institution = holder.filter(|_| order.channel == Channel::Institution);
        let selection =
            inventory.source(&first.offer, located, institution, order.tickets.len(), now);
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
    /// them, and then from the reserve.
    pub(crate) fn seat_again(&self, order: &mut Order) -> bool {
        let Ok(selection) = self.relocate(order) else { return false };
        let (inventory, Selection { class, legs, .. }) = (self.inventory(), selection);
        let (offer, people) = (&order.tickets[0].offer, order.tickets.len());
        let from_stock =
            (1..=people).rfind(|&some| self.is_free_for(offer, &selection, some)).unwrap_or(0);
        let has_room = people - from_stock <= inventory.reserve_room(offer, class, legs) as usize
            && people <= inventory.free(offer, class, legs) as usize;
        let mut revived = order.extra().uses.iter().filter(|used| !used.lasting);
        let fits = has_room
            && revived.all(|used| self.state.tallies.get(used.key) < used.most)
            && check_people(&self.state, order, &selection).is_ok();
        if fits {
            self.seat(&mut order.tickets, &selection);
            let claims =
                order.tickets[from_stock..].iter_mut().flat_map(|ticket| &mut ticket.claims);
            claims.for_each(|claim| claim.allotment = Some(RESERVE.into()));
        }
        fits
    }

    /// Whether so many late payers can have places that nobody waits for.
    fn is_free_for(&self, offer: &str, selection: &Selection, people: usize) -> bool {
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

/// Writes on `tickets` what they are for. `seat` gives the label for each.
pub(super) fn describe(
    tickets: &mut [Ticket],
    selection: &Selection,
    seat: impl Fn(usize) -> Option<Id>,
) {
    let Selection { offer, class, legs, trip, allotment, .. } = *selection;
    let calls = offer.run().map(|run| (run.call_ref(legs.from), run.call_ref(legs.to)));
    for (index, ticket) in tickets.iter_mut().enumerate() {
        let (pool, calls, allotment) = (class.id.clone(), calls.clone(), allotment.cloned());
        ticket.claims = vec![Claim { pool, seat: seat(index), calls, allotment }];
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
