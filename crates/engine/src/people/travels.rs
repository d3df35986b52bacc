//! When people are on trains. Nobody can be on two at once, whoever sells them.

use minicbor::{Decode, Encode};

use crate::Engine;
use crate::catalog::Catalog;
use crate::records::{Order, Ticket};
use crate::values::{KeyedHash, Serial, Time};

#[derive(Clone, Copy, Debug, PartialEq, Encode, Decode)]
pub struct Travel {
    #[n(0)]
    pub person: KeyedHash,
    #[n(1)]
    pub order: Serial,
    #[n(2)]
    pub departs: Time,
    #[n(3)]
    pub arrives: Time,
    /// Whether its order has been flagged for a conflict.
    #[n(4)]
    pub is_flagged: bool,
}

impl Travel {
    /// Changing trains takes no time.
    pub fn overlaps(&self, person: KeyedHash, (departs, arrives): (Time, Time)) -> bool {
        self.person == person && self.departs < arrives && departs < self.arrives
    }
}

/// When a ticket's holder is on the train: as it was sold, and by today's timetable.
pub(super) fn travels_on(
    order: &Order,
    ticket: &Ticket,
    catalog: &Catalog,
) -> impl Iterator<Item = Travel> + use<> {
    let sold = ticket.sold_times();
    let today = catalog.locate(ticket).and_then(|(offer, legs)| offer.travel_times(legs));
    let (person, is_flagged, order) = (ticket.person, order.extra().has_conflict, order.serial);
    let times = sold.into_iter().chain(today.filter(|_| today != sold));
    times.map(move |(departs, arrives)| Travel { person, order, departs, arrives, is_flagged })
}

impl Engine {
    pub(crate) fn travels(&self, people: &[KeyedHash]) -> Vec<Travel> {
        let (catalog, mut travels) = (self.inventory().catalog(), Vec::new());
        for &person in people {
            for order in self.state.orders_of(person, Serial::NONE) {
                let tickets = order.live_tickets().filter(|ticket| ticket.person == person);
                travels.extend(tickets.flat_map(|ticket| travels_on(&order, ticket, catalog)));
            }
        }
        travels
    }

    pub(crate) fn flag_conflict(&mut self, order: &mut Order) {
        if !order.extra().has_conflict {
            order.extra_mut().has_conflict = true;
            self.put_order(order);
        }
    }
}
