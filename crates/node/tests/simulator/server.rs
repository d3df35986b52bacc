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

pub struct Server {
    pub seller: Seller,
    pub store: Store,
    pub journal: Arc<FaultyJournal>,
    pub writer: Writer,
    pub published: Inventory,
    pub forms: KnownKeys,
    pub folded: u64,
}

impl Server {
    pub fn start(folder: &Path, limits: Limits) -> Server {
        let Store { journal: real, tables, cluster } = Store::open(folder).unwrap();
        let (fault, landed) = Default::default();
        let journal = Arc::new(FaultyJournal { real, fault, landed });
        let (store, seller) =
            (Store { journal: journal.clone(), tables, cluster }, Seller::new("default"));
        store.tables.add_seller(&seller).unwrap();
        let folded = store.tables.snapshot(&seller).unwrap().position().sequence;
        let mut writer =
            Writer::recover(&seller, &store, limits, DRAW_KEY).expect("the store recovers");
        let mut published = Inventory::default();
        published.update(writer.engine.publish());
        let forms = writer.engine.known_forms();
        Server { seller, store, journal, writer, published, forms, folded }
    }

    pub fn step(&mut self, now: Time, commands: &[Command]) -> Result<Vec<Answer>, StoreError> {
        let answers = self.writer.step(now, self.folded, commands)?;
        self.published.update(self.writer.engine.publish());
        Ok(answers)
    }

    /// Stores `catalog`, and gives the command that activates it.
    pub fn stage(&self, catalog: Catalog) -> Command {
        let (content, replaces_version) = (catalog.encode(), self.writer.engine.catalog_version());
        let blob = BlobHash(blake3::hash(&content).into());
        let activation = Activation { version: replaces_version + 1, blob, after: None };
        self.store.tables.put_blob(&self.seller, &activation, &content).unwrap();
        Command::ChangeCatalog { catalog: Arc::new(catalog), replaces_version, blob: Some(blob) }
    }

    pub fn fold(&mut self, most_bytes: usize) {
        self.folded =
            fold_once(&self.store, &self.seller, most_bytes, u64::MAX).expect("it folds").0;
    }
}
