//! Whose turn it is: those who missed a draw, in the order drawn; then the waitlist, in the order
//! of payment; and then the queue.

use super::Progress;
use super::keep::Contender;
use crate::Engine;
use crate::records::Order;
use crate::values::{Id, Serial, Time};

impl Engine {
    /// Serves the offers that have changed, as far as this step's work allows.
    pub(crate) fn serve_lines(&mut self) {
        while let Some(offer) = self.state.lines.due.next_if(self.line_work > 0) {
            let progress = self.serve(&offer);
            self.spend_on(&offer);
            self.state.lines.due.set(&offer, progress == Progress::More);
        }
    }

    fn serve(&mut self, offer: &Id) -> Progress {
        if self.inventory().is_paused(offer) {
            return Progress::Done;
        }
        loop {
            if self.serve_line(offer) == Progress::More {
                return Progress::More;
            }
            let turns = self.state.counters.turns;
            // A free entry joins the line as it is decided, and is before the rest of the queue.
            while turns == self.state.counters.turns {
                let Some(serial) = self.state.lines.first_queued(offer) else {
                    return Progress::Done;
                };
                if self.line_work == 0 {
                    return Progress::More;
                }
                self.line_work -= 1;
                if self.decide_queued(serial) == Progress::More {
                    return Progress::More;
                }
            }
        }
    }

    fn serve_line(&mut self, offer: &Id) -> Progress {
        loop {
            match self.next_in_line(offer) {
                Ok(_) if self.line_work == 0 => return Progress::More,
                Ok((serial, option)) => {
                    self.spend_on(offer);
                    self.decide_waiting(serial, option);
                }
                Err(wake_at) => {
                    wake_at.inspect(|&time| self.state.lines.wake_at(time, offer));
                    return Progress::Done;
                }
            }
        }
    }

    /// Serves those who are before a stored form in the other offers that it asks for. If some
    /// are left, it has to wait for them.
    pub(super) fn serve_before(&mut self, order: &Order) -> Progress {
        let options = order.extra().wait.iter().flat_map(|wait| &wait.options);
        let firsts =
            order.rides().chain(options.map(|option| &option.tickets[..])).map(|own| &own[0].offer);
        for id in firsts.filter(|&id| *id != order.tickets[0].offer) {
            if self.state.lines.due.contains(id)
                && !self.inventory().is_paused(id)
                && (self.serve_line(id) == Progress::More
                    || self.state.lines.is_queued_before(id, order))
            {
                return Progress::More;
            }
        }
        Progress::Done
    }

    /// The order and option that are next: the first that can be served, or whose sale has ended.
    /// If there is none, when that may change by itself.
    fn next_in_line(&self, id: &str) -> Result<(Serial, usize), Option<Time>> {
        let (inventory, now) = (self.inventory(), self.state.now);
        let mut line: Vec<_> = self.contenders(id).collect();
        line.sort_unstable_by_key(|one| (one.head.turn, one.head.option));
        let is_running = !inventory.is_suspended(id);
        let is_next = |(index, one): &(usize, &Contender)| {
            let Some(own) = one.selection.filter(|s| now < s.offer.closes(s.legs)) else {
                return true;
            };
            let people = one.head.need.people;
            let is_kept_for = |earlier: &Contender| {
                earlier.head.turn < one.head.turn
                    && now < earlier.passable_from()
                    && self.would_leave_short(id, (&own, people), earlier, 0)
            };
            is_running
                && own.offer.is_on_sale(own.legs, true, now)
                && inventory.available(own.stretch(id), now) >= people
                && !line[..*index].iter().any(is_kept_for)
        };
        if let Some((_, next)) = line.iter().enumerate().find(is_next) {
            return Ok((next.head.serial, next.head.option.into()));
        }
        let Some(offer) = line.iter().find_map(|one| Some(one.selection?.offer)) else {
            return Err(None);
        };
        let own_times =
            line.iter().filter_map(|one| Some((one.selection?.legs, one.passable_from())));
        let own_times = own_times.flat_map(|(legs, passable)| {
            [offer.opens_for(legs, true), Some(passable), Some(offer.closes(legs))]
                .into_iter()
                .flatten()
        });
        let more_stock =
            offer.classes().iter().filter_map(|c| inventory.next_change(id, &offer, c, now));
        Err(own_times.filter(|&time| now < time).chain(more_stock).min())
    }

    /// Counts one look along the lines of `offer` against this step's work.
    fn spend_on(&mut self, offer: &str) {
        self.line_work = self.line_work.saturating_sub(1 + self.state.lines.kinds(offer) / 8);
    }
}
