//! No hold or stored form outlasts its deadline by more than a backlog can explain.
//!
//! After a stop, expiry catches up a slice in each step, earliest first. So lateness is measured
//! in steps: each second in which an order was placed proves one.

use super::{Findings, Scene};
use crate::jobs::EXPIRY_SLICE;
use crate::records::Order;
use crate::values::{Serial, Time};

/// An order can leave this many behind: as a stored form, put off, and as a hold.
const DEADLINES_PER_ORDER: u64 = 3;

#[derive(Default)]
pub(super) struct DeadlineAudit {
    /// The seconds before the last batch's in which orders were placed, rising.
    steps: Vec<Time>,
    overdue: Vec<(Serial, Time)>,
}

impl DeadlineAudit {
    pub fn add(&mut self, order: &Order, scene: &Scene) {
        if self.steps.last() < Some(&order.placed_at) && order.placed_at < scene.now {
            self.steps.push(order.placed_at);
        }
        self.overdue
            .extend(order.deadline().filter(|&at| at <= scene.now).map(|at| (order.serial, at)));
    }

    pub fn finish(&self, orders: u64) -> Findings {
        let is_forgotten = |&&(_, deadline): &&(Serial, Time)| {
            let steps = 1 + self.steps.len() - self.steps.partition_point(|&at| at < deadline);
            (steps * EXPIRY_SLICE) as u64 > orders * DEADLINES_PER_ORDER
        };
        let forgotten = self.overdue.iter().filter(is_forgotten);
        forgotten.map(|&(order, _)| (order, "it should have ended by now".to_owned())).collect()
    }
}
