//! One of the stores that a node has. An embedded node has one; a cluster may keep some sellers
//! in databases of their own.

use std::sync::{Arc, OnceLock};

use onsale_engine::values::Id;
use onsale_store::transfer::SECONDARY_SETTING;
use onsale_store::{NodeState, Store, StoreError};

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
    /// As they were when this node started.
    pub wrapped_keys: OnceLock<Vec<u8>>,
    /// None for an embedded store.
    pub outpost: Option<Outpost>,
}

impl Database {
    pub fn new(Storage { store, standby, sellers }: Storage) -> Arc<Database> {
        let (outpost, (folding, auditing, wrapped_keys)) =
            (store.cluster.clone().map(Outpost::new), Default::default());
        Arc::new(Database { store, standby, sellers, folding, auditing, wrapped_keys, outpost })
    }

    /// What metrics and alerts call it.
    pub fn name(&self) -> &str {
        self.sellers.first().map_or("first", |seller| seller.as_str())
    }

    /// It blocks.
    pub fn for_reports(&self) -> Result<Store, StoreError> {
        let Some(standby) = self.standby.as_ref().map(|open| open()).transpose()? else {
            return Ok(self.store.clone());
        };
        // No two stores have the same keys, and a cluster's databases differ in their sellers.
        let [own, other] = [&self.store, &standby].map(|store| {
            Ok::<_, StoreError>([
                store.tables.setting(crate::settings::KEYS)?,
                store.tables.setting(SECONDARY_SETTING)?,
            ])
        });
        if own? != other? {
            let (name, cause) = (
                "the standby".to_owned(),
                "it is a copy of another store; correct its URL".to_owned(),
            );
            return Err(StoreError::Database { name, cause });
        }
        Ok(standby)
    }

    /// Keys change only while no node attends. One that was cut off then must not come back.
    pub fn check_keys(&self) -> Result<(), StoreError> {
        let stored = self.store.tables.setting(crate::settings::KEYS)?;
        if stored.as_ref() == self.wrapped_keys.get() {
            Ok(())
        } else {
            Err(StoreError::KeysChanged)
        }
    }

    /// Those that were alive at the last survey.
    pub fn nodes(&self) -> Vec<NodeState> {
        self.outpost.as_ref().map_or_else(Vec::new, |outpost| outpost.nodes.lock().clone())
    }

    pub fn shedding(&self) -> Option<Arc<StoreError>> {
        self.absence().or_else(|| self.folding.shedding())
    }

    /// Why the node cannot use it now, if it cannot.
    pub fn absence(&self) -> Option<Arc<StoreError>> {
        self.outpost.as_ref()?.absence()
    }
}
