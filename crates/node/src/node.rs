//! Starts and stops a node.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::thread::JoinHandle;
use std::time::Duration;

use onsale_engine::Refusal;
use onsale_engine::people::Limits;
use onsale_engine::values::{SellerCode, Time};
use onsale_store::{Snapshot, StoreError};
use parking_lot::Mutex;
use smallvec::SmallVec;
use tokio::sync::Semaphore;

use crate::cluster::{Identity, Scout};
use crate::database::Database;
use crate::events::Readers;
use crate::shared::Shared;
use crate::threads::{blocking, spawn};
use crate::{
    Clock, Keys, MasterKey, Membership, NodeError, SellerHandle, Services, StartError, Storage,
    folding, settings,
};

/// How many requests may be reading retired orders from the tables at once.
const TABLE_READS: usize = 32;
/// In a cluster each takes a connection.
const DATABASE_READS: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mode {
    Live,
    /// With the test payment method, and a clock that starts at `starts_at` and can be moved.
    Test {
        starts_at: Option<Time>,
    },
}

pub struct Settings {
    pub mode: Mode,
    pub master_key: MasterKey,
    pub limits: Limits,
    pub services: Services,
    pub membership: Membership,
    /// For how long personal data is kept after its order's last offer has ended.
    pub retention_days: u16,
    /// The time that the operator vouches for, however far it is from the store's last.
    pub confirmed_time: Option<Time>,
}

pub struct Node {
    pub keys: Keys,
    pub retention_days: u16,
    pub services: Services,
    /// Bounds the calls to the identity service that buyers are waiting for.
    pub(crate) verifications: Semaphore,
    mode: Mode,
    pub(crate) shared: Arc<Shared>,
    pub(crate) readers: Readers,
    /// Catalog changes go one at a time, since offer ids are unique across sellers.
    pub(crate) applying: tokio::sync::Mutex<()>,
    table_reads: Arc<Semaphore>,
    scouts: Mutex<Vec<JoinHandle<()>>>,
    folders: Mutex<Vec<JoinHandle<()>>>,
}

impl Node {
    /// Recovers every seller. There is one embedded store, or any number of databases. It blocks,
    /// so call it on a blocking thread of the runtime that will serve requests.
    pub fn start(storages: Vec<Storage>, settings: Settings) -> Result<Arc<Node>, StartError> {
        let Settings {
            mode,
            master_key,
            limits,
            services,
            membership,
            retention_days,
            confirmed_time,
        } = settings;
        let databases: Vec<_> = storages.into_iter().map(Database::new).collect();
        let keys = settings::open_keys(&databases, mode, &master_key)?;
        settings::check_homes(&databases)?;
        let (meters, alerts, rooms, allowances, travellers, halt, sellers, threads) =
            Default::default();
        let shared = Arc::new(Shared {
            clock: Clock::new(databases[0].outpost.is_some()),
            databases,
            identity: Identity::new(membership),
            limits,
            draw_key: keys.draw_key,
            runtime: tokio::runtime::Handle::current(),
            meters,
            alerts,
            rooms,
            allowances,
            travellers,
            halt,
            sellers,
            threads,
        });

        let works = shared.load_sellers()?;
        let readers = Readers::new(&shared);
        for database in &shared.databases {
            folding::check_room(&shared, database);
            database.auditing.refresh(&database.store, None);
        }
        // Only now is the latest stored time known, and no writer has looked at the clock yet.
        if let Mode::Test { starts_at } = mode {
            shared.start_test_clock(starts_at)?;
        }
        let shared_ones = shared.databases.iter().filter(|database| database.outpost.is_some());
        let mut scouts: Vec<_> =
            shared_ones.map(|database| Scout::new(shared.clone(), database.clone())).collect();
        scouts.iter_mut().try_for_each(Scout::survey)?;
        let stored_time = shared.clock.floor();
        if mode == Mode::Live {
            shared.clock.guard(confirmed_time)?;
        }
        for handle in shared.sellers().iter().filter(|handle| handle.is_writer()) {
            shared
                .rooms
                .lock()
                .await_visitors(handle.view().inventory.catalog(), shared.clock.now_ms());
        }

        shared.threads.lock().extend(works.into_iter().map(|work| spawn("writer", work)));
        let folder = |database: &Arc<Database>| {
            let (shared, database) = (shared.clone(), database.clone());
            spawn("folder", move || folding::run(&shared, &database))
        };
        let node = Arc::new(Node {
            keys,
            verifications: Semaphore::new(
                services.identity.as_ref().map_or(0, |service| service.at_once()),
            ),
            services,
            mode,
            retention_days,
            applying: tokio::sync::Mutex::default(),
            table_reads: Arc::new(Semaphore::new(if shared.databases[0].outpost.is_some() {
                DATABASE_READS
            } else {
                TABLE_READS
            })),
            scouts: Mutex::new(
                scouts.into_iter().map(|scout| spawn("scout", || scout.run())).collect(),
            ),
            folders: Mutex::new(shared.databases.iter().map(folder).collect()),
            shared,
            readers,
        });
        node.start_outbox();
        tokio::spawn(crate::events::start_readers(Arc::downgrade(&node)));
        tokio::spawn(crate::draws::run(Arc::downgrade(&node)));
        tokio::spawn(crate::lookup::run(Arc::downgrade(&node)));
        tokio::spawn(crate::privacy::run(Arc::downgrade(&node)));
        tokio::spawn(crate::rivals::run(Arc::downgrade(&node)));
        tokio::spawn(crate::exams::sweep_photos(Arc::downgrade(&node)));
        if mode == Mode::Live {
            tokio::spawn(crate::clock::beat(Arc::downgrade(&node), stored_time));
        }
        Ok(node)
    }

    /// Decides what is queued, gives up its leases or folds the journal, and ends its threads.
    pub fn stop(&self) {
        let join = |threads: &Mutex<Vec<JoinHandle<()>>>| {
            threads.lock().drain(..).for_each(|thread| drop(thread.join()))
        };
        let databases = &self.shared.databases;
        self.shared.alerts.stop();
        self.keep_places();
        // First, so that no seller is added and no lease taken.
        databases.iter().flat_map(|database| &database.outpost).for_each(|outpost| outpost.stop());
        join(&self.scouts);
        let mut written = self.sellers();
        written.retain(|handle| handle.is_writer());
        self.sellers().iter().for_each(|handle| handle.stop());
        join(&self.shared.threads);
        // Their leases are gone by now, and no other node may be left to fold them.
        written.iter().for_each(|handle| handle.want_tables());
        databases.iter().for_each(|database| database.folding.stop());
        join(&self.folders);
        for store in databases.iter().map(|database| &database.store) {
            if let Err(error) = store.journal.settle().and(store.tables.settle()) {
                let error = error.to_string();
                tracing::warn!(error, "the store is whole, but its logs could not be emptied");
            }
        }
    }

    /// Returns if the node cannot go on, because its store was upgraded or moved away.
    pub async fn halted(&self) -> Arc<StoreError> {
        self.shared.halt.wait().await.clone()
    }

    pub fn sellers(&self) -> SmallVec<[Arc<SellerHandle>; 4]> {
        self.shared.sellers()
    }

    pub fn seller(&self, code: SellerCode) -> Option<Arc<SellerHandle>> {
        self.shared.sellers.read().iter().find(|handle| handle.seller.code == code).cloned()
    }

    /// Its writer does what one node of a cluster is enough for.
    pub(crate) fn first_seller(&self) -> Option<Arc<SellerHandle>> {
        let in_first =
            |handle: &SellerHandle| Arc::ptr_eq(&handle.database, &self.shared.databases[0]);
        self.sellers().into_iter().min_by_key(|handle| (!in_first(handle), handle.seller.code))
    }

    /// The seller that lists an event, a timetable, a run or an exam.
    pub fn seller_of(&self, offer: &str) -> Result<Arc<SellerHandle>, Refusal> {
        let sellers = self.shared.sellers.read();
        let lister = sellers.iter().find(|handle| {
            let view = handle.view();
            view.inventory.catalog().lists(offer) || view.inventory.catalog().exam(offer).is_some()
        });
        lister.cloned().ok_or(Refusal::UnknownOffer)
    }

    /// For how long some writer has not caught up with its lanes. One that waits for its database
    /// is no reason to shed searches, or the other sellers' forms.
    pub fn backlog(&self) -> Duration {
        let sellers = self.sellers();
        let working = sellers
            .iter()
            .filter(|handle| handle.peer.as_ref().is_none_or(|peer| !peer.is_waiting()));
        working
            .flat_map(|handle| handle.lanes.backlog())
            .map(|(_, age)| age)
            .max()
            .unwrap_or_default()
    }

    pub fn clock(&self) -> &Clock {
        &self.shared.clock
    }

    pub fn is_test(&self) -> bool {
        self.mode != Mode::Live
    }

    /// Why requests are better sent to another node, if they are. Trouble that all nodes have is no
    /// such reason, since searches and the other sellers go on.
    pub fn failure(&self) -> Option<NodeError> {
        let is_replaceable = |handle: &SellerHandle| {
            handle.peer.is_none() || handle.has_stand_in(self.shared.identity.id)
        };
        self.sellers()
            .iter()
            .find_map(|handle| handle.unfitness().filter(|_| is_replaceable(handle)))
    }

    /// Why some new forms are refused while searches go on, if they are.
    pub fn shedding(&self) -> Option<Arc<StoreError>> {
        let of_database = self.shared.databases.iter().find_map(|database| database.shedding());
        of_database.or_else(|| self.sellers().iter().find_map(|handle| handle.shedding()))
    }

    /// Runs `read`, off the request threads, on tables that can find every retired order.
    pub(crate) async fn read_tables<T: Send + 'static>(
        &self,
        handle: &SellerHandle,
        read: impl FnOnce(&dyn Snapshot) -> Result<T, StoreError> + Send + 'static,
    ) -> Result<T, NodeError> {
        let permit =
            self.table_reads.clone().try_acquire_owned().map_err(|_| NodeError::TablesBusy)?;
        handle.await_folding(handle.progress.last_retirement.load(Relaxed)).await?;
        let (tables, seller) = (handle.database.store.tables.clone(), handle.seller.clone());
        blocking(move || {
            let _permit = permit;
            Ok(read(&*tables.snapshot(&seller)?)?)
        })
        .await
    }
}
