//! Folds the journal into the tables behind the sale, and trims it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use onsale_engine::records::Batch;
use onsale_store::{Changes, Disk, Seller, Store, StoreError};
use parking_lot::{Condvar, Mutex, RwLock};
use tokio::sync::watch;

use crate::database::Database;
use crate::shared::Shared;
use crate::{NodeError, SellerHandle};

/// A cluster keeps its latest batches for followers, so they are trimmed some time after the fold.
const TRIM_PAUSE: Duration = Duration::from_secs(60);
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

/// Folds up to about `most_bytes` of a seller's journal, no further than batch `until`, which is
/// known to be durable. Then trims what is folded. Returns the last batch in the tables and the
/// bytes that this call folded.
pub fn fold_once(
    store: &Store,
    seller: &Seller,
    most_bytes: usize,
    until: u64,
) -> Result<(u64, u64), StoreError> {
    let after = store.tables.snapshot(seller)?.position();
    let read = |bytes| {
        let mut batches = store.journal.read(seller, after.sequence + 1, bytes)?;
        batches.retain(|batch| batch.sequence <= until);
        Ok::<_, StoreError>(batches)
    };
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

/// What a store's folding thread shares with the rest of the node.
#[derive(Default)]
pub(crate) struct Folding {
    /// Why new forms are being shed, if they are.
    shedding: RwLock<Option<Arc<StoreError>>>,
    pub disk: Mutex<Option<Disk>>,
    /// The thread also goes round while it has nothing to fold.
    pub rounds: AtomicU64,
    /// Changes after every round, and holds its error.
    attempts: watch::Sender<Option<Arc<StoreError>>>,

    stopping: AtomicBool,
    alarm: (Mutex<()>, Condvar),
}

impl SellerHandle {
    /// Returns once the tables have everything that this node had before the call.
    pub(crate) async fn await_tables(&self) -> Result<(), NodeError> {
        self.await_folding(self.progress.head.load(Relaxed)).await
    }

    /// Returns once the tables have `batch`.
    pub(crate) async fn await_folding(&self, batch: u64) -> Result<(), NodeError> {
        let folding = &self.database.folding;
        let mut attempts = folding.attempts.subscribe();
        while self.progress.folded.load(Relaxed) < batch {
            self.progress.wanted.fetch_max(batch, Relaxed);
            folding.alarm.1.notify_one();
            attempts.changed().await.map_err(|_| NodeError::Busy)?;
            if let Some(cause) = attempts.borrow_and_update().clone() {
                return Err(NodeError::Store(cause));
            }
        }
        Ok(())
    }

    /// Has everything folded, whether or not this node is the writer.
    pub(crate) fn want_tables(&self) {
        self.progress.wanted.fetch_max(self.progress.head.load(Relaxed), Relaxed);
    }

    fn is_awaited(&self) -> bool {
        self.progress.wanted.load(Relaxed) > self.progress.folded.load(Relaxed)
    }
}

impl Folding {
    pub fn shedding(&self) -> Option<Arc<StoreError>> {
        self.shedding.read().clone()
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

/// The writer's node folds. Any other does only for a caller who is waiting.
pub(crate) fn run(shared: &Shared, database: &Arc<Database>) {
    let (folding, mut is_burst, mut trimmed) = (&database.folding, false, Instant::now());
    loop {
        let (stopping, trims) = (folding.stopping.load(Relaxed), trimmed.elapsed() > TRIM_PAUSE);
        let (started, waiting_bytes) = (Instant::now(), unfolded_bytes(shared, database));
        let has_time = stopping || !is_burst || waiting_bytes > YIELD_BYTES;
        let is_due = |handle: &Arc<SellerHandle>| {
            handle.is_awaited()
                || has_time && handle.is_writer() && (trims || !handle.progress.is_folded())
        };
        let due: Vec<_> = shared.sellers_in(database).filter(is_due).collect();
        let attempt = fold_each(&due).map_err(Arc::new);
        if trims {
            trimmed = started;
        }
        // A failure stands while folding only yields to a burst.
        if has_time || !due.is_empty() || folding.failure().is_none() {
            let before = folding.attempts.send_replace(attempt.clone().err());
            if let (None, Err(cause)) = (before, &attempt) {
                tracing::error!(error = cause.to_string(), "folding has stopped");
            }
        }
        check_room(shared, database);
        folding.rounds.fetch_add(1, Relaxed);
        let has_backlog = matches!(attempt, Ok(bytes) if bytes >= STEP_BYTES as u64);
        if stopping && !has_backlog {
            return;
        } else if !has_backlog {
            folding.alarm.1.wait_for(&mut folding.alarm.0.lock(), PAUSE);
        }
        let grown =
            (unfolded_bytes(shared, database) + attempt.unwrap_or(0)).saturating_sub(waiting_bytes);
        is_burst = grown as f64 > BURST_BYTES_PER_SECOND * started.elapsed().as_secs_f64();
    }
}

fn fold_each(sellers: &[Arc<SellerHandle>]) -> Result<u64, StoreError> {
    let fold = |handle: &Arc<SellerHandle>| {
        let _not_recovering = handle.journal_tail.lock();
        let head = handle.progress.head.load(Relaxed);
        match fold_once(&handle.database.store, &handle.seller, STEP_BYTES, head) {
            Err(StoreError::FoldedElsewhere(_)) if handle.peer.is_some() => Ok(0),
            Err(error) => Err(error),
            Ok((folded, bytes)) => {
                handle.progress.note_folded(folded);
                Ok(bytes)
            }
        }
    };
    // One seller's trouble must not keep the others from their turn.
    sellers.iter().map(fold).collect::<Vec<_>>().into_iter().sum()
}

fn unfolded_bytes(shared: &Shared, database: &Arc<Database>) -> u64 {
    shared.sellers_in(database).map(|handle| handle.progress.unfolded_bytes()).sum()
}

/// Decides whether new forms are shed.
pub(crate) fn check_room(shared: &Shared, database: &Arc<Database>) {
    let (journal, folding) = (&database.store.journal, &database.folding);
    *folding.disk.lock() = journal.disk().ok().flatten();
    let lagging = (unfolded_bytes(shared, database) > SHED_BYTES).then_some(StoreError::Lagging);
    shared.clock.tend();
    let cause = shared.clock.jump().or(journal.check_room().err()).or(lagging).map(Arc::new);
    let before = std::mem::replace(&mut *folding.shedding.write(), cause.clone());
    match (before, cause) {
        (None, Some(cause)) => tracing::error!(error = cause.to_string(), "new orders are refused"),
        (Some(_), None) => tracing::info!("new orders are taken again"),
        (None, None) | (Some(_), Some(_)) => {}
    }
}
