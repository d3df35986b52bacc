//! What a trip costs beyond a class's base price, and who pays less.

use minicbor::{Decode, Encode};

use crate::values::{Amount, Day, Id};

#[derive(Clone, Debug, Default, PartialEq, Encode, Decode)]
pub struct Tariff {
    /// By rising distance, the first from 0. The band's price is added to the class's.
    #[n(0)]
    pub bands: Vec<Band>,
    /// An index into the timetable's fare tables. A pair that is listed there costs just that.
    #[n(1)]
    pub table: Option<u32>,
    /// Whether the class is not sold between stations that the table lacks.
    #[n(2)]
    pub table_only: bool,
    /// Prices by distance, and reduced fares, are the nearest multiple of this.
    #[n(3)]
    pub round_to: Option<Amount>,
}

#[derive(Clone, Copy, Debug, PartialEq, Encode, Decode)]
pub struct Band {
    /// It applies to trips that are longer than this. The first applies to the rest too.
    #[n(0)]
    pub over_metres: u32,
    /// For a trip of `over_metres`, in thousandths of the currency's smallest unit.
    #[n(1)]
    pub thousandths: i64,
    /// For each kilometre more, in the same unit.
    #[n(2)]
    pub thousandths_per_km: i64,
}

/// Prices between stops, which are given by their indexes in the network. It is sorted, and has
/// each pair once. A price holds both ways, unless the way back has its own.
#[derive(Clone, Debug, Default, PartialEq, Encode, Decode)]
#[cbor(transparent)]
pub struct FareTable(pub Vec<(u32, u32, Amount)>);

impl FareTable {
    pub(crate) fn get(&self, pair: (u32, u32)) -> Option<Amount> {
        self.0.binary_search_by_key(&pair, |&(from, to, _)| (from, to)).ok().map(|at| self.0[at].2)
    }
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
    /// It takes no place, and needs an adult of its own.
    #[n(5)]
    Infant,
}

impl Fare {
    pub const ALL: [Fare; 6] =
        [Fare::Adult, Fare::Child, Fare::Student, Fare::Disability, Fare::Senior, Fare::Infant];

    pub fn name(self) -> &'static str {
        ["adult", "child", "student", "disability", "senior", "infant"][self as usize]
    }

    pub fn named(name: &str) -> Option<Fare> {
        Fare::ALL.into_iter().find(|fare| fare.name().eq_ignore_ascii_case(name))
    }

    pub fn takes_place(self) -> bool {
        self != Fare::Infant
    }

    pub fn is_grown_up(self) -> bool {
        !matches!(self, Fare::Child | Fare::Infant)
    }
}

#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct FareRate {
    #[n(0)]
    pub fare: Fare,
    /// The share of the full price that is paid.
    #[n(1)]
    pub percent: u8,
    #[cbor(n(2), default)]
    pub conditions: Conditions,
}

/// Ages are in whole years on the day of travel.
#[derive(Clone, Debug, Default, PartialEq, Encode, Decode)]
pub struct Conditions {
    #[n(0)]
    pub from_age: Option<u8>,
    #[n(1)]
    pub under_age: Option<u8>,
    /// Empty for every class.
    #[n(2)]
    pub classes: Vec<Id>,
    /// The first and last days of travel. Empty for every day.
    #[n(3)]
    pub periods: Vec<(Day, Day)>,
    /// The form has to give the number of a card, which is shown on the way.
    #[n(4)]
    pub needs_card: bool,
}

impl Conditions {
    pub fn asks_age(&self) -> bool {
        self.from_age.or(self.under_age).is_some()
    }
}
