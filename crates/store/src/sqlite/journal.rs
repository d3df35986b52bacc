//! The journal: one row for each batch.

use onsale_engine::records::Batch;
use rusqlite::params;

use super::database::Database;
use super::scrub;
use crate::error::At;
use crate::sql::rows::stored_batch;
use crate::sql::{row_id, row_ids};
use crate::{Disk, Journal, Result, Seller, checksum_of};

const BATCHES_PER_TRIM: u32 = 64;
/// New orders stop this short of a full disk, so that payments and folding can go on.
const SPARE_BYTES: u64 = 512 << 20;

pub(super) struct SqliteJournal(pub Database);

impl Journal for SqliteJournal {
    fn is_empty(&self) -> Result<bool> {
        self.0.read(|db| Ok(!db.prepare("SELECT 1 FROM journal")?.exists([])?))
    }

    fn append(&self, seller: &Seller, batch: &Batch) -> Result<()> {
        let (id, checksum) = (row_id(seller, batch.sequence), checksum_of(batch));
        self.0.write(|db| {
            db.prepare_cached("INSERT INTO journal VALUES (?, ?, ?, ?)")?.execute(params![
                id,
                seller.id.as_str(),
                checksum,
                batch.bytes
            ])?;
            Ok(())
        })
    }

    fn read(&self, seller: &Seller, first: u64, enough_bytes: usize) -> Result<Vec<Batch>> {
        self.0.read(|db| {
            let mut query = db.prepare_cached(
                "SELECT id, checksum, batch FROM journal WHERE id BETWEEN ? AND ? ORDER BY id",
            )?;
            let mut rows = query.query([row_id(seller, first), *row_ids(seller).end()])?;
            let (mut batches, mut bytes) = (Vec::new(), 0);
            while bytes < enough_bytes
                && let Some(row) = rows.next()?
            {
                let batch = stored_batch(row, &self.0.path.display())?;
                bytes += batch.bytes.len();
                batches.push(batch);
            }
            Ok(batches)
        })
    }

    fn trim(&self, seller: &Seller, keep_from: u64) -> Result<bool> {
        self.0.write(|db| {
            let mut delete = db.prepare_cached(
                "DELETE FROM journal WHERE id IN
                     (SELECT id FROM journal WHERE id >= ? AND id < ? ORDER BY id LIMIT ?)",
            )?;
            let range = params![row_id(seller, 0), row_id(seller, keep_from), BATCHES_PER_TRIM];
            Ok(delete.execute(range)? == BATCHES_PER_TRIM as usize)
        })
    }

    fn scrub(&self) -> Result<bool> {
        scrub::rewrite(&self.0)
    }

    fn settle(&self) -> Result<()> {
        self.0.empty_log()
    }

    fn disk(&self) -> Result<Option<Disk>> {
        let disk = rustix::fs::statvfs(&self.0.path).at(&self.0.path)?;
        let [free_bytes, size_bytes] = [disk.f_bavail, disk.f_blocks].map(|n| n * disk.f_frsize);
        Ok(Some(Disk { size_bytes, free_bytes, spare_bytes: SPARE_BYTES.min(size_bytes / 10) }))
    }

    fn check_room(&self) -> Result<()> {
        if self.disk()?.is_some_and(|disk| disk.free_bytes < disk.spare_bytes) {
            return Err("the disk is nearly full").at(&self.0.path);
        }
        Ok(())
    }
}
