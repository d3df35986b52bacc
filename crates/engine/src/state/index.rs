//! Finds orders by a keyed hash, in eight bytes an entry.
//!
//! An order costs the writer little but its cache misses, and nearly all of those are here. So
//! this is a plain array with linear probing: a key leads to one cache line, which can be fetched
//! ahead.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use parking_lot::RwLock;
use smallvec::SmallVec;

use crate::values::{KeyedHash, Serial};

/// Each grows alone, which keeps every resize short.
const SHARDS: usize = 256;
const SERIAL_MASK: u64 = (1 << Serial::BITS) - 1;
const EMPTY: u64 = 0;

/// An entry is the top of the hash with a serial below it, so a match is only a candidate until
/// its order has been read. At least one slot is always empty.
#[derive(Clone)]
struct Table(Arc<[AtomicU64]>);

impl Table {
    fn with_room_for(entries: usize) -> Table {
        Table((0..entries * 2 + 8).map(|_| AtomicU64::new(EMPTY)).collect())
    }

    fn home(&self, entry: u64) -> usize {
        (((entry >> Serial::BITS) * self.0.len() as u64) >> (u64::BITS - Serial::BITS)) as usize
    }

    /// The slots from `start` on with what they hold, around the end and without stopping.
    fn slots_from(&self, start: usize) -> impl Iterator<Item = (usize, u64)> {
        let next = |&slot: &usize| Some(if slot + 1 == self.0.len() { 0 } else { slot + 1 });
        std::iter::successors(Some(start), next).map(|slot| (slot, self.0[slot].load(Relaxed)))
    }

    fn run_from(&self, start: usize) -> impl Iterator<Item = (usize, u64)> {
        self.slots_from(start).take_while(|&(_, entry)| entry != EMPTY)
    }

    fn matches(&self, key: KeyedHash) -> impl Iterator<Item = Serial> {
        let entries = self.run_from(self.home(key.0)).map(|(_, entry)| entry);
        entries.filter(move |entry| entry ^ key.0 <= SERIAL_MASK).map(|e| Serial(e & SERIAL_MASK))
    }

    fn insert(&self, entry: u64) {
        let free = self.slots_from(self.home(entry)).find(|&(_, held)| held == EMPTY);
        self.0[free.expect("the slots go round for ever").0].store(entry, Relaxed);
    }

    fn remove(&self, entry: u64) -> bool {
        let found = self.run_from(self.home(entry)).find(|&(_, held)| held == entry);
        let Some((mut hole, _)) = found else { return false };
        // Entries further on move back, unless that would put them before their home.
        let distance =
            |from: usize, to: usize| if from <= to { to - from } else { to + self.0.len() - from };
        for (slot, later) in self.run_from(hole).skip(1) {
            if distance(self.home(later), slot) >= distance(hole, slot) {
                self.0[hole].store(later, Relaxed);
                hole = slot;
            }
        }
        self.0[hole].store(EMPTY, Relaxed);
        true
    }
}

pub(super) struct Index {
    /// Each with its number of entries.
    shards: Box<[(Table, usize)]>,
    /// The same tables, for other threads. Only changes that move entries take these locks.
    shared: Arc<[RwLock<Table>]>,
}

impl Default for Index {
    fn default() -> Index {
        let shards: Box<_> = (0..SHARDS).map(|_| (Table::with_room_for(0), 0)).collect();
        let shared = shards.iter().map(|(table, _)| RwLock::new(table.clone())).collect();
        Index { shards, shared }
    }
}

fn shard_of(key: KeyedHash) -> usize {
    key.0 as usize % SHARDS
}

fn entry(key: KeyedHash, serial: Serial) -> u64 {
    key.0 & !SERIAL_MASK | serial.0
}

impl Index {
    pub fn insert(&mut self, key: KeyedHash, serial: Serial) {
        let (table, len) = &mut self.shards[shard_of(key)];
        table.insert(entry(key, serial));
        *len += 1;
        if *len > table.0.len() / 4 * 3 {
            self.resize(shard_of(key));
        }
    }

    /// Keeps only the `most` highest serials of `key`, so that no run of entries grows without end.
    pub fn insert_latest(&mut self, key: KeyedHash, serial: Serial, most: usize) {
        self.insert(key, serial);
        let serials = self.shards[shard_of(key)].0.matches(key);
        let (count, lowest) =
            serials.fold((0, serial), |(count, lowest), s| (count + 1, lowest.min(s)));
        if count > most {
            self.remove(key, lowest);
        }
    }

    pub fn remove(&mut self, key: KeyedHash, serial: Serial) {
        let (table, len) = &mut self.shards[shard_of(key)];
        *len -= usize::from(self.shared[shard_of(key)].write().remove(entry(key, serial)));
        if *len + 8 < table.0.len() / 8 {
            self.resize(shard_of(key));
        }
    }

    fn resize(&mut self, shard: usize) {
        let (table, len) = &mut self.shards[shard];
        let resized = Table::with_room_for(*len);
        let entries = table.0.iter().map(|slot| slot.load(Relaxed));
        entries.filter(|&entry| entry != EMPTY).for_each(|entry| resized.insert(entry));
        *self.shared[shard].write() = resized.clone();
        *table = resized;
    }

    /// Sorted, and each only once.
    pub fn get(&self, key: KeyedHash) -> SmallVec<[Serial; 4]> {
        let mut serials: SmallVec<_> = self.shards[shard_of(key)].0.matches(key).collect();
        if serials.len() > 1 {
            serials.sort_unstable();
            serials.dedup();
        }
        serials
    }

    /// Brings the place of `key` into the cache. Several calls in a row wait for memory together.
    pub fn warm(&self, key: KeyedHash) {
        let (table, _) = &self.shards[shard_of(key)];
        std::hint::black_box(table.0[table.home(key.0)].load(Relaxed));
    }

    pub fn shared(&self) -> KnownKeys {
        KnownKeys(self.shared.clone())
    }
}

/// An index as request threads may read it. That of the forms keeps a shortcut from refusing a
/// resend, and that of the people says which other sellers to ask about a traveller.
#[derive(Clone)]
pub struct KnownKeys(Arc<[RwLock<Table>]>);

impl Default for KnownKeys {
    fn default() -> KnownKeys {
        Index::default().shared()
    }
}

impl KnownKeys {
    /// Never false for the key of an order that is published and in memory, and seldom true for another.
    pub fn may_contain(&self, key: KeyedHash) -> bool {
        self.0[shard_of(key)].read().matches(key).next().is_some()
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn it_holds_what_a_list_would_while_it_grows_and_shrinks() {
        let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(1);
        // One shard and few keys, so that runs are long and wrap around the end.
        let keys: Vec<_> = (0..60).map(|_| KeyedHash(random.random::<u64>() << 16)).collect();
        let (mut index, mut list) = (Index::default(), Vec::new());
        let known = index.shared();
        for step in 1..=2400 {
            let growing = step % 1200 < 500;
            if list.is_empty() || random.random_bool(if growing { 0.9 } else { 0.1 }) {
                let key = keys[random.random_range(0..keys.len())];
                index.insert(key, Serial(step));
                list.push((key, Serial(step)));
            } else {
                let (key, serial) = list.remove(random.random_range(0..list.len()));
                index.remove(key, serial);
            }
            for &key in keys.iter().skip(step as usize % 4).step_by(4) {
                let listed: Vec<_> = list.iter().filter(|e| e.0 == key).map(|e| e.1).collect();
                assert_eq!(index.get(key)[..], listed, "step {step}");
                assert_eq!(known.may_contain(key), !listed.is_empty(), "step {step}");
            }
        }
    }

    #[test]
    fn a_key_can_be_held_to_its_latest_serials() {
        let (mut index, key) = (Index::default(), KeyedHash(u64::MAX));
        (1..=9).for_each(|serial| index.insert_latest(key, Serial(serial), 3));
        index.insert_latest(key, Serial(2), 3);
        assert_eq!(index.get(key)[..], [7, 8, 9].map(Serial));
    }
}
