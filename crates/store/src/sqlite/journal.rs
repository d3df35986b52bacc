//! The journal: one row for each batch.

use onsale_engine::records::Batch;
use rusqlite::params;

use super::database::Database;
use super::heads::Heads;
use super::scrub;
use crate::error::At;
use crate::sql::rows::stored_batch;
use crate::sql::{row_id, row_ids};
use crate::{Disk, Journal, Result, Seller, checksum_of};

const BATCHES_PER_TRIM: u32 = 64;
/// New orders stop this short of a full disk, so that payments and folding can go on.
const SPARE_BYTES: u64 = 512 << 20;

pub(super) struct SqliteJournal {
    pub database: Database,
    pub heads: Heads,
}

impl SqliteJournal {
    /// Fails if a seller is gone from `sellers`, or its last batch from the journal.
    pub fn check_is_whole(&self, sellers: &[Seller]) -> Result<()> {
        self.heads.check_are_among(sellers)?;
        let read_last = |seller| self.read(seller, self.heads.last_batch(seller), 1).map(drop);
        sellers.iter().try_for_each(read_last)
    }
}

impl Journal for SqliteJournal {
    fn is_empty(&self) -> Result<bool> {
        self.database.read(|db| Ok(!db.prepare("SELECT 1 FROM journal")?.exists([])?))
    }

    fn append(&self, seller: &Seller, batch: &Batch) -> Result<()> {
        let (id, checksum) = (row_id(seller, batch.sequence), checksum_of(batch));
        self.database.write(|db| {
            db.prepare_cached("INSERT INTO journal VALUES (?, ?, ?, ?)")?.execute(params![
                id,
                seller.id.as_str(),
                checksum,
                batch.bytes
            ])?;
            Ok(())
        })?;
        self.heads.note(seller, batch.sequence)
    }

    fn read(&self, seller: &Seller, first: u64, enough_bytes: usize) -> Result<Vec<Batch>> {
        // First, since appends go on meanwhile.
        let last = self.heads.last_batch(seller);
        self.database.read(|db| {
            let mut query = db.prepare_cached(
                "SELECT id, checksum, batch FROM journal WHERE id BETWEEN ? AND ? ORDER BY id",
            )?;
            let mut rows = query.query([row_id(seller, first), *row_ids(seller).end()])?;
            let (mut batches, mut bytes) = (Vec::<Batch>::new(), 0);
            while bytes < enough_bytes
                && let Some(row) = rows.next()?
            {
                let batch = stored_batch(row, &self.database.path.display())?;
                bytes += batch.bytes.len();
                batches.push(batch);
            }
            let next = batches.last().map_or(first.max(1), |batch| batch.sequence + 1);
            if bytes < enough_bytes && next <= last {
                return Err(self.heads.loss(seller).into());
            }
            Ok(batches)
        })
    }

    fn trim(&self, seller: &Seller, keep_from: u64) -> Result<bool> {
        self.database.check_log_moves()?;
        self.database.write(|db| {
            let mut delete = db.prepare_cached(
                "DELETE FROM journal WHERE id IN
                     (SELECT id FROM journal WHERE id >= ? AND id < ? ORDER BY id LIMIT ?)",
            )?;
            let range = params![row_id(seller, 0), row_id(seller, keep_from), BATCHES_PER_TRIM];
            Ok(delete.execute(range)? == BATCHES_PER_TRIM as usize)
        })
    }

    fn scrub(&self) -> Result<bool> {
        scrub::rewrite(&self.database)
    }

    fn settle(&self) -> Result<()> {
        self.database.empty_log()
    }

    fn disk(&self) -> Result<Option<Disk>> {
        let disk = rustix::fs::statvfs(&self.database.path).at(&self.database.path)?;
        let [free_bytes, size_bytes] = [disk.f_bavail, disk.f_blocks].map(|n| n * disk.f_frsize);
        Ok(Some(Disk { size_bytes, free_bytes, spare_bytes: SPARE_BYTES.min(size_bytes / 10) }))
    }

    fn check_room(&self) -> Result<()> {
        if self.disk()?.is_some_and(|disk| disk.free_bytes < disk.spare_bytes) {
            return Err("the disk is nearly full").at(&self.database.path);
        }
        Ok(())
    }
}
