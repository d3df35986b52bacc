//! What happened to orders, in the order that it did. The feed, webhooks and messages read it.

use minicbor::{Decode, Encode};

use crate::values::{Amount, Currency, Id, Serial, Time};

/// The events of one batch. A seller's events are numbered from 1, without gaps.
#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct EventPage {
    /// The number of its last event.
    #[n(0)]
    pub last: u64,
    #[n(1)]
    pub at: Time,
    #[n(2)]
    pub events: Vec<Event>,
}

impl EventPage {
    pub fn numbered(&self) -> impl Iterator<Item = (u64, &Event)> {
        (self.last + 1 - self.events.len() as u64..).zip(&self.events)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Encode, Decode)]
pub struct Event {
    #[n(0)]
    pub order: Serial,
    #[n(1)]
    pub kind: EventKind,
    /// Of the payment or refund, if it is about one.
    #[n(2)]
    pub amount: Option<(Amount, Currency)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Encode, Decode)]
#[cbor(index_only)]
pub enum EventKind {
    #[n(0)]
    Held,
    #[n(1)]
    Paid,
    /// It won its places in a draw.
    #[n(2)]
    Drawn,
    /// It got its places after waiting in line.
    #[n(3)]
    Filled,
    /// A third of its hold is left.
    #[n(4)]
    Expiring,
    #[n(5)]
    Expired,
    #[n(6)]
    Cancelled,
    #[n(7)]
    Queued,
    #[n(8)]
    Waiting,
    #[n(9)]
    Refused,
    #[n(10)]
    Changed,
    /// Some of its tickets were refunded or called off, and others stand.
    #[n(11)]
    TicketsCancelled,
    #[n(12)]
    RefundOwed,
    #[n(13)]
    Refunded,
    /// It has become a task for staff.
    #[n(14)]
    RefundFailed,
    /// Money came after the hold, and bought nothing.
    #[n(15)]
    LatePayment,
    #[n(16)]
    SecondPayment,
    #[n(17)]
    WrongAmount,
    #[n(18)]
    WrongCurrency,
    #[n(19)]
    PaymentReturned,
    /// It has joined the line.
    #[n(20)]
    Prepaid,
    #[n(21)]
    Retimed,
    #[n(22)]
    Reseated,
    #[n(23)]
    Suspended,
    #[n(24)]
    Reinstated,
    #[n(25)]
    Imported,
    #[n(26)]
    Shipped,
    #[n(27)]
    Submitted,
    #[n(28)]
    Returned,
    #[n(29)]
    Approved,
    #[n(30)]
    Rejected,
    #[n(31)]
    Corrected,
    #[n(32)]
    DeskAssigned,
    /// Staff want its buyer told again how it stands.
    #[n(130)]
    Resent,
    #[n(131)]
    Renamed,
    /// It overlaps a journey with another seller.
    #[n(132)]
    ConflictFound,
}

impl EventKind {
    pub const ALL: [EventKind; 36] = {
        use EventKind::*;
        [
            Held,
            Paid,
            Drawn,
            Filled,
            Expiring,
            Expired,
            Cancelled,
            Queued,
            Waiting,
            Refused,
            Changed,
            TicketsCancelled,
            RefundOwed,
            Refunded,
            RefundFailed,
            LatePayment,
            SecondPayment,
            WrongAmount,
            WrongCurrency,
            PaymentReturned,
            Prepaid,
            Retimed,
            Reseated,
            Suspended,
            Reinstated,
            Imported,
            Shipped,
            Submitted,
            Returned,
            Approved,
            Rejected,
            Corrected,
            DeskAssigned,
            Resent,
            Renamed,
            ConflictFound,
        ]
    };

    pub fn name(self) -> &'static str {
        match self {
            EventKind::Held => "order.held",
            EventKind::Paid => "order.paid",
            EventKind::Drawn => "order.drawn",
            EventKind::Filled => "order.filled",
            EventKind::Expiring => "order.expiring",
            EventKind::Expired => "order.expired",
            EventKind::Cancelled => "order.cancelled",
            EventKind::Queued => "order.queued",
            EventKind::Waiting => "order.waiting",
            EventKind::Refused => "order.refused",
            EventKind::Changed => "order.changed",
            EventKind::TicketsCancelled => "order.tickets_cancelled",
            EventKind::RefundOwed => "refund.owed",
            EventKind::Refunded => "refund.returned",
            EventKind::RefundFailed => "refund.failed",
            EventKind::LatePayment => "payment.late",
            EventKind::SecondPayment => "payment.second",
            EventKind::WrongAmount => "payment.wrong_amount",
            EventKind::WrongCurrency => "payment.wrong_currency",
            EventKind::PaymentReturned => "payment.returned",
            EventKind::Prepaid => "order.prepaid",
            EventKind::Retimed => "order.retimed",
            EventKind::Reseated => "order.reseated",
            EventKind::Suspended => "order.suspended",
            EventKind::Reinstated => "order.reinstated",
            EventKind::Imported => "order.imported",
            EventKind::Resent => "order.resent",
            EventKind::Renamed => "order.renamed",
            EventKind::ConflictFound => "order.trip_conflict",
            EventKind::Shipped => "order.shipped",
            EventKind::Submitted => "application.submitted",
            EventKind::Returned => "application.returned",
            EventKind::Approved => "application.approved",
            EventKind::Rejected => "application.rejected",
            EventKind::Corrected => "application.corrected",
            EventKind::DeskAssigned => "application.desk_assigned",
        }
    }
}

/// The last numbers that a seller has given out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Encode, Decode)]
pub struct Counters {
    #[n(0)]
    pub events: u64,
    #[n(1)]
    pub receipts: u64,
    /// On the waitlist.
    #[cbor(n(2), default)]
    pub turns: u64,
}

/// How far one reader of the events has come.
#[derive(Clone, Debug, Default, PartialEq, Encode, Decode)]
pub struct Cursor {
    #[n(0)]
    pub reader: Id,
    /// It is done with every event up to this one, but for those that it `owes`.
    #[n(1)]
    pub after: u64,
    /// The events that failed, and are to be tried again.
    #[n(2)]
    pub owes: Vec<u64>,
    /// How often staff have moved it.
    #[n(3)]
    pub replays: u32,
    /// Its destination wants no more, until staff move it.
    #[n(4)]
    pub is_off: bool,
    /// Why its last attempt failed, if it did.
    #[n(5)]
    pub failure: Option<String>,
    /// How many events it has given up, and the last of them.
    #[n(6)]
    pub given_up: u64,
    #[n(7)]
    pub last_given_up: Option<u64>,
}
