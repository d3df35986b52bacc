//! A database as one side of a move.
//!
//! A node that was cut off can come back at any time, so a closed database does not rely on nodes
//! reading its mark. It has constraints that no heartbeat, lease, batch or parcel can pass.

use std::cell::Cell;
use std::sync::Arc;

use tokio_postgres::error::SqlState;

use super::connection::{BULK, Connection};
use super::locks::{Locking, MOVE_LOCK};
use super::pool::Pool;
use super::side_rows::DatabaseRows;
use super::{LEASE_MS, Postgres, schema};
use crate::transfer::{CLOSED, Closure, Rows, Side, TransferError};
use crate::{Result, Store, StoreError};

/// Every append updates a lease.
const FENCED: [&str; 3] = ["nodes", "leases", "inbox"];

/// Fails if nodes may not use the database.
pub(super) fn check_is_open(db: &Connection) -> Result<()> {
    let lock = format!("SELECT pg_try_advisory_xact_lock_shared({MOVE_LOCK})");
    if !db.query_one(&lock, &[])?.get::<_, bool>(0) {
        return Err(TransferError::Busy(schema::place(db)).into());
    }
    closure(db)?.map_or(Ok(()), |closure| Err(closure.refusal(&schema::place(db))))
}

fn closure(db: &Connection) -> Result<Option<Closure>> {
    let mark = db.query("SELECT value FROM settings WHERE name = $1", &[&CLOSED])?.pop();
    mark.map(|row| Closure::parse(row.get(0))).transpose()
}

pub(crate) struct Database {
    pool: Arc<Pool>,
    db: Locking,
    name: String,
    /// It is in one from the start, which keeps every writer out until it is closed or opened.
    is_in_transaction: Cell<bool>,
}

impl Database {
    /// A database that has a store.
    pub fn existing(url: &str) -> Result<Database> {
        let database = Database::connect(url)?;
        schema::check(&database.db)?;
        database.hold()
    }

    /// A database to make a store in. One that has a store is left untouched.
    pub fn claim(url: &str) -> Result<Database> {
        let database = Database::connect(url)?;
        match schema::check(&database.db) {
            Err(StoreError::NoStore(_)) => schema::migrate(database.pool.open_to_write()?)?,
            Err(StoreError::TooOld(place)) => return Err(TransferError::Occupied(place).into()),
            other => other?,
        }
        let is_arriving = matches!(database.closure()?, Some(Closure::Arriving { .. }));
        if !is_arriving && !database.is_empty()? {
            return Err(TransferError::Occupied(database.name).into());
        }
        database.hold()
    }

    fn connect(url: &str) -> Result<Database> {
        let pool = Arc::new(Pool::new(url, true)?);
        let db = Locking(pool.open_to_write()?);
        db.driver.limit.set(BULK);
        Ok(Database { pool, name: schema::place(&db), db, is_in_transaction: false.into() })
    }

    fn hold(self) -> Result<Database> {
        // Asking before the locks leaves a running sale undisturbed. Asking after them is the proof.
        self.check_is_idle()?;
        self.begin()?;
        let lock = format!(
            "SET LOCAL lock_timeout = '5s';
             SELECT pg_advisory_lock({MOVE_LOCK});
             LOCK {} IN ACCESS EXCLUSIVE MODE;
             LOCK {} IN EXCLUSIVE MODE",
            FENCED.join(", "),
            self.tables()?.join(", ")
        );
        let locking = self.db.client.batch_execute(&lock);
        let locked = self.db.call_unless(&SqlState::LOCK_NOT_AVAILABLE, locking)?;
        locked.ok_or_else(|| TransferError::Busy(self.name.clone()))?;
        self.check_is_idle().map(|()| self)
    }

    fn check_is_idle(&self) -> Result<()> {
        // A frozen node is still running, so only its connection counts and not its heartbeat.
        let query = "SELECT (SELECT string_agg(name, ', ' ORDER BY name) FROM nodes
                             WHERE is_alive(id, clock_timestamp(), $1)),
                            EXISTS (SELECT FROM inbox WHERE is_promised)";
        let (row, place) = (self.db.query_one(query, &[&LEASE_MS])?, self.name.clone());
        match (row.get(0), row.get(1)) {
            (Some(nodes), _) => Err(TransferError::NodesRunning { place, nodes }.into()),
            (None, true) => Err(TransferError::Promised(place).into()),
            (None, false) => Ok(()),
        }
    }

    fn tables(&self) -> Result<Vec<String>> {
        Ok(self.rows()?.layout()?.keys().map(|table| format!("\"{table}\"")).collect())
    }

    fn begin(&self) -> Result<()> {
        if self.is_in_transaction.replace(true) { Ok(()) } else { self.db.run("BEGIN") }
    }

    fn commit(&self) -> Result<()> {
        self.db.run("COMMIT").map(|()| self.is_in_transaction.set(false))
    }

    fn alter_fenced(&self, action: &str) -> Result<()> {
        self.db.run(&FENCED.map(|table| format!("ALTER TABLE {table} {action};")).concat())
    }

    fn begin_unmarked(&self) -> Result<()> {
        self.begin()?;
        self.alter_fenced("DROP CONSTRAINT IF EXISTS closed_by_onsale_migrate")?;
        self.db.query("DELETE FROM settings WHERE name = $1", &[&CLOSED]).map(drop)
    }
}

impl Side for Database {
    fn name(&self) -> &str {
        &self.name
    }

    fn closure(&self) -> Result<Option<Closure>> {
        closure(&self.db)
    }

    fn close(&self, closure: &Closure) -> Result<()> {
        self.begin_unmarked()?;
        self.db.run("UPDATE leases SET epoch = epoch + 1, holder = NULL")?;
        self.alter_fenced("ADD CONSTRAINT closed_by_onsale_migrate CHECK (false) NOT VALID")?;
        let mark = closure.to_string().into_bytes();
        self.db.query("INSERT INTO settings VALUES ($1, $2)", &[&CLOSED, &mark])?;
        self.commit()
    }

    fn open(&self) -> Result<()> {
        self.begin_unmarked()?;
        // That gives each seller a lease.
        self.db.run("SELECT add_seller(seller, code) FROM sellers")?;
        self.db.run("SELECT setval('access_log_id_seq', max(id)) FROM access_log")?;
        self.commit()
    }

    fn is_empty(&self) -> Result<bool> {
        let each = self.tables()?.into_iter().map(|table| format!("EXISTS (SELECT FROM {table})"));
        let query = format!("SELECT NOT ({})", each.collect::<Vec<_>>().join(" OR "));
        Ok(self.db.query_one(&query, &[])?.get(0))
    }

    fn clear(&self) -> Result<()> {
        let mut tables = self.tables()?;
        tables.retain(|table| table != "\"settings\"");
        let tables = tables.join(", ");
        self.db.run(&format!("TRUNCATE {tables}; DELETE FROM settings WHERE name <> '{CLOSED}'"))
    }

    fn replace_setting(&self, name: &str, value: &[u8]) -> Result<()> {
        self.begin()?;
        self.db.query("UPDATE settings SET value = $2 WHERE name = $1", &[&name, &value])?;
        self.commit()
    }

    /// It reads from the primary, since a standby may not show the copy yet.
    fn store(&self) -> Result<Store> {
        let store = Arc::new(Postgres(self.pool.clone()));
        Ok(Store { journal: store.clone(), tables: store, cluster: None })
    }

    fn rows(&self) -> Result<Box<dyn Rows + '_>> {
        Ok(Box::new(DatabaseRows(&self.db)))
    }
}
