//! Files that are private, and that survive a power cut.

use std::fs::File;
use std::io::{ErrorKind, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use super::TransferError;
use crate::Result;
use crate::error::At;

pub(super) fn create(path: &Path) -> Result<File> {
    File::options().write(true).create_new(true).mode(0o600).open(path).at(path)
}

/// Writes a small file whole or not at all.
pub(super) fn write(path: &Path, content: &str) -> Result<()> {
    let partial = path.with_extension("new");
    remove(&partial)?;
    let mut file = create(&partial)?;
    file.write_all(content.as_bytes()).and_then(|()| file.sync_all()).at(&partial)?;
    std::fs::rename(&partial, path).at(path)?;
    sync(parent(path))
}

pub(super) fn read_if_there(path: &Path) -> Result<Option<Vec<u8>>> {
    match std::fs::read(path) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Ok(None)
        }
        other => other.map(Some).at(path),
    }
}

pub(super) fn remove(path: &Path) -> Result<()> {
    match std::fs::remove_file(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        other => other.at(path),
    }
}

pub(super) fn sync(path: &Path) -> Result<()> {
    File::open(path).and_then(|file| file.sync_all()).at(path)
}

pub(super) fn parent(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

pub(super) fn check_room(folder: &Path, needed_bytes: u64) -> Result<()> {
    let disk = rustix::fs::statvfs(folder).at(folder)?;
    let free_bytes = disk.f_bavail * disk.f_frsize;
    if free_bytes < needed_bytes {
        let (needed_mib, free_mib) = (needed_bytes.div_ceil(1 << 20), free_bytes >> 20);
        let place = folder.display().to_string();
        return Err(TransferError::NoRoom { place, needed_mib, free_mib }.into());
    }
    Ok(())
}
