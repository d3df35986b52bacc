//! What comes of a command that is carried out.

use minicbor::{Decode, Encode};

use super::Refusal;
use crate::doors::room::Standing;
use crate::people::Travel;
use crate::records::{Message, Order};

#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct StoredOrder {
    #[n(0)]
    pub order: Order,
    #[cbor(n(1), with = "minicbor::bytes")]
    pub sealed: Vec<u8>,
    /// In its queue or line, from 1.
    #[n(2)]
    pub place: Option<u32>,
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
    Outbox(#[n(0)] Vec<Message>),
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
}

impl Outcome {
    /// The answer to a command on one order.
    pub fn into_order(self) -> StoredOrder {
        match self {
            Outcome::Order(stored) => stored,
            other => unreachable!("a command on an order gave {other:?}"),
        }
    }
}
