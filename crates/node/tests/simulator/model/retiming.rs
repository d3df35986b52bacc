//! A catalog that moves an event or a train gives notice, and the next step tells the holders.

use onsale_engine::catalog::{Catalog, listing_of};
use onsale_engine::records::{Notice, Order, Ticket, Upset, Why};
use onsale_engine::values::Time;

use super::staff::covers;
use super::{Listing, Model};
use crate::journal::History;

/// An event's start twice, or a departure and an arrival.
fn times(catalog: &Catalog, ticket: &Ticket) -> Option<(Time, Time)> {
    let listing = Listing::find(catalog, &ticket.offer)?;
    let span = listing.span_of(ticket)?;
    Some(
        listing
            .run
            .as_ref()
            .map_or((listing.starts(&span), listing.starts(&span)), |run| run.times(&span)),
    )
}

impl Model {
    /// The engine numbers the notices, and may give some that concern nobody.
    pub(super) fn take_notices(&mut self, new: &Catalog, journal: &History) {
        self.notices = journal.disruption.notices.clone();
        for (known, ticket) in self.live_tickets().filter(|(known, _)| known.in_memory) {
            let is_counted = !self.outgrown.contains(&(ticket.offer.clone(), ticket.class.clone()));
            if is_counted
                && let [Some(old), Some(new)] = [&*self.catalog, new].map(|c| times(c, ticket))
            {
                let is_noticed = self.notice_for(&known.order).is_some();
                assert!(old == new || is_noticed, "no notice for {}", listing_of(&ticket.offer));
                assert!(old != new || !is_noticed || ticket.journey.is_some(), "a false alarm");
            }
        }
    }

    pub(super) fn notice_for(&self, order: &Order) -> Option<&Notice> {
        self.notices.iter().find(|notice| {
            order.serial <= notice.last && covers(&notice.target, &order.tickets[0].offer)
        })
    }

    pub(super) fn tell_of_retimings(&mut self) {
        let live = self.orders.iter().filter(|known| known.in_memory && known.is_live());
        let told = live.filter_map(|k| Some((self.notice_for(&k.order)?.number, k.order.clone())));
        for (number, mut order) in told.collect::<Vec<_>>() {
            let first = &order.tickets[0];
            let is_open =
                Listing::find(&self.catalog, &first.offer).is_some_and(|l| self.now < l.ends);
            let Some(today) = times(&self.catalog, first).filter(|_| is_open) else { continue };
            let sold = first.journey.as_ref().map(|sold| (sold.departs, sold.arrives));
            if first.extra().upset.and_then(|upset| upset.times).or(sold) != Some(today) {
                let (free_until, times) = (Some(Time::NEVER), sold.and(Some(today)));
                for ticket in &mut order.tickets {
                    ticket.extra.get_or_insert_default().upset =
                        Some(Upset { number, why: Why::Retimed, free_until, times });
                }
                self.coverage.note_on(&order, "told of a retiming");
                self.store(order);
            }
        }
        self.notices.clear();
    }
}
