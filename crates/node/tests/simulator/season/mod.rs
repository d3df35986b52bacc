//! A third simulation, for what can be booked: waitlists, journeys, fares, halls, goods and exams,
//! and what the seller changes under them. Like `market`, it checks `promises` and predicts nothing.

mod book;
mod buyers;
mod cases;
mod programme;
mod promises;
mod service;
mod staff;
mod step;

use std::collections::BTreeMap;

use onsale_engine::records::{Order, WaitOption};
use onsale_engine::stock::Inventory;
use onsale_engine::values::{Id, KeyedHash, Serial, Time};
use onsale_engine::{Action, Actor, Command, Form, Target};

use self::book::Book;
use crate::coverage::Coverage;
use crate::dice::Dice;
use crate::sale::Sale;
use crate::seeds::{self, Progress};
use crate::workload::run_id;
use crate::world::{self, DAY, HOUR};

/// For so long most of the crowd is after one offer, which sells out and gets a line.
const RUSH_STEPS: u64 = 50;

#[test]
fn bookings_are_right_through_a_random_season_and_faults() {
    seeds::run(|seed, steps| Season::new(seed).run(steps), cases::missed);
}

struct Season {
    sale: Sale,
    dice: Dice,
    book: Book,
    /// By id.
    forms: BTreeMap<KeyedHash, Form>,
    /// What each form that was willing to wait asked for, at the prices of that moment.
    agreed: BTreeMap<Serial, Vec<WaitOption>>,
    rush: Option<Id>,
    /// The offers that staff may have paused or suspended.
    stopped: Vec<Id>,
    coverage: Coverage,
    progress: Progress,
}

fn on(order: &Order, actor: Actor, action: Action) -> Command {
    Command::OnOrder { target: Target::Retired(order.serial), actor, action }
}

impl Season {
    fn new(seed: u64) -> Season {
        let mut dice = Dice::new(seed);
        let sale = Sale::with(programme::catalog(&mut dice)).followed();
        let (book, forms, agreed, rush, stopped, coverage) = Default::default();
        Season {
            sale,
            dice,
            book,
            forms,
            agreed,
            rush,
            stopped,
            coverage,
            progress: Progress { seed, step: 0 },
        }
    }

    fn run(mut self, steps: u64) -> Coverage {
        for step in 1..=steps {
            self.progress.step = step;
            if step % RUSH_STEPS == 1 {
                self.begin_rush();
            }
            self.move_clock();
            match self.dice.within(0..100) {
                _ if programme::is_running_out(self.inventory().catalog(), self.now()) => {
                    self.change_catalog()
                }
                0..9 => self.change_catalog(),
                9..50 => {
                    for command in self.commands(4) {
                        self.send_alone(command);
                    }
                }
                _ => {
                    let commands = self.commands(8);
                    self.send(&commands);
                }
            }
            let payments = self.payments();
            self.send(&payments);
            self.check_at_rest();
            self.disturb();
        }
        self.wind_down()
    }

    fn commands(&mut self, most: u32) -> Vec<Command> {
        let command =
            |_| if self.dice.percent(72) { self.buyers_command() } else { self.staff_command() };
        (0..most).filter_map(command).collect()
    }

    fn begin_rush(&mut self) {
        let was_on_rails = self.rush.take().is_some_and(|offer| offer.starts_with("rail"));
        self.rush = Some(match was_on_rails {
            true => self.some_event("show"),
            false => run_id("day", world::local_day(self.now()).plus(1)),
        });
    }

    fn move_clock(&mut self) {
        let to_deadline = (self.sale.server.next_deadline().0 - self.sale.now.0).clamp(1, HOUR);
        let seconds = match self.dice.within(0..100) {
            0..78 => self.dice.within(0..120),
            78..90 => to_deadline - self.dice.within(0..2),
            90..98 => self.dice.within(HOUR / 4..HOUR),
            _ => self.dice.within(3 * HOUR..10 * HOUR),
        };
        self.sale.now = self.sale.now.plus(seconds);
    }

    fn disturb(&mut self) {
        match self.dice.within(0..100) {
            0..2 => self.sale.reload_writer(),
            2..6 => self.sale.take_over(self.dice.percent(30)),
            6..10 => self.sale.server.fold(usize::MAX),
            10..13 => self.sale.server.fold(self.dice.within(1..4000)),
            13..16 => self.audit(),
            _ => {}
        }
    }

    /// Once all is over and every refund is back, nothing may stay in memory.
    fn wind_down(mut self) -> Coverage {
        self.audit();
        for _ in 0..6 {
            self.sale.now = self.sale.now.plus(10 * DAY);
            self.come_to_rest();
            let refunds = self.refunds();
            self.send(&refunds);
            self.sale.server.fold(usize::MAX);
        }
        self.sale.reload_writer();
        let engine = &self.sale.server.leader.writer.engine;
        let stays = self.sale.journal.orders.values().find(|order| engine.holds(order.serial));
        assert_eq!(stays, None, "a finished order stays");
        self.audit();
        self.sale.journal.events.iter().for_each(|event| self.coverage.note(event.kind.name()));
        self.coverage
    }

    fn audit(&self) {
        assert_eq!(self.sale.findings(), [""; 0], "the audit's findings");
    }

    fn inventory(&self) -> &Inventory {
        &self.sale.server.leader.published
    }

    fn now(&self) -> Time {
        self.sale.now
    }

    /// Usually one of the latest that are `wanted`, and often one from the rush.
    fn some_order(&mut self, wanted: impl Fn(&Order) -> bool) -> Option<Order> {
        let mut orders: Vec<_> = self.sale.journal.orders.values().filter(|o| wanted(o)).collect();
        let is_from_rush = |order: &&Order| Some(&order.tickets[0].offer) == self.rush.as_ref();
        if self.dice.percent(40) && orders.iter().any(is_from_rush) {
            orders.retain(is_from_rush);
        }
        (!orders.is_empty()).then(|| self.dice.pick_recent(&orders, 12).clone())
    }
}
