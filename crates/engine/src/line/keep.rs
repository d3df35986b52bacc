//! The places that are kept for those in line.
//!
//! Someone further back is served only if that leaves enough for each one before them, on the legs
//! that they share. So places gather for a family until it has them all. A newcomer has to leave
//! enough for any two in line, since one of them may be waiting only for the other's sake.

use crate::Engine;
use crate::catalog::Legs;
use crate::command::Refusal;
use crate::state::Head;
use crate::stock::{Picker, Pool, Selection, Stretch};
use crate::values::Time;

/// The first in line of one kind, by today's catalog. It has no selection if that has none.
#[derive(Clone, Copy)]
pub(super) struct Contender<'a> {
    pub head: Head<'a>,
    pub selection: Option<Selection<'a>>,
}

impl Contender<'_> {
    /// From then on nothing is kept for it from others in line.
    pub fn passable_from(&self) -> Time {
        self.selection.map_or(Time::NEVER, |Selection { offer, legs, .. }| {
            offer.closes(legs).plus(-i64::from(offer.terms().booking.passing_seconds))
        })
    }

    /// Its selection, if it could ever be served and shares a leg with `own`.
    fn rival_of(&self, own: &Selection, now: Time) -> Option<&Selection<'_>> {
        self.selection.as_ref().filter(|theirs| {
            theirs.legs.overlaps(own.legs)
                && self.head.need.people <= theirs.class.capacity.size()
                && theirs.offer.is_on_sale(theirs.legs, true, now)
        })
    }
}

impl Engine {
    pub(super) fn contenders(&self, id: &str) -> impl Iterator<Item = Contender<'_>> + use<'_> {
        let mut heads = self.state.lines.heads(id).peekable();
        let offer = heads.peek().and_then(|_| self.inventory().catalog().offer(id));
        // Heads come sorted by their calls, which are dear to find.
        let mut last = None;
        heads.map(move |head| {
            let selection = offer.and_then(|offer| {
                let calls = head.need.calls();
                let legs = match last {
                    Some((known, legs)) if known == calls => legs,
                    _ => last.insert((calls, offer.legs(calls))).1,
                };
                let plain = Selection::new(offer, offer.class(head.class)?, legs?);
                Some(Selection { changes_seats: head.need.changes_seats, ..plain })
            });
            Contender { head, selection }
        })
    }

    /// Whether places for so many more would leave too few for someone who waits, beside `spared` others.
    pub(super) fn would_leave_short(
        &self,
        id: &str,
        (own, people): (&Selection, u32),
        other: &Contender,
        spared: u32,
    ) -> bool {
        let (inventory, now, needed) = (self.inventory(), self.state.now, other.head.need.people);
        let Some(theirs) = other.rival_of(own, now) else { return false };
        let stretch = Stretch { legs: theirs.legs.shared_with(own.legs), ..theirs.stretch(id) };
        if theirs.class.id == own.class.id {
            let is_short = inventory.open_to_some(stretch, now) < needed + spared + people
                || self.needs_their_seats(id, (own, people), (theirs, needed));
            let whole = theirs.stretch(id);
            return is_short && !inventory.quota_covers(whole, own.legs, people, now)
                || inventory.crowds_out((whole, needed + spared), (own.legs, people), now);
        }
        // A place that comes free in their class frees one of what is shared too.
        let mut shared =
            own.class.bounds.shared.iter().filter(|s| s.classes.contains(&theirs.class.id));
        shared.any(|shared| {
            let usable = needed.min(inventory.open_in_class(stretch, now));
            inventory.open_in_shared(stretch, shared, now) < usable + people
        })
    }

    /// Whether `own` could be seated only in the seats that are free all the way for `theirs`.
    fn needs_their_seats(
        &self,
        id: &str,
        (own, people): (&Selection, u32),
        (theirs, needed): (&Selection, u32),
    ) -> bool {
        if own.changes_seats || theirs.changes_seats || own.class.capacity.seating().is_none() {
            return false;
        }
        let free = |legs| self.inventory().free(Stretch { legs, ..own.stretch(id) });
        let both =
            Legs { from: own.legs.from.min(theirs.legs.from), to: own.legs.to.max(theirs.legs.to) };
        match free(both) {
            0 => false,
            for_both => {
                free(own.legs) - for_both + free(theirs.legs).saturating_sub(needed) < people
            }
        }
    }

    /// The pool of `own` with the seats taken that have gathered for the first in line, if that
    /// is for another trip and there are any.
    pub(crate) fn pool_beside_line(&self, id: &str, own: &Selection) -> Option<Pool> {
        let seating = own.offer.run().and(own.class.capacity.seating())?;
        let is_rival = |one: &Contender| {
            one.rival_of(own, self.state.now).is_some_and(|t| t.class.id == own.class.id)
        };
        let first = self.contenders(id).filter(is_rival).min_by_key(|one| one.head.turn)?;
        let theirs =
            first.selection.filter(|theirs| !theirs.changes_seats && theirs.legs != own.legs)?;
        let pool = self.inventory().pools.get(id, &own.class.id)?;
        let mut gathered: Vec<_> =
            Picker::new(Some(pool), seating, theirs.legs).free_seats().collect();
        // Those that `own` could not have anyway cost it nothing.
        gathered.sort_by_key(|&seat| pool.is_free(seat, own.legs));
        gathered.truncate(first.head.need.people as usize);
        (!gathered.is_empty()).then(|| pool.with_seats_taken(&gathered, theirs.legs))
    }

    /// Refuses a newcomer who would take places that someone in line is short of.
    pub(crate) fn check_line(
        &self,
        id: &str,
        own: &Selection,
        people: usize,
    ) -> Result<(), Refusal> {
        let now = self.state.now;
        let rivals = self
            .contenders(id)
            .filter(|one| own.allotment.is_none() && one.rival_of(own, now).is_some());
        let mut rivals: Vec<_> = rivals.collect();
        rivals.sort_unstable_by_key(|one| one.head.turn);
        let mut largest_before = 0;
        for other in &rivals {
            if self.would_leave_short(id, (own, people as u32), other, largest_before) {
                return Err(self.inventory().sold_out(id, own, now));
            } else if *other.head.class == own.class.id {
                largest_before = largest_before.max(other.head.need.people);
            }
        }
        Ok(())
    }
}
