//! Ends the holds, stored forms and passes whose time is up.

use crate::Engine;
use crate::records::{Event, EventKind, FactKey, FactKind, Order, PassState};
use crate::values::KeyedHash;

pub(crate) const EXPIRY_SLICE: usize = 2000;

impl Engine {
    pub(crate) fn expire_slice(&mut self) {
        for _ in 0..EXPIRY_SLICE {
            let Some(serial) = self.state.deadlines.pop_due(self.state.now) else { break };
            if let Some(mut order) = self.state.order(serial) {
                self.catch_up(&mut order);
            }
        }
        for _ in 0..EXPIRY_SLICE {
            let Some(serial) = self.state.reminders.pop_due(self.state.now) else { break };
            let is_due = |order: &Order| {
                self.state.now < order.pay_by
                    && self.state.reminder(order).is_some_and(|at| at <= self.state.now)
            };
            if self.state.order(serial).as_ref().is_some_and(is_due) {
                self.events.push(Event { order: serial, kind: EventKind::Expiring, amount: None });
            }
        }
        for _ in 0..EXPIRY_SLICE {
            let Some(key) = self.state.pop_due_fact() else { break };
            self.expire_fact(key);
        }
    }

    /// On a follower, forgets the deadlines that the writer has dealt with. They would pile up, and
    /// hold up the real ones after a takeover.
    pub(crate) fn drop_met_deadlines(&mut self) {
        let now = self.state.now;
        for _ in 0..2 * EXPIRY_SLICE {
            let Some(serial) = self.state.deadlines.pop_due(now) else { break };
            let deadline = self.state.order(serial).and_then(|order| order.deadline());
            if let Some(deadline) = deadline.filter(|&at| at <= now) {
                self.state.deadlines.add(deadline, serial);
                break;
            }
        }
        for _ in 0..2 * EXPIRY_SLICE {
            let Some(key) = self.state.pop_due_fact() else { break };
            if key.kind == FactKind::Draw {
                if self.facts().draw(&key.name).is_some() {
                    self.state.review_fact(now.next_midnight(), key);
                }
            } else if let Some(pass) = self.facts().pass(&key.name, KeyedHash(key.number))
                && pass.deadline() <= now
            {
                self.state.review_fact(pass.deadline(), key);
                break;
            }
        }
    }

    fn expire_fact(&mut self, key: FactKey) {
        let (now, visitor) = (self.state.now, KeyedHash(key.number));
        if key.kind == FactKind::Draw {
            if self.inventory().catalog().has_retired(&key.name, now) {
                self.forget(key);
            } else {
                self.state.review_fact(now.next_midnight(), key);
            }
        } else if let Some(pass) = self.facts().pass(&key.name, visitor)
            && pass.deadline() <= now
        {
            match pass.state {
                PassState::Valid => self.end_pass(&key.name, visitor, PassState::Expired),
                PassState::Used | PassState::Expired => self.forget(key),
            }
        }
    }
}
