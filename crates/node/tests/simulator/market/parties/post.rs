//! Notices and answers on their way to the engine: lost, late, repeated and out of order.

use onsale_engine::records::Order;
use onsale_engine::{Action, Actor, Command, Outcome};

use crate::market::{Market, on};

#[derive(Default)]
pub struct Post {
    under_way: Vec<Command>,
    /// These come only once the faults heal.
    held_up: Vec<Command>,
    delivered: Vec<Command>,
}

/// From the provider of one of the order's payments.
pub fn notice(order: &Order, attempt: u8, action: Action) -> Command {
    let provider = order.payments[usize::from(attempt)].method.provider();
    on(order.serial, Actor::Notice { provider, mark: Some(order.mark()) }, action)
}

impl Market {
    /// It may be lost for good, since a lane will ask again.
    pub(super) fn post(&mut self, command: Command) {
        if self.is_healed || self.dice.percent(80) {
            self.outside.post.under_way.push(command);
        } else {
            self.coverage.note("notice lost");
        }
    }

    /// Nothing would ask about it, so its sender goes on until it is taken.
    pub(super) fn post_until_taken(&mut self, command: Command) {
        let (is_held_up, post) = (self.dice.percent(20), &mut self.outside.post);
        if is_held_up { &mut post.held_up } else { &mut post.under_way }.push(command);
    }

    pub(super) fn deliver(&mut self) {
        let (post, dice) = (&mut self.outside.post, &mut self.dice);
        if self.is_healed {
            post.under_way.append(&mut post.held_up);
        }
        let mut due: Vec<_> =
            post.under_way.extract_if(.., |_| self.is_healed || dice.percent(65)).collect();
        if !post.delivered.is_empty() && dice.percent(40) {
            due.push(dice.pick_recent(&post.delivered, 20));
            self.coverage.note("notice repeated");
        }
        due.sort_by_cached_key(|_| dice.hash());

        let is_taken = if due.len() == 1 {
            self.send_alone(due[0].clone()).is_some()
        } else {
            let answers = self.send(&[Command::Many(due.clone())]);
            if let Some([Ok(Outcome::Many(answers))]) = answers.as_deref() {
                let is_refused = |(_, answer): &(_, &Result<_, _>)| answer.is_err();
                let refused = due.iter().zip(answers).find(is_refused);
                assert!(self.is_wild || refused.is_none(), "true news was refused: {refused:?}");
            }
            answers.is_some()
        };
        let post = &mut self.outside.post;
        if is_taken { &mut post.delivered } else { &mut post.under_way }.append(&mut due);
    }
}
