//! Events, and the classes and terms that they share with timetables.

use minicbor::{Decode, Encode};

use super::{Admission, Caps, HeldBack, MoneyTerms, Seating, Wholesale};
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
}

impl Terms {
    pub const MOST_ATTENDEES: u8 = 50;
}

/// The mark that an attendee travels or enters under.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Encode, Decode)]
#[cbor(index_only)]
pub enum Fare {
    #[default]
    #[n(0)]
    Adult,
    #[n(1)]
    Child,
    #[n(2)]
    Student,
    #[n(3)]
    Disability,
    #[n(4)]
    Senior,
}

impl Fare {
    pub const ALL: [Fare; 5] =
        [Fare::Adult, Fare::Child, Fare::Student, Fare::Disability, Fare::Senior];

    pub fn name(self) -> &'static str {
        match self {
            Fare::Adult => "adult",
            Fare::Child => "child",
            Fare::Student => "student",
            Fare::Disability => "disability",
            Fare::Senior => "senior",
        }
    }

    pub fn named(name: &str) -> Option<Fare> {
        Fare::ALL.into_iter().find(|fare| fare.name().eq_ignore_ascii_case(name))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Encode, Decode)]
pub struct FareRate {
    #[n(0)]
    pub fare: Fare,
    /// The share of the full price that is paid.
    #[n(1)]
    pub percent: u8,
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
}

#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub enum Capacity {
    #[n(0)]
    Counted(#[n(0)] u32),
    #[n(1)]
    Numbered(#[n(0)] Seating),
}

impl Capacity {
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
