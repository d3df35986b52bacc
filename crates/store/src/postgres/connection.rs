//! One session, with blocking calls. Each returns only once the server is ready for the next.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::error::Error;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use futures_util::future::try_join_all;
use onsale_engine::values::Id;
use tokio_postgres::error::{DbError, Severity, SqlState};
use tokio_postgres::types::ToSql;
use tokio_postgres::{Client, Row, Statement};

use super::address::Host;
use super::wire::Wire;
use crate::{Result, StoreError};

/// Time limits, each for one statement.
pub(super) const QUICK: Duration = Duration::from_secs(5);
pub(super) const BULK: Duration = Duration::from_secs(60);
pub(super) const WHOLE_TABLE: Duration = Duration::from_secs(6 * 3600);

/// Plans are kept, and some tables swing between empty and large, so only plans that suit any size
/// are allowed. Plain index scans also mark the entries of deleted rows, for later scans to skip.
/// Keepalives free the locks of a machine that has vanished.
const SESSION: &str = "
    SET statement_timeout = 0; SET lock_timeout = 0;
    SET idle_session_timeout = 0; SET idle_in_transaction_session_timeout = 0;
    SELECT set_config('transaction_timeout', '0', false)
    WHERE current_setting('transaction_timeout', true) IS NOT NULL;
    SET synchronous_commit = on; SET client_min_messages = warning;
    SET default_transaction_isolation = 'read committed'; SET search_path = onsale;
    SET jit = off; SET plan_cache_mode = force_generic_plan;
    SET enable_seqscan = off; SET enable_bitmapscan = off;
    SET enable_hashjoin = off; SET enable_mergejoin = off; SET max_parallel_workers_per_gather = 0;
    SET tcp_keepalives_idle = 5; SET tcp_keepalives_interval = 2; SET tcp_keepalives_count = 3";

pub(super) type Params<'a> = &'a [&'a (dyn ToSql + Sync)];

/// What the connections to one database tell each other.
#[derive(Default)]
pub(super) struct Shared {
    pub name: String,
    /// The host that last took a connection.
    pub host: AtomicUsize,
    /// Rises when a connection breaks. Older ones are not used again: the primary may have moved.
    pub era: AtomicU64,
}

impl Shared {
    pub fn error(&self, cause: impl Into<String>) -> StoreError {
        StoreError::Database { name: self.name.clone(), cause: cause.into() }
    }
}

pub(super) struct Connection {
    pub client: Client,
    pub driver: Driver,
    statements: RefCell<HashMap<String, Statement>>,
    /// When the last write was sent that the standby has confirmed.
    pub confirmed_at: Cell<Option<Instant>>,
    /// By seller. They are transaction ids, and so hold only on this server.
    pub inbox_floors: RefCell<HashMap<Id, i64>>,
}

pub(super) struct Driver {
    wire: RefCell<Wire>,
    pub shared: Arc<Shared>,
    pub limit: Cell<Duration>,
    /// Its host, once that has been accepted as the primary.
    pub primary: Option<usize>,
    /// None until it is in use.
    pub era: Option<u64>,
}

impl Driver {
    pub fn wait<T>(&self, work: impl Future<Output = T>) -> Result<T> {
        let result = self.wire.borrow_mut().wait(self.limit.get(), || self.has_moved(), work);
        result.map_err(|cause| self.break_off(cause))
    }

    fn has_moved(&self) -> bool {
        self.primary.is_some_and(|host| host != self.shared.host.load(Relaxed))
    }

    pub fn is_reusable(&self) -> bool {
        let is_current = self.era == Some(self.shared.era.load(Relaxed));
        is_current && !self.has_moved() && self.wire.borrow().is_open()
    }

    pub fn close(&self) {
        self.wire.borrow_mut().close();
    }

    fn break_off(&self, cause: String) -> StoreError {
        self.close();
        if self.era.is_some() {
            self.shared.era.fetch_add(1, Relaxed);
        }
        self.shared.error(cause)
    }

    fn explain(&self, error: tokio_postgres::Error) -> StoreError {
        let concerns_one_statement = error.as_db_error().is_some_and(|error| {
            error.parsed_severity() == Some(Severity::Error)
                && *error.code() != SqlState::READ_ONLY_SQL_TRANSACTION
        });
        let cause = describe(&error);
        if concerns_one_statement { self.shared.error(cause) } else { self.break_off(cause) }
    }
}

impl Connection {
    pub fn open(host: &Host, needs_primary: bool, shared: &Arc<Shared>) -> Result<Connection> {
        let (client, wire) =
            Wire::open(host, needs_primary).map_err(|cause| shared.error(cause))?;
        let (wire, shared, limit) = (wire.into(), shared.clone(), host.connect_time.into());
        let driver = Driver { wire, shared, limit, primary: None, era: None };
        let (statements, confirmed_at, inbox_floors) = Default::default();
        let connection = Connection { client, driver, statements, confirmed_at, inbox_floors };
        connection.run(SESSION)?;
        connection.driver.wire.borrow_mut().heeds_warnings = true;
        Ok(connection)
    }

    pub fn error(&self, cause: impl Into<String>) -> StoreError {
        self.driver.shared.error(cause)
    }

    pub fn call<T>(
        &self,
        work: impl Future<Output = Result<T, tokio_postgres::Error>>,
    ) -> Result<T> {
        self.driver.wait(work)?.map_err(|error| self.driver.explain(error))
    }

    /// None if the server refuses `work` with `code`.
    pub fn call_unless<T>(
        &self,
        code: &SqlState,
        work: impl Future<Output = Result<T, tokio_postgres::Error>>,
    ) -> Result<Option<T>> {
        match self.driver.wait(work)? {
            Err(error) if error.code() == Some(code) => Ok(None),
            other => other.map(Some).map_err(|error| self.driver.explain(error)),
        }
    }

    pub fn prepare(&self, sql: &str) -> Result<Statement> {
        if let Some(statement) = self.statements.borrow().get(sql) {
            return Ok(statement.clone());
        }
        let statement = self.call(self.client.prepare(sql))?;
        self.statements.borrow_mut().insert(sql.to_owned(), statement.clone());
        Ok(statement)
    }

    /// Runs statements that have no parameters.
    pub fn run(&self, sql: &str) -> Result<()> {
        self.call(self.client.batch_execute(sql))
    }

    pub fn query(&self, sql: &str, params: Params) -> Result<Vec<Row>> {
        self.call(self.client.query(&self.prepare(sql)?, params))
    }

    pub fn query_one(&self, sql: &str, params: Params) -> Result<Row> {
        self.query(sql, params)?.pop().ok_or_else(|| self.error("a row that it needs is missing"))
    }

    /// Runs them in order and in one round trip, each as a transaction of its own.
    pub fn query_all(&self, queries: &[(&str, Params)]) -> Result<Vec<Vec<Row>>> {
        let statements = queries.iter().map(|(sql, _)| self.prepare(sql));
        let statements = statements.collect::<Result<Vec<_>>>()?;
        let calls = statements.iter().zip(queries);
        self.call(try_join_all(calls.map(|(sql, (_, params))| self.client.query(sql, params))))
    }
}

/// An error with its causes. The server's detail is left out, since it can quote a row.
pub(super) fn describe(error: &(dyn Error + 'static)) -> String {
    let chain = || std::iter::successors(Some(error), |&error| error.source());
    match chain().find_map(|error| error.downcast_ref::<DbError>()) {
        Some(error) => error.message().to_owned(),
        None => chain().map(ToString::to_string).collect::<Vec<_>>().join(": "),
    }
}
