//! Events, and the classes and terms that they share with timetables.

use minicbor::{Decode, Encode};

use super::{Admission, Caps, FareRate, HeldBack, MoneyTerms, Post, Seating, Tariff, Wholesale};
use crate::values::{Amount, Currency, Id, Time, Zone};

/// A show, flash-sale item or exam post: one offer with one leg.
#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct Event {
    #[n(0)]
    pub id: Id,
    #[n(1)]
    pub name: String,
    #[n(2)]
    pub terms: Terms,
    #[n(3)]
    pub zone: Zone,
    #[n(4)]
    pub starts: Time,
    #[n(5)]
    pub sale_opens: Option<Time>,
    #[n(6)]
    pub sale_closes: Time,
    #[n(7)]
    pub classes: Vec<Class>,
    #[n(8)]
    pub post: Option<Post>,
}

/// The conditions of sale of an event or a timetable.
#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct Terms {
    #[n(0)]
    pub currency: Currency,
    /// Time to pay.
    #[n(1)]
    pub hold_seconds: u32,
    /// Tickets per document and offer.
    #[n(2)]
    pub per_person: u16,
    /// At most [`Terms::MOST_ATTENDEES`].
    #[n(3)]
    pub max_attendees: u8,
    /// The most that one order may cost.
    #[n(4)]
    pub max_total: Option<Amount>,
    /// Fares that are not listed pay the full price.
    #[n(5)]
    pub fares: Vec<FareRate>,
    #[cbor(n(6), default)]
    pub admission: Admission,
    #[cbor(n(7), default)]
    pub caps: Caps,
    #[cbor(n(8), default)]
    pub wholesale: Wholesale,
    #[cbor(n(9), default)]
    pub money: MoneyTerms,
    #[cbor(n(10), default)]
    pub booking: BookingTerms,
}

impl Terms {
    pub const MOST_ATTENDEES: u8 = 50;
}

/// What a form can ask for, and has to bring.
#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct BookingTerms {
    /// The limit per person holds across all of the seller's events that have this: a tour, or a
    /// group of posts.
    #[n(0)]
    pub limit_group: Option<Id>,
    #[n(1)]
    pub has_waitlist: bool,
    /// For this long before a sale closes, no places are kept in the line for a group that is short.
    #[n(2)]
    pub passing_seconds: u32,
    /// Whether buyers can name their seats.
    #[n(3)]
    pub has_seat_choice: bool,
    /// Goods: a form needs an address, and the order is shipped.
    #[n(4)]
    pub is_delivered: bool,
    /// For how long a ticket that was retimed or reseated is refunded without a fee. None stands
    /// for until it starts.
    #[n(5)]
    pub free_refund_seconds: Option<u32>,
}

impl Default for BookingTerms {
    fn default() -> BookingTerms {
        BookingTerms {
            limit_group: None,
            has_waitlist: true,
            passing_seconds: 3600,
            has_seat_choice: true,
            is_delivered: false,
            free_refund_seconds: None,
        }
    }
}

/// A priced part of an offer.
#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct Class {
    #[n(0)]
    pub id: Id,
    #[n(1)]
    pub name: String,
    #[n(2)]
    pub base_price: Amount,
    /// Zero for events.
    #[n(3)]
    pub price_per_km: Amount,
    #[n(4)]
    pub capacity: Capacity,
    #[cbor(n(5), default)]
    pub held_back: HeldBack,
    #[cbor(n(6), default)]
    pub tariff: Tariff,
    #[cbor(n(7), default)]
    pub bounds: Bounds,
}

/// What limits a class besides its own size.
#[derive(Clone, Debug, Default, PartialEq, Encode, Decode)]
pub struct Bounds {
    /// A named hold: only the institution with this key, and clerks, can order it or see it.
    #[n(0)]
    pub kept_for: Option<Id>,
    /// It is for wheelchair users, each with at most one companion.
    #[n(1)]
    pub for_wheelchairs: bool,
    /// Each class that one names has it too.
    #[n(2)]
    pub shared: Vec<Shared>,
}

/// A capacity that several classes of one offer draw on together.
#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct Shared {
    #[n(0)]
    pub id: Id,
    #[n(1)]
    pub size: u32,
    #[n(2)]
    pub classes: Vec<Id>,
}

#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub enum Capacity {
    #[n(0)]
    Counted(#[n(0)] u32),
    #[n(1)]
    Numbered(#[n(0)] Seating),
}

impl Capacity {
    /// More than any catalog can state.
    pub const UNCAPPED: Capacity = Capacity::Counted(1_000_000_000);

    pub fn size(&self) -> u32 {
        match self {
            Capacity::Counted(size) => *size,
            Capacity::Numbered(seating) => seating.size(),
        }
    }

    pub fn seating(&self) -> Option<&Seating> {
        match self {
            Capacity::Counted(_) => None,
            Capacity::Numbered(seating) => Some(seating),
        }
    }
}
