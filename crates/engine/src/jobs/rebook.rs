//! Tickets whose places a new catalog has taken away get others, or their money back.

use crate::Engine;
use crate::catalog::{Class, Legs, Offer};
use crate::orders::seat_in;
use crate::pricing;
use crate::records::{Cause, Claim, Disruption, Order, Ticket, TicketState, Why, places_for};
use crate::state::{Spot, tenure_of};
use crate::stock::{Pool, Selection, Stretch};

enum Fate {
    Stays,
    /// The tickets with these indexes are now as given.
    Moves(Vec<(usize, Ticket)>),
    Refund(Vec<usize>),
}

/// Whether `tickets` may be moved into `class` at all.
fn suits(class: &Class, tickets: &[Ticket]) -> bool {
    let has_wheelchair = tickets.iter().any(|ticket| ticket.extra().uses_wheelchair.is_some());
    class.bounds.kept_for.is_none() && class.bounds.for_wheelchairs == has_wheelchair
}

impl Engine {
    pub(super) fn rebook(&mut self, order: &mut Order, job: &mut Disruption) {
        // Found beforehand, since a party that has been moved may look like another.
        let mut parties = Vec::<Vec<usize>>::new();
        for (index, ticket) in order
            .tickets
            .iter()
            .enumerate()
            .filter(|(_, t)| t.is_live() && job.is_rebooking(&t.offer))
        {
            let is_with = |other: &Ticket| other.state == ticket.state && other.is_beside(ticket);
            match parties.iter_mut().find(|party| is_with(&order.tickets[party[0]])) {
                Some(party) => party.push(index),
                None => parties.push(vec![index]),
            }
        }
        for party in parties {
            let first = &order.tickets[party[0]];
            if !first.is_live() {
                continue;
            }
            match self.fate(order, party, job) {
                Fate::Stays => continue,
                // Its buyer still has the tickets that it would replace.
                _ if first.is_tentative() => order.drop_change(),
                Fate::Moves(moved) => {
                    job.reseated +=
                        moved.iter().filter(|(_, t)| t.fare.takes_place()).count() as u32;
                    for (at, mut ticket) in moved {
                        if ticket.seat().is_none()
                            || ticket.claims.len() > 1
                            || order.tickets[at].claims.len() > 1
                            || ticket.seat() != order.tickets[at].seat()
                        {
                            ticket.code_version += u16::from(ticket.state == TicketState::Valid);
                            ticket.upset(Why::Reseated, self.free_until(&ticket)).number =
                                job.number;
                        }
                        order.tickets[at] = ticket;
                    }
                }
                Fate::Refund(lost) => {
                    job.refunded +=
                        lost.iter().filter(|&&at| order.tickets[at].fare.takes_place()).count()
                            as u32;
                    self.take_back(order, Cause::PlaceWithdrawn, |at, _| lost.contains(&at));
                    continue;
                }
            }
            self.put_order(order);
        }
    }

    /// `party` has the indexes of an order's tickets for one trip and class.
    fn fate(&self, order: &Order, party: Vec<usize>, job: &Disruption) -> Fate {
        let (inventory, first) = (self.inventory(), &order.tickets[party[0]]);
        let offer = inventory.catalog().offer(&first.offer);
        let was_over = offer.map_or_else(
            || first.told_times().is_none_or(|(departs, _)| departs <= job.at),
            |offer| offer.ends() <= job.at,
        );
        if was_over || self.facts().is_called_off(&first.offer) {
            return Fate::Stays;
        }
        let served = inventory.catalog().locate(first);
        let Some((offer, legs)) =
            served.filter(|(offer, legs)| offer.run().is_none_or(|run| run.serves(*legs)))
        else {
            return Fate::Refund(party);
        };
        let class = offer.class(&first.class);
        let pool = inventory.pools.get(&first.offer, &first.class);
        let is_overfull = class.zip(pool).is_some_and(|(class, pool)| {
            class.capacity.seating().is_none() && pool.peak_load(legs) > class.capacity.size()
        });
        let has_lost = |at: &usize| {
            is_overfull
                || order.tickets[*at].places().iter().any(|claim| Spot::of(claim, &offer).is_none())
        };
        if !party.iter().any(has_lost) {
            return Fate::Stays;
        }
        // An infant goes where its adult goes, and a companion where the wheelchair does.
        let stays_together = party
            .iter()
            .map(|&at| &order.tickets[at])
            .any(|t| !t.fare.takes_place() || t.extra().uses_wheelchair.is_some());
        let moving: Vec<_> =
            party.into_iter().filter(|at| stays_together || has_lost(at)).collect();
        let mut tickets: Vec<_> = moving.iter().map(|&at| order.tickets[at].clone()).collect();
        let people = places_for(&tickets) as u32;

        if let Some(to) = self.class_with_seats((&offer, legs), &tickets) {
            for ticket in &mut tickets {
                (ticket.class, ticket.claims[0].pool, ticket.claims[0].allotment) =
                    (to.id.clone(), to.id.clone(), None);
            }
            return Fate::Moves(moving.into_iter().zip(tickets).collect());
        }
        let mut rest = pool.cloned().unwrap_or_else(|| Pool::new(offer.all_legs()));
        for (ticket, claim) in
            tickets.iter().flat_map(|t| t.places().iter().map(move |claim| (t, claim)))
        {
            if let Some((spot, tenure)) =
                Spot::or_seatless(claim, &offer).zip(tenure_of(order, ticket))
            {
                let _ = rest.release(spot.seat, spot.legs, tenure);
            }
        }
        let short = class.map_or(people, |class| {
            (rest.peak_load(legs) + people).saturating_sub(class.capacity.size())
        });
        let better = || self.better_class((&offer, legs), &tickets, short);
        let Some(to) = class.filter(|_| short == 0).or_else(better) else {
            return Fate::Refund(moving);
        };
        let pool = if to.id == first.class {
            Some(&rest)
        } else {
            inventory.pools.get(&first.offer, &to.id)
        };

        let allotted = first.claims[0].allotment.as_ref().filter(|_| to.id == first.class);
        seat_in(
            pool,
            &mut tickets,
            &Selection { allotment: allotted, ..Selection::new(offer, to, legs) },
        );
        for (ticket, &at) in tickets.iter_mut().zip(&moving) {
            let was = &order.tickets[at];
            (ticket.journey, ticket.allowance) = (was.journey.clone(), was.allowance);
        }
        Fate::Moves(moving.into_iter().zip(tickets).collect())
    }

    /// The class that the very seats of `tickets` now belong to, if they can stay in them.
    fn class_with_seats<'a>(
        &self,
        (offer, legs): (&Offer<'a>, Legs),
        tickets: &[Ticket],
    ) -> Option<&'a Class> {
        let (inventory, first) = (self.inventory(), &tickets[0]);
        offer
            .classes()
            .iter()
            .filter(|class| class.id != first.class && suits(class, tickets))
            .find(|class| {
                let pool = inventory.pools.get(&first.offer, &class.id);
                let is_there = |claim: &Claim| {
                    let seat = class
                        .capacity
                        .seating()
                        .zip(claim.seat.as_ref())
                        .and_then(|(s, label)| s.seat(label));
                    seat.is_some_and(|seat| pool.is_none_or(|pool| pool.is_free(seat, legs)))
                };
                let (stretch, people) =
                    (Stretch::new(&first.offer, offer, class, legs), places_for(tickets) as u32);
                tickets
                    .iter()
                    .all(|ticket| ticket.claims.len() == 1 && ticket.places().iter().all(is_there))
                    && inventory.free_for_move(stretch, &first.class, people) >= people
            })
    }

    /// The cheapest of the dearer classes that has room for `tickets`. Together they must have room
    /// for all whom the class is `short` of, since those bought earlier.
    fn better_class<'a>(
        &self,
        (offer, legs): (&Offer<'a>, Legs),
        tickets: &[Ticket],
        short: u32,
    ) -> Option<&'a Class> {
        let (ticket, people) =
            (tickets.iter().find(|t| t.fare.takes_place())?, places_for(tickets) as u32);
        let (inventory, own) = (self.inventory(), offer.class(&ticket.class));
        if own.is_some_and(|own| own.bounds.for_wheelchairs) {
            return None;
        }
        let stretch = |class| Stretch {
            changes_seats: true,
            ..Stretch::new(&ticket.offer, offer, class, legs)
        };
        let full = |class| inventory.full_price(stretch(class), self.state.now);
        let is_as_good = |class: &Class, price| match own.and_then(full) {
            Some(own) => price >= own,
            None => {
                pricing::reduced(offer, class, price, ticket.fare)
                    >= ticket.price + ticket.extra().discount
            }
        };
        let others = offer
            .classes()
            .iter()
            .filter(|class| class.id != ticket.class && suits(class, tickets));
        let priced = others.filter_map(|class| {
            Some((
                full(class)?,
                class,
                inventory.free_for_move(stretch(class), &ticket.class, people),
            ))
        });
        let better: Vec<_> = priced.filter(|&(price, class, _)| is_as_good(class, price)).collect();
        let has_room =
            better.iter().map(|&(.., room)| u64::from(room)).sum::<u64>() >= short.into();
        let fitting = better.into_iter().filter(|&(.., room)| has_room && room >= people);
        fitting.min_by_key(|&(price, ..)| price).map(|(_, class, _)| class)
    }
}
