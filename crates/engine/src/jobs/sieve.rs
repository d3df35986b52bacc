//! Passes over the orders that a walk has no business with, without decoding them.

use aho_corasick::AhoCorasick;

use crate::records::Order;
use crate::state::State;
use crate::values::{Id, Serial};

/// An encoded ticket has its offer's id as plain text, and a run's id starts with its timetable's.
pub(super) struct Sieve(AhoCorasick);

impl Sieve {
    pub fn for_tickets_of<'a>(listings_or_runs: impl Iterator<Item = &'a Id>) -> Sieve {
        let ids = AhoCorasick::new(listings_or_runs.map(Id::as_str));
        Sieve(ids.expect("a catalog's ids are far below its limits"))
    }

    /// None for most orders that name none of them, and never for one that does.
    pub fn order(&self, state: &State, serial: Serial) -> Option<Order> {
        state.shelf.order(serial).filter(|bytes| self.0.is_match(bytes))?;
        state.order(serial)
    }
}
