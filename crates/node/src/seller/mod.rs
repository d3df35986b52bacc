//! What request threads share with one seller's thread: the lanes in, and the view out.

mod alone;
mod desk;
mod lanes;
mod progress;
mod watchers;

use std::sync::Arc;

use onsale_catalog::Directory;
use onsale_engine::stock::Inventory;
use onsale_engine::{Command, KnownKeys, Outcome, Refusal};
use onsale_store::{Seller, StoreError};
use parking_lot::{Mutex, RwLock, RwLockReadGuard};

pub use watchers::Watch;

pub(crate) use alone::Alone;
pub(crate) use desk::{Desk, LONGEST_SLEEP};
pub(crate) use lanes::{BATCH_LENGTH, Job, Lane, Reply, Rush, weight};
pub(crate) use progress::Progress;

use self::lanes::Lanes;
use self::watchers::Watchers;
use crate::NodeError;
use crate::catalogs::Staged;
use crate::cluster::Peer;
use crate::database::Database;
use crate::error::is_absence;

/// What was true at the last commit that this node has.
pub struct View {
    pub inventory: Inventory,
    pub directory: Arc<Directory>,
    pub catalog_version: u64,
    pub(crate) sequence: u64,
    pub(crate) forms: KnownKeys,
    pub(crate) people: KnownKeys,
}

impl View {
    pub(crate) fn has_trains(&self) -> bool {
        !self.inventory.catalog().timetables().is_empty()
    }
}

impl Default for View {
    fn default() -> View {
        let (inventory, catalog_version, sequence, forms, people): (Inventory, _, _, _, _) =
            Default::default();
        let directory = Arc::new(Directory::new(inventory.catalog().clone()));
        View { inventory, directory, catalog_version, sequence, forms, people }
    }
}

pub struct SellerHandle {
    pub seller: Seller,
    pub(crate) database: Arc<Database>,
    /// None on an embedded store.
    pub(crate) peer: Option<Arc<Peer>>,
    view: RwLock<View>,
    pub(crate) lanes: Lanes,
    pub(crate) watchers: Watchers,
    /// A catalog that is about to be activated.
    pub(crate) staged: Mutex<Option<Staged>>,
    /// Why its thread is not working, if it is not.
    pub(crate) failure: RwLock<Option<Arc<StoreError>>>,
    /// Held while folding and trimming, and while recovering.
    pub(crate) journal_tail: Mutex<()>,
    pub(crate) progress: Progress,
}

impl SellerHandle {
    pub(crate) fn new(seller: Seller, database: Arc<Database>) -> SellerHandle {
        let (view, lanes, watchers, staged, failure, journal_tail, progress) = Default::default();
        let peer = database.outpost.is_some().then(Arc::default);
        SellerHandle {
            seller,
            database,
            peer,
            view,
            lanes,
            watchers,
            staged,
            failure,
            journal_tail,
            progress,
        }
    }

    /// The writer waits for this guard, so keep it briefly and never across an `await`.
    pub fn view(&self) -> RwLockReadGuard<'_, View> {
        self.view.read()
    }

    /// Answers once everything that the outcome shows is durable.
    pub(crate) async fn call(&self, command: Command) -> Result<Outcome, NodeError> {
        self.send(Lane::of(&command), command)?.await
    }

    /// Decides them in one batch, each on its own and in order.
    pub(crate) async fn call_many(
        &self,
        commands: Vec<Command>,
    ) -> Result<Vec<Result<Outcome, Refusal>>, NodeError> {
        match self.call(Command::Many(commands)).await? {
            Outcome::Many(outcomes) => Ok(outcomes),
            other => unreachable!("many commands gave {other:?}"),
        }
    }

    /// Queues `command` now. The future is small, since it does not hold the command.
    pub(crate) fn send(
        &self,
        lane: Lane,
        command: Command,
    ) -> Result<impl Future<Output = Result<Outcome, NodeError>> + use<>, NodeError> {
        self.check_working()?;
        let reply = self.lanes.push(lane, command)?;
        Ok(async { reply.await.unwrap_or(Err(NodeError::Busy)) })
    }

    pub(crate) fn check_working(&self) -> Result<(), NodeError> {
        match self.failure.read().clone().or_else(|| self.database.absence()) {
            Some(cause) => Err(NodeError::Store(cause)),
            None if self.peer.as_ref().is_some_and(|peer| peer.is_stalled()) => {
                Err(NodeError::Busy)
            }
            None => Ok(()),
        }
    }

    /// Why its new forms are refused while searches go on, if they are.
    pub fn shedding(&self) -> Option<Arc<StoreError>> {
        self.database.shedding().or_else(|| self.failure.read().clone())
    }

    /// Why this node cannot serve the seller, if another might.
    pub(crate) fn unfitness(&self) -> Option<NodeError> {
        let own = self.failure.read().clone().filter(|cause| !is_absence(cause));
        let is_reloading = self.peer.as_ref().is_some_and(|peer| peer.is_reloading());
        own.map(NodeError::Store)
            .or((is_reloading && self.database.absence().is_none()).then_some(NodeError::Busy))
    }

    /// Whether this node decides for the seller, and so folds, sends its outbox and keeps its rooms.
    pub(crate) fn is_writer(&self) -> bool {
        self.peer.as_ref().is_none_or(|peer| peer.is_writer())
    }

    pub(crate) fn stop(&self) {
        self.lanes.close();
    }
}
