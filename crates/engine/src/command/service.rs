//! What the order desk does for a buyer, and why it may not.

use minicbor::{Decode, Encode};

use super::Refusal;
use crate::records::Sealed;
use crate::values::{Id, KeyedHash};

/// An order's personal data, as it was read and as it is to be.
#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct Amendment {
    #[n(0)]
    pub old: Sealed,
    #[n(1)]
    pub new: Sealed,
}

/// Tickets are named by their index.
#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub enum Service {
    /// To another seat of its class. Without a label, the best that is free.
    #[n(0)]
    Reseat {
        #[n(0)]
        ticket: u8,
        #[n(1)]
        seat: Option<Id>,
    },
    /// Tells the buyer again how the order stands.
    #[n(1)]
    Resend,
    /// Personal data in which only names differ.
    #[n(2)]
    Rename(#[n(0)] Amendment),
    /// Ends what the order has on the document of this ticket, and gives its money back.
    #[n(3)]
    FreeDocument {
        #[n(0)]
        ticket: u8,
    },
    /// The server has seen the buyer prove the order's phone or address.
    #[n(4)]
    Recover {
        #[n(0)]
        secret: KeyedHash,
    },
    #[n(5)]
    SettleConflict,
}

#[derive(Clone, Copy, Debug, PartialEq, Encode, Decode)]
#[cbor(index_only)]
pub enum ServiceRefusal {
    #[n(0)]
    HasNoSeat,
    #[n(1)]
    NoSuchSeat,
    #[n(2)]
    SeatInUse,
    #[n(3)]
    NoFreeSeat,
    #[n(4)]
    NothingToResend,
    #[n(5)]
    ResendLimit,
    /// It was refused, or has been erased.
    #[n(6)]
    NoPersonalData,
}

impl From<ServiceRefusal> for Refusal {
    fn from(refusal: ServiceRefusal) -> Refusal {
        Refusal::Service(refusal)
    }
}
