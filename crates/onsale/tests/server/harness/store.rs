//! The store that a site has, which ONSALE_TEST_STORE chooses for the whole suite.

use std::env::{self, VarError};
use std::sync::Arc;

use onsale_testbed::Database;

use super::loan::Loan;

pub(super) const FOLDER: &str = "store";

#[derive(Clone)]
pub(super) enum Store {
    Embedded,
    Postgres {
        database: Database,
        url: String,
        /// Another node decides, so that the one under test has to pass every command on.
        has_hidden_writer: bool,
        _loan: Option<Arc<Loan>>,
    },
}

impl Store {
    pub fn chosen() -> Store {
        let postgres = |has_hidden_writer| {
            let loan = Arc::new(Loan::take());
            let (url, database) = (loan.0.url(), loan.0.clone());
            Store::Postgres { url, database, has_hidden_writer, _loan: Some(loan) }
        };
        match env::var("ONSALE_TEST_STORE").as_deref() {
            Err(VarError::NotPresent) => Store::Embedded,
            Ok("postgres") => postgres(false),
            Ok("follower") => postgres(true),
            other => panic!("ONSALE_TEST_STORE is `postgres`, `follower` or unset, not {other:?}"),
        }
    }

    pub fn on(database: Database) -> Store {
        Store::Postgres { url: database.url(), database, has_hidden_writer: false, _loan: None }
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
