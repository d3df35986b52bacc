//! What both stores have in common: the rows, what a fold writes and what a snapshot reads.
//!
//! Statements here run on either database. SQLite numbers `$1`, `$2` and so on by where each first
//! appears, so they have to appear in order.

pub mod access;
mod checkpoint;
mod details;
pub mod entries;
mod erasure;
pub mod fold;
pub mod rows;
pub mod search;
mod snapshot;
mod value;

use std::ops::RangeInclusive;

use onsale_engine::values::Serial;

pub use self::snapshot::SqlSnapshot;
pub use self::value::{Row, Value};
use crate::{Result, Seller};

pub type Visit<'a> = &'a mut dyn FnMut(&dyn Row) -> Result<()>;

/// A transaction that reads.
pub trait Reader {
    fn each(&self, query: &str, params: &[Value], visit: Visit) -> Result<()>;

    /// Whether `query` has any row. It may take as long as reading a whole table does.
    fn finds_any(&self, query: &str) -> Result<bool> {
        Ok(!self.collect(query, &[], |_| Ok(()))?.is_empty())
    }

    /// What the database finds wrong with its own files.
    fn damage(&self) -> Result<Vec<String>> {
        Ok(Vec::new())
    }

    fn collect<T>(
        &self,
        query: &str,
        params: &[Value],
        mut read: impl FnMut(&dyn Row) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut all = Vec::new();
        self.each(query, params, &mut |row| read(row).map(|one| all.push(one)))?;
        Ok(all)
    }
}

/// Row ids start with the seller's code, so that each seller's rows lie together and in order
/// without a second index.
pub fn row_id(seller: &Seller, number: u64) -> u64 {
    u64::from(seller.code.number()) << Serial::BITS | number
}

pub fn number_in(row_id: u64) -> u64 {
    row_id & ((1 << Serial::BITS) - 1)
}

pub fn row_ids(seller: &Seller) -> RangeInclusive<u64> {
    row_id(seller, 0)..=row_id(seller, number_in(u64::MAX))
}

pub fn latest_version(schema: &refinery::Runner) -> i64 {
    schema.get_migrations().iter().map(|migration| migration.version().into()).max().unwrap_or(0)
}
