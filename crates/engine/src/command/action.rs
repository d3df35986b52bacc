//! What can be done to one order.

use minicbor::{Decode, Encode};

use super::{Amendment, Route};
use crate::people::Travel;
use crate::records::{BlobHash, Checkout, Desk, Method, Sealed};
use crate::values::{Amount, Currency, Id};

/// `attempt` is the index of one of the order's payments. But for a confirmation with the test
/// method, each can be sent again without effect.
#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub enum Action {
    #[n(0)]
    Look,
    /// Starts a payment, or goes on with one. It is then the order's latest by that method.
    #[n(1)]
    Confirm {
        #[n(0)]
        method: Method,
        #[n(1)]
        payer: Option<Sealed>,
        /// The sum that was shown. Cash for a change needs it.
        #[n(2)]
        due: Option<Amount>,
    },
    #[n(2)]
    Cancel(#[n(0)] Cancellation),
    #[n(3)]
    Receive {
        #[n(0)]
        attempt: u8,
        #[n(1)]
        taken: Taken,
    },
    #[n(4)]
    Refund {
        #[n(0)]
        attempt: u8,
        /// Its index among the payment's refunds, and its round.
        #[n(1)]
        refund: (u8, u8),
        #[n(2)]
        news: RefundNews,
    },
    #[n(5)]
    IdentityChecked {
        #[n(0)]
        passed: bool,
    },
    /// One of its journeys overlaps a journey with another seller.
    #[n(6)]
    FlagConflict,
    #[n(7)]
    AskForCheckout {
        #[n(0)]
        attempt: u8,
        #[n(1)]
        payer: Option<Sealed>,
    },
    /// What came of asking the provider for a checkout.
    #[n(8)]
    Opened {
        #[n(0)]
        attempt: u8,
        #[n(1)]
        checkout: Option<Box<Checkout>>,
    },
    #[n(9)]
    Closed {
        #[n(0)]
        attempt: u8,
    },
    /// It must have a reference.
    #[n(10)]
    ShopTook(#[n(0)] Taken),
    /// The shop has paid back all that it took.
    #[n(11)]
    ShopRefunded,
    #[n(12)]
    Declined {
        #[n(0)]
        attempt: u8,
    },
    #[n(13)]
    Reversed {
        #[n(0)]
        attempt: u8,
    },
    #[n(14)]
    Change(#[n(0)] Box<Change>),
    #[n(15)]
    DropChange,
    /// Staff settle a task.
    #[n(16)]
    Decide {
        #[n(0)]
        attempt: u8,
        #[n(1)]
        refund: Option<u8>,
        #[n(2)]
        decision: Decision,
    },
    #[n(17)]
    AskForInvoice(#[n(0)] Sealed),
    #[n(18)]
    Review {
        #[n(0)]
        verdict: Verdict,
        /// How often it had been corrected when the reviewer read it.
        #[n(1)]
        corrections: Option<u8>,
    },
    /// Replaces the personal data of an application, or of goods. Documents stay the same.
    #[n(19)]
    Correct {
        #[n(0)]
        personal: Amendment,
        #[n(1)]
        photo: Option<BlobHash>,
    },
    #[n(20)]
    AssignDesk(#[n(0)] Desk),
    /// With the carrier and the parcel's number.
    #[n(21)]
    Ship(#[n(0)] Option<Sealed>),
    #[n(120)]
    Gate(#[n(0)] super::GateAction),
    /// Counts a print of these tickets, by index. Sent again, it counts again.
    #[n(22)]
    Print(#[n(0)] Vec<u8>),
    #[n(130)]
    Service(#[n(0)] super::Service),
}

/// A rejection and a return each have their reason.
#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub enum Verdict {
    #[n(0)]
    Approve {
        #[n(0)]
        waives_fee: bool,
    },
    #[n(1)]
    Reject(#[n(0)] Sealed),
    #[n(2)]
    Return(#[n(0)] Sealed),
}

impl Action {
    pub(crate) fn attempt(&self) -> Option<u8> {
        match *self {
            Action::Receive { attempt, .. }
            | Action::Refund { attempt, .. }
            | Action::AskForCheckout { attempt, .. }
            | Action::Opened { attempt, .. }
            | Action::Closed { attempt }
            | Action::Declined { attempt }
            | Action::Reversed { attempt }
            | Action::Decide { attempt, .. } => Some(attempt),
            _ => None,
        }
    }
}

/// Money that a provider has taken. What is left out is as it was asked for.
#[derive(Clone, Debug, Default, PartialEq, Encode, Decode)]
pub struct Taken {
    /// Never negative.
    #[n(0)]
    pub amount: Option<Amount>,
    #[n(1)]
    pub currency: Option<Currency>,
    #[n(2)]
    pub reference: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Encode, Decode)]
pub struct Cancellation {
    /// By index. None for the whole order.
    #[n(0)]
    pub tickets: Option<Vec<u8>>,
    /// The fee that the buyer was shown.
    #[n(1)]
    pub most_fee: Option<Amount>,
    /// For staff, and for a clerk who voids a sale. With the last ticket, the booking fee goes back too.
    #[n(2)]
    pub waives_fee: bool,
}

#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct Change {
    /// By index. None for all that are valid.
    #[n(0)]
    pub tickets: Option<Vec<u8>>,
    #[n(1)]
    pub offer: Id,
    #[n(2)]
    pub class: Id,
    #[n(3)]
    pub route: Option<Route>,
    /// The difference that the buyer was shown. It is negative if money goes back.
    #[n(4)]
    pub most_due: Option<Amount>,
    /// Its people's journeys with other sellers, as far as they are known.
    #[n(5)]
    pub elsewhere: Vec<Travel>,
}

#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub enum RefundNews {
    #[n(0)]
    Accepted,
    #[n(1)]
    Returned,
    #[n(2)]
    Failed {
        #[n(0)]
        cause: String,
        /// Whether it is certain that no money moves under this id. Only then is another used.
        #[n(1)]
        is_final: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Encode, Decode)]
#[cbor(index_only)]
pub enum Decision {
    /// Gives late money its tickets.
    #[n(0)]
    Seat,
    /// Sends late money back, or tries a failed refund again.
    #[n(1)]
    Refund,
    #[n(2)]
    PaidByHand,
    /// Staff have dealt with a debit that came back, or a refund that was paid twice.
    #[n(3)]
    Dismiss,
}
