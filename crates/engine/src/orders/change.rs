//! Changes paid tickets to another run, date or class. The old places are kept until the new ones
//! are paid for.

use super::Picked;
use super::seat::describe;
use crate::catalog::{Admission, MoneyTerms, Offer, Terms, listing_of};
use crate::command::{Actor, Aim, Change, Refusal};
use crate::doors::Needs;
use crate::people::{
    OtherOrders, check_elsewhere, check_escorts, check_fare_carries, check_hoard,
    check_people_among,
};
use crate::records::{
    Channel, End, Order, Origin, RefundReason, SeatWish, Status, Ticket, TicketState, places_for,
};
use crate::stock::{Inventory, Selection, Way, check_size};
use crate::values::{Amount, Time};
use crate::{Engine, pricing};

/// Each holds places without paying for them.
const MOST_BEGUN: u8 = 10;

/// What a change would make and cost.
#[derive(Debug, PartialEq)]
pub struct ChangeQuote {
    /// Without seats. There are none if the change has been made already.
    pub tickets: Vec<Ticket>,
    /// What is kept of the differences to cheaper tickets.
    pub fee: Amount,
    /// Negative if money goes back.
    pub due: Amount,
}

impl Inventory {
    pub fn quote_change(
        &self,
        order: &Order,
        wish: &Change,
        actor: Actor,
        now: Time,
    ) -> Result<ChangeQuote, Refusal> {
        let (quote, selection) = self.plan_change(order, wish, actor, now)?;
        if !quote.tickets.is_empty() && !order.is_changing_to(&quote.tickets) {
            self.check_change_stock(order, wish, &selection, &quote.tickets, actor, now)?;
        }
        Ok(quote)
    }

    fn plan_change(
        &self,
        order: &Order,
        wish: &Change,
        actor: Actor,
        now: Time,
    ) -> Result<(ChangeQuote, Selection<'_>), Refusal> {
        let selection =
            self.find(Aim { offer: &wish.offer, class: &wish.class, route: wish.route.as_ref() })?;
        let Selection { offer, class, legs, .. } = selection;
        let channel = if actor.is_customer() { order.channel } else { Channel::Clerk };
        if !class.is_open_to(channel, order.extra().key_holder.as_ref()) {
            return Err(Refusal::UnknownClass);
        } else if order.status != Status::Paid {
            return Err(Refusal::TicketNotValid);
        } else if order.has_shipped() {
            return Err(Refusal::Shipped);
        }
        let is_there = |ticket: &Ticket| {
            (&ticket.offer, &ticket.class) == (&wish.offer, &wish.class)
                && offer.legs(ticket.calls()) == Some(legs)
        };
        let mut quote = ChangeQuote { tickets: Vec::new(), fee: Amount::ZERO, due: Amount::ZERO };
        for Picked { index, ticket: old } in order.pick(wish.tickets.as_deref())? {
            // The same request again finds the ticket that the first one made.
            let is_its = |t: &&Ticket| {
                t.state == TicketState::Valid && t.extra().origin.is_some_and(|o| o.ticket == index)
            };
            match old.state {
                TicketState::Valid if is_there(old) => continue,
                TicketState::Valid => old.check_unused()?,
                _ if order.tickets.iter().find(is_its).is_some_and(is_there) => continue,
                _ => return Err(Refusal::TicketNotValid),
            }
            let new = self.successor(order, (index, old), (wish, &selection), actor, now)?;
            let fee = new.extra().origin.map_or(Amount::ZERO, |origin| origin.fee);
            (quote.fee, quote.due) = (quote.fee + fee, quote.due + new.price + fee - old.price);
            quote.tickets.push(new);
        }
        describe(&mut quote.tickets, &selection);
        if quote.tickets.windows(2).any(|pair| pair[0].ride() != pair[1].ride()) {
            return Err(Refusal::SeveralRides);
        }
        let after: Vec<_> = order.staying_with(&quote.tickets).chain(&quote.tickets).collect();
        check_escorts(after.iter().copied())?;
        // A retiming may have broken another connection, which is no reason to refuse this change.
        let ride = quote.tickets.first().map(Ticket::ride);
        let is_near = |ticket: &&Ticket| ride.is_some_and(|ride| ticket.ride().abs_diff(ride) <= 1);
        self.catalog().check_connections(after.into_iter().filter(is_near))?;
        Ok((quote, selection))
    }

    /// What goes back now pays the refund fee, and the rest of that fee goes with the new ticket.
    /// So changing first never makes a refund cheaper than it is at this moment.
    fn successor(
        &self,
        order: &Order,
        (index, old): (u8, &Ticket),
        (wish, to): (&Change, &Selection),
        actor: Actor,
        now: Time,
    ) -> Result<Ticket, Refusal> {
        let (terms, generation) =
            (to.offer.terms(), old.extra().origin.map_or(0, |o| o.generation) + 1);
        let old_terms = self.catalog().terms_of(&old.offer).ok_or(Refusal::TooLate)?;
        let (from, is_free) = (&old_terms.money, self.is_refunded_free(old, now));
        let is_within = listing_of(&old.offer) == listing_of(&wish.offer)
            || from.change_group.is_some() && from.change_group == terms.money.change_group;
        // An application switches post by a new form, which is reviewed afresh.
        let is_alike = order.application().is_none()
            && self.catalog().exam_of(&to.offer).is_none()
            && old_terms.booking.is_delivered == terms.booking.is_delivered;
        if !is_within || !is_alike || terms.currency != order.currency {
            return Err(Refusal::NotInterchangeable);
        }
        if generation > if is_free { MoneyTerms::MOST_CHANGES } else { from.changes } {
            return Err(Refusal::ChangeLimit { most: from.changes });
        }
        if self.catalog().locate(old).is_none_or(|(offer, legs)| offer.starts(legs) <= now) {
            return Err(Refusal::TooLate);
        }
        let attendee = old.attendee(index.into()) as u8;
        check_fare_carries(old, old_terms, (&to.offer, to.class, to.legs))
            .map_err(|why| Refusal::FareNotAllowed { attendee, why })?;
        let own_class = self.catalog().offer(&old.offer).and_then(|offer| offer.class(&old.class));
        if to.class.bounds.for_wheelchairs
            && actor.is_customer()
            && own_class.is_none_or(|own| !own.bounds.for_wheelchairs)
        {
            return Err(Refusal::ForWheelchairs);
        }
        let price = self.price(to.stretch(&wish.offer), old.fare, now).ok_or(Refusal::NoFare)?;
        let (offer, class, state) = (wish.offer.clone(), wish.class.clone(), TicketState::Held);
        let mut new = Ticket {
            offer,
            class,
            state,
            price,
            code_version: 0,
            journey: None,
            extra: None,
            ..old.clone()
        };
        // Or a share off a dear ticket could be turned into a cheap one for nothing.
        let (discount, step) = (old.extra().discount, terms.currency.step());
        pricing::take_off(&mut new, discount.part(price, old.price + discount, step).min(price));
        pricing::write_terms(&mut new, &terms.money);
        let (was, extra) = (old.extra(), new.extra_mut());
        let wish = was.wish.clone().filter(|wish| matches!(wish, SeatWish::Like(_)));
        extra.uses_wheelchair = was.uses_wheelchair.filter(|_| to.class.bounds.for_wheelchairs);
        (extra.wish, extra.fare_ends, extra.onward) = (wish, was.fare_ends, was.onward);

        let (whole_fee, back) =
            (self.refund_fee(old, actor, now)?, (old.price - new.price).max(Amount::ZERO));
        let carried = old
            .extra()
            .origin
            .map_or(Amount::ZERO, |o| o.least_refund_fee.part(back, old.price, step));
        let fee = self
            .ladder_fee(old, back, actor, now)?
            .max(carried)
            .min(whole_fee)
            .max(whole_fee - new.price);
        new.extra_mut().origin = Some(Origin {
            ticket: index,
            attendee,
            generation,
            fee,
            least_refund_fee: whole_fee - fee,
            change: order.bill().changes + 1,
        });
        Ok(new)
    }

    /// A change passes no door that a new form would have to wait at or show something to.
    fn check_change_stock(
        &self,
        order: &Order,
        wish: &Change,
        to: &Selection,
        tickets: &[Ticket],
        actor: Actor,
        now: Time,
    ) -> Result<(), Refusal> {
        self.check_on_sale(&wish.offer, to, false, now)?;
        let channel = if actor.is_customer() { order.channel } else { Channel::Clerk };
        let needs = Needs::of(&to.offer, channel, now);
        let admits_alike = |t: &Ticket| {
            self.catalog().terms_of(&t.offer).is_some_and(|from| is_admitted_alike(from, &to.offer))
        };
        let is_own_offer = order.live_tickets().all(|ticket| ticket.offer == wish.offer);
        let is_barred = needs.pass
            || needs.quiz
            || needs.code
            || needs.phone && !order.extra().phone_verified
            || !order.live_tickets().all(admits_alike)
            || to.offer.terms().caps.per_phone.is_some() && !channel.has_key() && !is_own_offer;
        if is_barred || self.way(&wish.offer, to, now) != Ok(Way::Decide) {
            return Err(Refusal::DoorIsShut);
        }
        let beside = order.staying_with(tickets).filter(|ticket| ticket.offer == wish.offer);
        let prices: Vec<_> = beside.chain(tickets).map(|t| t.price + t.extra().discount).collect();
        check_size(to.offer.terms(), order.channel, prices.into_iter())?;
        self.check_stock(&wish.offer, to, places_for(tickets), now)
    }
}

/// Whether whoever was let in under `from` has been identified as `to` asks.
pub(super) fn is_admitted_alike(from: &Terms, to: &Offer) -> bool {
    let (from, to) = (&from.admission, &to.terms().admission);
    let is_checked = |a: &Admission| a.verified_identity || a.checks_identity;
    from.identify_by.iter().all(|kind| to.identify_by.contains(kind))
        && (is_checked(from) || !is_checked(to))
}

impl Order {
    /// Whether its unpaid change is the one that would make `tickets`.
    fn is_changing_to(&self, tickets: &[Ticket]) -> bool {
        let is_same = |new: &Ticket, (held, origin): (&Ticket, Origin)| {
            (&new.offer, &new.class, new.calls()) == (&held.offer, &held.class, held.calls())
                && new.extra().origin.is_some_and(|wished| wished.ticket == origin.ticket)
        };
        self.bill().closing_until.is_none()
            && self.change_tickets().count() == tickets.len()
            && tickets.iter().all(|new| self.change_tickets().any(|held| is_same(new, held)))
    }

    /// Its valid tickets that none of `new` replaces.
    fn staying_with(&self, new: &[Ticket]) -> impl Iterator<Item = &Ticket> {
        let stays = |&(old, index): &(&Ticket, u8)| {
            old.state == TicketState::Valid
                && new.iter().all(|t| t.extra().origin.is_none_or(|origin| origin.ticket != index))
        };
        self.tickets.iter().zip(0..=u8::MAX).filter(stays).map(|(ticket, _)| ticket)
    }

    pub(crate) fn drop_change(&mut self) {
        let held = self.tickets.iter_mut().filter(|ticket| ticket.is_tentative());
        held.for_each(|ticket| ticket.end(End::Lapsed));
        self.end_closing();
    }

    pub(crate) fn complete_change(&mut self) {
        for index in 0..self.tickets.len() {
            let new = &mut self.tickets[index];
            if let (TicketState::Held, Some(origin)) = (new.state, new.extra().origin) {
                (new.state, new.code_version) = (TicketState::Valid, 1);
                self.tickets[usize::from(origin.ticket)].end(End::Replaced);
            }
        }
    }
}

impl Engine {
    pub(super) fn change_tickets(
        &mut self,
        order: &mut Order,
        wish: &Change,
        actor: Actor,
    ) -> Result<(), Refusal> {
        let (inventory, now) = (self.inventory(), self.state.now);
        let (ChangeQuote { tickets, due, .. }, to) =
            inventory.plan_change(order, wish, actor, now)?;
        if tickets.is_empty() || order.is_changing_to(&tickets) {
            return Ok(());
        }
        if wish.most_due.is_some_and(|most| due > most) {
            return Err(Refusal::CostsMore { amount: due, currency: order.currency });
        }
        if order.bill().changes >= MOST_BEGUN {
            return Err(Refusal::TooManyChanges { most: MOST_BEGUN });
        }
        inventory.check_change_stock(order, wish, &to, &tickets, actor, now)?;
        if self.state.lines.due.contains(&wish.offer) {
            return Err(Refusal::TryAgain);
        }
        self.check_line(&wish.offer, &to, places_for(&tickets))?;
        // Its people are judged as if these tickets were a new order, beside those that stay.
        let staying =
            Order { tickets: order.staying_with(&tickets).cloned().collect(), ..order.clone() };
        let olds = tickets
            .iter()
            .filter_map(|new| order.tickets.get(usize::from(new.extra().origin?.ticket)));
        let starts = olds
            .filter_map(|old| inventory.catalog().locate(old))
            .map(|(offer, legs)| offer.starts(legs));
        let change_by = starts.min();
        let pay_by = self.hold_end(order, &to).min(change_by.unwrap_or(Time::NEVER));
        let mut new = Order { tickets, ..order.clone() };
        let others = OtherOrders::of(&self.state, &new, &new.tickets).with(&staying);
        check_people_among(&self.state, (&new, &new.tickets), &others, &to)?;
        check_elsewhere(&new, &wish.elsewhere)?;
        if due > Amount::ZERO {
            check_hoard(&self.state, order, &new.tickets, &to)?;
        }
        self.seat(&mut new.tickets, &to);

        order.drop_change();
        for ticket in new.tickets {
            match order.tickets.iter_mut().find(|lapsed| lapsed.extra().end == Some(End::Lapsed)) {
                Some(lapsed) => *lapsed = ticket,
                None => order.tickets.push(ticket),
            }
        }
        order.bill_mut().changes += 1;
        (order.pay_by, order.bill_mut().change_by) = (pay_by, change_by);
        if due <= Amount::ZERO {
            order.complete_change();
            order.owe(Amount::ZERO - due, RefundReason::Changed, now);
        }
        self.put_order(order);
        Ok(())
    }
}
