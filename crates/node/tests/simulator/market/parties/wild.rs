//! Any action, from anybody, on any order.

use onsale_engine::records::{
    BatchKind, Checkout, Destination, Method, Order, Provider, RefundState, Sealed,
};
use onsale_engine::values::{Amount, Currency};
use onsale_engine::{Action, Actor, Cancellation, Command, Decision, RefundNews, Taken};

use super::buyers::buyer_of;
use crate::market::{Market, on};

impl Market {
    pub(super) fn anything(&mut self) -> Option<Command> {
        let has_payments = self.dice.percent(85);
        let order = self.some_order(|order| order.payments.is_empty() != has_payments)?;
        let notice = Actor::Notice {
            provider: self.dice.pick(&Provider::ALL),
            mark: self.dice.pick(&[None, Some(order.mark()), Some(order.mark() ^ 1)]),
        };
        let actors = [buyer_of(&order), self.clerk(), Actor::Staff, Actor::Provider, notice];
        Some(on(order.serial, self.dice.pick(&actors), self.any_action(&order)?))
    }

    fn any_action(&mut self, order: &Order) -> Option<Action> {
        let (now, change) = (self.now(), self.change(order));
        let dice = &mut self.dice;
        let attempt = dice.pick(&[0, 0, 0, 1, 2, order.payments.len() as u8, u8::MAX]);
        let (index, round) = (dice.pick(&[0, 0, 0, 1, u8::MAX]), dice.pick(&[0, 0, 1, u8::MAX]));
        let payer = dice.percent(50).then(|| Sealed(Vec::new()));
        let tickets = dice.pick(&[None, Some(vec![]), Some(vec![0, 0]), Some(vec![1, u8::MAX])]);
        let taken = Taken {
            amount: dice.pick(&[None, None, Some(0), Some(1), Some(1_000_000_000_000)]).map(Amount),
            currency: dice.pick(&[None, None, Some(order.currency), Currency::from_code("USD")]),
            reference: dice.pick(&[None, Some("a"), Some("b")]).map(Into::into),
        };
        Some(match dice.within(0..16) {
            0 | 1 => Action::Confirm { method: dice.pick(&Method::ALL), payer, due: None },
            2 => Action::Cancel(Cancellation {
                tickets,
                most_fee: None,
                waives_fee: dice.percent(30),
            }),
            3 | 4 => Action::Receive { attempt, taken },
            5..8 => {
                let failed =
                    RefundNews::Failed { cause: "无".repeat(300), is_final: dice.percent(50) };
                let news = dice.pick(&[RefundNews::Accepted, RefundNews::Returned, failed]);
                Action::Refund { attempt, refund: (index, round), news }
            }
            8 => Action::AskForCheckout { attempt, payer },
            9 => {
                let [until, link_until] = [(); 2].map(|()| now.plus(dice.within(-100..2000)));
                let checkout =
                    Checkout { opened_at: now, until, link: "".into(), link_until, handle: None };
                Action::Opened { attempt, checkout: Some(Box::new(checkout)) }
            }
            10 => dice.pick(&[Action::Closed { attempt }, Action::Declined { attempt }]),
            11 => Action::Reversed { attempt },
            12 => Action::ShopTook(taken),
            13 => dice.pick(&[
                Action::ShopRefunded,
                Action::DropChange,
                Action::FlagConflict,
                Action::Print(vec![0]),
                Action::Print(vec![u8::MAX]),
            ]),
            14 => Action::Change(Box::new(onsale_engine::Change { tickets, ..change? })),
            _ => {
                let decisions =
                    [Decision::Seat, Decision::Refund, Decision::PaidByHand, Decision::Dismiss];
                let refund = dice.percent(80).then_some(index);
                Action::Decide { attempt, refund, decision: dice.pick(&decisions) }
            }
        })
    }

    /// Gives every message the shortest answer that ends it.
    pub(super) fn clear_lanes(&mut self) {
        let mut commands = vec![Command::FillBatch(BatchKind::Debits)];
        for (order, message) in self.orders().flat_map(|o| o.messages().map(move |m| (o, m))) {
            let (attempt, refund) = (message.attempt.unwrap_or_default(), message.refund);
            let action = match (message.destination, refund) {
                (_, Some(index)) => {
                    let owed = &order.payments[usize::from(attempt)].refunds[usize::from(index)];
                    let (id, news) = ((index, owed.round), RefundNews::Returned);
                    match owed.state {
                        RefundState::Withheld => {
                            Action::Decide { attempt, refund, decision: Decision::Refund }
                        }
                        RefundState::Twice { .. } => {
                            Action::Decide { attempt, refund, decision: Decision::Dismiss }
                        }
                        _ => Action::Refund { attempt, refund: id, news },
                    }
                }
                (Destination::IdentityService, _) => Action::IdentityChecked { passed: true },
                (Destination::Checkouts(_), _) => Action::Opened { attempt, checkout: None },
                (Destination::Polls(_) | Destination::Closings(_), _) => Action::Closed { attempt },
                (Destination::Staff, _) => {
                    Action::Decide { attempt, refund, decision: Decision::Dismiss }
                }
                _ => Action::Declined { attempt },
            };
            commands.push(on(order.serial, Actor::Staff, action));
        }
        self.send(&commands);
    }
}
