//! Copies the two files of a store as they were at one moment, while a server may be writing them.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use onsale_engine::values::Serial;
use rusqlite::backup::{Backup, StepResult};
use rusqlite::{Connection, OpenFlags};

use super::database::Database;
use super::{JOURNAL_FILE, TABLES_FILE, journal_schema, tables_schema};
use crate::error::At;
use crate::{Result, StoreError};

/// The journal is first: while it is being copied its log grows, and sales write to that.
pub(crate) const FILES: [&str; 2] = [JOURNAL_FILE, TABLES_FILE];
/// For a copy that is thrown away unless it is finished and then synced.
pub(crate) const UNGUARDED: &str = "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF";
/// How often to start over because the server folded a new batch between our two snapshots.
const ATTEMPTS: usize = 50;
/// Each step is synced, so that the server's own syncs never queue behind much of ours.
const PAGES_PER_STEP: i32 = 512;

/// Makes the files in `folder`, or brings their schemas up to date.
pub(crate) fn migrate_files(folder: &Path, lock: &Arc<File>) -> Result<()> {
    let schemas = [journal_schema::migrations::runner(), tables_schema::migrations::runner()];
    let migrate =
        |(name, schema)| Database::open(folder.join(name), schema, lock.clone()).map(drop);
    FILES.into_iter().zip(schemas).try_for_each(migrate)
}

/// One file as it was when this was made.
pub(crate) struct FileSnapshot {
    path: PathBuf,
    connection: Connection,
    pages: u64,
    page_bytes: u64,
}

/// Snapshots of [`FILES`] that belong together.
///
/// The journal's is taken first. Whatever its batches name, a seller or a catalog, was stored before
/// them and so is in the later tables, and nothing that those tables still need has been trimmed.
/// All that can go wrong is that the tables have run ahead of it.
pub(crate) fn snapshots(folder: &Path) -> Result<[FileSnapshot; 2]> {
    for _ in 0..ATTEMPTS {
        let journal = FileSnapshot::take(folder.join(JOURNAL_FILE))?;
        let tables = FileSnapshot::take(folder.join(TABLES_FILE))?;
        if overlap(&journal.connection, &tables.connection).at(folder)? {
            return Ok([journal, tables]);
        }
    }
    let cause = "the tables end at a batch that the journal does not have";
    Err(StoreError::Damaged(format!("{cause}; restore both from one backup")))
}

/// Whether the journal has each seller's last folded batch.
fn overlap(journal: &Connection, tables: &Connection) -> rusqlite::Result<bool> {
    let mut has = journal.prepare("SELECT 1 FROM journal WHERE id = ?")?;
    let mut folded =
        tables.prepare("SELECT code << ? | sequence FROM sellers WHERE sequence > 0")?;
    let mut found = folded.query_map([Serial::BITS], |row| has.exists([row.get::<_, i64>(0)?]))?;
    found.try_fold(true, |all, found| Ok(all && found?))
}

impl FileSnapshot {
    fn take(path: PathBuf) -> Result<FileSnapshot> {
        let connection =
            Connection::open_with_flags(&path, OpenFlags::SQLITE_OPEN_READ_ONLY).at(&path)?;
        // The snapshot starts with the first read, not with BEGIN.
        connection.execute_batch("BEGIN").at(&path)?;
        let read = |pragma| connection.pragma_query_value(None, pragma, |row| row.get(0)).at(&path);
        let (pages, page_bytes) = (read("page_count")?, read("page_size")?);
        Ok(FileSnapshot { path, connection, pages, page_bytes })
    }

    pub fn bytes(&self) -> u64 {
        self.pages * self.page_bytes
    }

    /// `file` is the empty file at `path`. `advance` is told the bytes of each step.
    pub fn copy(self, file: &File, path: &Path, advance: &dyn Fn(u64)) -> Result<()> {
        let mut copy = Connection::open(path).at(path)?;
        copy.execute_batch(UNGUARDED).at(path)?;
        let backup = Backup::new(&self.connection, &mut copy).at(path)?;
        let mut left = self.pages;
        while left > 0 {
            let step = backup.step(PAGES_PER_STEP);
            let step = step.map_err(|cause| format!("copying {}: {cause}", self.path.display()));
            if !matches!(step.at(path)?, StepResult::More | StepResult::Done) {
                return Err("it is locked").at(path);
            }
            file.sync_data().at(path)?;
            let before = std::mem::replace(&mut left, backup.progress().remaining as u64);
            advance((before - left) * self.page_bytes);
        }
        drop(backup);
        drop(copy);
        // The header came with the pages. Unless it is changed, reading the copy makes a log.
        let copy = Connection::open(path).at(path)?;
        copy.execute_batch("PRAGMA journal_mode = DELETE").at(path)?;
        file.sync_all().at(path)
    }
}
