//! What staff and clerks do, and the work that needs no provider.

use onsale_engine::records::{Cursor, Destination, Message, Order, Provider, RefundState, Status};
use onsale_engine::values::{Amount, KeyedHash};
use onsale_engine::{
    Action, Actor, Cancellation, Command, Decision, RefundNews, Release, ShiftChange, StaffChange,
};

use super::Fate;
use crate::market::{Market, on, terms};

impl Market {
    pub(super) fn staff_command(&mut self) -> Option<Command> {
        let order = self.some_order(|order| order.status != Status::Expired)?;
        let ticket = self.dice.pick(&order.tickets);
        Some(match self.dice.within(0..100) {
            0..8 => Command::Change(StaffChange::Shift(self.shift_change(&order))),
            8..55 => {
                let tasks =
                    Some(self.lane(Destination::Staff)).filter(|tasks| !tasks.is_empty())?;
                let (task, order) = self.dice.pick(&tasks);
                self.decide(task, &order)
            }
            55..70 => {
                let (tickets, waives_fee) = (self.some_tickets(&order), self.dice.percent(60));
                let wish = Cancellation { tickets, most_fee: None, waives_fee };
                on(order.serial, Actor::Staff, Action::Cancel(wish))
            }
            70..75 => Command::Change(StaffChange::CallOff(ticket.offer)),
            75..82 => {
                let what = Release::Reserve(self.dice.within(1..3));
                Command::Change(StaffChange::Release {
                    target: ticket.offer,
                    class: ticket.class,
                    what,
                })
            }
            82..86 => Command::Displace { person: ticket.person, offer: None, own_secret: None },
            86..92 => Command::CallOffProgress(ticket.offer),
            _ => {
                let after = self.dice.within(0..self.engine().last_event() + 3);
                let (reader, replays) = ("feed".into(), self.dice.within(0..3));
                Command::Change(StaffChange::MoveCursor(Cursor {
                    reader,
                    after,
                    replays,
                    ..Cursor::default()
                }))
            }
        })
    }

    pub(super) fn clerk(&mut self) -> Actor {
        Actor::Clerk(KeyedHash(self.dice.within(0..2)))
    }

    /// The audit checks each shift against the ledger.
    fn shift_change(&mut self, order: &Order) -> ShiftChange {
        let (clerk, sum) = (self.clerk().clerk().unwrap(), Amount(self.dice.within(0..2)));
        match self.dice.percent(50) {
            true => {
                ShiftChange::Open { clerk, name: "w".into(), float: sum, currency: order.currency }
            }
            false => ShiftChange::Close { number: self.dice.within(1..5), counted: sum },
        }
    }

    /// Before they pay by hand, they ask the provider whether the refund is under way after all.
    pub(super) fn decide(&mut self, task: Message, order: &Order) -> Command {
        let attempt = task.attempt.expect("a task is about a payment");
        let decision = task.refund.map_or(Decision::Dismiss, |index| {
            let refund = &order.payments[usize::from(attempt)].refunds[usize::from(index)];
            let trade = self.outside.trades.get(&(order.serial, attempt));
            let sent = trade.and_then(|trade| trade.refunds.get(&(index, refund.round)));
            if sent.is_some_and(|(_, fate)| *fate != Fate::Failed) {
                Decision::Refund
            } else if refund.state == RefundState::Withheld && self.dice.percent(70) {
                Decision::Seat
            } else {
                self.dice.pick(&[Decision::Refund, Decision::PaidByHand])
            }
        });
        on(order.serial, Actor::Staff, Action::Decide { attempt, refund: task.refund, decision })
    }

    /// The test method, the counter, the shop and the identity service.
    pub(super) fn serve_counters(&mut self) {
        let refunds = [Provider::Test, Provider::Cash, Provider::Shop].map(Destination::Refunds);
        for destination in refunds.into_iter().chain([Destination::IdentityService]) {
            for (message, order) in self.lane(destination) {
                let (actor, action) = match (destination, message.attempt.zip(message.refund)) {
                    (Destination::Refunds(Provider::Cash), Some((attempt, index))) => {
                        let (refund, decision) = (Some(index), Decision::PaidByHand);
                        (self.clerk(), Action::Decide { attempt, refund, decision })
                    }
                    (Destination::Refunds(Provider::Shop), _) if self.dice.percent(20) => {
                        (Actor::Staff, Action::ShopRefunded)
                    }
                    (_, Some((attempt, index))) => {
                        let (refund, news) = ((index, 0), RefundNews::Returned);
                        (Actor::Provider, Action::Refund { attempt, refund, news })
                    }
                    (_, None) => {
                        (Actor::Provider, Action::IdentityChecked { passed: self.dice.percent(70) })
                    }
                };
                self.send_alone(on(order.serial, actor, action));
            }
        }
    }

    pub(super) fn change_catalog(&mut self) {
        let (catalog, now) = (self.inventory().catalog().clone(), self.now());
        let revised = terms::revise(&mut self.dice, &catalog, self.currency, now);
        self.send_alone(self.sale.server.stage(revised));
    }
}
