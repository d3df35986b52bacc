//! What becomes of one stored form when its turn comes.

use crate::Engine;
use crate::command::Refusal;
use crate::records::{Cause, Order, Status};
use crate::values::Serial;

impl Engine {
    /// The first of a paused sale's queue, under the rules for a newcomer.
    pub(super) fn decide_queued(&mut self, serial: Serial) {
        let Some(mut order) = self.undecided(serial) else { return };
        let granted = self.reselect(&order).and_then(|selection| {
            let offer = &order.tickets[0].offer;
            // Its allotment may have run out, or the door have changed. Nobody skips a draw so.
            if self.inventory().way(offer, &selection, self.state.now)?.is_entry() {
                return Err(Refusal::DrawClosed);
            }
            self.check_line(offer, &selection, order.tickets.len())?;
            self.grant(&mut order, &selection)
        });
        self.conclude(&mut order, granted);
    }

    /// One who waits, and for whom there is stock or never will be.
    pub(super) fn decide_waiting(&mut self, serial: Serial) {
        let Some(mut order) = self.undecided(serial) else { return };
        match self.reselect(&order).map(|selection| self.grant(&mut order, &selection)) {
            Ok(granted) => self.conclude(&mut order, granted),
            Err(_) => self.refuse(&mut order, Cause::SoldOut),
        }
    }

    /// Says whether the entry got places. One that was withdrawn after the close gets nothing.
    pub(crate) fn decide_entry(&mut self, serial: Serial, rank: u32) -> bool {
        let Some(mut order) = self.undecided(serial) else { return false };
        order.extra_mut().rank = Some(rank);
        match self.reselect(&order).and_then(|selection| self.grant(&mut order, &selection)) {
            Err(Refusal::SoldOut { .. } | Refusal::NotOnSale { opens_at: Some(_) }) => {
                order.status = Status::Waiting;
                self.put_order(&mut order);
            }
            granted => self.conclude(&mut order, granted),
        }
        matches!(order.status, Status::Held | Status::Paid)
    }

    fn undecided(&mut self, serial: Serial) -> Option<Order> {
        let mut order = self.state.order(serial)?;
        self.catch_up(&mut order);
        order.status.is_undecided().then_some(order)
    }

    fn conclude(&mut self, order: &mut Order, granted: Result<(), Refusal>) {
        match granted {
            Ok(()) => self.put_order(order),
            Err(refusal) => self.refuse(order, refusal.cause()),
        }
    }
}
