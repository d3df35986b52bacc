//! The store that a site has, which ONSALE_TEST_STORE chooses for the whole suite.

use std::env::{self, VarError};

use onsale_testbed::{Database, Postgres};

pub(super) const FOLDER: &str = "store";

#[derive(Clone)]
pub(super) enum Store {
    Embedded,
    Postgres {
        database: Database,
        url: String,
        /// Another node decides, so that the one under test has to pass every command on.
        has_hidden_writer: bool,
    },
}

impl Store {
    pub fn chosen() -> Store {
        let postgres = |has_hidden_writer| {
            Store::postgres(Postgres::shared().create_database(), has_hidden_writer)
        };
        match env::var("ONSALE_TEST_STORE").as_deref() {
            Err(VarError::NotPresent) => Store::Embedded,
            Ok("postgres") => postgres(false),
            Ok("follower") => postgres(true),
            other => panic!("ONSALE_TEST_STORE is `postgres`, `follower` or unset, not {other:?}"),
        }
    }

    pub fn postgres(database: Database, has_hidden_writer: bool) -> Store {
        Store::Postgres { url: database.url(), database, has_hidden_writer }
    }

    pub fn arguments(&self) -> [&str; 2] {
        match self {
            Store::Embedded => ["--data", FOLDER],
            Store::Postgres { url, .. } => ["--database", url],
        }
    }

    pub fn has_hidden_writer(&self) -> bool {
        matches!(self, Store::Postgres { has_hidden_writer: true, .. })
    }
}
