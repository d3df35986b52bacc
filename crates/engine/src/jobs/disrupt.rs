//! Tells the holders of tickets what the seller has changed, in one walk through all orders.

use super::sieve::Sieve;
use crate::Engine;
use crate::command::Refusal;
use crate::records::{Disruption, Fact, Notice, Order, Ticket, Upset, Why};
use crate::values::{Id, Serial, Time};

/// In one step, so many pages of orders are looked through, or about so many orders seen to.
const PAGES_PER_SLICE: usize = 32;
const ORDERS_PER_SLICE: usize = 1000;

impl Ticket {
    /// Its departure and arrival, as its holder knows them.
    pub(crate) fn told_times(&self) -> Option<(Time, Time)> {
        self.extra().upset.and_then(|upset| upset.times).or(self.sold_times())
    }

    /// Notes what has been done to it. Whatever it was entitled to stays.
    pub(crate) fn upset(&mut self, why: Why, free_until: Option<Time>) -> &mut Upset {
        let blank = Upset { number: 0, why, free_until, times: None };
        let upset = self.extra_mut().upset.get_or_insert(blank);
        (upset.why, upset.free_until) = (why, upset.free_until.max(free_until));
        upset
    }
}

impl Engine {
    /// Starts the walk, or starts it again with more to tell. `rebooking` is sorted.
    pub(crate) fn announce(
        &mut self,
        news: impl IntoIterator<Item = (Id, Why)>,
        rebooking: Vec<Id>,
    ) {
        let (earlier, last) = (&self.facts().disruption, self.state.last_serial);
        let number = earlier.number + 1;
        let mut job = if earlier.is_done() { Disruption::default() } else { earlier.clone() };
        (job.number, job.next) = (number, last);
        job.notices.extend(news.into_iter().map(|(target, why)| Notice {
            target,
            number,
            why,
            last,
        }));
        job.notices.sort_by(|a, b| (&a.target, a.number).cmp(&(&b.target, b.number)));
        if !rebooking.is_empty() {
            (job.rebooking, job.at) = (rebooking, self.state.now);
        }
        if !job.is_done() {
            self.put_fact(Fact::Disruption(job));
        }
    }

    /// A refund or a change has to wait until the walk has come to its order, which may make it free.
    pub(crate) fn check_undisturbed(&self, order: &Order) -> Result<(), Refusal> {
        let job = &self.facts().disruption;
        if order.serial <= job.next && job.concerns(order) {
            return Err(Refusal::TryAgain);
        }
        Ok(())
    }

    /// It goes from the latest order down, so that where places are too few the latest lose theirs.
    pub(crate) fn disruption_slice(&mut self) {
        if self.facts().disruption.is_done() {
            return;
        }
        let (mut job, mut seen_to) = (self.facts().disruption.clone(), 0);
        let sieve = Sieve::for_tickets_of(job.notices.iter().map(|notice| &notice.target));
        for _ in 0..PAGES_PER_SLICE {
            let (page, from) = (self.state.shelf.page_up_to(job.next), job.next);
            job.next = Serial(page.map_or(0, |page| page.start().0.saturating_sub(1)));
            for serial in page.map(|page| page.serials().rev()).into_iter().flatten() {
                let order = sieve
                    .order(&self.state, serial)
                    .filter(|order| serial <= from && job.concerns(order));
                if let Some(mut order) = order {
                    seen_to += 1;
                    self.catch_up(&mut order);
                    self.tell(&mut order, &mut job);
                    self.rebook(&mut order, &mut job);
                }
            }
            if job.is_done() || seen_to >= ORDERS_PER_SLICE {
                break;
            }
        }
        if job.is_done() {
            (job.notices, job.rebooking) = Default::default();
        }
        self.put_fact(Fact::Disruption(job));
    }

    /// Until when a ticket that is upset now is refunded without a fee.
    pub(crate) fn free_until(&self, ticket: &Ticket) -> Option<Time> {
        let terms = self.inventory().catalog().terms_of(&ticket.offer);
        let seconds = terms.and_then(|terms| terms.booking.free_refund_seconds);
        Some(seconds.map_or(Time::NEVER, |seconds| self.state.now.plus(seconds)))
    }

    /// What is left of an order may be no use without the tickets that were retimed or taken back.
    pub(crate) fn free_companions(&self, order: &mut Order, is_upset: impl Fn(usize) -> bool) {
        for (index, ticket) in order.tickets.iter_mut().enumerate() {
            if ticket.is_live() && !is_upset(index) {
                ticket.upset(Why::Companion, self.free_until(ticket));
            }
        }
    }

    /// One notice at a time, so that each gives its event.
    fn tell(&mut self, order: &mut Order, job: &mut Disruption) {
        let of_order = order.live_tickets().flat_map(|ticket| job.notices_for(&ticket.offer));
        let mut numbers: Vec<_> =
            of_order.filter(|n| order.serial <= n.last).map(|n| n.number).collect();
        numbers.sort_unstable();
        numbers.dedup();
        for number in numbers {
            let mut told = Vec::new();
            for (index, ticket) in order.tickets.iter_mut().enumerate().filter(|(_, t)| t.is_live())
            {
                let is_new = ticket.extra().upset.is_none_or(|upset| upset.number < number);
                let notice = job.notices_for(&ticket.offer).find(|n| is_new && n.number == number);
                let Some(why) = notice.map(|notice| notice.why) else { continue };
                told.extend(self.tell_ticket(ticket, why, number).then_some((index, why)));
            }
            if told.iter().any(|&(_, why)| why == Why::Retimed) && order.has_several_rides() {
                let is_told = |index| told.iter().any(|told| told.0 == index);
                self.free_companions(order, is_told);
                if self
                    .inventory()
                    .catalog()
                    .check_connections(order.tickets.iter().filter(|t| t.is_live()))
                    .is_err()
                {
                    let others = order
                        .tickets
                        .iter_mut()
                        .enumerate()
                        .filter(|(index, t)| t.is_live() && !is_told(*index));
                    for (_, ticket) in others {
                        ticket.upset(Why::ConnectionLost, None);
                    }
                }
            }
            if !told.is_empty() {
                job.told += told.len() as u32;
                self.put_order(order);
            }
        }
    }

    /// Says whether it was news.
    fn tell_ticket(&self, ticket: &mut Ticket, why: Why, number: u64) -> bool {
        let located = self.inventory().catalog().locate(ticket);
        let Some((offer, legs)) = located.filter(|(offer, _)| self.state.now < offer.ends()) else {
            return false;
        };
        let times = offer.travel_times(legs);
        match why {
            // A timetable's notice is for all its runs, and few of them have changed.
            Why::Retimed if times.is_some() && times == ticket.told_times() => return false,
            Why::Retimed => ticket.upset(why, self.free_until(ticket)).times = times,
            Why::Reseated | Why::Companion | Why::ConnectionLost => return false,
            // A run and its timetable can both be suspended.
            Why::Reinstated if self.inventory().is_suspended(&ticket.offer) => return false,
            Why::Suspended if ticket.extra().upset.is_some_and(|was| was.why == why) => {
                return false;
            }
            Why::Suspended | Why::Reinstated => drop(ticket.upset(why, None)),
        }
        ticket.upset(why, None).number = number;
        true
    }
}
