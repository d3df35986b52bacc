//! The real parts, wired as a node wires them. Dropping it is a crash.

use std::path::Path;
use std::sync::Arc;

use onsale_engine::catalog::Catalog;
use onsale_engine::doors::lottery::DrawKey;
use onsale_engine::people::Limits;
use onsale_engine::records::{Activation, BlobHash};
use onsale_engine::stock::Inventory;
use onsale_engine::values::Time;
use onsale_engine::{Command, KnownKeys, Outcome, Refusal};
use onsale_node::{Writer, fold_once};
use onsale_store::{Seller, Store, StoreError};

use crate::journal::FaultyJournal;

pub type Answer = Result<Outcome, Refusal>;

pub const DRAW_KEY: DrawKey = DrawKey([7; 32]);

/// What one node has of the seller.
pub struct Replica {
    pub writer: Writer,
    pub published: Inventory,
    pub forms: KnownKeys,
}

impl Replica {
    pub fn load(seller: &Seller, store: &Store, limits: Limits) -> Replica {
        let writer = Writer::recover(seller, store, limits, DRAW_KEY).expect("the store recovers");
        let forms = writer.engine.known_forms();
        let mut replica = Replica { writer, published: Inventory::default(), forms };
        replica.publish();
        replica
    }

    pub fn publish(&mut self) {
        self.published.update(self.writer.engine.publish());
    }
}

pub struct Server {
    pub seller: Seller,
    pub store: Store,
    pub journal: Arc<FaultyJournal>,
    pub limits: Limits,
    pub leader: Replica,
    pub folded: u64,
}

impl Server {
    pub fn start(folder: &Path, limits: Limits) -> Server {
        Server::on(Store::open(folder).unwrap(), Seller::new("default"), limits)
    }

    pub fn on(store: Store, seller: Seller, limits: Limits) -> Server {
        let (fault, landed) = Default::default();
        let journal = Arc::new(FaultyJournal { real: store.journal.clone(), fault, landed });
        let store = Store { journal: journal.clone(), ..store };
        store.tables.add_seller(&seller).unwrap();
        let folded = store.tables.snapshot(&seller).unwrap().position().sequence;
        let leader = Replica::load(&seller, &store, limits);
        Server { seller, store, journal, limits, leader, folded }
    }

    pub fn step(&mut self, now: Time, commands: &[Command]) -> Result<Vec<Answer>, StoreError> {
        let answers = self.leader.writer.step(now, self.folded, commands)?;
        self.leader.publish();
        Ok(answers)
    }

    pub fn next_deadline(&self) -> Time {
        self.leader.writer.engine.next_deadline(self.folded)
    }

    /// Stores `catalog`, and gives the command that activates it.
    pub fn stage(&self, catalog: Catalog) -> Command {
        let content = catalog.encode();
        let replaces_version = self.leader.writer.engine.catalog_version();
        let blob = BlobHash(blake3::hash(&content).into());
        let activation = Activation { version: replaces_version + 1, blob, after: None };
        self.store.tables.put_blob(&self.seller, &activation, &content).unwrap();
        Command::ChangeCatalog {
            catalog: Arc::new(catalog),
            replaces_version,
            blob: Some(blob),
            rebooks: false,
        }
    }

    pub fn fold(&mut self, most_bytes: usize) {
        self.folded =
            fold_once(&self.store, &self.seller, most_bytes, u64::MAX).expect("it folds").0;
    }
}
