//! Locks that last as long as a session, and the way past one that a frozen node holds.

use std::ops::Deref;
use std::time::{Duration, Instant};

use super::connection::{Connection, Params};
use crate::Result;

/// Advisory locks with two keys, which cannot be mistaken for a node's.
pub(super) const MIGRATION_LOCK: &str = "1869509473, 1";
pub(super) const CATALOG_LOCK: &str = "1869509473, 2";
pub(super) const MOVE_LOCK: &str = "1869509473, 3";
const UNLOCK_TIME: Duration = Duration::from_millis(250);

/// Whoever holds a lock that is wanted.
pub(super) struct Holder<'a> {
    /// Picks it from `pg_stat_activity`.
    pub condition: &'a str,
    pub params: Params<'a>,
    /// It counts as frozen once it has waited for its client for this long.
    pub frozen_after: Duration,
}

/// Repeats `attempt`, which gives None when it has waited for the lock in vain, for up to the
/// connection's time limit. A holder that is working or waiting for the standby is left alone.
pub(super) fn get_past<T>(
    db: &Connection,
    Holder { condition, params, frozen_after }: Holder,
    mut attempt: impl FnMut() -> Result<Option<T>>,
) -> Result<T> {
    let started = Instant::now();
    loop {
        if let Some(done) = attempt()? {
            return Ok(done);
        }
        if started.elapsed() > db.driver.limit.get() {
            return Err(db.error("another session has held a lock for too long"));
        }
        // The setting hides the warning about a session that has just ended by itself.
        let terminate = format!(
            "SELECT set_config('client_min_messages', 'error', true), pg_terminate_backend(pid)
             FROM pg_stat_activity
             WHERE {condition} AND datname = current_database() AND wait_event_type = 'Client'
                 AND state_change < clock_timestamp() - interval '{} ms'",
            frozen_after.as_millis()
        );
        db.query(&terminate, params)?;
    }
}

/// A connection whose advisory locks are free by the time it has been dropped.
pub(super) struct Locking(pub Connection);

impl Deref for Locking {
    type Target = Connection;
    fn deref(&self) -> &Connection {
        &self.0
    }
}

impl Drop for Locking {
    fn drop(&mut self) {
        let db = &mut self.0;
        db.driver.limit.set(UNLOCK_TIME);
        // Closing frees them too, a moment later. This thread may be one that must not drive a
        // runtime.
        let unlock = move || drop(db.run("SELECT pg_advisory_unlock_all()"));
        std::thread::scope(|scope| drop(std::thread::Builder::new().spawn_scoped(scope, unlock)));
    }
}
