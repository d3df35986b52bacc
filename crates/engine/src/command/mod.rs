//! What goes into the engine, and what comes out.
//!
//! Nodes of different versions send these to each other, and a form can wait in the inbox through
//! an upgrade. So new fields are optional, and no number is reused.

mod form;
mod outcome;
mod refusal;

use std::sync::Arc;

use minicbor::{Decode, Encode};

pub use form::{Form, Route, Wish};
pub use outcome::{Outcome, StoredOrder};
pub use refusal::{Denial, Refusal};

use crate::catalog::Catalog;
use crate::doors::room::Visitor;
use crate::records::{BlobHash, Channel, Destination, Method, Order};
use crate::staff::StaffChange;
use crate::values::{Amount, Id, KeyedHash, Serial};

#[derive(Clone, Debug, Encode, Decode)]
pub enum Command {
    #[n(0)]
    Place(#[n(0)] Box<Form>),
    /// Each is decided on its own, in this order.
    #[n(1)]
    PlaceMany(#[n(0)] Vec<Form>),
    #[n(2)]
    OnOrder {
        #[n(0)]
        target: Target,
        #[n(1)]
        actor: Actor,
        #[n(2)]
        action: Action,
    },
    /// The orders that have this document and this buyer's secret.
    #[n(3)]
    Find {
        #[n(0)]
        document: KeyedHash,
        #[n(1)]
        buyer: Buyer,
    },
    /// Checks `catalog` against what is sold and, given its blob, makes it the current one.
    #[n(4)]
    ChangeCatalog {
        /// It is not encoded. Another node reads it from the blob.
        #[cbor(skip)]
        catalog: Arc<Catalog>,
        #[n(1)]
        replaces_version: u64,
        #[n(2)]
        blob: Option<BlobHash>,
    },
    /// Gives the visitor a pass if there is a vacancy. See [`crate::stock::Inventory::standing`].
    #[n(5)]
    Admit {
        #[n(0)]
        offer: Id,
        #[n(1)]
        visitor: Visitor,
        #[n(2)]
        percent: u8,
    },
    /// Brings drand's verified signature to the draw that waits for it.
    #[n(6)]
    Reveal {
        #[n(0)]
        offer: Id,
        #[n(1)]
        round: u64,
        #[cbor(n(2), with = "minicbor::bytes")]
        signature: Vec<u8>,
    },
    /// Ends the unpaid orders that name `person`, on one offer or on all.
    #[n(7)]
    Displace {
        #[n(0)]
        person: KeyedHash,
        #[n(1)]
        offer: Option<Id>,
        #[n(2)]
        own_secret: Option<KeyedHash>,
    },
    #[n(8)]
    Change(#[n(0)] StaffChange),
    /// The first messages for `destination` that are about orders after `after`.
    #[n(9)]
    ReadOutbox {
        #[n(0)]
        destination: Destination,
        #[n(1)]
        after: Serial,
    },
    /// Journals the time, and says whether any work is still due.
    #[n(10)]
    KeepTime,
    /// When these people are on this seller's trains.
    #[n(11)]
    Travels(#[n(0)] Vec<KeyedHash>),
}

impl Command {
    pub fn forms(&self) -> &[Form] {
        match self {
            Command::Place(form) => std::slice::from_ref(form),
            Command::PlaceMany(forms) => forms,
            _ => &[],
        }
    }

    pub fn forms_mut(&mut self) -> &mut [Form] {
        match self {
            Command::Place(form) => std::slice::from_mut(form),
            Command::PlaceMany(forms) => forms,
            _ => &mut [],
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Encode, Decode)]
pub enum Target {
    #[n(0)]
    Serial(#[n(0)] Serial),
    #[n(1)]
    Form(#[n(0)] KeyedHash),
    /// By serial too, but the writer first brings it back from the tables if it has left memory.
    #[n(2)]
    Retired(#[n(0)] Serial),
}

#[derive(Clone, Copy, Debug, Encode, Decode)]
pub enum Actor {
    #[n(0)]
    Buyer(#[n(0)] Buyer),
    /// With the hash that its orders have for a network.
    #[n(1)]
    Institution(#[n(0)] KeyedHash),
    #[n(2)]
    Clerk,
    #[n(3)]
    Staff,
    #[n(4)]
    Provider,
}

#[derive(Clone, Copy, Debug, Encode, Decode)]
pub struct Buyer {
    #[n(0)]
    pub secret: KeyedHash,
    /// Set for a network that has been guessing: it can open only live orders that were placed from it.
    #[n(1)]
    pub confined_to: Option<KeyedHash>,
}

impl Actor {
    pub fn is_confined(&self) -> bool {
        matches!(self, Actor::Buyer(Buyer { confined_to: Some(_), .. }))
    }
    pub fn may_open(&self, order: &Order) -> bool {
        match self {
            Actor::Buyer(Buyer { secret, confined_to }) => {
                *secret == order.keys.secret
                    && confined_to.is_none_or(|network| network == order.keys.network)
            }
            Actor::Institution(key) => {
                order.channel == Channel::Institution && order.keys.network == *key
            }
            Actor::Clerk | Actor::Staff | Actor::Provider => true,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Encode, Decode)]
pub enum Action {
    #[n(0)]
    Look,
    /// Starts a payment, which becomes the last of the order's.
    #[n(1)]
    Confirm(#[n(0)] Method),
    #[n(2)]
    Cancel,
    /// The provider took money: `amount`, or else the order's total.
    #[n(3)]
    Receive {
        #[n(0)]
        attempt: u8,
        #[n(1)]
        amount: Option<Amount>,
    },
    #[n(4)]
    RefundReturned {
        #[n(0)]
        attempt: u8,
    },
    #[n(5)]
    IdentityChecked {
        #[n(0)]
        passed: bool,
    },
    /// One of its journeys overlaps a journey with another seller.
    #[n(6)]
    FlagConflict,
}
