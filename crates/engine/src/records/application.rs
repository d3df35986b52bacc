//! What an order for an exam's post has besides, and what an order of goods has.

use minicbor::{Decode, Encode};

use super::{BlobHash, Order, Sealed, Status};
use crate::values::{Id, KeyedHash, Serial, Time};

#[derive(Clone, Debug, Default, PartialEq, Encode, Decode)]
pub struct Application {
    #[n(0)]
    pub exam: Id,
    /// Whether staff judge it before it can be paid.
    #[n(1)]
    pub is_reviewed: bool,
    /// How often it has been corrected.
    #[n(2)]
    pub corrections: u8,
    #[n(3)]
    pub corrected_at: Option<Time>,
    #[n(4)]
    pub photo: Option<BlobHash>,
    /// Why it was rejected or returned.
    #[n(5)]
    pub reason: Option<Sealed>,
    #[n(6)]
    pub fee_is_waived: bool,
    /// The application that was withdrawn for it, or whose post was cancelled.
    #[n(7)]
    pub replaces: Option<Serial>,
    #[n(8)]
    pub desk: Option<Desk>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Encode, Decode)]
pub struct Desk {
    #[n(0)]
    pub room: Id,
    /// From 1.
    #[n(1)]
    pub number: u16,
}

impl Desk {
    /// What it is counted under while it is taken.
    pub(crate) fn key(&self, exam: &str) -> KeyedHash {
        KeyedHash(self.number.into()).within("(desk)").within(exam).within(&self.room)
    }
}

#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct Shipment {
    #[n(0)]
    pub at: Time,
    /// The carrier and the parcel's number.
    #[n(1)]
    pub tracking: Option<Sealed>,
}

impl Order {
    pub fn application(&self) -> Option<&Application> {
        self.extra().application.as_deref()
    }

    pub(crate) fn is_reviewed(&self) -> bool {
        self.application().is_some_and(|application| application.is_reviewed)
    }

    /// With its exam. A desk is free again once its application has ended.
    pub fn desk(&self) -> Option<(&Id, &Desk)> {
        let application = self.application().filter(|_| self.status == Status::Paid)?;
        Some((&application.exam, application.desk.as_ref()?))
    }
}
