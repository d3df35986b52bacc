//! How the command line names a store. What may hold a password is never repeated in an error.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::Args;
pub use onsale_store::transfer::Location;

use super::DATABASE;

const OWN_TOOLS: &str = "a database is backed up and restored with PostgreSQL's own tools, like \
    pg_dump; see Backups in docs/deploy.md";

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

/// The store of a command that has no use for a database.
#[derive(Args)]
pub struct Embedded {
    /// The folder of the store
    #[arg(long, value_name = "DIR")]
    data: PathBuf,
    #[arg(long, value_name = "URL", hide = true, value_parser = |_: &str| Err::<String, _>(OWN_TOOLS))]
    database: Option<String>,
}

impl Embedded {
    pub fn folder(self) -> Result<PathBuf> {
        folder(self.data).context(OWN_TOOLS)
    }
}

/// A folder, or a database in either of libpq's forms.
pub fn store_at(text: OsString) -> Result<Location> {
    let is_url =
        |text: &str| matches!(text.split_once("://"), Some(("postgres" | "postgresql", _)));
    match text.to_str() {
        Some(text) if is_url(text) || is_settings(text) => Ok(Location::Database(text.to_owned())),
        _ => folder(text.into())
            .map(Location::Folder)
            .context("give a folder, a postgres:// URL or `host=HOST dbname=NAME`"),
    }
}

/// Whether it is like `host=db1 dbname=sale`.
fn is_settings(text: &str) -> bool {
    let mut keys = text.rsplit('=').skip(1).map(|before| before.split_whitespace().next_back());
    let first = text.split('=').next().unwrap_or_default().trim();
    first.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_')
        && keys.any(|key| matches!(key, Some("host" | "hostaddr" | "dbname" | "user" | "password")))
}

/// Keeps a database's address, even a mistyped one, from becoming the name of a folder.
pub fn folder(path: PathBuf) -> Result<PathBuf> {
    let text = path.to_string_lossy().trim_start().to_lowercase();
    let is_address = ["postgres:", "postgresql:"].iter().any(|scheme| text.starts_with(scheme))
        || ["://", "host=", "dbname=", "password="].iter().any(|part| text.contains(part))
        || is_settings(&text);
    ensure!(!is_address, "what was given as a folder looks like the address of a server");
    Ok(path)
}
