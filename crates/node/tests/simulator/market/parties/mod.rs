//! Everyone who deals with the seller, and what those outside know to be true.

mod bank;
mod buyers;
mod post;
mod providers;
mod staff;
mod wild;

use std::collections::{BTreeMap, BTreeSet};

use onsale_engine::records::{Destination, Message, Order, Provider};
use onsale_engine::values::{Amount, Currency, Serial, Time};
use onsale_engine::{Command, Outcome};

use self::post::Post;
use super::Market;

const ONLINE: [Provider; 3] = [Provider::Alipay, Provider::Wechat, Provider::Stripe];

/// An order, and the index of one of its payments.
pub type TradeKey = (Serial, u8);

#[derive(Default)]
pub struct Outside {
    pub trades: BTreeMap<TradeKey, Trade>,
    /// By order and reference.
    pub shop_takings: BTreeMap<(Serial, String), Amount>,
    /// Each with the number of its batch.
    pub batch_rows: Vec<(u32, Amount)>,
    down: BTreeSet<Provider>,
    post: Post,
}

/// A payment as its provider or bank knows it.
#[derive(Debug, Default)]
pub struct Trade {
    pub until: Time,
    /// Whether its buyer has been given the way to it.
    pub is_shown: bool,
    pub is_closed: bool,
    pub taken: Option<(Amount, Currency)>,
    pub is_taken_back: bool,
    /// By index and round.
    pub refunds: BTreeMap<(u8, u8), (Amount, Fate)>,
    /// The buyer's account takes no refunds until the faults heal.
    is_blocked: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fate {
    Pending,
    Paid,
    Failed,
}

impl Trade {
    pub fn refunded(&self) -> Amount {
        let paid = self.refunds.values().filter(|(_, fate)| *fate == Fate::Paid);
        paid.map(|(amount, _)| *amount).sum()
    }
}

impl Market {
    pub(super) fn someone_acts(&mut self) {
        if self.dice.percent(85) {
            if let Some(command) = self.next_command() {
                self.send_alone(command);
            }
        } else {
            let commands: Vec<_> = (0..5).filter_map(|_| self.next_command()).collect();
            self.send(&commands);
        }
    }

    fn next_command(&mut self) -> Option<Command> {
        match self.dice.within(0..100) {
            0..30 if self.is_wild => self.anything(),
            0..90 => self.buyer_command(),
            _ => self.staff_command(),
        }
    }

    pub(super) fn outside_works(&mut self) {
        for provider in ONLINE {
            let is_down = self.outside.down.remove(&provider);
            if self.dice.percent(if is_down { 92 } else { 3 }) {
                self.outside.down.insert(provider);
            }
            if self.dice.percent(70) {
                self.call(provider);
            }
        }
        (0..2).for_each(|_| self.buyer_pays());
        match self.dice.within(0..100) {
            0..12 => self.exchange_files(),
            12..20 => self.reconsider(),
            20..45 => self.finish_refunds(),
            45..55 => self.serve_counters(),
            55..62 => self.change_catalog(),
            _ => {}
        }
        self.deliver();
    }

    /// One round of everybody's work, without faults.
    pub(super) fn settle(&mut self) {
        self.outside.down.clear();
        self.deliver();
        if self.is_wild {
            return self.clear_lanes();
        }
        ONLINE.into_iter().for_each(|provider| self.call(provider));
        self.finish_refunds();
        self.exchange_files();
        self.serve_counters();
        for (task, order) in self.lane(Destination::Staff) {
            let command = self.decide(task, &order);
            self.send_alone(command);
        }
        self.deliver();
    }

    /// What is due in it.
    fn lane(&self, destination: Destination) -> Vec<(Message, Order)> {
        let read = Command::ReadOutbox { destination, after: None, most: u32::MAX };
        let Ok(Outcome::Outbox(lane)) = self.engine().read(&read) else { unreachable!() };
        lane.into_iter().map(|(message, stored)| (message, stored.order)).collect()
    }
}
