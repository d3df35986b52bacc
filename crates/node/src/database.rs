//! One of the stores that a node has. An embedded node has one; a cluster may keep some sellers
//! in databases of their own.

use std::sync::Arc;

use onsale_engine::values::Id;
use onsale_store::{Store, StoreError};

use crate::auditing::Auditing;
use crate::cluster::Outpost;
use crate::folding::Folding;

pub type OpenStandby = Box<dyn Fn() -> Result<Store, StoreError> + Send + Sync>;

pub struct Storage {
    pub store: Store,
    /// Where exports and audits read, if not from the store itself.
    pub standby: Option<OpenStandby>,
    /// Those that are made in it. The first store gets all others.
    pub sellers: Vec<Id>,
}

impl From<Store> for Storage {
    fn from(store: Store) -> Storage {
        Storage { store, standby: None, sellers: Vec::new() }
    }
}

pub(crate) struct Database {
    pub store: Store,
    standby: Option<OpenStandby>,
    pub sellers: Vec<Id>,
    pub folding: Folding,
    pub auditing: Auditing,
    /// None for an embedded store.
    pub outpost: Option<Outpost>,
}

impl Database {
    pub fn new(Storage { store, standby, sellers }: Storage) -> Arc<Database> {
        let (outpost, (folding, auditing)) =
            (store.cluster.clone().map(Outpost::new), Default::default());
        Arc::new(Database { store, standby, sellers, folding, auditing, outpost })
    }

    /// What metrics and alerts call it.
    pub fn name(&self) -> &str {
        self.sellers.first().map_or("first", |seller| seller.as_str())
    }

    /// It blocks.
    pub fn for_reports(&self) -> Result<Store, StoreError> {
        self.standby.as_ref().map_or_else(|| Ok(self.store.clone()), |open| open())
    }

    /// Why the node cannot use it now, if it cannot.
    pub fn absence(&self) -> Option<Arc<StoreError>> {
        self.outpost.as_ref()?.absence()
    }
}
