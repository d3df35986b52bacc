//! What a follower sends to the writer in one row of the inbox, and what it gets back.

use minicbor::{Decode, Encode};
use onsale_engine::values::Time;
use onsale_engine::{Command, Form, Outcome, Refusal};

use super::{Errand, Told};

#[derive(Encode, Decode)]
pub(super) struct Parcel {
    /// So that a test clock which its sender has just moved has moved for the writer too.
    #[n(0)]
    pub sent_at: Time,
    #[n(1)]
    pub commands: Vec<Command>,
    #[n(2)]
    pub errands: Vec<Errand>,
}

/// In the order of the parcel. It is empty for one that was not carried out.
#[derive(Default, Encode, Decode)]
pub(super) struct Answer {
    #[n(0)]
    pub outcomes: Vec<Result<Outcome, Refusal>>,
    #[n(1)]
    pub told: Vec<Told>,
}

impl Parcel {
    pub fn forms(&self) -> impl Iterator<Item = &Form> {
        self.commands.iter().flat_map(Command::forms)
    }

    pub fn weight(&self) -> usize {
        self.commands.iter().map(crate::seller::weight).sum::<usize>() + self.errands.len()
    }
}
