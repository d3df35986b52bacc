//! Gives tickets their places, when they are first sold and when a late payer is taken back.

use smallvec::SmallVec;

use crate::Engine;
use crate::command::Refusal;
use crate::people::check_people;
use crate::records::{Claim, Journey, Ticket};
use crate::stock::{Selection, pick_seats};

impl Engine {
    /// Seats all of `tickets` or none. The caller has checked that there is stock for them.
    pub(super) fn seat(
        &self,
        tickets: &mut [Ticket],
        selection: &Selection,
    ) -> Result<(), Refusal> {
        let Selection { offer, class, legs, trip } = *selection;
        let offer_id = &tickets[0].offer;
        let people: SmallVec<[_; 5]> = tickets.iter().map(|ticket| ticket.person).collect();
        check_people(&self.state, offer_id, selection, &people)?;

        let seats = class.capacity.seating().map(|seating| {
            let pool = self.state.claims.inventory.pools.get(offer_id, &class.id);
            let seats = pick_seats(pool, seating, legs, people.len());
            (seating, seats.expect("the seats that were counted as free can be found"))
        });
        let calls = offer.run().map(|run| (run.call_ref(legs.from), run.call_ref(legs.to)));
        for (index, ticket) in tickets.iter_mut().enumerate() {
            let seat = seats.as_ref().map(|(seating, seats)| seating.label(seats[index]));
            ticket.claims = vec![Claim { pool: class.id.clone(), seat, calls: calls.clone() }];
            ticket.allowance = offer.terms().per_person;
            let sold_as = ticket.journey.take().map(|journey| journey.train);
            let train = trip.map(|trip| trip.name.clone()).or(sold_as);
            ticket.journey = offer.run().zip(train).map(|(run, train)| Journey {
                train,
                departs: run.departs(legs),
                arrives: run.arrives(legs),
            });
        }
        Ok(())
    }

    /// Seats released tickets again at their old price, under the rules for a newcomer.
    pub(super) fn seat_again(&self, tickets: &mut [Ticket]) -> bool {
        let inventory = &self.state.claims.inventory;
        let first = &tickets[0];
        let selection = inventory.catalog().locate(first).and_then(|(offer, legs)| {
            let served = offer.run().is_none_or(|run| run.serves(legs));
            let selection =
                Selection { offer, class: offer.class(&first.class)?, legs, trip: None };
            let stock =
                inventory.check_stock(&first.offer, &selection, tickets.len(), self.state.now);
            (served && stock.is_ok()).then_some(selection)
        });
        selection.is_some_and(|selection| self.seat(tickets, &selection).is_ok())
    }
}
