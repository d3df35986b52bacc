//! What a node's own threads share, and the sellers that it has.

use std::sync::Arc;
use std::thread::JoinHandle;

use onsale_engine::doors::lottery::DrawKey;
use onsale_engine::people::Limits;
use onsale_engine::records::FormatError;
use onsale_store::transfer::TransferError;
use onsale_store::{Seller, StoreError};
use parking_lot::{Mutex, RwLock};
use smallvec::SmallVec;
use tokio::sync::SetOnce;

use crate::alerts::Alerts;
use crate::allowances::Allowances;
use crate::cluster::{Identity, Member};
use crate::database::Database;
use crate::metrics::Meters;
use crate::rivals::Travellers;
use crate::room::Rooms;
use crate::seller::{Alone, Desk};
use crate::threads::spawn;
use crate::{Clock, SellerHandle};

pub(crate) struct Shared {
    /// The first has the keys and the clock.
    pub databases: Vec<Arc<Database>>,
    pub identity: Identity,
    pub limits: Limits,
    pub draw_key: DrawKey,
    pub clock: Clock,
    pub runtime: tokio::runtime::Handle,
    pub meters: Meters,
    pub alerts: Alerts,
    pub rooms: Mutex<Rooms>,
    pub allowances: Allowances,
    pub travellers: Travellers,
    /// Why the node has to stop, once it has to.
    pub halt: SetOnce<Arc<StoreError>>,
    pub sellers: RwLock<Vec<Arc<SellerHandle>>>,
    /// The sellers' threads. It is locked while a seller is added.
    pub threads: Mutex<Vec<JoinHandle<()>>>,
}

/// The work of a seller's thread.
pub(crate) type Work = Box<dyn FnOnce() + Send>;

impl Shared {
    pub fn sellers(&self) -> SmallVec<[Arc<SellerHandle>; 4]> {
        self.sellers.read().iter().cloned().collect()
    }

    pub fn sellers_in<'a>(
        &self,
        database: &'a Arc<Database>,
    ) -> impl Iterator<Item = Arc<SellerHandle>> + use<'a> {
        self.sellers().into_iter().filter(|handle| Arc::ptr_eq(&handle.database, database))
    }

    /// Stops the node if trying again can never help.
    pub fn halt_if_final(&self, error: &Arc<StoreError>) {
        if let StoreError::TooNew(_)
        | StoreError::KeysChanged
        | StoreError::Format(FormatError::TooNew(_))
        | StoreError::Transfer(TransferError::Moved { .. }) = **error
        {
            let _ = self.halt.set(error.clone());
        }
    }

    /// Loads every seller, one on each core. None is served until its work runs.
    pub fn load_sellers(self: &Arc<Shared>) -> Result<Vec<Work>, StoreError> {
        let (mut all, mut works) = (Vec::new(), Vec::new());
        for database in &self.databases {
            all.extend(
                database.store.tables.sellers()?.into_iter().map(|seller| (database, seller)),
            );
        }
        for few in all.chunks(std::thread::available_parallelism().map_or(1, usize::from)) {
            let loaded: Vec<_> = std::thread::scope(|scope| {
                let loading: Vec<_> = few
                    .iter()
                    .map(|(database, seller)| {
                        scope.spawn(|| self.load_seller(database, seller.clone()))
                    })
                    .collect();
                loading
                    .into_iter()
                    .map(|thread| thread.join().expect("a panic ends the process"))
                    .collect()
            });
            for one in loaded {
                let (handle, work) = one?;
                self.sellers.write().push(handle);
                works.push(work);
            }
        }
        Ok(works)
    }

    fn load_seller(
        self: &Arc<Shared>,
        database: &Arc<Database>,
        seller: Seller,
    ) -> Result<(Arc<SellerHandle>, Work), StoreError> {
        let handle = Arc::new(SellerHandle::new(seller, database.clone()));
        let desk = Desk { handle: handle.clone(), shared: self.clone() };
        let work: Work = if handle.peer.is_some() {
            let mut member = Member::new(desk);
            let writer = member.load()?;
            Box::new(move || member.run(writer))
        } else {
            let alone = Alone(desk);
            let writer = alone.load()?;
            Box::new(move || alone.run(writer))
        };
        Ok((handle, work))
    }

    /// Starts a seller that the store has, unless it is running. One that is new to a running
    /// node has next to nothing to load.
    pub fn start_seller(
        self: &Arc<Shared>,
        database: &Arc<Database>,
        seller: &Seller,
    ) -> Result<Arc<SellerHandle>, StoreError> {
        let running =
            || self.sellers.read().iter().find(|handle| handle.seller == *seller).cloned();
        if let Some(handle) = running() {
            return Ok(handle);
        }
        let mut threads = self.threads.lock();
        running().map_or_else(
            || {
                let (handle, work) = self.load_seller(database, seller.clone())?;
                self.sellers.write().push(handle.clone());
                threads.push(spawn("writer", work));
                Ok(handle)
            },
            Ok,
        )
    }
}
