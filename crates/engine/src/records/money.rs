//! The ledger, and the outbox.

use minicbor::{Decode, Encode};

use super::Method;
use crate::values::{Amount, Currency, Serial, Time};

/// One movement of money between two accounts. Entries are never changed.
#[derive(Clone, Copy, Debug, PartialEq, Encode, Decode)]
pub struct Entry {
    #[n(0)]
    pub order: Serial,
    /// Its index among the order's entries.
    #[n(1)]
    pub index: u16,
    /// The index of the payment that it concerns.
    #[n(2)]
    pub attempt: u8,
    #[n(3)]
    pub at: Time,
    #[n(4)]
    pub debit: Account,
    #[n(5)]
    pub credit: Account,
    #[n(6)]
    pub amount: Amount,
    #[n(7)]
    pub currency: Currency,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode, Decode)]
#[cbor(index_only)]
pub enum Account {
    /// What the payment provider keeps for the seller.
    #[n(0)]
    Provider,
    #[n(1)]
    Tickets,
    #[n(2)]
    RefundsOwed,
}

impl Account {
    pub fn name(self) -> &'static str {
        match self {
            Account::Provider => "provider",
            Account::Tickets => "tickets",
            Account::RefundsOwed => "refunds_owed",
        }
    }
}

/// Something to do outside, after the commit and at least once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Encode, Decode)]
pub struct Message {
    #[n(0)]
    pub order: Serial,
    #[n(1)]
    pub effect: Effect,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Encode, Decode)]
pub enum Effect {
    #[n(0)]
    Refund {
        #[n(0)]
        attempt: u8,
        #[n(1)]
        method: Method,
        #[n(2)]
        amount: Amount,
    },
    #[n(1)]
    CheckIdentity,
}

/// Each has its own lane in the outbox, so that a dead one delays no other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Encode, Decode)]
pub enum Destination {
    #[n(0)]
    Refunds(#[n(0)] Method),
    #[n(1)]
    IdentityService,
}

impl Destination {
    pub const ALL: [Destination; 3] = [
        Destination::Refunds(Method::Test),
        Destination::Refunds(Method::Cash),
        Destination::IdentityService,
    ];
}

impl Message {
    /// With the order's number, this is the idempotency key.
    pub fn name(&self) -> String {
        match self.effect {
            Effect::Refund { attempt, .. } => format!("refund_{}", u16::from(attempt) + 1),
            Effect::CheckIdentity => "identity".to_owned(),
        }
    }

    pub fn destination(&self) -> Destination {
        match self.effect {
            Effect::Refund { method, .. } => Destination::Refunds(method),
            Effect::CheckIdentity => Destination::IdentityService,
        }
    }
}
