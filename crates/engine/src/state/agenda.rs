//! Offers that have work to be done, taken in rotation so that a large one delays no other.

use std::collections::BTreeSet;
use std::ops::Bound;

use crate::values::Id;

#[derive(Default)]
pub(crate) struct Agenda {
    offers: BTreeSet<Id>,
    last: Id,
}

impl Agenda {
    pub fn len(&self) -> usize {
        self.offers.len()
    }

    pub fn contains(&self, offer: &str) -> bool {
        self.offers.contains(offer)
    }

    pub fn set(&mut self, offer: &Id, is_due: bool) {
        if !is_due {
            self.offers.remove(offer);
        } else if !self.contains(offer) {
            self.offers.insert(offer.clone());
        }
        if self.offers.is_empty() {
            self.last = Id::default();
        }
    }

    /// Takes the next one off.
    pub fn next_if(&mut self, wanted: bool) -> Option<Id> {
        let first = self.offers.first().filter(|_| wanted)?;
        let mut later = self.offers.range::<Id, _>((Bound::Excluded(&self.last), Bound::Unbounded));
        self.last = later.next().unwrap_or(first).clone();
        self.offers.take(&self.last)
    }
}
