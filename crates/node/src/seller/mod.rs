//! What request threads share with one seller's writer: the lanes in, and the view out.

mod lanes;
mod thread;
mod watchers;

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, AtomicU64, Ordering::Relaxed};

use onsale_catalog::Directory;
use onsale_engine::records::{Destination, Message};
use onsale_engine::stock::Inventory;
use onsale_engine::{Command, KnownForms, Outcome};
use onsale_store::{Seller, StoreError};
use parking_lot::{Mutex, RwLock, RwLockReadGuard};

pub use watchers::Watch;

pub(crate) use lanes::Lane;
pub(crate) use thread::WriterThread;

use self::lanes::Lanes;
use self::watchers::Watchers;
use crate::NodeError;
use crate::metrics::Lag;

/// What was true at the last commit.
pub struct View {
    pub inventory: Inventory,
    pub directory: Arc<Directory>,
    pub catalog_version: u64,
    pub(crate) forms: KnownForms,
}

impl Default for View {
    fn default() -> View {
        let inventory = Inventory::default();
        let directory = Arc::new(Directory::new(inventory.catalog().clone()));
        View { inventory, directory, catalog_version: 0, forms: KnownForms::default() }
    }
}

pub struct SellerHandle {
    pub seller: Seller,
    view: RwLock<View>,
    pub(crate) lanes: Lanes,
    watchers: Watchers,
    /// The search index for a catalog version that is about to be activated. Building it ahead
    /// keeps that work off the writer.
    pub(crate) staged: Mutex<Option<(u64, Arc<Directory>)>>,
    /// Why the writer is not working, if it is not.
    pub(crate) failure: RwLock<Option<Arc<StoreError>>>,
    /// Held while folding and trimming, and while recovering.
    pub(crate) journal_tail: Mutex<()>,
    pub(crate) progress: Progress,
}

#[derive(Default)]
pub(crate) struct Progress {
    /// The last batch in the journal.
    pub head: AtomicU64,
    /// The last batch in the tables.
    pub folded: AtomicU64,
    /// The last batch in which an order retired.
    pub last_retirement: AtomicU64,
    /// Below zero for a moment if a batch is folded before the writer has counted it.
    pub unfolded_bytes: AtomicI64,
    pub orders_in_memory: AtomicU64,
    pub outbox: Mutex<Vec<(Destination, usize)>>,
    pub first_messages: Mutex<Vec<Message>>,
    pub queued_forms: AtomicU64,
    pub late_payments: AtomicU64,
    /// An idle writer takes steps too.
    pub steps: AtomicU64,
    pub lag: Mutex<Lag>,
}

impl Progress {
    pub fn outbox_len(&self, destination: Destination) -> usize {
        self.outbox.lock().iter().find(|lane| lane.0 == destination).map_or(0, |lane| lane.1)
    }

    pub fn unfolded_bytes(&self) -> u64 {
        self.unfolded_bytes.load(Relaxed).max(0) as u64
    }
}

impl SellerHandle {
    pub(crate) fn new(seller: Seller) -> SellerHandle {
        let (view, lanes, watchers, staged, failure, journal_tail, progress) = Default::default();
        SellerHandle { seller, view, lanes, watchers, staged, failure, journal_tail, progress }
    }

    /// The writer waits for this guard, so keep it briefly and never across an `await`.
    pub fn view(&self) -> RwLockReadGuard<'_, View> {
        self.view.read()
    }

    /// Answers once everything that the outcome shows is durable.
    pub(crate) async fn call(&self, command: Command) -> Result<Outcome, NodeError> {
        self.send(Lane::of(&command), command)?.await
    }

    /// Queues `command` now. The future is small, since it does not hold the command.
    pub(crate) fn send(
        &self,
        lane: Lane,
        command: Command,
    ) -> Result<impl Future<Output = Result<Outcome, NodeError>> + use<>, NodeError> {
        if let Some(cause) = &*self.failure.read() {
            return Err(NodeError::Store(cause.clone()));
        }
        let reply = self.lanes.push(lane, command)?;
        Ok(async { reply.await.unwrap_or(Err(NodeError::Busy)) })
    }

    pub(crate) fn is_folded(&self) -> bool {
        self.progress.folded.load(Relaxed) >= self.progress.head.load(Relaxed)
    }

    pub(crate) fn stop(&self) {
        self.lanes.close();
    }
}
