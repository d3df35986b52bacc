//! Settings, sellers, blobs and photos, and the way in to folding and reading.

use onsale_engine::records::{Activation, BlobHash};
use onsale_engine::values::{KeyedHash, Serial, Time};
use tokio_postgres::error::SqlState;

use super::Postgres;
use super::connection::{BULK, QUICK, WHOLE_TABLE};
use crate::sql::fold::fold;
use crate::sql::rows::plain;
use crate::sql::{SqlSnapshot, Value, access, entries, search};
use crate::{
    Access, AccessFilter, AuditResult, Changes, Result, Seller, Snapshot, Tables, UNSCRUBBED,
};

/// Reports are rare and large, so each is planned for the tables as they are now. A frozen
/// node's snapshot must end, or the rows that every commit leaves behind could never be cleared.
const BEGIN_SNAPSHOT: &str = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY;
                              SET LOCAL plan_cache_mode = force_custom_plan;
                              SET LOCAL idle_in_transaction_session_timeout = '10min'";

/// A frozen node must not keep the entries that it has locked from the others.
const BEGIN_SWAPS: &str = "BEGIN; SET LOCAL idle_in_transaction_session_timeout = '10s'";

/// Frees the old versions of rows, for later rows to overwrite. It holds up no reader or writer.
const VACUUM: &str = "VACUUM (SKIP_LOCKED, TRUNCATE false, INDEX_CLEANUP on)
                      orders, retired_keys, search_keys, facts, photos, journal, inbox";

impl Tables for Postgres {
    fn setting(&self, name: &str) -> Result<Option<Vec<u8>>> {
        let query = "SELECT value FROM settings WHERE name = $1";
        Ok(self.0.to_read(QUICK)?.query(query, &[&name])?.pop().map(|row| row.get(0)))
    }

    fn put_settings(&self, settings: &[(&str, &[u8])]) -> Result<()> {
        let db = self.0.to_write(QUICK)?;
        let insert = db.prepare(
            "INSERT INTO settings SELECT * FROM unnest($1::text[], $2::bytea[]) ORDER BY 1",
        )?;
        let (names, values): (Vec<_>, Vec<_>) = settings.iter().copied().unzip();
        let params = [&names as _, &values as _];
        db.call_unless(&SqlState::UNIQUE_VIOLATION, db.client.execute(&insert, &params))?;
        // The caller is going to rely on whichever settings are there.
        db.query("SELECT confirm(true)", &[]).map(drop)
    }

    fn entry(&self, kind: &str, name: &str) -> Result<Option<Vec<u8>>> {
        entries::one(&self.0.to_read(QUICK)?, kind, name)
    }

    fn entries(&self, kind: &str) -> Result<Vec<(String, Vec<u8>)>> {
        entries::all(&self.0.to_read(QUICK)?, kind)
    }

    fn swap_entry(
        &self,
        kind: &str,
        name: &str,
        expected: Option<&[u8]>,
        new: Option<&[u8]>,
    ) -> Result<bool> {
        entries::swap(&self.0.to_write(QUICK)?, (kind, name), expected, new)
    }

    fn swap_entries(&self, kind: &str, swaps: &[crate::Swap]) -> Result<Vec<bool>> {
        let db = self.0.to_write(BULK)?;
        db.begin(BEGIN_SWAPS)?;
        let swapped = entries::swap_all(&db, kind, swaps)?;
        db.commit().map(|()| swapped)
    }

    fn log_access(&self, lines: &[Access]) -> Result<()> {
        access::log(&self.0.to_write(QUICK)?, lines)
    }

    fn read_access(&self, filter: &AccessFilter) -> Result<Vec<(u64, Access)>> {
        access::read(&self.0.to_read(QUICK)?, filter)
    }

    fn index_orders(
        &self,
        seller: &Seller,
        name: &str,
        after: u64,
        through: u64,
        keys: &[(KeyedHash, Serial)],
    ) -> Result<bool> {
        let db = self.0.to_write(BULK)?;
        let has_moved = search::add(&db, seller, name, (after, through), keys)?;
        db.commit().map(|()| has_moved)
    }

    fn last_audit(&self) -> Result<Option<AuditResult>> {
        let row = self.0.to_read(QUICK)?.query("SELECT at, failure FROM last_audit", &[])?.pop();
        Ok(row.map(|row| AuditResult { at: Time(row.get(0)), failure: row.get(1) }))
    }

    fn put_last_audit(&self, AuditResult { at, failure }: &AuditResult) -> Result<()> {
        let upsert = "INSERT INTO last_audit (at, failure) VALUES ($1, $2)
                      ON CONFLICT (is_only_row) DO UPDATE SET at = $1, failure = $2";
        let failure = Value::from(failure.as_deref().map(plain));
        self.0.open_to_write()?.query(upsert, &[&at.0, &failure]).map(drop)
    }

    fn sellers(&self) -> Result<Vec<Seller>> {
        let rows =
            self.0.to_read(QUICK)?.query("SELECT seller FROM sellers ORDER BY added", &[])?;
        Ok(rows.iter().map(|row| Seller::new(row.get::<_, &str>(0))).collect())
    }

    fn add_seller(&self, seller: &Seller) -> Result<()> {
        let (db, id) = (self.0.to_write(QUICK)?, seller.id.as_str());
        let code = i64::from(seller.code.number());
        let is_there: bool = db.query_one("SELECT add_seller($1, $2)", &[&id, &code])?.get(0);
        let cause = || format!("another seller has the same code as `{id}`; choose another id");
        is_there.then_some(()).ok_or_else(|| db.error(cause()))
    }

    fn put_blob(&self, seller: &Seller, activation: &Activation, content: &[u8]) -> Result<()> {
        let upsert = "INSERT INTO blobs VALUES ($1, $2, $3, $4)
                      ON CONFLICT (seller, hash) DO UPDATE SET catalog_version = $3";
        let (id, hash, version) = (seller.id.as_str(), &activation.blob.0[..], activation.version);
        self.0.to_write(BULK)?.query(upsert, &[&id, &hash, &(version as i64), &content]).map(drop)
    }

    fn put_photo(&self, seller: &Seller, hash: &BlobHash, at: Time, content: &[u8]) -> Result<()> {
        let insert = "INSERT INTO photos VALUES ($1, $2, $3, $4)";
        let (id, hash) = (seller.id.as_str(), &hash.0[..]);
        self.0.to_write(BULK)?.query(insert, &[&id, &hash, &at.0, &content]).map(drop)
    }

    fn delete_photos(&self, seller: &Seller, hashes: &[BlobHash]) -> Result<()> {
        // They go some time after their orders were erased, and so need a scrub of their own.
        let delete = "WITH gone AS (
                          DELETE FROM photos WHERE seller = $1 AND hash = ANY ($2) RETURNING hash)
                      INSERT INTO entries SELECT $3::text, $1::text, hash FROM gone LIMIT 1
                      ON CONFLICT (kind, name) DO UPDATE SET value = excluded.value";
        let hashes: Vec<_> = hashes.iter().map(|hash| &hash.0[..]).collect();
        self.0.to_write(BULK)?.query(delete, &[&seller.id.as_str(), &hashes, &UNSCRUBBED]).map(drop)
    }

    fn fold(&self, seller: &Seller, changes: &Changes) -> Result<()> {
        let db = self.0.to_write(BULK)?;
        fold(&db, seller, changes)?;
        db.commit()
    }

    fn scrub(&self) -> Result<bool> {
        let db = self.0.open_to_write()?;
        // A table that is busy or belongs to another role is passed over with a warning.
        db.run("SET client_min_messages = error")?;
        db.driver.limit.set(WHOLE_TABLE);
        db.run(VACUUM).map(|()| true)
    }

    fn snapshot(&self, seller: &Seller) -> Result<Box<dyn Snapshot + '_>> {
        let db = self.0.to_read(QUICK)?;
        db.begin(BEGIN_SNAPSHOT)?;
        Ok(Box::new(SqlSnapshot::new(db, seller)?))
    }

    fn settle(&self) -> Result<()> {
        Ok(())
    }
}
