//! Gives tickets their places: at once, when a stored form's turn comes, and when a late payer
//! is taken back.

use super::set_status;
use crate::Engine;
use crate::command::{Denial, Refusal};
use crate::doors::Needs;
use crate::people::{check_people, check_unpaid};
use crate::records::{Channel, Claim, Journey, Order, Status, Ticket};
use crate::stock::{Selection, Way, check_on_sale, pick_seats};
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

        let (offer, terms) = (selection.offer, selection.offer.terms());
        let own_hold =
            terms.wholesale.hold_seconds.filter(|_| order.channel == Channel::Institution);
        // Nobody should be asked to pay for a train that has left.
        let departs = offer.run().map_or(Time::NEVER, |run| run.departs(selection.legs));
        order.pay_by = self
            .state
            .now
            .max(self.holds_from)
            .plus(own_hold.unwrap_or(terms.hold_seconds))
            .min(departs);
        Ok(())
    }

    fn seat(&self, tickets: &mut [Ticket], selection: &Selection) {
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
        check_on_sale(&selection, true, now)?;
        // It showed no code, since it came by an allotment, which now has no room for it.
        let had_allotment = first.claims.iter().any(|claim| claim.allotment.is_some());
        let lost_allotment = had_allotment && selection.allotment.is_none();
        if lost_allotment && Needs::of(&selection.offer, order.channel, now).code {
            return Err(Denial::CodeRequired.into());
        }
        inventory.check_stock(&first.offer, &selection, order.tickets.len(), now)?;
        Ok(selection)
    }

    /// Seats released tickets again at their old price, unless anybody is before them.
    pub(super) fn seat_again(&self, order: &mut Order) -> bool {
        let (offer, lines) = (&order.tickets[0].offer, &self.state.lines);
        let selection = self.reselect(order).ok().filter(|selection| {
            let way = self.inventory().way(offer, selection, self.state.now);
            // A pause keeps the line from stock that is theirs.
            (way == Ok(Way::Decide) || way == Ok(Way::Queue) && lines.kinds(offer) == 0)
                && lines.first_queued(offer).is_none()
                && !lines.due.contains(offer)
                && self.check_line(offer, selection, order.tickets.len()).is_ok()
                && check_people(&self.state, order, selection).is_ok()
        });
        let revived = order.extra().uses.iter().filter(|used| !used.lasting);
        let has_uses = revived.into_iter().all(|used| self.state.tallies.get(used.key) < used.most);
        selection.filter(|_| has_uses).map(|to| self.seat(&mut order.tickets, &to)).is_some()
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
