//! Changes the master key of a store.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use onsale_node::{MasterKey, rotate_key};

use crate::cli::{KEY_FILE, Location, MASTER_KEY, Place};
use crate::progress::Bar;

const NEW_KEY: &str = "ONSALE_NEW_KEY";

#[derive(Args)]
#[command(after_help = "\
Environment:
  ONSALE_KEY      The present key; without it, DIR/onsale.key is used and replaced
  ONSALE_NEW_KEY  The new key, 64 hexadecimal digits; a key file gets a random one without it")]
pub struct Options {
    #[command(flatten)]
    place: Place,
    /// The nodes' configuration, if some sellers have databases of their own
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

pub fn run(Options { place, config }: Options) -> Result<()> {
    let location = place.location()?;
    let old = crate::storage::master_key(&location)?;
    let new = std::env::var_os(NEW_KEY);
    let new = new.map(|key| MasterKey::Given(key.to_string_lossy().into_owned().into()));
    ensure!(
        new.as_ref().is_none_or(MasterKey::is_well_formed),
        "{NEW_KEY} is not a key: it must be 64 hexadecimal digits"
    );
    let config = config.as_deref().map(crate::config::read).transpose()?.unwrap_or_default();
    let mut places = vec![location];
    for seller in config.sellers.into_values() {
        // Sellers with the same URL share a database.
        let is_same =
            |place: &_| matches!(place, Location::Database(url) if *url == seller.database);
        if !places.iter().any(is_same) {
            places.push(Location::Database(seller.database));
        }
    }

    match Bar::new().during("Rotating", || rotate_key(&places, &old, new))? {
        Some(copy) => println!(
            "The new master key is in {}; keep a copy of it apart from your backups.\n\
             Earlier backups need the old key, which is now in {}. Move that to where you keep it.",
            copy.with_file_name(KEY_FILE).display(),
            copy.display(),
        ),
        None => println!(
            "The master key has been changed. Start every server with the new key in {MASTER_KEY}.\n\
             Earlier backups need the old key."
        ),
    }
    Ok(())
}
