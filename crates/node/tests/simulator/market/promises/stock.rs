//! Nothing is oversold, and those who wait come first.

use std::collections::BTreeMap;

use onsale_engine::catalog::Legs;
use onsale_engine::records::{Order, Status, Ticket};
use onsale_engine::stock::Stretch;

use crate::market::Market;
use crate::model::{Listing, overlap};

impl Market {
    pub(super) fn check_stock(&self) {
        let mut pools = BTreeMap::<_, Vec<_>>::new();
        for ticket in self.orders().flat_map(Order::live_tickets) {
            pools.entry((&ticket.offer, &ticket.class)).or_default().push(ticket);
        }
        let (catalog, now) = (self.inventory().catalog(), self.now());
        for ((offer, class), tickets) in pools {
            let Some(listing) = Listing::find(catalog, offer).filter(|l| now < l.ends) else {
                continue;
            };
            let (class, span) = (listing.class(class).unwrap(), |t| listing.span_of(t).unwrap());
            for (index, ticket) in tickets.iter().enumerate().filter(|(_, t)| t.seat().is_some()) {
                let mut others = tickets[..index].iter().filter(|t| t.seat() == ticket.seat());
                assert!(!others.any(|t| overlap(&span(t), &span(ticket))), "twice: {ticket:?}");
            }
            for leg in 0..listing.legs() {
                let load = tickets.iter().filter(|t| span(t).contains(&leg)).count() as u32;
                assert!(load <= class.capacity.size(), "{offer} {} is oversold", class.id);
                for replica in self.replicas() {
                    let legs = Legs { from: leg as u16, to: leg as u16 + 1 };
                    let listed = catalog.offer(offer).unwrap();
                    let counts =
                        replica.published.counts(Stretch::new(offer, &listed, class, legs), now);
                    assert_eq!(
                        counts.held + counts.sold,
                        load,
                        "{offer} {} as published",
                        class.id
                    );
                }
            }
        }
    }

    /// Only shows have lines here, so whoever still waits is short of any place that is given.
    pub(super) fn check_line_goes_first(&mut self, versions: &[(Option<Order>, Order)]) {
        let is_unchanged = |order: &Order| versions.iter().all(|(_, o)| o.serial != order.serial);
        let waiting = self.orders().filter(|o| o.status == Status::Waiting && is_unchanged(o));
        let waiting: Vec<_> = waiting.map(|order| &order.tickets[0]).collect();
        let is_awaited =
            |t: &Ticket| waiting.iter().any(|w| (&w.offer, &w.class) == (&t.offer, &t.class));
        for (earlier, order) in versions {
            let was_in_line = earlier.as_ref().is_some_and(|earlier| earlier.status.is_undecided());
            for (index, ticket) in order.tickets.iter().enumerate() {
                let was = earlier.as_ref().and_then(|earlier| earlier.tickets.get(index));
                let is_kept = was.is_some_and(|was| {
                    was.is_live() && (&was.offer, &was.claims) == (&ticket.offer, &ticket.claims)
                });
                let is_new = ticket.is_live() && !is_kept && ticket.claims[0].allotment.is_none();
                assert!(was_in_line || !is_new || !is_awaited(ticket), "past the line: {order:#?}");
            }
        }
        let (catalog, now) = (self.inventory().catalog(), self.sale.journal.time);
        for order in self.orders().filter(|order| order.status == Status::Waiting) {
            let Ticket { offer: id, class, .. } = &order.tickets[0];
            let offer = catalog.offer(id).unwrap();
            let stretch = Stretch::new(id, &offer, offer.class(class).unwrap(), Legs::ONLY);
            let is_short =
                (self.inventory().available(stretch, now) as usize) < order.tickets.len();
            let is_behind = self.orders().any(|other| {
                other.turn().is_some()
                    && other.turn() < order.turn()
                    && other.tickets[0].is_beside(&order.tickets[0])
            });
            let is_called_off = self.inventory().facts.is_called_off(id);
            assert!(is_short || is_behind || is_called_off, "not served: {order:#?}");
        }
    }
}
