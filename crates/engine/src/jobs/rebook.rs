//! Tickets whose places a new catalog has taken away get others, or their money back.

use crate::Engine;
use crate::catalog::{Class, Legs, Offer};
use crate::orders::seat_in;
use crate::pricing;
use crate::records::{Cause, Disruption, Order, Ticket, TicketState, Why};
use crate::state::{Spot, tenure_of};
use crate::stock::{Pool, Selection, Stretch};

enum Fate {
    Stays,
    /// The tickets with these indexes are now as given.
    Moves(Vec<(usize, Ticket)>),
    Refund(Vec<usize>),
}

impl Engine {
    pub(super) fn rebook(&mut self, order: &mut Order, job: &mut Disruption) {
        for index in 0..order.tickets.len() {
            let first = &order.tickets[index];
            let is_with = |other: &Ticket| other.state == first.state && other.is_beside(first);
            if !first.is_live()
                || !job.is_rebooking(&first.offer)
                || order.tickets[..index].iter().any(is_with)
            {
                continue;
            }
            let party: Vec<_> =
                (index..order.tickets.len()).filter(|&at| is_with(&order.tickets[at])).collect();
            match self.fate(order, party, job) {
                Fate::Stays => continue,
                // Its buyer still has the tickets that it would replace.
                _ if first.is_tentative() => order.drop_change(),
                Fate::Moves(moved) => {
                    job.reseated += moved.len() as u32;
                    for (at, mut ticket) in moved {
                        ticket.code_version += u16::from(ticket.state == TicketState::Valid);
                        ticket.upset(Why::Reseated, self.free_until(&ticket)).number = job.number;
                        order.tickets[at] = ticket;
                    }
                }
                Fate::Refund(lost) => {
                    job.refunded += lost.len() as u32;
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
        // An infant goes where its adult goes.
        let has_infant = party.iter().any(|&at| !order.tickets[at].fare.takes_place());
        let moving: Vec<_> = party.into_iter().filter(|at| has_infant || has_lost(at)).collect();
        let mut tickets: Vec<_> = moving.iter().map(|&at| order.tickets[at].clone()).collect();
        let people = crate::records::places_for(&tickets) as u32;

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
        let better = || self.better_class((&offer, legs), first, people, short);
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
            (ticket.class, ticket.journey, ticket.allowance) =
                (to.id.clone(), was.journey.clone(), was.allowance);
        }
        Fate::Moves(moving.into_iter().zip(tickets).collect())
    }

    /// The cheapest of the dearer classes that has room for `people`. Together they must have room
    /// for all whom the class is `short` of, since those bought earlier.
    fn better_class<'a>(
        &self,
        (offer, legs): (&'a Offer<'a>, Legs),
        ticket: &'a Ticket,
        people: u32,
        short: u32,
    ) -> Option<&'a Class> {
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
        let others = offer.classes().iter().filter(|class| {
            class.id != ticket.class
                && class.bounds.kept_for.is_none()
                && !class.bounds.for_wheelchairs
        });
        let priced =
            others.filter_map(|class| Some((full(class)?, class, inventory.free(stretch(class)))));
        let better: Vec<_> = priced.filter(|&(price, class, _)| is_as_good(class, price)).collect();
        let has_room =
            better.iter().map(|&(.., room)| u64::from(room)).sum::<u64>() >= short.into();
        let fitting = better.into_iter().filter(|&(.., room)| has_room && room >= people);
        fitting.min_by_key(|&(price, ..)| price).map(|(_, class, _)| class)
    }
}
