//! Tests take turns at a few databases, since each new one costs over 10 MB of disk.

use std::sync::Mutex;

use onsale_testbed::{Database, Postgres};

static RETURNED: Mutex<Vec<Database>> = Mutex::new(Vec::new());

/// A session can outlive its node for a moment.
const EMPTY: &str = "\
    SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity
    WHERE datname = current_database() AND usename = 'onsale';
    DROP SCHEMA IF EXISTS onsale CASCADE";

/// An empty database, which nobody else has until this is dropped.
pub(super) struct Loan(pub Database);

impl Loan {
    pub fn take() -> Loan {
        let returned = RETURNED.lock().unwrap().pop();
        let emptied = returned.inspect(|database| drop(database.sql(EMPTY)));
        Loan(emptied.unwrap_or_else(|| Postgres::shared().create_database()))
    }
}

impl Drop for Loan {
    fn drop(&mut self) {
        RETURNED.lock().unwrap().push(self.0.clone());
    }
}
