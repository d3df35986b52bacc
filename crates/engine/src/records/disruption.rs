//! What a seller has changed under tickets that are out, and how far their holders have been seen to.

use minicbor::{Decode, Encode};

use super::Order;
use crate::catalog::listing_of;
use crate::values::{Id, Serial, Time};

/// One walk through a seller's orders, from the latest down. More news starts it again.
#[derive(Clone, Debug, Default, PartialEq, Encode, Decode)]
pub struct Disruption {
    /// It rises with each piece of news.
    #[n(0)]
    pub number: u64,
    /// Sorted by target, and then by number.
    #[n(1)]
    pub notices: Vec<Notice>,
    /// The events and timetables in which tickets have lost their places, sorted. They sell nothing
    /// until the walk is over.
    #[n(2)]
    pub rebooking: Vec<Id>,
    /// When those places were lost.
    #[n(3)]
    pub at: Time,
    /// The next order to look at, or none once it is over.
    #[n(4)]
    pub next: Serial,
    /// How many tickets it has come to.
    #[n(5)]
    pub told: u32,
    #[n(6)]
    pub reseated: u32,
    #[n(7)]
    pub refunded: u32,
}

#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct Notice {
    /// An event, a run or a timetable.
    #[n(0)]
    pub target: Id,
    #[n(1)]
    pub number: u64,
    #[n(2)]
    pub why: Why,
    /// The last order that it concerns.
    #[n(3)]
    pub last: Serial,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode, Decode)]
#[cbor(index_only)]
pub enum Why {
    #[n(0)]
    Retimed,
    #[n(1)]
    Reseated,
    #[n(2)]
    Suspended,
    #[n(3)]
    Reinstated,
    /// Another ticket of its order was retimed or taken back.
    #[n(4)]
    Companion,
    /// A retiming has left too little time to change trains.
    #[n(5)]
    ConnectionLost,
}

impl Why {
    pub fn name(self) -> &'static str {
        ["retimed", "reseated", "suspended", "reinstated", "related", "connection_lost"]
            [self as usize]
    }
}

/// The latest that the seller has done to a ticket.
#[derive(Clone, Copy, Debug, PartialEq, Encode, Decode)]
pub struct Upset {
    /// Of the last notice that it has had.
    #[n(0)]
    pub number: u64,
    #[n(1)]
    pub why: Why,
    /// Until then, or until it starts, it can be refunded or changed without a fee.
    #[n(2)]
    pub free_until: Option<Time>,
    /// The departure and arrival that its holder was last told.
    #[n(3)]
    pub times: Option<(Time, Time)>,
}

impl Disruption {
    pub fn is_done(&self) -> bool {
        self.next == Serial::NONE
    }

    pub(crate) fn notices_for<'a>(&'a self, offer: &'a str) -> impl Iterator<Item = &'a Notice> {
        let listing = Some(listing_of(offer)).filter(|listing| *listing != offer);
        listing.into_iter().chain([offer]).flat_map(|target| {
            let first = self.notices.partition_point(|notice| notice.target.as_str() < target);
            self.notices[first..].iter().take_while(move |notice| notice.target.as_str() == target)
        })
    }

    /// Whether there is a notice for any of the live tickets of `order`.
    pub(crate) fn concerns(&self, order: &Order) -> bool {
        order.live_tickets().any(|ticket| self.notices_for(&ticket.offer).next().is_some())
    }

    pub fn is_rebooking(&self, offer: &str) -> bool {
        !self.rebooking.is_empty()
            && self.rebooking.binary_search_by(|id| id.as_str().cmp(listing_of(offer))).is_ok()
    }
}

/// An event or a run that will not take place, and how far its orders have been ended.
#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct CallOff {
    #[n(0)]
    pub offer: Id,
    #[n(1)]
    pub at: Time,
    /// The next of the seller's orders to look at, and the last.
    #[n(2)]
    pub next: Serial,
    #[n(3)]
    pub last: Serial,
}

impl CallOff {
    pub fn is_done(&self) -> bool {
        self.next > self.last
    }
}
