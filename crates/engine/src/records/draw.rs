//! A draw's progress, its list of entries, and its results.

use minicbor::{Decode, Encode};

use super::EntryCode;
use crate::values::{Id, Serial, Time};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode, Decode)]
#[cbor(transparent)]
pub struct Digest(#[cbor(n(0), with = "minicbor::bytes")] pub [u8; 32]);

/// It exists from its first entry on.
#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct Draw {
    #[n(0)]
    pub offer: Id,
    /// Of the server's seed.
    #[n(1)]
    pub commitment: Digest,
    #[n(2)]
    pub closed: Option<Closing>,
    /// How many entries are on its list.
    #[n(3)]
    pub listed: u32,
    #[n(4)]
    pub seal: Option<Seal>,
    /// The seed, or drand's signature of the round.
    #[cbor(n(5), with = "minicbor::bytes")]
    pub randomness: Option<Vec<u8>>,
    /// How many entries have been decided, in the order drawn.
    #[n(6)]
    pub decided: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Encode, Decode)]
pub struct Closing {
    #[n(0)]
    pub at: Time,
    /// The drand round that was announced, or none if the seed is used.
    #[n(1)]
    pub round: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Encode, Decode)]
pub struct Seal {
    #[n(0)]
    pub at: Time,
    #[n(1)]
    pub entries_hash: Digest,
    /// The announced round or, if the list came too late for that, a later one.
    #[n(2)]
    pub round: Option<u64>,
}

impl Draw {
    pub fn new(offer: Id, commitment: Digest) -> Draw {
        Draw {
            offer,
            commitment,
            closed: None,
            listed: 0,
            seal: None,
            randomness: None,
            decided: 0,
        }
    }

    pub fn is_decided(&self) -> bool {
        self.randomness.is_some() && self.decided == self.listed
    }

    /// The drand round that it cannot go on without.
    pub fn awaited_round(&self) -> Option<u64> {
        self.seal?.round.filter(|_| self.randomness.is_none())
    }
}

/// A stretch of the list, which is in order of arrival.
#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct DrawPage {
    #[n(0)]
    pub offer: Id,
    /// The index of its first entry in the list.
    #[n(1)]
    pub first: u32,
    #[n(2)]
    pub entries: Vec<(EntryCode, Serial)>,
}

/// A stretch of the order in which the entries were decided.
#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct DrawResults {
    #[n(0)]
    pub offer: Id,
    /// How many were decided before it.
    #[n(1)]
    pub first: u32,
    /// Each entry's index in the list, and whether it got places at once.
    #[n(2)]
    pub results: Vec<(u32, bool)>,
}
