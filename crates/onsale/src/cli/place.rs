//! How the command line names a store. What may hold a password is never repeated in an error.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::Args;
pub use onsale_store::transfer::Location;

use super::DATABASE;

#[derive(Args, Default)]
#[group(multiple = false)]
pub struct Place {
    /// The folder of an embedded store
    #[arg(long, value_name = "DIR")]
    pub data: Option<PathBuf>,
    /// The URL of a PostgreSQL database [default: $ONSALE_DATABASE]
    #[arg(long, value_name = "URL")]
    pub database: Option<String>,
}

impl Place {
    pub fn location(self) -> Result<Location> {
        if let Some(path) = self.data {
            return folder(path).map(Location::Folder).context("for a database, use --database");
        }
        // Read here and not by clap, for which the variable would conflict with --data.
        let from_environment = || std::env::var(DATABASE).ok().filter(|url| !url.is_empty());
        self.database.or_else(from_environment).map(Location::Database).with_context(|| {
            format!("say where the store is, with --data DIR, --database URL or {DATABASE}")
        })
    }
}

/// A folder or a database, told apart by the URL's scheme.
pub fn store_at(text: OsString) -> Result<Location> {
    match text.to_str() {
        Some(url) if matches!(url.split_once("://"), Some(("postgres" | "postgresql", _))) => {
            Ok(Location::Database(url.to_owned()))
        }
        _ => {
            folder(text.into()).map(Location::Folder).context("give a folder or a postgres:// URL")
        }
    }
}

/// Keeps a database's address from becoming the name of a folder.
pub fn folder(path: PathBuf) -> Result<PathBuf> {
    let text = path.to_string_lossy();
    let is_address =
        ["://", "host=", "dbname=", "password="].iter().any(|part| text.contains(part));
    ensure!(!is_address, "what was given as a folder looks like the address of a server");
    Ok(path)
}
