//! The embedded store: a folder with two SQLite files, since SQLite has one writer per file and
//! folding must not hold up the journal.

pub(crate) mod backup;
mod database;
mod heads;
mod journal;
mod last_audit;
mod scrub;
mod statements;
mod tables;

use std::fs::{DirBuilder, File, TryLockError};
use std::os::unix::fs::DirBuilderExt;
use std::path::Path;
use std::sync::Arc;

use self::database::Database;
use self::heads::Heads;
use self::journal::SqliteJournal;
use self::tables::SqliteTables;
use crate::error::At;
use crate::{Journal, Result, Store, StoreError, Tables};

const JOURNAL_FILE: &str = "journal.db";
const TABLES_FILE: &str = "tables.db";

mod journal_schema {
    refinery::embed_migrations!("migrations/sqlite/journal");
}

mod tables_schema {
    refinery::embed_migrations!("migrations/sqlite/tables");
}

/// Makes `folder` if need be, and keeps other processes out of it until this is dropped.
pub(crate) fn lock_folder(folder: &Path) -> Result<Arc<File>> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder).at(folder)?;
    let lock_path = folder.join("lock");
    let lock = Arc::new(File::create(&lock_path).at(&lock_path)?);
    match lock.try_lock() {
        Err(TryLockError::WouldBlock) => return Err(StoreError::InUse(folder.into())),
        other => other.at(&lock_path)?,
    }
    Ok(lock)
}

/// The old value leaves no trace in the folder.
pub(crate) fn replace_setting(
    folder: &Path,
    lock: &Arc<File>,
    name: &str,
    value: &[u8],
) -> Result<()> {
    let tables = SqliteTables::open(folder.join(TABLES_FILE), lock.clone())?;
    let update = "UPDATE settings SET value = ? WHERE name = ?";
    tables.0.write(|db| Ok(db.execute(update, (value, name))?))?;
    tables.scrub().map(drop)
}

impl Store {
    /// Opens or creates the store in `folder`, migrates it, and keeps other writers out.
    pub fn open(folder: &Path) -> Result<Store> {
        let lock = lock_folder(folder)?;
        crate::transfer::check_folder_is_open(folder)?;

        let (journal_path, tables_path) = (folder.join(JOURNAL_FILE), folder.join(TABLES_FILE));
        let is_there = |path: &Path| path.metadata().is_ok_and(|file| file.len() > 0);
        let heads = Heads::read(folder)?;
        // The journal is made first, so anything else without it means that it was lost.
        if (is_there(&tables_path) || !heads.is_empty()) && !is_there(&journal_path) {
            return Err(StoreError::PartMissing(journal_path));
        }
        let runner = journal_schema::migrations::runner();
        let database = Database::open(journal_path, runner, lock.clone())?;
        let journal = SqliteJournal { database, heads };
        if !is_there(&tables_path) && !journal.is_empty()? {
            return Err(StoreError::PartMissing(tables_path));
        }
        let tables = SqliteTables::open(tables_path.clone(), lock)?;
        let sellers = tables.sellers()?;
        if sellers.is_empty() && !journal.is_empty()? {
            return Err(StoreError::PartMissing(tables_path));
        }
        journal.check_is_whole(&sellers)?;
        // A new folder is durable only once the folder above it is.
        let folder = &folder.canonicalize().at(folder)?;
        for folder in folder.ancestors().take(2).filter_map(|folder| File::open(folder).ok()) {
            folder.sync_all().at(&tables_path)?;
        }
        Ok(Store { journal: Arc::new(journal), tables: Arc::new(tables), cluster: None })
    }

    /// Opens the store in `folder` for reading, whether or not a server is using it.
    pub fn open_to_read(folder: &Path) -> Result<Store> {
        let (journal_path, tables_path) = (folder.join(JOURNAL_FILE), folder.join(TABLES_FILE));
        match (journal_path.exists(), tables_path.exists()) {
            (false, false) => return Err(StoreError::NoStore(folder.display().to_string())),
            (false, true) => return Err(StoreError::PartMissing(journal_path)),
            (true, false) => return Err(StoreError::PartMissing(tables_path)),
            (true, true) => {}
        }
        let heads = Heads::read(folder)?;
        let database = Database::open_to_read(journal_path, &journal_schema::migrations::runner())?;
        let tables = Database::open_to_read(tables_path, &tables_schema::migrations::runner())?;
        let (journal, tables) = (SqliteJournal { database, heads }, SqliteTables(tables));
        journal.check_is_whole(&tables.sellers()?)?;
        Ok(Store { journal: Arc::new(journal), tables: Arc::new(tables), cluster: None })
    }
}
