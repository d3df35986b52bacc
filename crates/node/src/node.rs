//! Starts and stops a node.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::thread::JoinHandle;
use std::time::Duration;

use onsale_engine::doors::lottery::DrawKey;
use onsale_engine::people::Limits;
use onsale_engine::records::Method;
use onsale_engine::values::{SellerCode, Time};
use onsale_engine::{Command, Outcome, Refusal};
use onsale_store::{Seller, Snapshot, Store, StoreError};
use parking_lot::{Mutex, RwLock};
use smallvec::SmallVec;
use tokio::sync::Semaphore;

use crate::alerts::Alerts;
use crate::auditing::Auditing;
use crate::folding::{self, Folding};
use crate::metrics::Meters;
use crate::room::Rooms;
use crate::seller::WriterThread;
use crate::{Clock, Keys, MasterKey, NodeError, SellerHandle, Services, StartError, Writer};

/// How many requests may be reading retired orders from the tables at once.
const TABLE_READS: usize = 32;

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
}

pub struct Node {
    pub keys: Keys,
    pub services: Services,
    pub(crate) rooms: Mutex<Rooms>,
    /// Bounds the calls to the identity service that buyers are waiting for.
    pub(crate) verifications: Semaphore,
    mode: Mode,
    pub(crate) shared: Arc<Shared>,
    /// Catalog changes go one at a time, since offer ids are unique across sellers.
    pub(crate) applying: tokio::sync::Mutex<()>,
    table_reads: Arc<Semaphore>,
    writers: Mutex<Vec<JoinHandle<()>>>,
    folder: Mutex<Option<JoinHandle<()>>>,
}

/// What the node's own threads need.
pub(crate) struct Shared {
    pub store: Store,
    pub limits: Limits,
    pub draw_key: DrawKey,
    pub clock: Clock,
    pub runtime: tokio::runtime::Handle,
    pub folding: Folding,
    pub meters: Meters,
    pub alerts: Alerts,
    pub auditing: Auditing,
    sellers: RwLock<Vec<Arc<SellerHandle>>>,
}

impl Shared {
    pub fn sellers(&self) -> SmallVec<[Arc<SellerHandle>; 4]> {
        self.sellers.read().iter().cloned().collect()
    }
}

impl Node {
    /// Recovers every seller in `store`. Call it inside the runtime that will serve requests.
    pub fn start(store: Store, settings: Settings) -> Result<Arc<Node>, StartError> {
        let keys = open_keys(&store, &settings)?;
        let shared = Arc::new(Shared {
            store,
            limits: settings.limits,
            draw_key: keys.draw_key,
            clock: Clock::default(),
            runtime: tokio::runtime::Handle::current(),
            folding: Folding::default(),
            meters: Meters::default(),
            alerts: Alerts::default(),
            auditing: Auditing::default(),
            sellers: RwLock::default(),
        });
        let sellers = shared.store.tables.sellers()?.into_iter();
        let recovered =
            sellers.map(|seller| recover(&shared, seller)).collect::<Result<Vec<_>, _>>()?;
        // Only now is the latest stored time known, and no writer has looked at the clock yet.
        if let Mode::Test { starts_at } = settings.mode {
            shared.clock.start_at(starts_at.unwrap_or(shared.clock.now()));
            if starts_at.is_some_and(|asked| asked.plus(1) < shared.clock.now()) {
                let time = shared.clock.now();
                tracing::warn!(%time, "the clock starts at the last time that this store has seen");
            }
        }
        folding::check_room(&shared);

        let for_folder = shared.clone();
        let catalogs: Vec<_> = recovered
            .iter()
            .map(|(handle, ..)| handle.view().inventory.catalog().clone())
            .collect();
        let rooms =
            Rooms::after_start(catalogs.iter().map(|catalog| &**catalog), shared.clock.now_ms());
        let services = settings.services;
        let node = Arc::new(Node {
            keys,
            rooms: Mutex::new(rooms),
            verifications: Semaphore::new(
                services.identity.as_ref().map_or(0, |service| service.at_once()),
            ),
            services,
            mode: settings.mode,
            shared,
            applying: tokio::sync::Mutex::default(),
            table_reads: Arc::new(Semaphore::new(TABLE_READS)),
            writers: Mutex::default(),
            folder: Mutex::new(Some(spawn("folder", move || folding::run(&for_folder)))),
        });
        recovered.into_iter().for_each(|seller| drop(node.run_seller(seller)));
        node.start_outbox();
        tokio::spawn(crate::draws::run(Arc::downgrade(&node)));
        Ok(node)
    }

    pub(crate) fn add_seller(&self, seller: Seller) -> Result<Arc<SellerHandle>, StoreError> {
        self.shared.store.tables.add_seller(&seller)?;
        Ok(self.run_seller(recover(&self.shared, seller)?))
    }

    fn run_seller(&self, (handle, thread, writer): Recovered) -> Arc<SellerHandle> {
        self.writers.lock().push(spawn("writer", move || thread.run(writer)));
        self.shared.sellers.write().push(handle.clone());
        handle
    }

    /// Decides what is queued, folds the journal, and ends the node's threads.
    pub fn stop(&self) {
        self.shared.alerts.stop();
        self.sellers().iter().for_each(|handle| handle.stop());
        self.writers.lock().drain(..).for_each(|writer| drop(writer.join()));
        self.shared.folding.stop();
        self.folder.lock().take().map(JoinHandle::join);
        let Store { journal, tables, .. } = &self.shared.store;
        if let Err(error) = journal.settle().and(tables.settle()) {
            let error = error.to_string();
            tracing::warn!(error, "the store is whole, but its logs could not be emptied");
        }
    }

    pub fn sellers(&self) -> SmallVec<[Arc<SellerHandle>; 4]> {
        self.shared.sellers()
    }

    pub(crate) fn seller(&self, code: SellerCode) -> Option<Arc<SellerHandle>> {
        self.shared.sellers.read().iter().find(|handle| handle.seller.code == code).cloned()
    }

    /// The seller that lists an event, a timetable or a run.
    pub fn seller_of(&self, offer: &str) -> Result<Arc<SellerHandle>, Refusal> {
        let sellers = self.shared.sellers.read();
        let lister = sellers.iter().find(|handle| handle.view().inventory.catalog().lists(offer));
        lister.cloned().ok_or(Refusal::UnknownOffer)
    }

    /// For how long some writer has not caught up with its lanes.
    pub fn backlog(&self) -> Duration {
        let sellers = self.sellers();
        let lanes = sellers.iter().flat_map(|handle| handle.lanes.backlog());
        lanes.map(|(_, age)| age).max().unwrap_or_default()
    }

    pub fn clock(&self) -> &Clock {
        &self.shared.clock
    }

    pub fn is_test(&self) -> bool {
        self.mode != Mode::Live
    }

    /// The ways in which buyers can pay.
    pub fn methods(&self) -> &'static [Method] {
        if self.is_test() { &[Method::Test] } else { &[] }
    }

    /// Why a seller's writer has stopped, if one has.
    pub fn failure(&self) -> Option<Arc<StoreError>> {
        self.sellers().iter().find_map(|handle| handle.failure.read().clone())
    }

    /// Why new forms are refused while everything else goes on, if they are.
    pub fn shedding(&self) -> Option<Arc<StoreError>> {
        self.shared.folding.shedding.read().clone()
    }

    /// Moves the test clock, and returns when all that fell due is done.
    pub async fn advance_clock(&self, seconds: u32) -> Result<(), NodeError> {
        self.shared.clock.advance(seconds);
        self.do_what_is_due().await?;
        // A draw that cannot reach drand goes on waiting.
        let _ = self.fetch_beacons().await;
        self.do_what_is_due().await
    }

    async fn do_what_is_due(&self) -> Result<(), NodeError> {
        for handle in self.sellers() {
            loop {
                match handle.call(Command::KeepTime).await? {
                    Outcome::Time { work_is_due: false, .. } => break,
                    Outcome::Time { waits_for_tables: true, .. } => {
                        self.shared.folding.catch_up(&handle).await?;
                    }
                    _ => {}
                }
            }
        }
        Ok(())
    }

    /// Runs `read`, off the request threads, on tables that can find every retired order.
    pub(crate) async fn read_tables<T: Send + 'static>(
        &self,
        handle: &SellerHandle,
        read: impl FnOnce(&dyn Snapshot) -> Result<T, StoreError> + Send + 'static,
    ) -> Result<T, NodeError> {
        let permit =
            self.table_reads.clone().try_acquire_owned().map_err(|_| NodeError::TablesBusy)?;
        let last_retirement = handle.progress.last_retirement.load(Relaxed);
        self.shared.folding.reach(handle, last_retirement).await?;
        let (tables, seller) = (self.shared.store.tables.clone(), handle.seller.clone());
        blocking(move || {
            let _permit = permit;
            Ok(read(&*tables.snapshot(&seller)?)?)
        })
        .await
    }
}

type Recovered = (Arc<SellerHandle>, WriterThread, Writer);

fn recover(shared: &Arc<Shared>, seller: Seller) -> Result<Recovered, StoreError> {
    let handle = Arc::new(SellerHandle::new(seller));
    let (thread, writer) = WriterThread::recover(handle.clone(), shared.clone())?;
    Ok((handle, thread, writer))
}

/// Makes a new store's keys and notes its mode, or checks both of an old one.
fn open_keys(
    store: &Store,
    Settings { mode, master_key, .. }: &Settings,
) -> Result<Keys, StartError> {
    let mode_name: &[u8] = if *mode == Mode::Live { b"live" } else { b"test" };
    let wrapped = match store.tables.setting("keys")? {
        Some(wrapped) => wrapped,
        None if !store.tables.sellers()?.is_empty() => {
            return Err(StoreError::Damaged("its keys are missing".to_owned()).into());
        }
        None => {
            let wrapped = Keys::generate(master_key)?;
            store.tables.put_settings(&[("keys", &wrapped), ("mode", mode_name)])?;
            wrapped
        }
    };
    if store.tables.setting("mode")?.as_deref() != Some(mode_name) {
        return Err(if *mode == Mode::Live {
            StartError::TestStore
        } else {
            StartError::LiveStore
        });
    }
    Keys::unwrap(master_key, &wrapped)
}

pub(crate) fn spawn(name: &str, work: impl FnOnce() + Send + 'static) -> JoinHandle<()> {
    std::thread::Builder::new().name(name.to_owned()).spawn(work).expect("a thread can be started")
}

pub(crate) async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, NodeError> + Send + 'static,
) -> Result<T, NodeError> {
    tokio::task::spawn_blocking(work).await.unwrap_or(Err(NodeError::Busy))
}
