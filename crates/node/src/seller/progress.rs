//! How far a seller has come, for other threads to read.

use std::collections::{BTreeMap, VecDeque};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use onsale_engine::records::{Destination, Message};
use parking_lot::Mutex;

use crate::metrics::Lag;

#[derive(Default)]
pub(crate) struct Progress {
    /// The last batch that this node has published.
    pub head: AtomicU64,
    /// The last batch in the tables.
    pub folded: AtomicU64,
    /// The last batch that a caller is waiting, or has waited, to have in the tables.
    pub wanted: AtomicU64,
    /// The last batch in which an order retired.
    pub last_retirement: AtomicU64,
    unfolded: Mutex<Unfolded>,
    pub orders_in_memory: AtomicU64,
    /// Whether any order has ever left memory.
    pub has_retired: AtomicBool,
    pub outbox: Mutex<BTreeMap<Destination, usize>>,
    pub first_messages: Mutex<Vec<Message>>,
    pub test_refunds: crate::outbox::Passes,
    pub troubles: crate::payments::Troubles,
    /// The number of the latest event.
    pub last_event: AtomicU64,
    /// The last event that the lookup index is known to have, and the turn to add to it.
    pub indexed: AtomicU64,
    pub indexing: tokio::sync::Mutex<()>,
    pub queued_forms: AtomicU64,
    pub late_payments: AtomicU64,
    pub wrong_payments: AtomicU64,
    pub conflicts: AtomicU64,
    /// An idle thread takes steps too.
    pub steps: AtomicU64,
    pub lag: Mutex<Lag>,
    pub live: crate::live::Live,
}

/// Each batch with its size. Any node may fold them.
#[derive(Default)]
struct Unfolded {
    batches: VecDeque<(u64, u64)>,
    bytes: u64,
}

impl Progress {
    pub fn outbox_len(&self, destination: Destination) -> usize {
        self.outbox.lock().get(&destination).copied().unwrap_or(0)
    }

    /// A lane that has become empty stays, so that its gauge is seen to fall.
    pub fn note_outbox(&self, lengths: impl Iterator<Item = (Destination, usize)>) {
        let mut outbox = self.outbox.lock();
        outbox.values_mut().for_each(|length| *length = 0);
        outbox.extend(lengths);
    }

    pub fn unfolded_bytes(&self) -> u64 {
        self.unfolded.lock().bytes
    }

    pub fn is_folded(&self) -> bool {
        self.folded.load(Relaxed) >= self.head.load(Relaxed)
    }

    pub fn start_from(&self, folded: u64) {
        *self.unfolded.lock() = Unfolded::default();
        self.folded.store(folded, Relaxed);
        self.wanted.store(0, Relaxed);
    }

    pub fn note_journalled(&self, head: u64, batches: Vec<(u64, u64)>) {
        let mut unfolded = self.unfolded.lock();
        unfolded.bytes += batches.iter().map(|&(_, bytes)| bytes).sum::<u64>();
        unfolded.batches.extend(batches);
        self.head.store(head, Relaxed);
    }

    pub fn note_folded(&self, folded: u64) {
        let mut unfolded = self.unfolded.lock();
        while let Some((_, bytes)) = unfolded.batches.pop_front_if(|(batch, _)| *batch <= folded) {
            unfolded.bytes -= bytes;
        }
        self.folded.fetch_max(folded, Relaxed);
    }
}
