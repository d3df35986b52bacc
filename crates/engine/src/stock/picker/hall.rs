//! The best seats that are left in a hall: together, and leaving no single seat stranded.

use hashbrown::HashMap;

use super::{BLOCK, Picker};

impl Picker<'_> {
    pub(super) fn best_in_hall(&self, people: u32) -> Option<Vec<u32>> {
        let first = self.first_run(people, 0).or_else(|| self.first_run(people, 1));
        first.map(|first| (first..first + people).collect()).or_else(|| self.in_one_section(people))
    }

    /// Where the first run of free seats starts that takes `people` with none or at least two to
    /// spare or, failing that, one. `joined` says whether it may cross an aisle.
    fn first_run(&self, people: u32, joined: usize) -> Option<u32> {
        let (masks, mut stranding) = (self.seating.blocks(), None);
        for block in self.blocks().filter(|&block| self.free(block) != 0) {
            let joins = |block: u32| masks.get(block as usize).map_or(0, |b| b.joined[joined]);
            let joins = u128::from(joins(block + 1)) << BLOCK | u128::from(joins(block));
            let free = self.free_from(block);
            let carried = block.checked_sub(1).map_or(0, |before| self.free(before) >> (BLOCK - 1));
            // The free seats that go on from a free neighbour.
            let linked = free & joins & (free << 1 | u128::from(carried));
            let at = |offset: u32| (linked >> offset) as u64;
            let fitting =
                (1..people).fold((free & !linked) as u64, |runs, offset| runs & at(offset));
            let good = fitting & (!at(people) | at(people + 1));
            if good != 0 {
                return Some(block * BLOCK + good.trailing_zeros());
            }
            stranding =
                stranding.or((fitting != 0).then(|| block * BLOCK + fitting.trailing_zeros()));
        }
        stranding
    }

    /// The first section that has enough free seats or, failing that, the first seats anywhere.
    fn in_one_section(&self, people: u32) -> Option<Vec<u32>> {
        let (people, mut sections) = (people as usize, HashMap::<u32, Vec<u32>>::new());
        for seat in self.free_seats() {
            let found = sections.entry(self.seating.position(seat).section).or_default();
            found.push(seat);
            if found.len() == people {
                return Some(std::mem::take(found));
            }
        }
        Some(self.free_seats().take(people).collect::<Vec<_>>()).filter(|any| any.len() == people)
    }
}
