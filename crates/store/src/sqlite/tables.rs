//! Settings, sellers, blobs and photos, and the way in to folding and reading.

use std::fs::File;
use std::path::PathBuf;
use std::sync::Arc;

use onsale_engine::records::{Activation, BlobHash};
use onsale_engine::values::{KeyedHash, Serial, Time};
use rusqlite::{OptionalExtension, params};

use super::database::Database;
use super::statements::Statements;
use super::{last_audit, scrub, tables_schema};
use crate::sql::fold::fold;
use crate::sql::{SqlSnapshot, access, entries, search};
use crate::{
    Access, AccessFilter, AuditResult, Changes, Result, Seller, Snapshot, Tables, UNSCRUBBED,
};

pub(super) struct SqliteTables(pub Database);

impl SqliteTables {
    pub fn open(path: PathBuf, folder_lock: Arc<File>) -> Result<SqliteTables> {
        let database = Database::open(path, tables_schema::migrations::runner(), folder_lock)?;
        // Always, or else each change of an order would leave a copy that its erasure cannot find.
        database.alone(|db| Ok(db.pragma_update(None, "secure_delete", true)?))?;
        Ok(SqliteTables(database))
    }

    fn change<T>(&self, work: impl FnOnce(&Statements) -> Result<T>) -> Result<T> {
        self.0.write(|db| Ok(work(&Statements { db, path: &self.0.path })?))
    }
}

impl Tables for SqliteTables {
    fn setting(&self, name: &str) -> Result<Option<Vec<u8>>> {
        let query = "SELECT value FROM settings WHERE name = ?";
        self.0.read(|db| Ok(db.query_row(query, [name], |row| row.get(0)).optional()?))
    }

    fn put_settings(&self, settings: &[(&str, &[u8])]) -> Result<()> {
        self.0.write(|db| {
            for (name, _) in settings {
                if db.prepare("SELECT 1 FROM settings WHERE name = ?")?.exists([name])? {
                    return Ok(());
                }
            }
            for &setting in settings {
                db.execute("INSERT INTO settings VALUES (?, ?)", setting)?;
            }
            Ok(())
        })
    }

    fn entry(&self, kind: &str, name: &str) -> Result<Option<Vec<u8>>> {
        entries::one(&self.0.reader()?, kind, name)
    }

    fn entries(&self, kind: &str) -> Result<Vec<(String, Vec<u8>)>> {
        entries::all(&self.0.reader()?, kind)
    }

    fn swap_entry(
        &self,
        kind: &str,
        name: &str,
        expected: Option<&[u8]>,
        new: Option<&[u8]>,
    ) -> Result<bool> {
        self.change(|db| entries::swap(db, (kind, name), expected, new))
    }

    fn swap_entries(&self, kind: &str, swaps: &[crate::Swap]) -> Result<Vec<bool>> {
        self.change(|db| entries::swap_all(db, kind, swaps))
    }

    fn log_access(&self, lines: &[Access]) -> Result<()> {
        self.change(|db| access::log(db, lines))
    }

    fn read_access(&self, filter: &AccessFilter) -> Result<Vec<(u64, Access)>> {
        access::read(&self.0.reader()?, filter)
    }

    fn index_orders(
        &self,
        seller: &Seller,
        name: &str,
        after: u64,
        through: u64,
        keys: &[(KeyedHash, Serial)],
    ) -> Result<bool> {
        self.change(|db| search::add(db, seller, name, (after, through), keys))
    }

    fn last_audit(&self) -> Result<Option<AuditResult>> {
        last_audit::read(&self.0.path)
    }

    fn put_last_audit(&self, result: &AuditResult) -> Result<()> {
        last_audit::write(&self.0.path, result)
    }

    fn sellers(&self) -> Result<Vec<Seller>> {
        self.0.read(|db| {
            let mut query = db.prepare("SELECT seller FROM sellers ORDER BY rowid")?;
            let sellers = query.query_map([], |row| row.get::<_, String>(0).map(Seller::new))?;
            Ok(sellers.collect::<Result<_, _>>()?)
        })
    }

    fn add_seller(&self, seller: &Seller) -> Result<()> {
        self.0.write(|db| {
            let insert = "INSERT INTO sellers (seller, code) VALUES (?, ?)
                          ON CONFLICT (seller) DO NOTHING";
            db.execute(insert, params![seller.id.as_str(), seller.code.number()])?;
            Ok(())
        })
    }

    fn put_blob(&self, seller: &Seller, activation: &Activation, content: &[u8]) -> Result<()> {
        self.0.write(|db| {
            db.execute(
                "INSERT INTO blobs VALUES (?, ?, ?, ?)
                 ON CONFLICT DO UPDATE SET catalog_version = excluded.catalog_version",
                params![seller.id.as_str(), activation.blob.0, activation.version, content],
            )?;
            Ok(())
        })
    }

    fn put_photo(&self, seller: &Seller, hash: &BlobHash, at: Time, content: &[u8]) -> Result<()> {
        self.0.write(|db| {
            let insert = "INSERT INTO photos VALUES (?, ?, ?, ?)";
            db.execute(insert, params![seller.id.as_str(), hash.0, at.0, content])?;
            Ok(())
        })
    }

    fn delete_photos(&self, seller: &Seller, hashes: &[BlobHash]) -> Result<()> {
        self.0.write(|db| {
            let mut delete = db.prepare("DELETE FROM photos WHERE seller = ? AND hash = ?")?;
            for hash in hashes {
                delete.execute(params![seller.id.as_str(), hash.0])?;
            }
            // They go some time after their orders were erased, and so need a scrub of their own.
            if let Some(hash) = hashes.last() {
                let mark = "INSERT OR REPLACE INTO entries VALUES (?, ?, ?)";
                db.execute(mark, params![UNSCRUBBED, seller.id.as_str(), hash.0])?;
            }
            Ok(())
        })
    }

    fn fold(&self, seller: &Seller, changes: &Changes) -> Result<()> {
        self.0.check_log_moves()?;
        self.change(|db| fold(db, seller, changes))
    }

    fn scrub(&self) -> Result<bool> {
        scrub::clear_gaps(&self.0)
    }

    fn settle(&self) -> Result<()> {
        self.0.empty_log()
    }

    fn snapshot(&self, seller: &Seller) -> Result<Box<dyn Snapshot + '_>> {
        Ok(Box::new(SqlSnapshot::new(self.0.reader()?, seller)?))
    }
}
