//! An order with its tickets and payments.

use minicbor::{Decode, Encode};

use super::format::{FormatError, check_version};
use super::{Bill, Channel, Extra, Payment, RefundState, TicketExtra};
use crate::catalog::Fare;
use crate::values::{
    Amount, Currency, Id, KeyedHash, OrderNumber, PaymentId, SellerCode, Serial, Time, TradeId,
};

#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct Order {
    #[n(0)]
    pub serial: Serial,
    #[n(1)]
    pub status: Status,
    #[n(2)]
    pub keys: FormKeys,
    #[n(3)]
    pub placed_at: Time,
    /// For a stored form, when it lapses or was refused. After a change, the time to pay for that.
    #[n(4)]
    pub pay_by: Time,
    #[n(5)]
    pub currency: Currency,
    /// In the order of the form's attendees, ride after ride, and then those that changes have made.
    #[n(6)]
    pub tickets: Vec<Ticket>,
    #[n(7)]
    pub payments: Vec<Payment>,
    /// How many ledger entries it has.
    #[n(8)]
    pub entries: u16,
    #[cbor(n(9), default)]
    pub channel: Channel,
    #[n(10)]
    pub extra: Option<Box<Extra>>,
    #[n(11)]
    pub bill: Option<Box<Bill>>,
}

/// What the engine knows of a form and its sender.
#[derive(Clone, Copy, Debug, PartialEq, Encode, Decode)]
pub struct FormKeys {
    #[n(0)]
    pub form: KeyedHash,
    /// Of everything in the form but its time mark.
    #[n(1)]
    pub content: KeyedHash,
    #[n(2)]
    pub secret: KeyedHash,
    /// Of the contact's phone or, without one, e-mail address or QQ number.
    #[n(3)]
    pub contact: KeyedHash,
    /// Of the network or, for an institution or clerk, of the name of the key.
    #[n(4)]
    pub network: KeyedHash,
    #[n(5)]
    pub contact_document: Option<KeyedHash>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode, Decode)]
#[cbor(index_only)]
pub enum Status {
    #[n(0)]
    Held,
    #[n(1)]
    Paid,
    #[n(2)]
    Expired,
    #[n(3)]
    Cancelled,
    /// Stored, and not yet decided.
    #[n(4)]
    Queued,
    /// In line for freed stock.
    #[n(5)]
    Waiting,
    /// It was stored, and never got places.
    #[n(6)]
    Refused,
    /// An application that has its place, and waits for its review.
    #[n(7)]
    Submitted,
    /// It keeps its place while its applicant corrects it.
    #[n(8)]
    Returned,
    #[n(9)]
    Rejected,
}

impl Status {
    pub fn name(self) -> &'static str {
        match self {
            Status::Held => "held",
            Status::Paid => "paid",
            Status::Expired => "expired",
            Status::Cancelled => "cancelled",
            Status::Queued => "queued",
            Status::Waiting => "waiting",
            Status::Refused => "refused",
            Status::Submitted => "submitted",
            Status::Returned => "returned",
            Status::Rejected => "rejected",
        }
    }

    pub fn is_undecided(self) -> bool {
        matches!(self, Status::Queued | Status::Waiting)
    }

    pub fn is_in_review(self) -> bool {
        matches!(self, Status::Submitted | Status::Returned)
    }

    pub fn has_places(self) -> bool {
        matches!(self.ticket_state(), TicketState::Held | TicketState::Valid)
    }

    /// Whether it changes by itself at `pay_by`.
    pub fn is_pending(self) -> bool {
        matches!(self.ticket_state(), TicketState::Held | TicketState::Wanted)
    }

    /// The state that an order gives its tickets as it comes into this status.
    pub fn ticket_state(self) -> TicketState {
        match self {
            Status::Held | Status::Submitted | Status::Returned => TicketState::Held,
            Status::Paid => TicketState::Valid,
            Status::Expired | Status::Cancelled | Status::Refused | Status::Rejected => {
                TicketState::Released
            }
            Status::Queued | Status::Waiting => TicketState::Wanted,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct Ticket {
    #[n(0)]
    pub offer: Id,
    #[n(1)]
    pub class: Id,
    #[n(2)]
    pub state: TicketState,
    #[n(3)]
    pub price: Amount,
    #[n(4)]
    pub fare: Fare,
    /// Of the attendee's document.
    #[n(5)]
    pub person: KeyedHash,
    /// The limit per person that it was sold under.
    #[n(6)]
    pub allowance: u16,
    /// Rises each time the ticket is issued, so that earlier codes stop working.
    #[n(7)]
    pub code_version: u16,
    /// One for each seat that it has on the way. They take up stock while the ticket is held or
    /// valid, unless it is an infant's.
    #[n(8)]
    pub claims: Vec<Claim>,
    #[n(9)]
    pub journey: Option<Journey>,
    #[n(10)]
    pub extra: Option<Box<TicketExtra>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode, Decode)]
#[cbor(index_only)]
pub enum TicketState {
    #[n(0)]
    Held,
    #[n(1)]
    Valid,
    #[n(2)]
    Released,
    /// Its claims have no seats yet.
    #[n(3)]
    Wanted,
}

impl TicketState {
    pub fn name(self) -> &'static str {
        match self {
            TicketState::Held => "held",
            TicketState::Valid => "valid",
            TicketState::Released => "released",
            TicketState::Wanted => "wanted",
        }
    }
}

/// One place in a pool of stock. Each class has a pool of its own, under its id.
#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct Claim {
    #[n(0)]
    pub pool: Id,
    /// The seat's label, or none in a counted pool.
    #[n(1)]
    pub seat: Option<Id>,
    /// Where it starts and ends on a run.
    #[n(2)]
    pub calls: Option<(CallRef, CallRef)>,
    /// The institution whose allotment it counts against.
    #[n(3)]
    pub allotment: Option<Id>,
}

/// A call, named so that it survives a change of timetable.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Encode, Decode)]
pub struct CallRef {
    /// The station, for a stop that belongs to one.
    #[n(0)]
    pub stop: Id,
    /// How often the train has called there before.
    #[n(1)]
    pub visit: u16,
}

/// A journey as it was sold. The catalog has the current times.
#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct Journey {
    #[n(0)]
    pub train: Id,
    #[n(1)]
    pub departs: Time,
    #[n(2)]
    pub arrives: Time,
}

impl Order {
    /// When it next changes by itself, if it does.
    pub fn deadline(&self) -> Option<Time> {
        if self.status.is_pending() || self.change_tickets().next().is_some() {
            return Some(self.bill().closing_until.unwrap_or(self.pay_by));
        }
        self.withheld().map(|(_, until)| until).min()
    }

    /// What providers call one of its payments, or one of that payment's refunds.
    pub fn trade_id(&self, seller: SellerCode, attempt: u8, refund: Option<u8>) -> TradeId {
        let round = |index| self.payments[usize::from(attempt)].refunds[usize::from(index)].round;
        let payment = PaymentId { order: OrderNumber { seller, serial: self.serial }, attempt };
        TradeId { payment, mark: self.mark(), refund: refund.map(|index| (index, round(index))) }
    }

    /// See [`TradeId`].
    pub fn mark(&self) -> u32 {
        match self.extra().erasure {
            Some(super::Erasure::Done { mark, .. }) => mark,
            _ => (self.keys.form.with(self.keys.content).0 >> 40) as u32,
        }
    }

    pub fn flags(&self) -> Vec<&'static str> {
        let refunds = self.refunds().filter(|refund| refund.state != RefundState::Dropped);
        let mut flags: Vec<_> = refunds.filter_map(|refund| refund.reason.flag()).collect();
        flags.extend(self.extra().has_conflict.then_some("trip_conflict"));
        flags.sort_unstable();
        flags.dedup();
        flags
    }

    /// How many people its form named.
    pub fn attendees(&self) -> usize {
        self.tickets.partition_point(|ticket| ticket.extra().origin.is_none() && ticket.ride() == 0)
    }

    pub(crate) fn has_several_rides(&self) -> bool {
        self.tickets.iter().any(|ticket| ticket.ride() > 0)
    }

    /// The tickets of each ride of its journey. Most orders have one. Only for an order that has
    /// had no change.
    pub fn rides(&self) -> impl Iterator<Item = &[Ticket]> {
        self.tickets.chunks(self.attendees().max(1))
    }

    /// The tickets that take up stock and count against limits.
    pub fn live_tickets(&self) -> impl Iterator<Item = &Ticket> {
        self.tickets.iter().filter(|ticket| ticket.is_live())
    }

    /// What finds it without its number: its form id, and each document with its secret.
    pub fn search_keys(&self) -> impl Iterator<Item = KeyedHash> {
        let form = (!self.is_erased()).then_some(self.keys.form);
        self.documents().map(|document| document.with(self.keys.secret)).chain(form)
    }

    /// Whether it has sealed personal data, and the hashes of its people.
    pub fn has_people(&self) -> bool {
        self.status != Status::Refused && !self.is_erased()
    }

    /// The documents of the attendees and of the contact.
    pub fn documents(&self) -> impl Iterator<Item = KeyedHash> {
        let tickets = self.tickets.iter().filter(|_| self.has_people());
        tickets.map(|ticket| ticket.person).chain(self.keys.contact_document)
    }
}

impl Claim {
    pub fn calls(&self) -> Option<(&CallRef, &CallRef)> {
        self.calls.as_ref().map(|(from, to)| (from, to))
    }
}

impl Ticket {
    pub fn is_live(&self) -> bool {
        matches!(self.state, TicketState::Held | TicketState::Valid)
    }

    /// The claims that take up stock while it is live.
    pub fn places(&self) -> &[Claim] {
        if self.fare.takes_place() { &self.claims } else { &[] }
    }

    /// Whether both are for the same trip in the same class.
    pub fn is_beside(&self, other: &Ticket) -> bool {
        (&self.offer, &self.class, self.calls()) == (&other.offer, &other.class, other.calls())
    }

    /// Where its journey starts and ends.
    pub fn calls(&self) -> Option<(&CallRef, &CallRef)> {
        let (first, last) = (self.claims.first()?, self.claims.last()?);
        Some((first.calls()?.0, last.calls()?.1))
    }

    pub(crate) fn owned_calls(&self) -> Option<(CallRef, CallRef)> {
        self.calls().map(|(from, to)| (from.clone(), to.clone()))
    }

    /// Its departure and arrival, as it was sold. None for an event.
    pub(crate) fn sold_times(&self) -> Option<(Time, Time)> {
        self.journey.as_ref().map(|journey| (journey.departs, journey.arrives))
    }

    pub fn seat(&self) -> Option<&Id> {
        self.claims.first()?.seat.as_ref()
    }
}

/// How many places a party needs.
pub fn places_for(tickets: &[Ticket]) -> usize {
    tickets.iter().filter(|ticket| ticket.fare.takes_place()).count()
}

/// The serial of an encoded order, without decoding the rest.
pub fn serial_of_order(bytes: &[u8]) -> Result<Serial, FormatError> {
    let mut decoder = minicbor::Decoder::new(check_version(bytes)?);
    decoder.array()?;
    Ok(decoder.decode()?)
}
