//! The parts of a class that are not on sale to the public from the start.

use minicbor::{Decode, Encode};

use super::Moment;
use crate::values::Id;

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
    pub fn is_empty(&self) -> bool {
        self.reserve == 0 && self.waves.is_empty() && self.allotments.is_empty()
    }
}
