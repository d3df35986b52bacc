//! A form, as the engine gets it.

use minicbor::{Decode, Encode};
use smallvec::SmallVec;

use crate::catalog::Fare;
use crate::doors::Applicant;
use crate::people::Travel;
use crate::records::{EntryCode, FormKeys, Method};
use crate::values::{Id, KeyedHash, Time};

/// A buyer's form, with everything personal hashed or sealed.
#[derive(Clone, Debug, Encode, Decode)]
pub struct Form {
    #[n(0)]
    pub keys: FormKeys,
    #[n(1)]
    pub issued_at: Time,
    #[n(2)]
    pub wish: Wish,
    /// The attendees' documents, in the order of the wish's fares.
    #[cbor(n(3), with = "crate::values::small")]
    pub people: SmallVec<[KeyedHash; 5]>,
    #[cbor(n(4), with = "minicbor::bytes")]
    pub sealed: Vec<u8>,
    #[n(5)]
    pub applicant: Applicant,
    /// Its name in a draw. Other doors need none.
    #[n(6)]
    pub entry: Option<EntryCode>,
    /// Starts a payment, if the form gets a hold at once.
    #[n(7)]
    pub pay: Option<Method>,
    /// Its people's journeys with other sellers, as far as they are known.
    #[n(8)]
    pub elsewhere: Vec<Travel>,
    /// Set if it has been answered as stored, so that a refusal has to be kept for its sender.
    #[n(9)]
    pub is_promised: bool,
}

#[derive(Clone, Debug, Encode, Decode)]
pub struct Wish {
    #[n(0)]
    pub offer: Id,
    #[n(1)]
    pub class: Id,
    #[n(2)]
    pub route: Option<Route>,
    /// One for each attendee; at least one.
    #[cbor(n(3), with = "crate::values::small")]
    pub fares: SmallVec<[Fare; 8]>,
}

#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct Route {
    #[n(0)]
    pub from: Id,
    #[n(1)]
    pub to: Id,
    /// One of the train's numbers, if the buyer cares which the ticket shows.
    #[n(2)]
    pub train: Option<Id>,
}
