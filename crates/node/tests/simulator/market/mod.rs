//! A second simulation, for money. Buyers, staff, providers and a bank act on what they see, and
//! the outside keeps its own books. No model predicts the answers: `promises` are checked instead.

mod cases;
mod erasure;
mod parties;
mod promises;
mod step;
mod terms;

use std::collections::BTreeMap;

use onsale_engine::records::Order;
use onsale_engine::stock::Inventory;
use onsale_engine::values::{Amount, Currency, Serial, Time};
use onsale_engine::{Action, Actor, Command, Engine, Target};

pub use self::promises::order_adds_up;

use self::parties::Outside;
use crate::coverage::Coverage;
use crate::dice::Dice;
use crate::sale::Sale;
use crate::seeds::{self, Progress};
use crate::world::{DAY, HOUR};

#[test]
fn money_is_right_through_random_trade_and_faults() {
    seeds::run(|seed, steps| Market::new(seed).run(steps), cases::missed);
}

struct Market {
    sale: Sale,
    dice: Dice,
    currency: Currency,
    outside: Outside,
    /// By order and attendee: what a refund would have cost when the first change was made.
    least_costs: BTreeMap<(Serial, usize), Amount>,
    /// Anybody may send anything then, so the outside's books prove nothing.
    is_wild: bool,
    is_healed: bool,
    coverage: Coverage,
    progress: Progress,
}

/// It reaches an order that has left memory too.
fn on(serial: Serial, actor: Actor, action: Action) -> Command {
    Command::OnOrder { target: Target::Retired(serial), actor, action }
}

impl Market {
    fn new(seed: u64) -> Market {
        let mut dice = Dice::new(seed);
        let currency = Currency::from_code(["CNY", "JPY", "KWD"][seed as usize % 3]).unwrap();
        Market {
            sale: Sale::with(terms::catalog(&mut dice, currency)).followed(),
            dice,
            currency,
            outside: Outside::default(),
            least_costs: BTreeMap::new(),
            is_wild: seed % 4 == 3,
            is_healed: false,
            coverage: Coverage::default(),
            progress: Progress { seed, step: 0 },
        }
    }

    fn run(mut self, steps: u64) -> Coverage {
        (1..=steps).for_each(|step| self.take_turn(step));
        self.is_healed = true;
        self.wind_down();
        // Banks and providers change their minds long after an order has left memory.
        (0..10).for_each(|_| self.reconsider());
        self.wind_down();
        self.coverage
    }

    fn take_turn(&mut self, step: u64) {
        self.progress.step = step;
        self.move_clock();
        if self.dice.percent(70) {
            self.send(&[]);
        }
        for _ in 0..self.dice.within(0..7) {
            self.someone_acts();
        }
        self.outside_works();
        self.check_state();
        self.disturb();
    }

    fn move_clock(&mut self) {
        let to_deadline = (self.sale.server.next_deadline().0 - self.now().0).clamp(0, HOUR);
        let seconds = match self.dice.within(0..100) {
            0..60 => self.dice.within(0..40),
            60..76 => self.dice.within(40..300),
            76..90 => to_deadline - self.dice.within(0..2),
            90..95 => self.dice.within(HOUR / 4..3 * HOUR),
            95..99 => self.dice.within(3 * HOUR..DAY),
            _ => -self.dice.within(1..300),
        };
        self.sale.now = self.sale.now.plus(seconds);
    }

    fn disturb(&mut self) {
        match self.dice.within(0..100) {
            0..3 => self.reload_writer(),
            3..8 => self.take_over(),
            8..14 => self.sale.server.fold(usize::MAX),
            14..20 => self.sale.server.fold(self.dice.within(1..4000)),
            20..25 => self.audit(),
            _ => {}
        }
    }

    /// Everyone finishes their work, and then nothing may be left.
    fn wind_down(&mut self) {
        let is_open = |order: &Order| order.deadline().is_some() || order.messages().count() > 0;
        for round in 0.. {
            self.send(&[]);
            self.settle();
            self.check_state();
            let Some(open) = self.orders().find(|order| is_open(order)) else { break };
            assert!(round < 100, "it never ends: {open:#?}");
            self.sale.now = self.sale.now.plus(HOUR << round.min(6));
        }
        self.check_books();
        for _ in 0..4 {
            self.sale.server.fold(usize::MAX);
            self.sale.now = self.sale.now.plus(10 * DAY);
            self.send(&[]);
        }
        self.reload_writer();
        assert_eq!(self.engine().orders_in_memory(), 0, "finished orders stay");
        self.check_events();
        self.audit();
    }

    fn audit(&mut self) {
        assert_eq!(self.sale.findings(), [""; 0], "the audit's findings");
    }

    fn engine(&self) -> &Engine {
        &self.sale.server.leader.writer.engine
    }

    fn inventory(&self) -> &Inventory {
        &self.sale.server.leader.published
    }

    /// The time of the next step.
    fn now(&self) -> Time {
        self.sale.now.max(self.engine().position().time)
    }

    fn orders(&self) -> impl Iterator<Item = &Order> {
        self.sale.journal.orders.values()
    }

    /// Usually one of the latest that are `wanted`.
    fn some_order(&mut self, wanted: impl Fn(&Order) -> bool) -> Option<Order> {
        let orders: Vec<_> = self.sale.journal.orders.values().filter(|o| wanted(o)).collect();
        (!orders.is_empty()).then(|| self.dice.pick_recent(&orders, 5).clone())
    }
}
