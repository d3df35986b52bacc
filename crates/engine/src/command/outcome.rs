//! What comes of a command that is carried out.

use minicbor::{Decode, Encode};

use super::Refusal;
use crate::doors::room::Standing;
use crate::people::Travel;
use crate::records::{BankBatch, CallOff, Message, Order};
use crate::stock::Stranded;

#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct StoredOrder {
    #[n(0)]
    pub order: Order,
    #[cbor(n(1), with = "minicbor::bytes")]
    pub sealed: Vec<u8>,
    /// In its queue or line, from 1.
    #[n(2)]
    pub place: Option<u32>,
    /// For an entry on the waitlist, in the line for each of its options. `place` is the best.
    #[cbor(n(3), default)]
    pub places: Vec<u32>,
}

impl StoredOrder {
    /// One that stands in no line.
    pub fn new(order: Order, sealed: Vec<u8>) -> StoredOrder {
        StoredOrder { order, sealed, place: None, places: Vec::new() }
    }
}

#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub enum Outcome {
    #[n(0)]
    Placed {
        #[n(0)]
        order: Order,
        #[n(1)]
        place: Option<u32>,
    },
    #[n(1)]
    Many(#[n(0)] Vec<Result<Outcome, Refusal>>),
    #[n(2)]
    Standing(#[n(0)] Standing),
    #[n(3)]
    Displaced(#[n(0)] u32),
    #[n(4)]
    Order(#[n(0)] StoredOrder),
    #[n(5)]
    Orders(#[n(0)] Vec<StoredOrder>),
    #[n(6)]
    Outbox(#[n(0)] Vec<(Message, StoredOrder)>),
    #[n(7)]
    Time {
        #[n(0)]
        work_is_due: bool,
        #[n(1)]
        waits_for_tables: bool,
    },
    #[n(8)]
    Done,
    #[n(9)]
    Travels(#[n(0)] Vec<Travel>),
    #[n(10)]
    Batch(#[n(0)] Option<BankBatch>),
    #[n(11)]
    CallOff(#[n(0)] CallOffProgress),
    /// Of a catalog that is taken although these tickets lose their places.
    #[n(12)]
    Rebooks(#[n(0)] Vec<Stranded>),
    #[n(110)]
    Erasure(#[n(0)] Option<crate::Hindrance>),
}

/// It counts the orders that are in memory.
#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct CallOffProgress {
    #[n(0)]
    pub call_off: CallOff,
    /// Those that had places in it, and have lost them.
    #[n(1)]
    pub orders: u32,
    /// Of those, the ones that are still owed money, and the ones whose refund waits for staff.
    #[n(2)]
    pub owed: u32,
    #[n(3)]
    pub failed: u32,
}

impl Outcome {
    pub(crate) fn of_catalog(stranded: Vec<Stranded>) -> Outcome {
        if stranded.is_empty() { Outcome::Done } else { Outcome::Rebooks(stranded) }
    }

    /// The answer to a command on one order.
    pub fn into_order(self) -> StoredOrder {
        match self {
            Outcome::Order(stored) => stored,
            other => unreachable!("a command on an order gave {other:?}"),
        }
    }
}
