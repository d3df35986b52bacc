//! What is done to orders once they are placed.

use onsale_engine::records::{Method, Order, Status};
use onsale_engine::values::{Amount, KeyedHash, Serial};
use onsale_engine::{Action, Actor, Buyer, Command, Taken, Target};

use super::{Workload, contested, doors};
use crate::dice::Dice;
use crate::model::Model;
use crate::sale::{CANCEL, CONFIRM, refund_returned};

impl Workload {
    pub(super) fn on_order(&self, dice: &mut Dice, model: &Model) -> Command {
        let orders: Vec<_> = model.orders.iter().map(|known| &known.order).collect();
        // What becomes of a draw's entries matters long after they were placed.
        let drawn: Vec<_> = model.pending().filter(|order| order.extra().entry.is_some()).collect();
        let order = match !drawn.is_empty() && dice.percent(15) {
            true => dice.pick(&drawn),
            false => contested(dice, model).unwrap_or_else(|| dice.pick_recent(&orders, 8)),
        };
        let action = action(dice, order);
        let clerk = Actor::Clerk(doors::key_hash("window"));
        let actor = match action {
            Action::Receive { .. } | Action::Refund { .. } => Actor::Provider,
            Action::Confirm { method: Method::Cash, .. } if dice.percent(90) => clerk,
            _ if dice.percent(25) => dice.pick(&[Actor::Staff, clerk]),
            _ if order.channel.has_key() && dice.percent(60) => {
                dice.pick(&[clerk, Actor::Institution(doors::key_hash("school"))])
            }
            _ => Actor::Buyer(self.buyer(dice, order.keys.secret)),
        };
        let target = match dice.within(0..50) {
            0 => Target::Serial(Serial(orders.len() as u64 + dice.within(1..3))),
            1..10 => Target::Form(order.keys.form),
            10..14 => Target::Serial(order.serial),
            _ => Target::Retired(order.serial),
        };
        Command::OnOrder { target, actor, action }
    }

    pub(super) fn buyer(&self, dice: &mut Dice, secret: KeyedHash) -> Buyer {
        Buyer {
            secret: if dice.percent(8) { dice.pick(&self.secrets) } else { secret },
            confined_to: dice.percent(8).then(|| dice.pick(&self.networks)),
        }
    }
}

fn action(dice: &mut Dice, order: &Order) -> Action {
    let attempts = order.payments.len() as u8;
    let choices = attempts.max(1) + u8::from(dice.percent(3));
    let attempt = dice.within(0..choices);
    let owes = order.refunds().any(|refund| refund.state.is_owed());
    match dice.within(0..100) {
        0..60 if order.status == Status::Held && attempts == 0 => CONFIRM,
        0..25 if order.status == Status::Held => Action::Confirm {
            method: dice.pick(&[Method::Test, Method::Cash]),
            payer: None,
            due: None,
        },
        0..50 if owes => refund_returned(attempt),
        0..75 if attempts > 0 => {
            let amount = dice.percent(12).then(|| Amount(dice.within(0..9_000)));
            Action::Receive { attempt, taken: Taken { amount, ..Taken::default() } }
        }
        0..78 => Action::Look,
        78..83 => CONFIRM,
        83..87 => refund_returned(attempt),
        _ => CANCEL,
    }
}
