//! Whose turn it is: first those who missed a draw, in the order drawn, and then the queue.

use super::Progress;
use crate::Engine;
use crate::catalog::Legs;
use crate::command::Refusal;
use crate::stock::Selection;
use crate::values::{Id, Serial};

impl Engine {
    /// Serves the offers that have changed, as far as this step's work allows.
    pub(crate) fn serve_lines(&mut self) {
        while let Some(offer) = self.state.lines.due.next_if(self.line_work > 0) {
            let progress = self.serve(&offer);
            self.state.lines.due.set(&offer, progress == Progress::More);
        }
    }

    fn serve(&mut self, offer: &Id) -> Progress {
        if self.inventory().is_paused(offer) {
            return Progress::Done;
        }
        for class in self.state.lines.classes_awaited(offer) {
            while let Some((serial, cost)) = self.first_that_fits(offer, &class) {
                if self.line_work == 0 {
                    return Progress::More;
                }
                self.line_work = self.line_work.saturating_sub(cost);
                self.decide_waiting(serial);
            }
            if let Some(time) = self.inventory().next_change(offer, &class, self.state.now) {
                self.state.lines.wake_at(time, offer);
            }
        }
        while let Some(serial) = self.state.lines.first_queued(offer) {
            if self.line_work == 0 {
                return Progress::More;
            }
            self.line_work -= 1;
            self.decide_queued(serial);
        }
        Progress::Done
    }

    /// The first in line for whom there is stock, and what it cost to find them.
    fn first_that_fits(&self, offer_id: &str, class: &str) -> Option<(Serial, usize)> {
        let (inventory, now) = (self.inventory(), self.state.now);
        let offer = inventory.catalog().offer(offer_id)?;
        let (class, mut looked_at) = (offer.class(class)?, 0);
        let fitting = self.state.lines.heads(offer_id, &class.id).filter(|(need, _)| {
            looked_at += 1;
            offer.legs(need.calls()).is_some_and(|legs| {
                offer.is_on_sale(legs, true, now)
                    && inventory.available(offer_id, &offer, class, legs, now) >= need.people
            })
        });
        let (_, serial) = fitting.map(|(_, head)| head).min()?;
        Some((serial, 1 + looked_at / 8))
    }

    /// Refuses a newcomer who would take places that someone in line is short of.
    pub(crate) fn check_line(
        &self,
        offer_id: &str,
        selection: &Selection,
        people: usize,
    ) -> Result<(), Refusal> {
        let Selection { offer, class, legs, allotment, .. } = *selection;
        let (inventory, now) = (self.inventory(), self.state.now);
        let is_short = self.state.lines.heads(offer_id, &class.id).any(|(need, _)| {
            let theirs = offer.legs(need.calls());
            let theirs = theirs.filter(|&l| l.overlaps(legs) && offer.is_on_sale(l, true, now));
            theirs.is_some_and(|theirs| {
                let shared = Legs { from: theirs.from.max(legs.from), to: theirs.to.min(legs.to) };
                let free = inventory.available(offer_id, &offer, class, shared, now);
                free < need.people + people as u32
            })
        });
        if is_short && allotment.is_none() {
            return Err(inventory.sold_out(offer_id, selection, now));
        }
        Ok(())
    }
}
