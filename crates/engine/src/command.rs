//! What goes into the engine, and what comes out.

use std::sync::Arc;

use smallvec::SmallVec;

use crate::catalog::{Catalog, Fare};
use crate::records::{BlobHash, FormKeys, Message, Method, Order};
use crate::stock::Stranded;
use crate::values::{Amount, Currency, Id, KeyedHash, Serial, Time, Zone};

#[derive(Clone, Debug)]
pub enum Command {
    Place(Box<Form>),
    OnOrder {
        target: Target,
        actor: Actor,
        action: Action,
    },
    /// The orders that have this document and this buyer's secret.
    Find {
        document: KeyedHash,
        buyer: Buyer,
    },
    /// Checks `catalog` against what is sold and, given its blob, makes it the current one.
    ChangeCatalog {
        catalog: Arc<Catalog>,
        replaces_version: u64,
        blob: Option<BlobHash>,
    },
    /// The first messages of the outbox.
    ReadOutbox,
    /// Journals the time, and says whether any work is still due.
    KeepTime,
}

/// A buyer's form, with everything personal hashed or sealed.
#[derive(Clone, Debug)]
pub struct Form {
    pub keys: FormKeys,
    pub issued_at: Time,
    pub wish: Wish,
    /// The attendees' documents, in the order of the wish's fares.
    pub people: SmallVec<[KeyedHash; 5]>,
    pub sealed: Vec<u8>,
    /// The sender is throttled: answer a resend, but decide nothing new.
    pub resend_only: bool,
}

#[derive(Clone, Debug)]
pub struct Wish {
    pub offer: Id,
    pub class: Id,
    pub route: Option<Route>,
    /// One for each attendee; at least one.
    pub fares: SmallVec<[Fare; 8]>,
}

#[derive(Clone, Debug)]
pub struct Route {
    pub from: Id,
    pub to: Id,
    /// One of the train's numbers, if the buyer cares which the ticket shows.
    pub train: Option<Id>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    Serial(Serial),
    Form(KeyedHash),
    /// By serial too, but the writer first brings it back from the tables if it has left memory.
    Retired(Serial),
}

#[derive(Clone, Copy, Debug)]
pub enum Actor {
    Buyer(Buyer),
    Staff,
    Provider,
}

#[derive(Clone, Copy, Debug)]
pub struct Buyer {
    pub secret: KeyedHash,
    /// Set for a network that has been guessing: it can open only live orders that were placed from it.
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
            Actor::Staff | Actor::Provider => true,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    Look,
    /// Starts a payment, which becomes the last of the order's.
    Confirm(Method),
    Cancel,
    /// The provider took money: `amount`, or else the order's total.
    Receive {
        attempt: u8,
        amount: Option<Amount>,
    },
    RefundReturned {
        attempt: u8,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct StoredOrder {
    pub order: Order,
    pub sealed: Vec<u8>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    Placed(Order),
    Order(StoredOrder),
    Orders(Vec<StoredOrder>),
    Outbox(Vec<Message>),
    Time { work_is_due: bool, waits_for_tables: bool },
    Done,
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

/// A refused command is not carried out in part. None of them names another order, train or time of travel.
#[derive(Clone, Debug, PartialEq)]
pub enum Refusal {
    FormExpired {
        now: Time,
    },
    FormReused,
    Throttled,
    UnknownOffer,
    UnknownClass,
    RouteMissing,
    RouteOnEvent,
    RouteNotServed,
    TooManyAttendees {
        most: u8,
    },
    AmountLimit {
        most: Amount,
        currency: Currency,
    },
    NotOnSale {
        opens_at: Option<(Time, Zone)>,
    },
    SoldOut {
        may_return_at: Option<(Time, Zone)>,
    },
    PersonLimit,
    TripConflict,
    UnpaidLimit {
        most: u32,
    },
    /// Also the answer to a wrong secret.
    UnknownOrder,
    UnknownPayment,
    NotPayable,
    TooManyPayments,
    TooLate,
    /// Another change of catalog came first.
    CatalogMoved,
    Strands(Vec<Stranded>),
}

impl Refusal {
    /// Whether it says something about the people named in the form.
    pub fn is_personal(&self) -> bool {
        matches!(self, Refusal::PersonLimit | Refusal::TripConflict | Refusal::UnpaidLimit { .. })
    }
}
