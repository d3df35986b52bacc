//! All that the cluster was asked and answered.

use std::fmt;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::reply::{Order, Reply, Status};
use crate::sale::Form;

/// Since 1970, by this machine's clock, which is also the database's.
pub type Micros = i64;
pub const SECOND: Micros = 1_000_000;

pub fn show_time(time: Micros) -> impl fmt::Display {
    Timestamp::from_microsecond(time).unwrap_or(Timestamp::MAX)
}

#[derive(Clone, Default)]
pub struct History {
    pub stories: Vec<Story>,
    /// None if the export failed.
    pub export: Option<Vec<Exported>>,
}

/// A form, and every call about it.
#[derive(Clone)]
pub struct Story {
    pub form: Form,
    pub calls: Vec<Call>,
}

/// It took effect between `start` and `end`. If its reply leaves that open, it may take effect at
/// any time after `start`, or never.
#[derive(Clone)]
pub struct Call {
    pub ask: Ask,
    pub node: usize,
    pub start: Micros,
    pub end: Micros,
    /// None if no reply came.
    pub http_status: Option<u16>,
    pub reply: Reply,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub enum Ask {
    Place,
    Look,
    Confirm,
    /// The provider's notice of this payment.
    Pay(String),
    Cancel,
    /// After the faults and the crowd, when nothing should change any more.
    LastLook,
}

/// A row of `onsale export tickets`.
#[derive(Clone, Deserialize)]
pub struct Exported {
    pub order: String,
    pub status: Status,
    pub seat: String,
    pub name: String,
}

impl Story {
    /// The calls that showed its order.
    pub fn sightings(&self) -> impl Iterator<Item = (&Call, &Order)> + Clone {
        self.calls.iter().filter_map(|call| Some((call, call.reply.order()?)))
    }

    /// Those that showed it with seats, now or in the past.
    pub fn grants(&self) -> impl Iterator<Item = (&Call, &Order)> + Clone {
        self.sightings().filter(|(_, order)| order.status.was_granted())
    }

    pub fn first_start(&self, ask: &Ask) -> Option<Micros> {
        self.calls.iter().filter(|call| call.ask == *ask).map(|call| call.start).min()
    }

    /// When it was first seen as an order that is no longer queued.
    pub fn decided_by(&self) -> Option<Micros> {
        let decided = self.sightings().filter(|(_, order)| order.status != Status::Queued);
        decided.map(|(call, _)| call.end).min()
    }

    pub fn last_look(&self) -> Option<&Call> {
        self.calls.iter().rfind(|call| call.ask == Ask::LastLook && call.reply.is_definite())
    }

    pub fn final_order(&self) -> Option<&Order> {
        self.last_look()?.reply.order()
    }
}

impl fmt::Display for Call {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Call { ask, node, end, reply, .. } = self;
        write!(f, "{ask:?} at node {node} gave {reply} at {}", show_time(*end))
    }
}
