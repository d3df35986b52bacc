//! Creates the tables, brings them up to date, and refuses those of another version.

use std::cmp::Ordering;

use refinery::Runner;
use tokio_postgres::error::SqlState;

use super::connection::{Connection, WHOLE_TABLE, describe};
use super::locks::MIGRATION_LOCK;
use crate::{Result, StoreError};

refinery::embed_migrations!("migrations/postgres");

fn runner() -> Runner {
    migrations::runner().set_grouped(true)
}

pub(super) fn latest_version() -> i64 {
    crate::sql::latest_version(&runner())
}

/// How errors about versions name it.
pub(super) fn place(db: &Connection) -> String {
    format!("database {}", db.driver.shared.name)
}

/// Fails unless the role has `right` on the schema, if that exists.
fn require_right(db: &Connection, right: &str) -> Result<()> {
    let query = "SELECT quote_ident(current_user) FROM pg_namespace
                 WHERE nspname = 'onsale' AND NOT has_schema_privilege(oid, $1::text)";
    let Some(role) = db.query(query, &[&right])?.pop().map(|row| row.get::<_, String>(0)) else {
        return Ok(());
    };
    Err(db.error(format!(
        "role {role} lacks {right} on the schema onsale; connect as the schema's owner, or have \
         that role run `GRANT {right} ON SCHEMA onsale TO {role}`"
    )))
}

fn create(db: &Connection) -> Result<()> {
    let creating = db.client.batch_execute("CREATE SCHEMA onsale");
    if db.call_unless(&SqlState::INSUFFICIENT_PRIVILEGE, creating)?.is_some() {
        return Ok(());
    }
    let role: String = db.query_one("SELECT quote_ident(current_user)", &[])?.get(0);
    Err(db.error(format!(
        "role {role} may not create the schema onsale; make it the database's owner, or have a \
         superuser run `CREATE SCHEMA onsale AUTHORIZATION {role}`"
    )))
}

pub(super) fn check(db: &Connection) -> Result<()> {
    require_right(db, "USAGE")?;
    let query = "SELECT to_regclass('onsale.refinery_schema_history') IS NOT NULL";
    let mut version = 0;
    if db.query_one(query, &[])?.get(0) {
        let query = "SELECT coalesce(max(version), 0)::bigint FROM refinery_schema_history";
        version = db.query_one(query, &[])?.get(0);
    }
    match version.cmp(&latest_version()) {
        Ordering::Less if version == 0 => Err(StoreError::NoStore(place(db))),
        Ordering::Less => Err(StoreError::TooOld(place(db))),
        Ordering::Equal => Ok(()),
        Ordering::Greater => Err(StoreError::TooNew(place(db))),
    }
}

/// Closing the connection frees the lock.
pub(super) fn migrate(mut db: Connection) -> Result<()> {
    let is_behind = |db: &Connection| match check(db) {
        Err(StoreError::NoStore(_) | StoreError::TooOld(_)) => Ok(true),
        other => other.map(|()| false),
    };
    if !is_behind(&db)? {
        return Ok(());
    }
    let encoding: String = db.query_one("SELECT current_setting('server_encoding')", &[])?.get(0);
    if !["UTF8", "SQL_ASCII"].contains(&&*encoding) {
        return Err(db.error(format!("its encoding is {encoding}; create it with ENCODING 'UTF8'")));
    }
    db.driver.limit.set(WHOLE_TABLE);
    // A node that freezes here must not keep the others from starting.
    db.run(&format!(
        "SET idle_session_timeout = '30s'; SET idle_in_transaction_session_timeout = '30s';
         SELECT pg_advisory_lock({MIGRATION_LOCK})"
    ))?;
    if !is_behind(&db)? {
        return Ok(());
    }
    // `IF NOT EXISTS` would need the right to create one, even if it is there.
    if db.query_one("SELECT to_regnamespace('onsale') IS NULL", &[])?.get(0) {
        create(&db)?;
    }
    require_right(&db, "CREATE")?;
    let migrated = db.driver.wait(runner().run_async(&mut db.client))?;
    migrated.map(drop).map_err(|error| db.error(format!("migrating it: {}", describe(&error))))
}
