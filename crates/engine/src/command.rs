//! What goes into the engine, and what comes out.

use std::sync::Arc;

use smallvec::SmallVec;

use crate::catalog::{Catalog, Fare, IdentifyBy};
use crate::doors::Applicant;
use crate::doors::room::{Standing, Visitor};
use crate::records::{BlobHash, Channel, Destination, EntryCode, FormKeys, Message, Method, Order};
use crate::staff::StaffChange;
use crate::stock::Stranded;
use crate::values::{Amount, Currency, Id, KeyedHash, Serial, Time, Zone};

#[derive(Clone, Debug)]
pub enum Command {
    Place(Box<Form>),
    /// Each is decided on its own, in this order.
    PlaceMany(Vec<Form>),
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
    /// Gives the visitor a pass if there is a vacancy. See [`crate::stock::Inventory::standing`].
    Admit {
        offer: Id,
        visitor: Visitor,
        percent: u8,
    },
    /// Brings drand's verified signature to the draw that waits for it.
    Reveal {
        offer: Id,
        round: u64,
        signature: Vec<u8>,
    },
    /// Ends the unpaid orders that name `person`, on one offer or on all.
    Displace {
        person: KeyedHash,
        offer: Option<Id>,
        own_secret: Option<KeyedHash>,
    },
    Change(StaffChange),
    /// The first messages for `destination` that are about orders after `after`.
    ReadOutbox {
        destination: Destination,
        after: Serial,
    },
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
    pub applicant: Applicant,
    /// Its name in a draw. Other doors need none.
    pub entry: Option<EntryCode>,
    /// Starts a payment, if the form gets a hold at once.
    pub pay: Option<Method>,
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
    /// With the hash that its orders have for a network.
    Institution(KeyedHash),
    Clerk,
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
            Actor::Institution(key) => {
                order.channel == Channel::Institution && order.keys.network == *key
            }
            Actor::Clerk | Actor::Staff | Actor::Provider => true,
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
    IdentityChecked {
        passed: bool,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct StoredOrder {
    pub order: Order,
    pub sealed: Vec<u8>,
    /// In its queue or line, from 1.
    pub place: Option<u32>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    Placed { order: Order, place: Option<u32> },
    Many(Vec<Result<Outcome, Refusal>>),
    Standing(Standing),
    Displaced(u32),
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
    /// The draw takes no more entries, and has not been decided.
    DrawClosed,
    SoldOut {
        may_return_at: Option<(Time, Zone)>,
        next_wave_at: Option<(Time, Zone)>,
    },
    NotIdentified {
        by: IdentifyBy,
        takes: Vec<IdentifyBy>,
    },
    Denied(Denial),
    PhoneLimit {
        most: u32,
    },
    /// The network or institution holds too many of the class unpaid.
    NetworkLimit {
        most: u32,
    },
    CoolingDown {
        seconds: u32,
    },
    /// Too many forms are stored, or the door changed under this one.
    TryAgain,
    CashIsForClerks,
    NoRoom,
    NoQuiz,
    NoDraw,
    RoomTakesDocuments,
    UnknownKey,
    UnknownWave,
    BeyondReserve {
        reserve: u32,
        released: u32,
    },
    /// A catalog would open this event's draw again.
    DrawHeld(Id),
    WrongsForms {
        offer: Id,
        forms: u32,
        cause: &'static str,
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

/// Something that an offer asks for is missing or no good.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Denial {
    PassRequired,
    PassInvalid,
    PassOfAnother,
    PassUsed,
    PassExpired,
    PassElsewhere,
    QuizRequired,
    QuizInvalid,
    QuizWrong,
    QuizUsed,
    CodeRequired,
    CodeInvalid,
    CodeUsed,
    PhoneUnverified,
    IdentityUnverified,
    NotRegistered,
    TicketInvalid,
    ChallengeInvalid,
    SmsCodeWrong,
    IdentityMismatch,
    NotOwner,
}

impl From<Denial> for Refusal {
    fn from(denial: Denial) -> Refusal {
        Refusal::Denied(denial)
    }
}

impl Refusal {
    /// Whether it tells something about a person or a code, so that a stranger could probe with it.
    pub fn is_telling(&self) -> bool {
        matches!(
            self,
            Refusal::PersonLimit
                | Refusal::TripConflict
                | Refusal::UnpaidLimit { .. }
                | Refusal::PhoneLimit { .. }
                | Refusal::Denied(Denial::CodeInvalid | Denial::NotRegistered)
        )
    }
}
