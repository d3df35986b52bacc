//! The parts of a class that are not on sale to the public from the start.

use minicbor::{Decode, Encode};

use super::Moment;
use crate::values::{Amount, Id, Share};

/// The reserve, waves and allotments add up to at most the class's size. The rest of it is on
/// sale from the opening.
#[derive(Clone, Debug, Default, PartialEq, Encode, Decode)]
pub struct HeldBack {
    /// Places that only staff can release.
    #[n(0)]
    pub reserve: u32,
    /// Each with an id of its own.
    #[n(1)]
    pub waves: Vec<Wave>,
    /// At most one for each institution.
    #[n(2)]
    pub allotments: Vec<Allotment>,
    #[cbor(n(3), default)]
    pub quotas: Vec<Quota>,
}

/// Places on each leg of a stretch that only some trips can have. Those trips use it up first.
#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct Quota {
    #[n(0)]
    pub size: u32,
    /// The stop or station where they board, and the stretch begins. A train that lacks either end
    /// has no such quota.
    #[n(1)]
    pub from: Option<Id>,
    /// Where the stretch ends. They go at least so far.
    #[n(2)]
    pub to: Option<Id>,
    /// How much of the whole run's length they cover at least.
    #[n(3)]
    pub least: Share,
    /// When what is left of it opens to all.
    #[n(4)]
    pub until: Option<Moment>,
}

#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct Wave {
    #[n(0)]
    pub id: Id,
    #[n(1)]
    pub size: u32,
    /// None if it waits for staff, who can also release a timed one early.
    #[n(2)]
    pub at: Option<Moment>,
    /// The class's base price from its release on, until a wave further down has another.
    #[n(3)]
    pub price: Option<Amount>,
}

#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct Allotment {
    /// The name of the institution's key.
    #[n(0)]
    pub institution: Id,
    #[n(1)]
    pub size: u32,
    /// When what is left of it goes to the public.
    #[n(2)]
    pub until: Option<Moment>,
}

impl HeldBack {
    /// Whether it keeps nothing from every trip alike.
    pub fn is_empty(&self) -> bool {
        self.reserve == 0 && self.waves.is_empty() && self.allotments.is_empty()
    }
}
