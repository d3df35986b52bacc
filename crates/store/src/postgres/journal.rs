//! The journal: one row for each batch.

use onsale_engine::records::Batch;

use super::Postgres;
use super::connection::{BULK, QUICK};
use crate::sql::rows::stored_batch;
use crate::sql::{row_id, row_ids};
use crate::{Cluster, Commit, Journal, Result, Seller};

const BATCHES_PER_PAGE: usize = 1024;
const BYTES_PER_PAGE: usize = 16 << 20;
const BATCHES_PER_TRIM: usize = 256;

const PAGE: &str = "
    SELECT id, checksum, batch FROM (
        SELECT *, sum(length(batch)) OVER (ORDER BY id) - length(batch) AS bytes_before
        FROM (
            SELECT id, checksum, batch FROM journal WHERE id BETWEEN $1 AND $2 ORDER BY id LIMIT $3
        ) AS page
    ) AS summed
    WHERE bytes_before < $4 ORDER BY id";

/// Young batches stay, so that a follower that lags need not load everything again. So does the
/// one before them, on which all followers stand after a quiet time. What goes is always the start
/// of the journal, even if the clock has jumped.
const TRIM: &str = "
    DELETE FROM journal WHERE id >= $1 AND id < (
        SELECT max(id) FROM (
            SELECT id, written_at FROM journal WHERE id >= $1 AND id <= $2
            ORDER BY id LIMIT $3::bigint + 1
        ) AS oldest
        WHERE written_at < now() - interval '5 minutes'
    ) RETURNING id";

impl Journal for Postgres {
    fn append(&self, seller: &Seller, batch: &Batch) -> Result<()> {
        let led = self.lead((seller, 0), Some(Commit { batch, consumed: &[] }), &[])?;
        led.map(drop).ok_or_else(|| {
            let (sequence, id) = (batch.sequence, &seller.id);
            let cause =
                format!("batch {sequence} is not the next of `{id}`, or a node has served it");
            self.0.shared.error(cause)
        })
    }

    fn read(&self, seller: &Seller, first: u64, enough_bytes: usize) -> Result<Vec<Batch>> {
        let db = if self.0.may_write { self.0.to_write(BULK)? } else { self.0.to_read(BULK)? };
        let (mut batches, mut wanted) = (Vec::<Batch>::new(), enough_bytes);
        while wanted > 0 {
            let next = row_id(seller, batches.last().map_or(first, |last| last.sequence + 1));
            let (most, most_bytes) = (wanted.min(BATCHES_PER_PAGE), wanted.min(BYTES_PER_PAGE));
            let [next, last] = [next, *row_ids(seller).end()].map(|id| id as i64);
            let rows = db.query(PAGE, &[&next, &last, &(most as i64), &(most_bytes as i64)])?;
            let mut bytes = 0;
            for row in &rows {
                let batch = stored_batch(row, &self.0.shared.name)?;
                bytes += batch.bytes.len();
                batches.push(batch);
            }
            let is_full = rows.len() == most || bytes >= most_bytes;
            wanted = if is_full { wanted.saturating_sub(bytes) } else { 0 };
        }
        // Or else a batch that a failover then loses could be shown, or folded on the new primary.
        if self.0.may_write && !batches.is_empty() {
            db.driver.limit.set(QUICK);
            db.query("SELECT confirm(true)", &[])?;
        }
        Ok(batches)
    }

    fn trim(&self, seller: &Seller, keep_from: u64) -> Result<bool> {
        let [first, kept] = [0, keep_from].map(|sequence| row_id(seller, sequence) as i64);
        let db = self.0.to_write(BULK)?;
        Ok(db.query(TRIM, &[&first, &kept, &(BATCHES_PER_TRIM as i64)])?.len() == BATCHES_PER_TRIM)
    }

    fn is_empty(&self) -> Result<bool> {
        Ok(self.0.to_read(QUICK)?.query("SELECT FROM journal LIMIT 1", &[])?.is_empty())
    }

    /// The database's disk cannot be seen from here.
    fn check_room(&self) -> Result<()> {
        Ok(())
    }

    fn settle(&self) -> Result<()> {
        Ok(())
    }
}
