//! What staff do: review, seat and ship, and stop or cancel a sale.

use onsale_engine::records::{Desk, Order, Sealed, Status};
use onsale_engine::{Action, Actor, Command, RefundNews, StaffChange, Verdict};

use super::{Season, on};

/// Some applications are never reviewed, and some that were returned are never seen again.
pub fn is_neglected(order: &Order) -> bool {
    order.serial.0.is_multiple_of(4) || order.status == Status::Returned && order.serial.0 % 4 == 1
}

impl Season {
    pub(super) fn staff_command(&mut self) -> Option<Command> {
        if self.dice.percent(12) {
            return self.service_command();
        }
        let is_paid = |order: &Order| order.status == Status::Paid;
        let (order, action) = match self.dice.within(0..100) {
            0..35 => {
                let is_any = self.dice.percent(10);
                let order = self.some_order(|o| {
                    o.application().is_some()
                        && (is_any || o.status.is_in_review())
                        && !is_neglected(o)
                })?;
                let verdict = match self.dice.within(0..10) {
                    0..5 => Verdict::Approve { waives_fee: self.dice.percent(25) },
                    5 | 6 => Verdict::Reject(Sealed(vec![1])),
                    _ => Verdict::Return(Sealed(vec![2])),
                };
                let corrections = self.dice.percent(30).then_some(0);
                (order, Action::Review { verdict, corrections })
            }
            35..47 => {
                let order = self.some_order(|o| is_paid(o) && o.application().is_some())?;
                (
                    order,
                    Action::AssignDesk(Desk { room: "gym".into(), number: self.dice.within(1..5) }),
                )
            }
            47..55 => {
                let kind = self.dice.pick(&["goods", "goods", "goods", "show"]);
                let order =
                    self.some_order(|o| is_paid(o) && o.tickets[0].offer.starts_with(kind))?;
                (order, Action::Ship(None))
            }
            55..60 => return Some(Command::Many(self.refunds())),
            _ => return self.control().map(Command::Change),
        };
        Some(on(&order, Actor::Staff, action))
    }

    /// What is stopped mostly goes on again soon.
    fn control(&mut self) -> Option<StaffChange> {
        let controls = self.stopped.clone();
        if !controls.is_empty() && self.dice.percent(40) {
            let target = self.dice.pick(&controls);
            if self.inventory().is_suspended(&target) {
                return Some(StaffChange::Suspend { target, suspended: false });
            } else if !self.inventory().is_paused(&target)
                || self.inventory().catalog().offer(&target).is_none()
            {
                self.stopped.retain(|other| *other != target);
            }
            return Some(StaffChange::Pause { target, paused: false });
        }
        let kind = self.dice.pick(&["show", "exam", "rail", "rail"]);
        let target = if kind == "rail" { self.some_run() } else { self.some_event(kind) };
        let change = match self.dice.within(0..100) {
            0..5 => StaffChange::Suspend { target: target.clone(), suspended: true },
            5..10 => StaffChange::Pause { target: target.clone(), paused: true },
            10 => return Some(StaffChange::CallOff(target)),
            _ => return None,
        };
        self.stopped.push(target);
        Some(change)
    }

    /// Every refund that is owed comes back.
    pub(super) fn refunds(&self) -> Vec<Command> {
        let returned = |order: &Order| -> Vec<_> {
            let owed = order.messages().filter_map(|message| message.attempt.zip(message.refund));
            let action = |(attempt, index)| Action::Refund {
                attempt,
                refund: (index, 0),
                news: RefundNews::Returned,
            };
            owed.map(|refund| on(order, Actor::Provider, action(refund))).collect()
        };
        self.sale.journal.orders.values().flat_map(returned).collect()
    }
}
