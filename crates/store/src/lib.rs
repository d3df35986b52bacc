//! The journal and the tables, behind one interface. There are no rules here.
//!
//! The journal takes each batch of changed records, durably and in order. The tables follow behind
//! it: they are the checkpoint that start-up loads, and what reports read.

mod access;
mod changes;
mod cluster;
mod error;
mod postgres;
mod sql;
mod sqlite;
pub mod transfer;

use std::sync::Arc;

use onsale_engine::records::{
    Activation, Archived, Batch, BlobHash, Entry, EventPage, Fact, FactKind, Order, Record,
};
use onsale_engine::values::{Id, KeyedHash, SellerCode, Serial, Time};
use onsale_engine::{Position, StoredOrder};

pub use access::{Access, AccessFilter};
pub use changes::{Changes, FactChange, OrderChange};
pub use cluster::*;
pub use error::StoreError;

pub type Result<T, E = StoreError> = std::result::Result<T, E>;

/// The kind of the entry that folding makes for a seller, under its id, whenever an order is erased.
/// It stays until the journal and the tables have been scrubbed.
pub const UNSCRUBBED: &str = "unscrubbed";

#[derive(Clone, Debug, PartialEq)]
pub struct Seller {
    pub id: Id,
    pub code: SellerCode,
}

impl Seller {
    pub fn new(id: impl Into<Id>) -> Seller {
        let id = id.into();
        Seller { code: SellerCode::of(&id), id }
    }
}

#[derive(Clone)]
pub struct Store {
    pub journal: Arc<dyn Journal>,
    pub tables: Arc<dyn Tables>,
    /// None if this process is the only one that can write.
    pub cluster: Option<Arc<dyn Cluster>>,
}

pub trait Journal: Send + Sync {
    /// Returns once the batch is on disk. If it fails, the batch may still have landed.
    fn append(&self, seller: &Seller, batch: &Batch) -> Result<()>;

    /// Batches from `first` on, until their sizes add up to `enough_bytes`.
    fn read(&self, seller: &Seller, first: u64, enough_bytes: usize) -> Result<Vec<Batch>>;

    /// Deletes a few of the batches before `keep_from`, and says whether any may be left.
    fn trim(&self, seller: &Seller, keep_from: u64) -> Result<bool>;

    /// Whether it has no batch of any seller.
    fn is_empty(&self) -> Result<bool>;

    /// Fails if there is too little room left for new orders.
    fn check_room(&self) -> Result<()>;

    /// Clears what has been trimmed from its files. False if that has to be tried again later.
    fn scrub(&self) -> Result<bool> {
        Ok(true)
    }

    /// None if it cannot see its disk.
    fn disk(&self) -> Result<Option<Disk>> {
        Ok(None)
    }

    /// Tidies up before a stop. Nothing is lost without it.
    fn settle(&self) -> Result<()>;
}

/// An entry's name, its expected content, and its new content.
pub type Swap = (String, Option<Vec<u8>>, Vec<u8>);

pub trait Tables: Send + Sync {
    fn setting(&self, name: &str) -> Result<Option<Vec<u8>>>;

    /// Stores all of them or, if any of them is there already, none. The caller reads them back.
    fn put_settings(&self, settings: &[(&str, &[u8])]) -> Result<()>;

    /// Entries are small things that live outside the engine.
    fn entry(&self, kind: &str, name: &str) -> Result<Option<Vec<u8>>>;

    /// By rising name.
    fn entries(&self, kind: &str) -> Result<Vec<(String, Vec<u8>)>>;

    /// Makes, changes or deletes an entry, durably, provided that it is still as `expected`.
    fn swap_entry(
        &self,
        kind: &str,
        name: &str,
        expected: Option<&[u8]>,
        new: Option<&[u8]>,
    ) -> Result<bool>;

    /// Like [`Tables::swap_entry`] for each, in one transaction. Callers that can run at the same
    /// time have to list their names in the same order, or they could deadlock.
    fn swap_entries(&self, kind: &str, swaps: &[Swap]) -> Result<Vec<bool>>;

    /// Returns once they are on disk.
    fn log_access(&self, lines: &[Access]) -> Result<()>;

    /// Newest first, each with its number.
    fn read_access(&self, filter: &AccessFilter) -> Result<Vec<(u64, Access)>>;

    /// Adds search keys of folded orders, and moves the cursor `name` to `through`, provided that
    /// it is still at `after`. A cursor starts at 0. The keys of erased orders are left out.
    fn index_orders(
        &self,
        seller: &Seller,
        name: &str,
        after: u64,
        through: u64,
        keys: &[(KeyedHash, Serial)],
    ) -> Result<bool>;

    fn last_audit(&self) -> Result<Option<AuditResult>>;

    /// Also works on a store that was opened to read, if its place can be written.
    fn put_last_audit(&self, result: &AuditResult) -> Result<()>;

    fn sellers(&self) -> Result<Vec<Seller>>;

    fn add_seller(&self, seller: &Seller) -> Result<()>;

    /// Stores the catalog that `activation` is going to name.
    fn put_blob(&self, seller: &Seller, activation: &Activation, content: &[u8]) -> Result<()>;

    /// Returns once it is on disk.
    fn put_photo(&self, seller: &Seller, hash: &BlobHash, at: Time, content: &[u8]) -> Result<()>;

    fn delete_photos(&self, seller: &Seller, hashes: &[BlobHash]) -> Result<()>;

    /// Applies `changes` and moves the position, provided that it is still `changes.after`.
    fn fold(&self, seller: &Seller, changes: &Changes) -> Result<()>;

    /// Clears what has been deleted from its files, as far as it can. False if that has to be tried
    /// again later.
    fn scrub(&self) -> Result<bool>;

    fn snapshot(&self, seller: &Seller) -> Result<Box<dyn Snapshot + '_>>;

    /// Tidies up before a stop. Nothing is lost without it.
    fn settle(&self) -> Result<()>;
}

/// One seller's tables at one moment.
pub trait Snapshot {
    fn position(&self) -> Position;

    /// Of the batch at that position.
    fn batch_checksum(&self) -> u32;

    fn activation(&self) -> Option<Activation>;

    fn blob(&self, hash: &BlobHash) -> Result<Option<Vec<u8>>>;

    fn photo(&self, hash: &BlobHash) -> Result<Option<Vec<u8>>>;

    /// The photos that were stored before `time`.
    fn photos_before(&self, time: Time) -> Result<Vec<BlobHash>>;

    fn archived(&self) -> Result<Vec<Archived>>;

    /// The first pages that have events after the one with this number.
    fn events(&self, after: u64, most_pages: u32) -> Result<Vec<EventPage>>;

    /// The facts that belong in memory.
    fn live_facts(&self) -> Result<Vec<Fact>>;

    /// Live or not, but without the events. For the audit.
    fn all_facts(&self) -> Result<Vec<Fact>>;

    /// Live or not, by rising number.
    fn facts_of(&self, kind: FactKind, name: &str) -> Result<Vec<Fact>>;

    /// The order and personal records of every order that belongs in memory. They may be used
    /// only if it succeeds, since it knows only at the end that they are complete.
    fn each_live_record(&self, visit: &mut dyn FnMut(&Record) -> Result<()>) -> Result<()>;

    fn order(&self, serial: Serial) -> Result<Option<StoredOrder>>;

    /// Those that exist, by rising serial.
    fn orders_in(&self, serials: &[Serial]) -> Result<Vec<StoredOrder>>;

    /// The next orders that are not erased: first those for which that was asked, and then retired
    /// ones whose offers had ended by that time.
    fn retained(
        &self,
        after: Option<Retained>,
        ended_by: Option<Time>,
        most: usize,
    ) -> Result<Vec<Retained>>;

    /// The latest retired orders that have this among their search keys, by rising serial.
    fn retired_orders(&self, key: KeyedHash) -> Result<Vec<StoredOrder>>;

    /// Where a cursor of [`Tables::index_orders`] stands.
    fn indexed_through(&self, name: &str) -> Result<u64>;

    /// The orders with this search key that come after `after` in the chosen direction.
    /// `Serial::NONE` starts at the beginning, in either.
    fn indexed(
        &self,
        key: KeyedHash,
        after: Serial,
        most: usize,
        newest_first: bool,
    ) -> Result<Vec<Serial>>;

    /// Every order, by rising serial.
    fn orders(&self) -> Box<dyn Iterator<Item = Result<StoredOrder>> + '_> {
        self.orders_after(Serial::NONE)
    }

    fn orders_after(&self, after: Serial) -> Box<dyn Iterator<Item = Result<StoredOrder>> + '_>;

    /// What the other tables have on an order, for the audit.
    fn details(&self, order: &Order) -> Result<Details>;

    /// Damage that no single order accounts for.
    fn damage(&self) -> Result<Vec<String>>;
}

#[derive(Clone, Copy, Debug)]
pub struct Retained {
    pub order: Serial,
    ended: Time,
}

#[derive(Clone, Copy)]
pub struct Disk {
    pub size_bytes: u64,
    pub free_bytes: u64,
    /// New orders stop when less than this is free.
    pub spare_bytes: u64,
}

#[derive(Clone, PartialEq)]
pub struct AuditResult {
    pub at: Time,
    /// Why it failed, if it did.
    pub failure: Option<String>,
}

#[derive(Default)]
pub struct Details {
    pub retired: bool,
    pub entries: Vec<Entry>,
    /// The tables whose plain columns disagree with the record.
    pub disagreeing: Vec<&'static str>,
}
