//! A backup is a folder with a copy of each file of an embedded store, and a manifest.

use std::fs::Permissions;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::Path;

use onsale_engine::values::Time;

use super::closure::Closure;
use super::folder::Folder;
use super::manifest::{Content, Manifest};
use super::side::Side;
use super::{Progress, TransferError, check_folder_is_open, files};
use crate::error::At;
use crate::sqlite::backup::{FILES, snapshots};
use crate::{Result, Store, StoreError};

/// Copies the store in `data`, which a server may be using, to the new folder `target`. That
/// appears only if `check` passes on the copy.
pub fn back_up<T>(
    data: &Path,
    target: &Path,
    now: Time,
    progress: &dyn Progress,
    check: impl FnOnce(&Store) -> Result<T>,
) -> Result<T> {
    if target.symlink_metadata().is_ok() {
        return Err(TransferError::Exists(target.display().to_string()).into());
    }
    check_folder_is_open(data)?;
    let disk = Store::open_to_read(data)?.journal.disk()?;
    let (parent, snapshots) = (files::parent(target), snapshots(data)?);
    let bytes = snapshots.iter().map(|snapshot| snapshot.bytes()).sum();
    // On the store's own disk, a backup must not take the room without which sales stop.
    let device = |path: &Path| path.metadata().map(|file| file.dev()).at(path);
    let shares_disk = device(parent)? == device(data)?;
    let spare_bytes = disk.filter(|_| shares_disk).map_or(0, |disk| disk.spare_bytes);
    files::check_room(parent, bytes + spare_bytes)?;

    let draft = tempfile::Builder::new()
        .prefix("onsale-partial-")
        .permissions(Permissions::from_mode(0o700))
        .tempdir_in(parent)
        .at(parent)?;
    let paths = FILES.map(|name| draft.path().join(name));
    progress.begin("Copying", bytes);
    for (snapshot, path) in snapshots.into_iter().zip(&paths) {
        snapshot.copy(&files::create(path)?, path, &|bytes| progress.advance(bytes))?;
    }
    progress.begin("Hashing", bytes);
    let contents = paths.iter().map(|path| Content::of(path, progress)).collect::<Result<_>>()?;
    Manifest { taken_at: now, contents }.write(draft.path())?;
    let checked = check(&Store::open_to_read(draft.path())?)?;

    // Renaming a folder can replace nothing but an empty folder.
    std::fs::rename(draft.path(), target).at(target)?;
    drop(draft.keep());
    files::sync(parent)?;
    Ok(checked)
}

/// Makes a store in the new or empty folder `data`, which can be served only if `check` passes on
/// it. Also gives the time of the backup.
pub fn restore<T>(
    backup: &Path,
    data: &Path,
    progress: &dyn Progress,
    check: impl FnOnce(&Store) -> Result<T>,
) -> Result<(Time, T)> {
    let Manifest { taken_at, contents } = Manifest::read(backup)?;
    let (from, folder) = (Folder::name_of(backup)?, Folder::claim(data)?);
    folder.make_way_for(&from, Closure::new_id())?;
    let fill = || {
        let bytes = contents.iter().map(|content| content.bytes).sum();
        files::check_room(data, bytes)?;
        progress.begin("Copying", bytes);
        for (name, content) in FILES.iter().zip(&contents) {
            content.copy(&backup.join(name), &data.join(name), progress)?;
        }
        folder.migrate_files().map_err(|error| match error {
            StoreError::TooNew(_) => StoreError::TooNew(backup.display().to_string()),
            other => other,
        })?;
        check(&folder.store()?)
    };
    let checked = fill().inspect_err(|_| folder.abandon())?;
    folder.open()?;
    Ok((taken_at, checked))
}
