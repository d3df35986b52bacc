//! Whose turn it is: first those who missed a draw, in the order drawn, and then the queue.

use super::Progress;
use crate::Engine;
use crate::catalog::Legs;
use crate::command::Refusal;
use crate::state::Need;
use crate::stock::Selection;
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
        for class in self.state.lines.classes_awaited(offer) {
            while let Some(serial) = self.next_in_line(offer, &class) {
                if self.line_work == 0 {
                    return Progress::More;
                }
                self.spend_on(offer);
                self.decide_waiting(serial);
            }
            let more_stock = self.inventory().next_change(offer, &class, self.state.now);
            if let Some(time) = more_stock.into_iter().chain(self.next_closing(offer, &class)).min()
            {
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

    /// The first in line for whom there is stock, or whose sale a new catalog has ended.
    fn next_in_line(&self, offer_id: &str, class_id: &str) -> Option<Serial> {
        let (inventory, now) = (self.inventory(), self.state.now);
        let offer = inventory.catalog().offer(offer_id);
        let listed = offer.and_then(|offer| Some((offer, offer.class(class_id)?)));
        let is_next = |need: &Need| {
            let Some((offer, class)) = listed else { return true };
            offer.legs(need.calls()).filter(|&legs| now < offer.closes(legs)).is_none_or(|legs| {
                offer.is_on_sale(legs, true, now)
                    && inventory.available(offer_id, &offer, class, legs, now) >= need.people
            })
        };
        let heads = self.state.lines.heads(offer_id, class_id).filter(|(need, _)| is_next(need));
        heads.map(|(_, head)| head).min().map(|(_, serial)| serial)
    }

    /// When the sale first closes for someone in line.
    fn next_closing(&self, offer_id: &str, class: &str) -> Option<Time> {
        let offer = self.inventory().catalog().offer(offer_id)?;
        let heads = self.state.lines.heads(offer_id, class);
        heads.filter_map(|(need, _)| offer.legs(need.calls())).map(|legs| offer.closes(legs)).min()
    }

    /// Counts one look along the lines of `offer` against this step's work.
    fn spend_on(&mut self, offer: &str) {
        self.line_work = self.line_work.saturating_sub(1 + self.state.lines.kinds(offer) / 8);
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
