//! Counts under keyed hashes: the uses of limited things, unpaid tickets, desks, and called-off orders.

use hashbrown::HashMap;
use hashbrown::hash_map::Entry;

use crate::records::{Order, Ticket};
use crate::values::KeyedHash;

/// Each grows alone, which keeps every resize short.
const SHARDS: usize = 256;

pub(crate) struct Tallies(Box<[HashMap<KeyedHash, u32>]>);

impl Default for Tallies {
    fn default() -> Tallies {
        Tallies((0..SHARDS).map(|_| HashMap::new()).collect())
    }
}

impl Tallies {
    pub fn get(&self, key: KeyedHash) -> u32 {
        self.0[key.0 as usize % SHARDS].get(&key).copied().unwrap_or(0)
    }

    /// Adds what `order` counts for, or takes it away if `sign` is -1.
    pub fn count(&mut self, order: &Order, sign: i32) {
        order.counted_uses().for_each(|used| self.add(used.key, sign));
        order.call_off_keys().for_each(|key| self.add(key, sign));
        if order.waits_for_bank() {
            order.tickets.iter().flat_map(Ticket::bank_keys).for_each(|key| self.add(key, sign));
        }
        order.hoards().for_each(|hoard| self.add(hoard.key, sign * hoard.count as i32));
        if order.is_unpaid_entry()
            && let Some(key) = order.unpaid_entry_key()
        {
            self.add(key, sign * order.awaited().flatten().count() as i32);
        }
        if let Some((exam, desk)) = order.desk() {
            self.add(desk.key(exam), sign);
        }
    }

    fn add(&mut self, key: KeyedHash, change: i32) {
        match self.0[key.0 as usize % SHARDS].entry(key) {
            Entry::Occupied(mut count) => match count.get().saturating_add_signed(change) {
                0 => drop(count.remove()),
                sum => *count.get_mut() = sum,
            },
            Entry::Vacant(none) => drop(none.insert(change.max(0) as u32)),
        }
    }
}
