//! What has been done to an order at the staff's desk, and by recovering its secret.

use minicbor::{Decode, Encode};

use super::Order;
use crate::values::{Id, Time};

#[derive(Clone, Debug, Default, PartialEq, Encode, Decode)]
pub struct Handling {
    /// How many steps there have been.
    #[n(0)]
    pub count: u32,
    /// The latest of them, oldest first.
    #[n(1)]
    pub steps: Vec<Handled>,
    /// Staff have looked into its overlap with another seller's journey.
    #[n(2)]
    pub is_conflict_settled: bool,
}

#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct Handled {
    #[n(0)]
    pub at: Time,
    #[n(1)]
    pub deed: Deed,
}

/// Tickets are named by their index.
#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub enum Deed {
    #[n(0)]
    Reseated {
        #[n(0)]
        ticket: u8,
        #[n(1)]
        from: Id,
        #[n(2)]
        to: Id,
    },
    #[n(1)]
    Resent,
    #[n(2)]
    Renamed,
    #[n(3)]
    DocumentFreed {
        #[n(0)]
        ticket: u8,
    },
    #[n(4)]
    Recovered,
    #[n(5)]
    ConflictSettled,
}

impl Handling {
    pub const MOST_STEPS: usize = 32;
    /// In any 24 hours.
    pub const MOST_RESENDS: usize = 5;
}

impl Order {
    pub fn handling(&self) -> &Handling {
        static NONE: Handling =
            Handling { count: 0, steps: Vec::new(), is_conflict_settled: false };
        self.extra().handling.as_deref().unwrap_or(&NONE)
    }

    pub(crate) fn note_deed(&mut self, deed: Deed, at: Time) {
        let handling = self.extra_mut().handling.get_or_insert_default();
        if handling.steps.len() == Handling::MOST_STEPS {
            handling.steps.remove(0);
        }
        handling.count += 1;
        handling.is_conflict_settled |= deed == Deed::ConflictSettled;
        handling.steps.push(Handled { at, deed });
    }

    /// What was done to make this version out of `earlier`, if anything was.
    pub(crate) fn deed_since(&self, earlier: &Order) -> Option<&Deed> {
        let last = self.handling().steps.last();
        last.filter(|_| self.handling().count > earlier.handling().count).map(|step| &step.deed)
    }
}
