//! What goes into the engine, and what comes out.
//!
//! Nodes of different versions send these to each other, and a form can wait in the inbox through
//! an upgrade. So new fields are optional, and no number is reused.

mod action;
mod form;
mod gate;
mod outcome;
mod refusal;
mod service;

use std::sync::Arc;

use minicbor::{Decode, Encode};

pub use action::{Action, Cancellation, Change, Decision, RefundNews, Taken, Verdict};
pub(crate) use form::Aim;
pub use form::{Choice, Form, Particulars, Route, Waitlist, Wish, WishExtra};
pub use gate::{Checkpoint, GateAction, GateRefusal, Issue, Scan};
pub use outcome::{CallOffProgress, Outcome, StoredOrder};
pub use refusal::{Denial, FareFault, Part, Refusal};
pub use service::{Amendment, Service, ServiceRefusal};

use crate::catalog::Catalog;
use crate::doors::room::Visitor;
use crate::records::{BatchKind, BlobHash, Channel, Destination, Message, Order, Provider};
use crate::staff::StaffChange;
use crate::values::{Id, KeyedHash, Serial};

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
        /// Whether tickets that lose their places are reseated or refunded. If not, it is refused.
        #[cbor(n(3), default)]
        rebooks: bool,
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
    /// The next messages for `destination` that are due, with their orders.
    #[n(9)]
    ReadOutbox {
        #[n(0)]
        destination: Destination,
        #[n(1)]
        after: Option<Message>,
        #[n(2)]
        most: u32,
    },
    /// Journals the time, and says whether any work is still due.
    #[n(10)]
    KeepTime,
    /// When these people are on this seller's trains.
    #[n(11)]
    Travels(#[n(0)] Vec<KeyedHash>),
    /// Calls on orders. Each is decided on its own, in this order.
    #[n(12)]
    Many(#[n(0)] Vec<Command>),
    /// Does a slice of a batch for the bank. Send it until the batch is complete.
    #[n(13)]
    FillBatch(#[n(0)] BatchKind),
    #[n(14)]
    CallOffProgress(#[n(0)] Id),
    /// The writer first brings back those of its orders that have left memory.
    #[n(110)]
    Erase(#[n(0)] Box<crate::Erase>),
    /// Admits one ticket of a document, given its hashes under each type that it may be of.
    #[n(120)]
    CheckIn {
        #[n(0)]
        people: Vec<KeyedHash>,
        #[n(1)]
        scan: Box<Scan>,
    },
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
    /// Likewise.
    #[n(2)]
    Clerk(#[n(0)] KeyedHash),
    #[n(3)]
    Staff,
    /// The server's own work with outside services.
    #[n(4)]
    Provider,
    /// What a provider sends unasked. It concerns only that provider's payments and, if it names a
    /// [`crate::values::TradeId`], only the order with that mark.
    #[n(5)]
    Notice {
        #[n(0)]
        provider: Provider,
        #[n(1)]
        mark: Option<u32>,
    },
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
    pub fn is_customer(&self) -> bool {
        matches!(self, Actor::Buyer(_) | Actor::Institution(_))
    }

    pub fn clerk(&self) -> Option<KeyedHash> {
        if let Actor::Clerk(clerk) = self { Some(*clerk) } else { None }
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
            Actor::Notice { mark, .. } => mark.is_none_or(|mark| mark == order.mark()),
            Actor::Clerk(_) | Actor::Staff | Actor::Provider => true,
        }
    }
}
