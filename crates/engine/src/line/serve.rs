//! Whose turn it is: those who missed a draw, in the order drawn; then the waitlist, in the order
//! of payment; and then the queue.
//!
//! Someone further back, or a newcomer, is served only if that leaves enough for everyone before
//! them on the legs that they share. So places gather for a family until it has them all. In a
//! sale's last stretch they gather no longer, and whoever in line fits is served.

use super::Progress;
use crate::Engine;
use crate::catalog::Legs;
use crate::command::Refusal;
use crate::state::Head;
use crate::stock::{Selection, Stretch};
use crate::values::{Id, Serial, Time};

/// The first in line of one kind, by today's catalog. It has no selection if that has none.
struct Contender<'a> {
    head: Head<'a>,
    selection: Option<Selection<'a>>,
}

impl Contender<'_> {
    fn passable_from(&self) -> Time {
        self.selection.map_or(Time::NEVER, |Selection { offer, legs, .. }| {
            offer.closes(legs).plus(-i64::from(offer.terms().booking.passing_seconds))
        })
    }
}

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
                self.decide_queued(serial);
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

    fn contenders(&self, id: &str) -> impl Iterator<Item = Contender<'_>> {
        let mut heads = self.state.lines.heads(id).peekable();
        let offer = heads.peek().and_then(|_| self.inventory().catalog().offer(id));
        heads.map(move |head| {
            let selection = offer.and_then(|offer| {
                let (class, legs) = (offer.class(head.class)?, offer.legs(head.need.calls())?);
                Some(Selection {
                    changes_seats: head.need.changes_seats,
                    ..Selection::new(offer, class, legs)
                })
            });
            Contender { head, selection }
        })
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
                    && self.would_leave_short(id, (&own, people), earlier, true)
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

    /// Whether places for so many more would leave too few for someone who waits. `is_served` says
    /// that everyone in line before them has been served, if they could be.
    fn would_leave_short(
        &self,
        id: &str,
        (own, people): (&Selection, u32),
        other: &Contender,
        is_served: bool,
    ) -> bool {
        let (inventory, now, needed) = (self.inventory(), self.state.now, other.head.need.people);
        let Some(theirs) = &other.selection else { return false };
        let is_rival = theirs.legs.overlaps(own.legs)
            && needed <= theirs.class.capacity.size()
            && theirs.offer.is_on_sale(theirs.legs, true, now);
        if !is_rival {
            return false;
        }
        let legs: Legs = theirs.legs.shared_with(own.legs);
        let stretch = Stretch { legs, ..theirs.stretch(id) };
        if theirs.class.id == own.class.id {
            // Places that they could have, but must leave for someone before them, are not for
            // anyone behind them either.
            let is_held_up = || is_served && inventory.available(theirs.stretch(id), now) >= needed;
            return (inventory.open_to_some(stretch, now) < needed + people || is_held_up())
                && !inventory.quota_covers(theirs.stretch(id), own.legs, people, now);
        }
        // A place that comes free in their class frees one of what is shared too.
        let mut shared =
            own.class.bounds.shared.iter().filter(|s| s.classes.contains(&theirs.class.id));
        shared.any(|shared| {
            let usable = needed.min(inventory.open_in_class(stretch, now));
            inventory.open_in_shared(stretch, shared, now) < usable + people
        })
    }

    /// Counts one look along the lines of `offer` against this step's work.
    fn spend_on(&mut self, offer: &str) {
        self.line_work = self.line_work.saturating_sub(1 + self.state.lines.kinds(offer) / 8);
    }

    /// Refuses a newcomer who would take places that someone in line is short of.
    pub(crate) fn check_line(
        &self,
        id: &str,
        selection: &Selection,
        people: usize,
    ) -> Result<(), Refusal> {
        self.check_line_so_far(id, selection, people, true)
    }

    /// The same while the line may not have been served to its end.
    pub(crate) fn check_line_so_far(
        &self,
        id: &str,
        selection: &Selection,
        people: usize,
        is_served: bool,
    ) -> Result<(), Refusal> {
        let is_short =
            |other| self.would_leave_short(id, (selection, people as u32), &other, is_served);
        if selection.allotment.is_none() && self.contenders(id).any(is_short) {
            return Err(self.inventory().sold_out(id, selection, self.state.now));
        }
        Ok(())
    }
}
