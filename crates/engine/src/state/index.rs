//! Finds orders by a keyed hash, in eight bytes an entry.

use std::sync::Arc;

use hashbrown::HashTable;
use parking_lot::RwLock;
use smallvec::SmallVec;

use crate::values::{KeyedHash, Serial};

const SHARDS: usize = 1024;
const SERIAL_MASK: u64 = (1 << Serial::BITS) - 1;

/// An entry is the top of the hash with a serial below it, so a match is only a candidate until
/// its order has been read. The shards keep each resize short.
pub(super) struct Index {
    shards: Box<[RwLock<HashTable<u64>>]>,
}

impl Default for Index {
    fn default() -> Index {
        Index { shards: (0..SHARDS).map(|_| RwLock::default()).collect() }
    }
}

/// A table takes its buckets from the low bits and its control bytes from the top ones.
fn table_hash(entry: &u64) -> u64 {
    (entry & !SERIAL_MASK) | entry >> Serial::BITS
}

impl Index {
    fn shard(&self, key: KeyedHash) -> &RwLock<HashTable<u64>> {
        &self.shards[key.0 as usize % SHARDS]
    }

    pub fn insert(&self, key: KeyedHash, serial: Serial) {
        let entry = key.0 & !SERIAL_MASK | serial.0;
        self.shard(key).write().insert_unique(table_hash(&entry), entry, table_hash);
    }

    pub fn remove(&self, key: KeyedHash, serial: Serial) {
        let entry = key.0 & !SERIAL_MASK | serial.0;
        let mut table = self.shard(key).write();
        if let Ok(found) = table.find_entry(table_hash(&entry), |&other| other == entry) {
            found.remove();
        }
        if table.len() < table.capacity() / 8 {
            table.shrink_to_fit(table_hash);
        }
    }

    /// Sorted, and each only once.
    pub fn get(&self, key: KeyedHash) -> SmallVec<[Serial; 4]> {
        let table = self.shard(key).read();
        let matches = table.iter_hash(table_hash(&key.0)).filter(|&e| (e ^ key.0) <= SERIAL_MASK);
        let mut serials: SmallVec<_> = matches.map(|entry| Serial(entry & SERIAL_MASK)).collect();
        serials.sort_unstable();
        serials.dedup();
        serials
    }
}

/// The one index that request threads may read, so that a shortcut never refuses a resend.
#[derive(Clone, Default)]
pub struct KnownForms(pub(super) Arc<Index>);

impl KnownForms {
    /// Never false for a form whose order is in memory, and seldom true for another.
    pub fn may_contain(&self, form: KeyedHash) -> bool {
        !self.0.get(form).is_empty()
    }
}
