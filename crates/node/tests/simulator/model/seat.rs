//! Gives an order its places, and judges the engine's choice of seats.

use onsale_engine::Refusal;
use onsale_engine::records::{Channel, Claim, Journey, Order, Status};
use onsale_engine::stock::Way;
use onsale_engine::values::Id;

use super::choice::Choice;
use super::stock::{CLOSENESS, RESERVE, Stock, best_closeness, seat_of};
use super::{Model, set_status, total};
use crate::journal::History;

impl Model {
    pub(super) fn may_grant(&self, order: &Order, choice: &Choice) -> Result<(), Refusal> {
        self.check_people(choice, order, None)?;
        if total(order) > 0 { self.check_unpaid(choice, order) } else { Ok(()) }
    }

    pub(super) fn grant(
        &mut self,
        order: &mut Order,
        choice: &Choice,
        journal: &History,
    ) -> Result<(), Refusal> {
        self.may_grant(order, choice)?;
        self.seat(order, choice, journal);
        set_status(order, if total(order) == 0 { Status::Paid } else { Status::Held });
        let terms = choice.listing.terms;
        self.coverage.note_if(self.now < self.holds_from, "whole hold though backdated");
        order.pay_by = self.now.max(self.holds_from).plus(
            match (order.channel, terms.wholesale.hold_seconds) {
                (Channel::Institution, Some(seconds)) => seconds,
                _ => terms.hold_seconds,
            },
        );
        if choice.listing.run.is_some() {
            order.pay_by = order.pay_by.min(choice.listing.starts(&choice.span));
        }
        if choice.allotment.is_some() {
            self.coverage.note_on(order, "sold from an allotment");
        }
        Ok(())
    }

    /// A late payer gets the places that a newcomer would, were there no pause, and the rest from
    /// the reserve.
    pub(super) fn seat_again(&mut self, order: &mut Order, journal: &History) -> Option<()> {
        let catalog = self.catalog.clone();
        let choice = self.find_again(&catalog, order).ok()?;
        let is_free = |&people: &usize| self.is_free_for(&Choice { people, ..choice.clone() });
        let from_stock = (1..=choice.people).rfind(is_free).unwrap_or(0);
        let is_used_up =
            order.extra().uses.iter().any(|u| !u.lasting && self.count_uses(u.key) >= u.most);
        self.check_people(&choice, order, None).ok()?;
        if is_used_up
            || !self.stock_for(&choice).fits_with_reserve(&choice.span, choice.people, from_stock)
        {
            return None;
        }
        self.seat(order, &choice, journal);
        let upsets = order.tickets.iter_mut().filter_map(|t| t.extra.as_mut()?.upset.as_mut());
        upsets.for_each(|upset| upset.times = None);
        for ticket in &mut order.tickets[from_stock..] {
            ticket.claims[0].allotment = Some(RESERVE.into());
            self.coverage.note("seated from the reserve");
        }
        Some(())
    }

    fn is_free_for(&mut self, choice: &Choice) -> bool {
        let Ok(way) = self.check_stock(choice).and(self.way(choice)) else { return false };
        let is_behind = match way {
            Way::Enter => true,
            Way::Queue => self.queue(&choice.offer).len() + self.waiting(&choice.offer).len() > 0,
            Way::Decide => self.check_line(choice).is_err(),
        };
        self.coverage.note_if(is_behind, "late payer behind others");
        !is_behind
    }

    fn seat(&mut self, order: &mut Order, choice: &Choice, journal: &History) {
        let chosen = journal.orders.get(&order.serial);
        let chosen = chosen.unwrap_or_else(|| panic!("the engine did not place {order:?}"));
        let stock = self.stock_for(choice);
        let seats = chosen.tickets.iter().filter_map(seat_of).filter(|_| stock.seats.is_some());
        let labels: Vec<_> = seats.collect();
        self.judge_seats(&labels, choice, &stock);
        describe(order, choice, &labels);
        let revisits = order.tickets[0].calls().is_some_and(|(from, to)| from.visit + to.visit > 0);
        self.coverage.note_if(revisits, "seated at a second visit");
    }

    fn judge_seats(&mut self, labels: &[&Id], choice: &Choice, stock: &Stock) {
        let (people, span) = (choice.people, &choice.span);
        let Some(free) = stock.free_seats(span) else { return };
        let given: Vec<_> = free.iter().filter(|s| labels.contains(&&s.label)).cloned().collect();
        assert_eq!(given.len(), people, "{labels:?} are not that many free seats");
        let closeness = best_closeness(&given, people);
        let is_best = closeness == best_closeness(&free, people);
        assert!(is_best || self.steers_seats(choice), "closer than {labels:?}: {free:?}");

        let is_reused = stock.taken.iter().flat_map(|t| &t.seat).any(|seat| labels.contains(&seat));
        self.coverage.note_if(people > 1, CLOSENESS[closeness]);
        self.coverage.note_if(is_reused, "seat reused on other legs");
        self.coverage.note_if(span.end > 64, "seated past leg 64");
        self.coverage.note_if(given[people - 1].index >= 64, "seated past seat 64");
    }
}

pub fn describe(order: &mut Order, choice: &Choice, seats: &[&Id]) {
    let Choice { listing, class, span, train, allotment, .. } = choice;
    let run = listing.run.as_ref();
    let calls = run.map(|run| (run.name_call(span.start), run.name_call(span.end)));
    for (index, ticket) in order.tickets.iter_mut().enumerate() {
        let (pool, seat) = (class.id.clone(), seats.get(index).map(|&seat| seat.clone()));
        ticket.claims =
            vec![Claim { pool, seat, calls: calls.clone(), allotment: allotment.clone() }];
        ticket.allowance = listing.terms.per_person;
        ticket.journey = run.zip(train.clone()).map(|(run, train)| {
            let (departs, arrives) = run.times(span);
            Journey { train, departs, arrives }
        });
    }
}
