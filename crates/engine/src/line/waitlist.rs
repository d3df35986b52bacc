//! An entry on the waitlist: it prepays its dearest option, and is filled whole or gets it all back.

use crate::Engine;
use crate::catalog::Catalog;
use crate::command::Refusal;
use crate::orders::set_status;
use crate::people::{
    OtherOrders, check_contact, check_people, check_people_among, check_unpaid_entries,
    check_waiting,
};
use crate::records::{
    Cause, Order, Refund, RefundReason, Status, Ticket, Wait, WaitOption, Why, places_for,
};
use crate::stock::{Selection, Way};
use crate::values::{Amount, Time};

impl Order {
    fn wait_mut(&mut self) -> &mut Wait {
        self.extra_mut().wait.as_mut().expect("it was checked to be an entry")
    }

    fn take_up(&mut self, option: &WaitOption) {
        self.tickets = option.tickets.clone();
        if self.bill.is_some()
            || option.booking_fee > Amount::ZERO
            || option.fee_tax != Default::default()
        {
            let bill = self.bill_mut();
            (bill.booking_fee, bill.fee_tax) = (option.booking_fee, option.fee_tax);
        }
    }

    fn take_up_dearest(&mut self) {
        let dearest =
            self.wait_mut().options.iter().rev().max_by_key(|option| option.total()).cloned();
        dearest.inspect(|option| self.take_up(option));
    }

    /// Ends its wait, if it has one, and owes what it has prepaid beyond `kept`.
    pub(crate) fn end_wait(&mut self, kept: Amount, now: Time) {
        let (back, paid_by) =
            (self.prepaid() - kept, self.live_wait().and_then(|wait| wait.paid_by));
        if let Some(attempt) = paid_by.filter(|_| back > Amount::ZERO) {
            let refund = Refund::new(back, RefundReason::Waitlist, now);
            self.payments[usize::from(attempt)].refunds.push(refund);
        }
        if self.extra().wait.is_some() {
            self.wait_mut().options = Vec::new();
        }
    }
}

impl Catalog {
    /// When the last of what an order waits for ends. None if nothing of it is listed.
    pub(crate) fn cut_off(&self, order: &Order) -> Option<Time> {
        let located = order.awaited().filter_map(|tickets| self.locate(&tickets[0]));
        let closes = located.map(|(offer, legs)| offer.closes(legs)).max()?;
        Some(
            order.live_wait().and_then(|wait| wait.until).map_or(closes, |until| until.min(closes)),
        )
    }
}

impl Engine {
    /// Decides a form that is willing to wait: it gets a hold on the first of its options that a
    /// newcomer can have, or else has still to prepay.
    pub(crate) fn grant_or_wait(&self, order: &mut Order) -> Result<(), Refusal> {
        let (inventory, now) = (self.inventory(), self.state.now);
        let mut wait = order.extra_mut().wait.take().expect("it was checked to have options");
        let (mut first_refusal, mut hold_end) = (None, Time::NEVER);
        let others = OtherOrders::of(&self.state, order, &wait.options[0].tickets);
        for option in std::mem::take(&mut wait.options) {
            let (tickets, id) = (&option.tickets, &option.tickets[0].offer);
            let usable = self.relocate(order, tickets).and_then(|selection| {
                check_people_among(&self.state, (order, tickets), &others, &selection)?;
                match places_for(tickets) <= selection.class.capacity.size() as usize {
                    true => Ok(selection),
                    false => Err(inventory.sold_out(id, &selection, now)),
                }
            });
            let selection = match usable {
                Ok(selection) => selection,
                Err(refusal) => {
                    first_refusal = first_refusal.or(Some(refusal));
                    continue;
                }
            };
            if inventory.way(id, &selection, now) == Ok(Way::Decide)
                && inventory.check_stock(id, &selection, places_for(tickets), now).is_ok()
                && self.check_line(id, &selection, places_for(tickets)).is_ok()
            {
                order.take_up(&option);
                return self.grant(order, &[selection]);
            }
            // A stored form can be decided after its cut-off.
            if wait.until.is_some_and(|until| until <= now) {
                first_refusal = first_refusal.or(Some(inventory.sold_out(id, &selection, now)));
                continue;
            }
            if wait.options.is_empty() {
                hold_end = self.hold_end(order, &selection);
            }
            wait.options.push(option);
        }
        if wait.options.is_empty() {
            return Err(first_refusal.expect("a form has an option"));
        }
        check_waiting(&others, &wait.options)?;
        check_contact(&self.state, &self.limits, order)?;
        check_unpaid_entries(&self.state, order, &wait.options)?;
        wait.prepay = wait.options.iter().map(WaitOption::total).max().unwrap_or_default();
        order.extra_mut().wait = Some(wait);
        order.take_up_dearest();
        set_status(order, Status::Waiting);
        order.pay_by = hold_end.min(self.cut_off(order));
        Ok(())
    }

    pub(crate) fn cut_off(&self, order: &Order) -> Time {
        self.inventory().catalog().cut_off(order).unwrap_or(self.state.now)
    }

    /// An entry has been prepaid. Its people may have joined one of its lines by another meanwhile.
    pub(crate) fn take_prepayment(&mut self, order: &mut Order, attempt: u8) {
        let others = OtherOrders::of(&self.state, order, &order.tickets);
        let allowed = check_waiting(&others, &order.wait_mut().options);
        self.join(order, Some(attempt));
        match allowed.map(|()| self.free_option(order)) {
            Ok(Some(option)) => self.fill(order, option),
            Ok(None) => self.put_order(order),
            Err(refusal) => self.refuse(order, refusal.cause()),
        }
    }

    pub(crate) fn join_if_free(&mut self, order: &mut Order) {
        if order.live_wait().is_some() && order.due() == Some(Amount::ZERO) {
            self.join(order, None);
        }
    }

    /// It takes the last place in its lines. `attempt` is its prepayment.
    fn join(&mut self, order: &mut Order, attempt: Option<u8>) {
        self.state.counters.turns += 1;
        let wait = order.wait_mut();
        (wait.turn, wait.paid_by) = (Some(self.state.counters.turns), attempt);
        order.end_closing();
        order.pay_by = self.cut_off(order).max(self.state.now.plus(1));
    }

    /// Stock may have come free while it was being paid for. It then gets its favourite of what
    /// there is, and not whichever line is served first.
    fn free_option(&self, order: &Order) -> Option<usize> {
        order.awaited().position(|tickets| {
            let id = &tickets[0].offer;
            self.relocate(order, tickets).is_ok_and(|selection| {
                !self.inventory().is_paused(id)
                    && self.is_free_for(id, &selection, places_for(tickets))
            })
        })
    }

    /// It is the entry's turn for one of its options, which has stock or never will.
    pub(crate) fn fill(&mut self, order: &mut Order, index: usize) {
        let mut option = order.wait_mut().options[index].clone();
        let seated = self.reselect(order, &option.tickets).and_then(|selection: Selection| {
            check_people(&self.state, order, &option.tickets, &selection)?;
            self.seat(&mut option.tickets, &selection);
            // Its buyer agreed to another time.
            if selection.offer.starts(selection.legs) != option.starts
                && !selection.offer.terms().booking.is_delivered
            {
                option.tickets.iter_mut().for_each(|ticket| {
                    ticket.upset(Why::Retimed, self.free_until(ticket));
                });
            }
            Ok(())
        });
        if let Err(refusal) = seated {
            let cause = match refusal {
                Refusal::PersonLimit | Refusal::TripConflict => refusal.cause(),
                _ => Cause::SoldOut,
            };
            return self.drop_options(order, cause, |ticket| ticket.is_beside(&option.tickets[0]));
        }
        order.take_up(&option);
        order.end_wait(option.total(), self.state.now);
        match order.wait_mut().paid_by {
            Some(attempt) => self.issue(order, attempt),
            None => set_status(order, Status::Paid),
        }
        self.put_order(order);
    }

    /// An entry that has none left ends, for `cause`.
    pub(crate) fn drop_options(
        &mut self,
        order: &mut Order,
        cause: Cause,
        is_over: impl Fn(&Ticket) -> bool,
    ) {
        let options = &mut order.wait_mut().options;
        options.retain(|option| !is_over(&option.tickets[0]));
        if options.is_empty() {
            return self.refuse(order, cause);
        }
        order.take_up_dearest();
        self.put_order(order);
    }
}
