//! One SQLite file: its settings, its schema, one writing connection and some reading ones.

use std::fs::File;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use parking_lot::{Mutex, MutexGuard};
use refinery::Runner;
use rusqlite::config::DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE as KEEPS_LOG;
use rusqlite::{Connection, OpenFlags, Row, Transaction, TransactionBehavior};

use super::scrub;
use crate::error::At;
use crate::sql::latest_version;
use crate::{Result, StoreError};

/// `synchronous = FULL` syncs the write-ahead log at every commit; `fullfsync` makes that true
/// on macOS too. Small checkpoints keep the slowest commits short. A log that a large transaction
/// has grown is cut back afterwards.
const SETTINGS: &str = "
    PRAGMA page_size = 8192;
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = FULL;
    PRAGMA fullfsync = ON;
    PRAGMA wal_autocheckpoint = 128;
    PRAGMA journal_size_limit = 67108864;
";
const IDLE_READERS: usize = 4;

pub(super) struct Database {
    pub path: PathBuf,
    readers: Mutex<Vec<Connection>>,
    /// Declared after the readers, so that it closes last and can empty the log into the file.
    writer: Mutex<Connection>,
    /// Whether the log is still the one that a crash left.
    has_old_log: AtomicBool,
    /// Open until the connections are closed: closing it would drop their locks.
    pub file: OnceLock<File>,
    _folder_lock: Option<Arc<File>>,
}

/// Errors inside a database's closures, before the file's name is added.
pub(super) enum Failure {
    Sql(rusqlite::Error),
    Store(StoreError),
}

impl From<rusqlite::Error> for Failure {
    fn from(error: rusqlite::Error) -> Failure {
        Failure::Sql(error)
    }
}

impl<E: Into<StoreError>> From<E> for Failure {
    fn from(error: E) -> Failure {
        Failure::Store(error.into())
    }
}

impl Database {
    pub fn open(path: PathBuf, schema: Runner, folder_lock: Arc<File>) -> Result<Database> {
        let has_old_log = path.with_extension("db-wal").metadata().is_ok_and(|log| log.len() > 0);
        let mut connection = Connection::open(&path).at(&path)?;
        // If the store is refused, what is behind the damage in its log must not be thrown away.
        connection.set_db_config(KEEPS_LOG, has_old_log).at(&path)?;
        if stored_version(&connection).at(&path)? > latest_version(&schema) {
            return Err(StoreError::TooNew(path.display().to_string()));
        }
        connection.execute_batch(SETTINGS).at(&path)?;
        connection.set_prepared_statement_cache_capacity(32);
        // The runner panics on a damaged history, so it is called only when it has work.
        let (applied, known) = (applied_migrations(&connection).at(&path)?, migrations(&schema));
        if !known.starts_with(&applied) {
            return Err("its migrations are damaged, or are not those of onsale").at(&path);
        } else if applied != known {
            schema.set_grouped(true).run(&mut connection).at(&path)?;
        }
        let (writer, readers) = (Mutex::new(connection), Mutex::default());
        Ok(Database {
            path,
            readers,
            writer,
            has_old_log: has_old_log.into(),
            file: OnceLock::new(),
            _folder_lock: Some(folder_lock),
        })
    }

    pub fn open_to_read(path: PathBuf, schema: &Runner) -> Result<Database> {
        let connection = connect_to_read(&path)?;
        match stored_version(&connection).at(&path)? {
            0 => Err(StoreError::PartMissing(path)),
            version if version < latest_version(schema) => {
                Err(StoreError::TooOld(path.display().to_string()))
            }
            version if version > latest_version(schema) => {
                Err(StoreError::TooNew(path.display().to_string()))
            }
            _ => {
                let (writer, readers) = (Mutex::new(connection), Mutex::default());
                let (has_old_log, file) = Default::default();
                Ok(Database { path, readers, writer, has_old_log, file, _folder_lock: None })
            }
        }
    }

    /// Runs `work` in one transaction, which is on disk when this returns.
    pub fn write<T>(&self, work: impl FnOnce(&Transaction) -> Result<T, Failure>) -> Result<T> {
        let mut connection = self.writer.lock();
        let result = (|| {
            // Pages whose sync failed can stay readable, and never reach the disk. After a power cut
            // they would end the log before all that was added to it since.
            if self.has_old_log.load(Relaxed) && scrub::empty_log(&connection)? {
                connection.set_db_config(KEEPS_LOG, false)?;
                self.has_old_log.store(false, Relaxed);
            }
            let transaction =
                connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            let value = work(&transaction)?;
            transaction.commit()?;
            Ok(value)
        })();
        // A run of trims must not keep an append waiting.
        MutexGuard::unlock_fair(connection);
        self.name(result)
    }

    /// Runs `work` outside any transaction, while nothing else writes.
    pub fn alone<T>(&self, work: impl FnOnce(&Connection) -> Result<T, Failure>) -> Result<T> {
        let connection = self.writer.lock();
        let result = work(&connection);
        MutexGuard::unlock_fair(connection);
        self.name(result)
    }

    /// Moves the write-ahead log into the file, so that the file alone holds everything.
    pub fn empty_log(&self) -> Result<()> {
        self.writer.lock().execute_batch("PRAGMA wal_checkpoint(TRUNCATE)").at(&self.path)
    }

    /// SQLite tells nobody when a commit fails to move the log into the file. This tries again if
    /// that is overdue, and gives the cause.
    pub fn check_log_moves(&self) -> Result<()> {
        self.alone(|db| {
            let waiting = |row: &Row| Ok(row.get::<_, i64>(1)? - row.get::<_, i64>(2)?);
            let waiting_pages = db.query_row("PRAGMA wal_checkpoint(NOOP)", [], waiting)?;
            let most =
                db.pragma_query_value(None, "wal_autocheckpoint", |row| row.get::<_, i64>(0));
            if waiting_pages > most? {
                db.query_row("PRAGMA wal_checkpoint(PASSIVE)", [], |_| Ok(()))?;
            }
            Ok(())
        })
    }

    pub fn read<T>(&self, work: impl FnOnce(&Connection) -> Result<T, Failure>) -> Result<T> {
        self.reader()?.run(work)
    }

    /// A connection that sees the file as it is at its first query, until it is dropped.
    pub fn reader(&self) -> Result<Reader<'_>> {
        let idle = self.readers.lock().pop();
        let connection = idle.map_or_else(|| connect_to_read(&self.path), Ok)?;
        connection.execute_batch("BEGIN").at(&self.path)?;
        Ok(Reader { database: self, connection: Some(connection) })
    }

    fn name<T>(&self, result: Result<T, Failure>) -> Result<T> {
        result.or_else(|failure| match failure {
            Failure::Sql(error) => Err(error).at(&self.path),
            Failure::Store(error) => Err(error),
        })
    }
}

pub(super) struct Reader<'a> {
    database: &'a Database,
    connection: Option<Connection>,
}

impl Reader<'_> {
    pub fn path(&self) -> &Path {
        &self.database.path
    }

    pub fn run<T>(&self, work: impl FnOnce(&Connection) -> Result<T, Failure>) -> Result<T> {
        self.database.name(work(self))
    }
}

impl Deref for Reader<'_> {
    type Target = Connection;
    fn deref(&self) -> &Connection {
        self.connection.as_ref().expect("it is taken only on drop")
    }
}

impl Drop for Reader<'_> {
    fn drop(&mut self) {
        let connection = self.connection.take().filter(|c| c.execute_batch("ROLLBACK").is_ok());
        let mut idle = self.database.readers.lock();
        if idle.len() < IDLE_READERS {
            idle.extend(connection);
        }
    }
}

fn connect_to_read(path: &Path) -> Result<Connection> {
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    Connection::open_with_flags(path, flags).at(path)
}

fn stored_version(connection: &Connection) -> rusqlite::Result<i64> {
    if !connection.table_exists(None, "refinery_schema_history")? {
        return Ok(0);
    }
    let query = "SELECT coalesce(max(version), 0) FROM refinery_schema_history";
    connection.query_row(query, [], |row| row.get(0))
}

/// Their checksums, by rising version.
fn applied_migrations(connection: &Connection) -> rusqlite::Result<Vec<String>> {
    if stored_version(connection)? == 0 {
        return Ok(Vec::new());
    }
    let query = "SELECT checksum FROM refinery_schema_history ORDER BY version";
    connection.prepare(query)?.query_map([], |row| row.get(0))?.collect()
}

fn migrations(schema: &Runner) -> Vec<String> {
    let mut all: Vec<_> = schema.get_migrations().iter().collect();
    all.sort_by_key(|migration| migration.version());
    all.iter().map(|migration| migration.checksum().to_string()).collect()
}
