//! Finds the right host, and keeps a few connections to it. Nobody waits for another's connection.

use std::cell::Cell;
use std::ops::Deref;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::address::{Address, Host};
use super::connection::{Connection, QUICK, Shared};
use super::safety::{self, Finding};
use crate::{Result, StoreError};

const MOST_IDLE: usize = 16;
const LONG_IDLE: Duration = Duration::from_secs(60);
/// A connection that has been idle for this long must first answer, within as long again.
const BRIEFLY_IDLE: Duration = Duration::from_secs(1);
/// For this long after a database was found unsafe, writing calls do not even ask it again.
const STILL_UNSAFE: Duration = Duration::from_millis(250);
/// For what the driver says too briefly.
const REMEDIES: [(&str, &str); 2] = [
    ("password missing", "put the password in the URL or in PGPASSWORD; .pgpass is not read"),
    (
        "does not allow writes",
        "it is a standby, or set to read only; name the primary, or list all hosts",
    ),
];

pub(super) struct Pool {
    pub shared: Arc<Shared>,
    hosts: Vec<Host>,
    pub may_write: bool,
    /// With when each came back. The last is the latest.
    idle: Mutex<Vec<(Connection, Instant)>>,
    /// Why it could lose a commit, and when that was found.
    danger: Mutex<Option<(String, Instant)>>,
}

impl Pool {
    pub fn new(url: &str, may_write: bool) -> Result<Pool> {
        let Address { name, hosts } = Address::parse(url, |name| std::env::var(name).ok())
            .map_err(|cause| StoreError::Database { name: "URL".to_owned(), cause })?;
        let shared = Arc::new(Shared { name, ..Shared::default() });
        Ok(Pool { shared, hosts, may_write, idle: Mutex::default(), danger: Mutex::default() })
    }

    /// `limit` is for each statement.
    pub fn to_read(&self, limit: Duration) -> Result<Pooled<'_>> {
        let connection = match self.take_idle() {
            Some(connection) => connection,
            None => self.open(self.may_write)?.0,
        };
        Ok(self.lend(connection, limit))
    }

    pub fn to_write(&self, limit: Duration) -> Result<Pooled<'_>> {
        if !self.may_write {
            return Err(self.shared.error("it was opened only to be read"));
        }
        if let Some((cause, found_at)) = &*self.danger.lock()
            && found_at.elapsed() < STILL_UNSAFE
        {
            return Err(StoreError::Unsafe {
                name: self.shared.name.clone(),
                cause: cause.clone(),
            });
        }
        Ok(self.lend(self.take_idle().map_or_else(|| self.open_to_write(), Ok)?, limit))
    }

    /// A connection of the caller's own, to a primary that has just been found safe.
    pub fn open_to_write(&self) -> Result<Connection> {
        let (connection, objection) = self.open(true)?;
        objection.map_or(Ok(connection), Err)
    }

    /// Stops every writing call, until a new connection finds the database safe.
    pub fn found_unsafe(&self, cause: String) -> StoreError {
        *self.danger.lock() = Some((cause.clone(), Instant::now()));
        self.shared.era.fetch_add(1, Relaxed);
        StoreError::Unsafe { name: self.shared.name.clone(), cause }
    }

    /// With an objection, the connection is only good for reading, and is not kept afterwards.
    fn open(&self, needs_primary: bool) -> Result<(Connection, Option<StoreError>)> {
        let (first, count) = (self.shared.host.load(Relaxed), self.hosts.len());
        let (mut causes, mut doubtful) = (Vec::new(), None);
        for index in (first..first + count).map(|index| index % count) {
            let host = &self.hosts[index];
            let opened = Connection::open(host, needs_primary, &self.shared).and_then(|opened| {
                let finding = if needs_primary { safety::check(&opened)? } else { Finding::Safe };
                opened.driver.limit.set(QUICK);
                Ok((opened, finding))
            });
            match opened {
                Ok((mut connection, Finding::Safe)) => {
                    self.shared.host.store(index, Relaxed);
                    *self.danger.lock() = None;
                    connection.driver.primary = Some(index).filter(|_| self.may_write);
                    connection.driver.era = Some(self.shared.era.load(Relaxed));
                    return Ok((connection, None));
                }
                // A primary that has been replaced looks like this, so the search goes on.
                Ok(found) => doubtful = doubtful.or(Some(found)),
                Err(StoreError::Database { cause, .. }) if count == 1 => causes.push(cause),
                Err(StoreError::Database { cause, .. }) => {
                    causes.push(format!("{}: {cause}", host.name));
                }
                Err(other) => return Err(other),
            }
        }
        let (connection, finding) =
            doubtful.ok_or_else(|| self.shared.error(with_remedies(&causes)))?;
        let objection = match finding {
            Finding::Unsafe(cause) => self.found_unsafe(cause),
            _ => self.shared.error("commits have been waiting for the standby for seconds"),
        };
        Ok((connection, Some(objection)))
    }

    fn take_idle(&self) -> Option<Connection> {
        let (connection, since) = {
            let mut idle = self.idle.lock();
            idle.retain(|(kept, since)| kept.driver.is_reusable() && since.elapsed() < LONG_IDLE);
            idle.pop()?
        };
        connection.driver.limit.set(BRIEFLY_IDLE);
        (since.elapsed() < BRIEFLY_IDLE || connection.run("").is_ok()).then_some(connection)
    }

    fn lend(&self, connection: Connection, limit: Duration) -> Pooled<'_> {
        connection.driver.limit.set(limit);
        Pooled { pool: self, connection: Some(connection), is_in_transaction: false.into() }
    }
}

fn with_remedies(causes: &[String]) -> String {
    let causes = causes.join("; ");
    let fitting = REMEDIES.iter().filter(|(cause, _)| causes.contains(cause));
    fitting.fold(causes.clone(), |text, (_, remedy)| format!("{text} ({remedy})"))
}

pub(super) struct Pooled<'a> {
    pool: &'a Pool,
    connection: Option<Connection>,
    is_in_transaction: Cell<bool>,
}

impl Pooled<'_> {
    /// Runs `statements`, which begin a transaction. It is rolled back unless it is committed.
    pub fn begin(&self, statements: &str) -> Result<()> {
        self.is_in_transaction.set(true);
        self.run(statements)
    }

    pub fn commit(&self) -> Result<()> {
        self.run("COMMIT").map(|()| self.is_in_transaction.set(false))
    }
}

impl Deref for Pooled<'_> {
    type Target = Connection;
    fn deref(&self) -> &Connection {
        self.connection.as_ref().expect("it is taken only on drop")
    }
}

impl Drop for Pooled<'_> {
    fn drop(&mut self) {
        let Some(connection) = self.connection.take() else { return };
        connection.driver.limit.set(QUICK);
        if connection.driver.is_reusable()
            && (!self.is_in_transaction.get() || connection.run("ROLLBACK").is_ok())
        {
            let mut idle = self.pool.idle.lock();
            if idle.len() == MOST_IDLE {
                idle.remove(0);
            }
            idle.push((connection, Instant::now()));
        }
    }
}
