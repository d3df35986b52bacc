//! The folder of an embedded store, locked, as one side of a move or the place of a restore.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::closure::{CLOSED, Closure};
use super::folder_rows::FolderRows;
use super::manifest::MANIFEST;
use super::side::{Rows, Side};
use super::{TransferError, files};
use crate::error::At;
use crate::sqlite::backup::{FILES, migrate_files};
use crate::sqlite::{lock_folder, replace_setting};
use crate::{Result, Store};

/// What an empty folder may have: it can be a disk of its own, and the key can be there first.
const HARMLESS: [&str; 4] = ["lock", "closed.new", "lost+found", "onsale.key"];

/// Fails if the folder has a backup, or a store that may not sell.
pub(crate) fn check_folder_is_open(path: &Path) -> Result<()> {
    check_is_no_backup(path)?;
    closure(path)?.map_or(Ok(()), |closure| Err(closure.refusal(&path.display().to_string())))
}

fn check_is_no_backup(path: &Path) -> Result<()> {
    if path.join(MANIFEST).exists() {
        return Err(TransferError::IsBackup(path.display().to_string()).into());
    }
    Ok(())
}

fn closure(path: &Path) -> Result<Option<Closure>> {
    files::read_if_there(&path.join(CLOSED))?.as_deref().map(Closure::parse).transpose()
}

fn is_empty(path: &Path) -> Result<bool> {
    let mut entries = path.read_dir().at(path)?;
    Ok(entries.all(|entry| entry.is_ok_and(|e| HARMLESS.iter().any(|name| e.file_name() == *name))))
}

pub(super) struct Folder {
    path: PathBuf,
    name: String,
    lock: Arc<File>,
}

impl Folder {
    pub fn name_of(path: &Path) -> Result<String> {
        Ok(path.canonicalize().at(path)?.display().to_string())
    }

    /// A folder that has a store.
    pub fn existing(path: &Path) -> Result<Folder> {
        check_is_no_backup(path)?;
        Store::open_to_read(path)?;
        Folder::lock(path)
    }

    /// A folder to make a store in. One that has other things is left untouched.
    pub fn claim(path: &Path) -> Result<Folder> {
        let is_arriving = matches!(closure(path)?, Some(Closure::Arriving { .. }));
        if path.exists() && !is_arriving && !is_empty(path)? {
            return Err(TransferError::Occupied(path.display().to_string()).into());
        }
        let folder = Folder::lock(path)?;
        // A new folder is durable only once the folder above it is, which we may not be let to read.
        if let Ok(parent) = File::open(path.join("..")) {
            parent.sync_all().at(path)?;
        }
        Ok(folder)
    }

    fn lock(path: &Path) -> Result<Folder> {
        let lock = lock_folder(path)?;
        Ok(Folder { path: path.into(), name: Folder::name_of(path)?, lock })
    }

    pub fn migrate_files(&self) -> Result<()> {
        migrate_files(&self.path, &self.lock)
    }
}

impl Side for Folder {
    fn name(&self) -> &str {
        &self.name
    }

    fn closure(&self) -> Result<Option<Closure>> {
        closure(&self.path)
    }

    fn close(&self, closure: &Closure) -> Result<()> {
        files::write(&self.path.join(CLOSED), &closure.to_string())
    }

    fn open(&self) -> Result<()> {
        // The files must be there, or gone, before the mark is gone.
        files::sync(&self.path)?;
        files::remove(&self.path.join(CLOSED))?;
        files::sync(&self.path)
    }

    fn is_empty(&self) -> Result<bool> {
        is_empty(&self.path)
    }

    fn clear(&self) -> Result<()> {
        let parts = |name| ["", "-wal", "-shm", "-journal"].map(|part| format!("{name}{part}"));
        FILES.into_iter().flat_map(parts).try_for_each(|name| files::remove(&self.path.join(name)))
    }

    fn replace_setting(&self, name: &str, value: &[u8]) -> Result<()> {
        replace_setting(&self.path, &self.lock, name, value)
    }

    fn store(&self) -> Result<Store> {
        Store::open_to_read(&self.path)
    }

    fn rows(&self) -> Result<Box<dyn Rows + '_>> {
        let paths = FILES.map(|name| self.path.join(name));
        let is_new = !paths.iter().any(|path| path.exists());
        if is_new {
            paths.iter().try_for_each(|path| files::create(path).map(drop))?;
            self.migrate_files()?;
        }
        Ok(Box::new(FolderRows::new(paths, is_new)?))
    }
}
