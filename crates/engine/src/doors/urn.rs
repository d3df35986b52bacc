//! Gives out lots, lowest first, with no step that sorts them all.

use std::collections::BTreeMap;

use crate::values::Serial;

/// A lot, with its entry's index in the list and its order.
type Lot = (u64, u32, Serial);

/// Lots are random, so their first byte parts them evenly, and each part is sorted when its turn
/// comes. All are added before the first is drawn.
#[derive(Default)]
pub(super) struct Urn {
    parts: BTreeMap<u8, Vec<Lot>>,
    /// Highest first.
    sorted: Vec<Lot>,
}

impl Urn {
    pub fn add(&mut self, lot: u64, index: u32, order: Serial) {
        self.parts.entry(lot.to_be_bytes()[0]).or_default().push((lot, index, order));
    }

    pub fn draw(&mut self) -> Option<(u32, Serial)> {
        if self.sorted.is_empty() {
            self.sorted = self.parts.pop_first()?.1;
            self.sorted.sort_unstable_by(|a, b| b.cmp(a));
        }
        self.sorted.pop().map(|(_, index, order)| (index, order))
    }
}
