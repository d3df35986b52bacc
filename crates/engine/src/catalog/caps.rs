//! How much, and how often, one buyer, network or institution may ask of an offer.

use minicbor::{Decode, Encode};

use crate::values::Amount;

/// The limits on the public.
#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct Caps {
    /// Live orders for each contact phone and offer.
    #[n(0)]
    pub per_phone: Option<u32>,
    /// One network may hold this many unpaid tickets of a class...
    #[n(1)]
    pub unpaid_tickets: u32,
    /// ...or this share of it, whichever is more.
    #[n(2)]
    pub unpaid_percent: u8,
    /// After this many holds in a row that ended unpaid, a buyer has to wait. 0 means never.
    #[n(3)]
    pub strikes: u8,
    #[n(4)]
    pub cool_down_seconds: u32,
    #[n(5)]
    pub network_pace: Pace,
    /// None stands for [`Pace::PERSON`], which does not apply to exempt networks.
    #[n(6)]
    pub document_pace: Option<Pace>,
    #[n(7)]
    pub phone_pace: Option<Pace>,
}

impl Default for Caps {
    fn default() -> Caps {
        Caps {
            per_phone: None,
            unpaid_tickets: 20,
            unpaid_percent: 5,
            strikes: 5,
            cool_down_seconds: 3600,
            network_pace: Pace::NETWORK,
            document_pace: None,
            phone_pace: None,
        }
    }
}

/// How often forms may come. A minute's worth may come at once, unless there is an interval.
#[derive(Clone, Copy, Debug, PartialEq, Encode, Decode)]
pub struct Pace {
    /// At least 1.
    #[n(0)]
    pub per_minute: u32,
    /// The least time between two.
    #[n(1)]
    pub interval_ms: u32,
}

impl Pace {
    /// Enough for a campus behind one address.
    pub const NETWORK: Pace = Pace { per_minute: 6000, interval_ms: 0 };
    pub const PERSON: Pace = Pace { per_minute: 120, interval_ms: 0 };
}

/// The terms for institutions, in place of the public's.
#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct Wholesale {
    #[n(0)]
    pub max_attendees: u8,
    #[n(1)]
    pub max_total: Option<Amount>,
    /// None for the public's time to pay.
    #[n(2)]
    pub hold_seconds: Option<u32>,
    /// The share of a class that one institution may hold unpaid, besides its allotment.
    #[n(3)]
    pub unpaid_percent: u8,
}

impl Default for Wholesale {
    fn default() -> Wholesale {
        let max_attendees = super::Terms::MOST_ATTENDEES;
        Wholesale { max_attendees, max_total: None, hold_seconds: None, unpaid_percent: 100 }
    }
}
