//! Writes histories by hand. Times are in seconds, and a call takes a tenth of one.

use std::ops::Range;

use crate::checks::check;
use crate::history::{Ask, Call, Exported, History, Micros, SECOND, Story};
use crate::reply::{Order, Reply, Status};
use crate::sale::{Form, HOLD};

pub const PRICE: i64 = 500;

pub struct Script {
    pub story: Story,
    /// What the next reply shows.
    pub order: Order,
}

/// A form of its own person, who gets `seat` and the order number `serial` if all goes well.
pub fn form(serial: usize, seat: &str) -> Script {
    let (number, seats) = (Some(format!("N{serial}")), vec![seat.to_owned()]);
    let order = Order { number, seats, total: PRICE, ..Order::default() };
    Script { story: Story { form: Form::sure(serial, "railway"), calls: Vec::new() }, order }
}

impl Script {
    pub fn riding(mut self, legs: Range<usize>) -> Script {
        self.story.form.legs = Some(legs);
        self
    }

    pub fn of(mut self, passport: &str) -> Script {
        self.story.form.passports = vec![passport.to_owned()];
        self
    }

    pub fn then(mut self, change: impl FnOnce(&mut Order)) -> Script {
        change(&mut self.order);
        self
    }

    pub fn call(mut self, at: Micros, ask: Ask, reply: Reply) -> Script {
        let (start, end) = (at * SECOND, at * SECOND + SECOND / 10);
        self.story.calls.push(Call { ask, node: 0, start, end, http_status: None, reply });
        self
    }

    pub fn shows(mut self, at: Micros, ask: Ask, status: Status) -> Script {
        self.order.status = status;
        let reply = Reply::Order(self.order.clone());
        self.call(at, ask, reply)
    }

    pub fn refused(self, at: Micros, ask: Ask, code: &str) -> Script {
        self.call(at, ask, Reply::Refused(code.to_owned()))
    }

    pub fn promised(self, at: Micros) -> Script {
        self.call(at, Ask::Place, Reply::Order(Order::default()))
    }

    pub fn held(mut self, at: Micros) -> Script {
        self.order.pay_by = Some(at * SECOND + HOLD);
        self.shows(at, Ask::Place, Status::Held)
    }

    pub fn notice(self, at: Micros, payment: &str) -> Script {
        self.call(at, Ask::Pay(payment.to_owned()), Reply::Taken(Status::Paid))
    }

    pub fn paid(self, at: Micros) -> Script {
        self.notice(at, "1").then(|order| order.paid = PRICE).shows(at + 1, Ask::Look, Status::Paid)
    }

    pub fn cancelled(self, at: Micros) -> Script {
        self.then(|order| order.refunded = order.paid).shows(at, Ask::Cancel, Status::Cancelled)
    }

    pub fn ends(self, status: Status) -> Script {
        self.shows(100, Ask::LastLook, status)
    }
}

/// With an export that agrees with the last looks.
pub fn history<const N: usize>(scripts: [Script; N]) -> History {
    let stories: Vec<Story> = scripts.into_iter().map(|script| script.story).collect();
    let row = |story: &Story| {
        let order = story.final_order()?;
        let name = if order.status.was_granted() { story.form.id.clone() } else { String::new() };
        let seat = order.seats[0].clone();
        Some(Exported { order: order.number.clone()?, status: order.status, seat, name })
    };
    History { export: Some(stories.iter().filter_map(row).collect()), stories }
}

pub fn broken_promises(history: &History) -> Vec<&'static str> {
    let broken = check(history).into_iter().filter(|verdict| !verdict.breaches.is_empty());
    broken.map(|verdict| verdict.promise).collect()
}

#[track_caller]
pub fn breaks<const N: usize>(promise: &str, scripts: [Script; N]) {
    let broken = broken_promises(&history(scripts));
    assert!(broken.contains(&promise), "only these were broken: {broken:?}");
}

#[track_caller]
pub fn passes<const N: usize>(scripts: [Script; N]) {
    assert_eq!(broken_promises(&history(scripts)), [""; 0]);
}
