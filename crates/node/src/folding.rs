//! Folds the journal into the tables behind the sale, and trims it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use onsale_engine::records::Batch;
use onsale_store::{Changes, Disk, Seller, Store, StoreError};
use parking_lot::{Condvar, Mutex, RwLock};
use tokio::sync::watch;

use crate::node::Shared;
use crate::{NodeError, SellerHandle};

const PAUSE: Duration = Duration::from_millis(200);
/// The journal that one transaction folds: about 10,000 orders.
const STEP_BYTES: usize = 2 << 20;
/// A draw changes orders all over the tables, so each step would write most pages again. When a
/// step revisits so many, this many are folded together, unless their log could fill the disk.
const SCATTERED_PAGES: usize = 2000;
const SCATTERED_STEPS: usize = 32;
const MOST_PAGES: usize = 50_000;
/// A journal that grows faster than this is in a burst, and folding leaves it the processors...
const BURST_BYTES_PER_SECOND: f64 = 2e6;
/// ...until this much is waiting, which bounds the replay after a crash.
const YIELD_BYTES: u64 = 256 << 20;
/// New forms are shed when this much is waiting.
const SHED_BYTES: u64 = 2 << 30;

/// Folds up to about `most_bytes` of a seller's journal, and trims what is folded. Returns the
/// last batch in the tables and the bytes that this call folded.
pub fn fold_once(
    store: &Store,
    seller: &Seller,
    most_bytes: usize,
) -> Result<(u64, u64), StoreError> {
    let after = store.tables.snapshot(seller)?.position();
    let read = |bytes| store.journal.read(seller, after.sequence + 1, bytes);
    let size = |batches: &[Batch]| batches.iter().map(|batch| batch.bytes.len()).sum::<usize>();
    let step = read(most_bytes)?;
    let longer;
    let mut batches = &step;
    let mut changes = Changes::of(after, batches)?;
    if size(batches) >= most_bytes && changes.pages_revisited() > SCATTERED_PAGES {
        longer = read(most_bytes.saturating_mul(SCATTERED_STEPS))?;
        let merged = Changes::of(after, &longer)?;
        if merged.pages_revisited() <= MOST_PAGES {
            (batches, changes) = (&longer, merged);
        }
    }
    if !batches.is_empty() {
        store.tables.fold(seller, &changes)?;
    }
    // The last folded batch stays, to show that this journal and these tables belong together.
    let folded = changes.until.sequence;
    while store.journal.trim(seller, folded)? {}
    Ok((folded, size(batches) as u64))
}

/// What the folding thread shares with the rest of the node.
#[derive(Default)]
pub(crate) struct Folding {
    /// Why new forms are being shed, if they are.
    pub shedding: RwLock<Option<Arc<StoreError>>>,
    pub disk: Mutex<Option<Disk>>,
    /// The thread also goes round while it has nothing to fold.
    pub rounds: AtomicU64,
    /// Changes after every attempt, and holds its error.
    attempts: watch::Sender<Option<Arc<StoreError>>>,
    /// How many callers need the tables to catch up.
    waiting: AtomicUsize,
    stopping: AtomicBool,
    alarm: (Mutex<()>, Condvar),
}

impl Folding {
    /// Returns once the tables have everything that was committed before the call.
    pub async fn catch_up(&self, handle: &SellerHandle) -> Result<(), NodeError> {
        self.reach(handle, handle.progress.head.load(Relaxed)).await
    }

    /// Returns once the tables have `batch`.
    pub async fn reach(&self, handle: &SellerHandle, batch: u64) -> Result<(), NodeError> {
        struct Waiting<'a>(&'a AtomicUsize);
        impl Drop for Waiting<'_> {
            fn drop(&mut self) {
                self.0.fetch_sub(1, Relaxed);
            }
        }
        let mut attempts = self.attempts.subscribe();
        self.waiting.fetch_add(1, Relaxed);
        let _waiting = Waiting(&self.waiting);
        while handle.progress.folded.load(Relaxed) < batch {
            self.alarm.1.notify_one();
            attempts.changed().await.map_err(|_| NodeError::Busy)?;
            if let Some(cause) = attempts.borrow_and_update().clone() {
                return Err(NodeError::Store(cause));
            }
        }
        Ok(())
    }

    /// Why the last attempt failed, if it did.
    pub fn failure(&self) -> Option<Arc<StoreError>> {
        self.attempts.borrow().clone()
    }

    /// Makes the thread fold what is left, and end.
    pub fn stop(&self) {
        self.stopping.store(true, Relaxed);
        self.alarm.1.notify_one();
    }
}

pub(crate) fn run(shared: &Shared) {
    let folding = &shared.folding;
    let mut is_burst = false;
    loop {
        let stopping = folding.stopping.load(Relaxed);
        let is_needed = stopping || folding.waiting.load(Relaxed) > 0;
        let (started, waiting_bytes) = (Instant::now(), unfolded_bytes(shared));
        let behind: Vec<_> = shared.sellers().into_iter().filter(|s| !s.is_folded()).collect();

        let folds = !behind.is_empty() && (is_needed || !is_burst || waiting_bytes > YIELD_BYTES);
        let attempt = if folds { fold_each(shared, &behind).map_err(Arc::new) } else { Ok(0) };
        if folds {
            let before = folding.attempts.send_replace(attempt.clone().err());
            if let (None, Err(cause)) = (before, &attempt) {
                tracing::error!(error = cause.to_string(), "folding has stopped");
            }
        }
        check_room(shared);
        folding.rounds.fetch_add(1, Relaxed);

        let has_backlog = matches!(attempt, Ok(bytes) if bytes >= STEP_BYTES as u64);
        if stopping && !has_backlog {
            return;
        } else if !has_backlog {
            folding.alarm.1.wait_for(&mut folding.alarm.0.lock(), PAUSE);
        }
        let grown = (unfolded_bytes(shared) + attempt.unwrap_or(0)).saturating_sub(waiting_bytes);
        is_burst = grown as f64 > BURST_BYTES_PER_SECOND * started.elapsed().as_secs_f64();
    }
}

fn fold_each(shared: &Shared, sellers: &[Arc<SellerHandle>]) -> Result<u64, StoreError> {
    let fold = |handle: &Arc<SellerHandle>| {
        let _not_recovering = handle.journal_tail.lock();
        let (folded, bytes) = fold_once(&shared.store, &handle.seller, STEP_BYTES)?;
        let progress = &handle.progress;
        progress.folded.store(folded, Relaxed);
        progress.unfolded_bytes.fetch_sub(bytes as i64, Relaxed);
        Ok(bytes)
    };
    // One seller's trouble must not keep the others from their turn.
    sellers.iter().map(fold).collect::<Vec<_>>().into_iter().sum()
}

fn unfolded_bytes(shared: &Shared) -> u64 {
    shared.sellers().iter().map(|handle| handle.progress.unfolded_bytes()).sum()
}

pub(crate) fn check_room(shared: &Shared) {
    let disk = shared.store.journal.disk().ok().flatten();
    *shared.folding.disk.lock() = disk;
    let lagging = (unfolded_bytes(shared) > SHED_BYTES).then_some(StoreError::Lagging);
    let cause = shared.store.journal.check_room().err().or(lagging).map(Arc::new);
    let before = std::mem::replace(&mut *shared.folding.shedding.write(), cause.clone());
    match (before, cause) {
        (None, Some(cause)) => tracing::error!(error = cause.to_string(), "new orders are refused"),
        (Some(_), None) => tracing::info!("new orders are taken again"),
        (None, None) | (Some(_), Some(_)) => {}
    }
}
