//! The commands that copy a store: `backup`, `restore`, `migrate`, and `reopen` to undo that.

use std::path::Path;

use anyhow::{Context, Result};
use jiff::Timestamp;
use onsale_node::audit;
use onsale_store::transfer::{self, Moved};

use crate::audit::{audit_and_record, tell};
use crate::cli::{Backup, KEY_FILE, Location, MASTER_KEY, Migrate, Restore, folder, store_at};
use crate::progress::Bar;

/// How far a backup steps back for the server on the same processors.
const NICENESS: i32 = 10;

pub fn backup(Backup { store, target }: Backup) -> Result<()> {
    let (data, target) = (store.folder()?, folder(target)?);
    // If this is refused, the backup is only less polite.
    let _ = rustix::process::nice(NICENESS);
    let bar = Bar::new();
    let reports = transfer::back_up(&data, &target, Timestamp::now().into(), &bar, |copy| {
        bar.during("Auditing", || audit(copy))
    })?;
    // A store with a fault needs its backups more than any other.
    tell(&reports).with_context(|| {
        format!("{} is kept as a true copy, but the store has faults", target.display())
    })?;
    println!("Backed up {} to {}.", data.display(), target.display());
    println!(
        "The master key is not in the backup, which cannot be served without it. \
         The key is {}; keep a copy apart from your backups.",
        whereabouts_of_key(&data)
    );
    Ok(())
}

pub fn restore(Restore { backup, store }: Restore) -> Result<()> {
    let (backup, data, bar) = (folder(backup)?, store.folder()?, Bar::new());
    let (taken_at, reports) = transfer::restore(&backup, &data, &bar, |store| {
        bar.during("Auditing", || audit_and_record(store))
    })?;
    let audited = tell(&reports);
    println!(
        "Restored the backup of {taken_at} into {}. Before you serve it:
- Give it the master key of the old store: set {MASTER_KEY}, or copy the key file to {}.
- Make sure that the old store never sells again. Two copies would sell each seat twice.
- All that came after the backup is gone. Later orders are unknown, their seats are on sale again,
  and their numbers will be given out again. Check payments and refunds since then with your
  providers, and repeat changes of catalog, pauses and revoked keys.
- If buyers pay through the bank, import its answers to all later batches before you make another.
  Otherwise their debits and refunds go out again.",
        data.display(),
        data.join(KEY_FILE).display(),
    );
    audited.context("the store is restored, with the faults that it had when it was backed up")
}

pub fn migrate(Migrate { from, to }: Migrate) -> Result<()> {
    let (source, target) = (store_at(from).context("--from")?, store_at(to).context("--to")?);
    let bar = Bar::new();
    let Moved { from, to, rows } = transfer::migrate(&source, &target, &bar, |copy| {
        tell(&bar.during("Auditing", || audit(copy))?).context("nothing was moved")
    })?;
    match rows {
        Some(rows) => println!("Moved {from} to {to}: {rows} rows, each compared with its source."),
        None => println!("Finished the move of {from} to {to}, which had been interrupted."),
    }
    println!("The old store is kept, and refuses to serve.");
    let key = match &source {
        Location::Folder(folder) => whereabouts_of_key(folder),
        Location::Database(_) => format!("in the nodes' {MASTER_KEY}"),
    };
    let new_place = match &target {
        Location::Folder(folder) => {
            format!("the new server in {MASTER_KEY}, or as {}", folder.join(KEY_FILE).display())
        }
        Location::Database(_) => format!("every new node in {MASTER_KEY}"),
    };
    println!("The master key was not moved: it is {key}. Give it to {new_place}.");
    Ok(())
}

pub fn reopen(location: Location) -> Result<()> {
    let to = transfer::reopen(&location)?;
    println!(
        "This store can be served again, as it was before the move. It lacks whatever was sold in \
         {to}, which must never be served again."
    );
    Ok(())
}

fn whereabouts_of_key(data: &Path) -> String {
    match data.join(KEY_FILE) {
        file if file.exists() => format!("in {}", file.display()),
        _ => format!("in the server's {MASTER_KEY}"),
    }
}
