//! A node's own connection, by which the others know that it is alive.

use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio_postgres::Row;
use tokio_postgres::error::SqlState;

use super::connection::Params;
use super::locks::{Holder, Locking, get_past};
use super::pool::Pool;
use super::safety::{self, Finding};
use super::{LEASE_MS, schema};
use crate::{Attendance, Lease, NodeId, NodeState, Report, Result, Seller, StoreError, Survey};

const CHECK_SAFETY_EVERY: Duration = Duration::from_secs(1);

/// A lease that is locked, or was renewed a moment ago, is being renewed by a commit.
const REPORT: &str = "
    WITH renewed AS (
        UPDATE leases SET renewed_at = clock_timestamp() WHERE seller = ANY (ARRAY(
            SELECT seller FROM leases
            WHERE seller = ANY ($5) AND epoch = ($6::bigint[])[array_position($5, seller)]
                AND microseconds_since(renewed_at) NOT BETWEEN 0 AND 10000
            FOR UPDATE SKIP LOCKED
        ))
    ), forgotten AS (
        DELETE FROM nodes WHERE id = ANY (ARRAY(
            SELECT id FROM nodes WHERE seen_at < now() - interval '10 minutes' AND id <> $1
            FOR UPDATE SKIP LOCKED
        ))
    )
    INSERT INTO nodes VALUES ($1, $2, $3, $4, clock_timestamp())
    ON CONFLICT (id) DO UPDATE SET name = $2, rank = $3, elsewhere = $4, seen_at = excluded.seen_at";

/// A session's own lock does not block it, so `is_alive` cannot speak for this node.
const NODES: &str = "
    SELECT id, name, rank, elsewhere FROM nodes
    WHERE id = $1 OR is_alive(id, seen_at, $2) ORDER BY id";

const LEASES: &str = "
    SELECT seller, epoch,
        CASE WHEN holder = $1 AND microseconds_since(renewed_at) <= $2::bigint * 1000
            OR is_alive(holder, renewed_at, $2) THEN holder END,
        head_of(code),
        coalesce((SELECT sequence FROM sellers WHERE seller = leases.seller), 0),
        lowest IS NOT NULL,
        inbox_floor(lowest)
    FROM leases, LATERAL (
        SELECT min(posted_by) AS lowest FROM inbox WHERE seller = leases.seller AND posted_by >= $3
    ) AS parcels
    ORDER BY seller";

const CLOCK: &str = "SELECT now_ms(), test_clock_ms, oldest_schema::bigint FROM cluster";

pub(super) struct Attending {
    pool: Arc<Pool>,
    db: Locking,
    node: NodeId,
    schema: i64,
    checked_at: Instant,
    inbox_floor: i64,
}

impl Attending {
    pub fn start(pool: Arc<Pool>, node: NodeId) -> Result<Attending> {
        let db = Locking(pool.open_to_write()?);
        super::side::check_is_open(&db)?;
        // The server may not have noticed yet that this node's last connection has broken.
        let holder = Holder {
            condition: "pid IN (
                SELECT pid FROM pg_locks
                WHERE locktype = 'advisory' AND objsubid = 1 AND mode = 'ExclusiveLock' AND granted
                    AND (classid::bigint << 32 | objid::bigint) = $1
            )",
            params: &[&node],
            frozen_after: Duration::ZERO,
        };
        let lock = db.prepare("SELECT attend($1)")?;
        get_past(&db, holder, || {
            db.call_unless(&SqlState::LOCK_NOT_AVAILABLE, db.client.execute(&lock, &[&node]))
        })?;
        let (schema, checked_at) = (schema::latest_version(), Instant::now());
        Ok(Attending { pool, db, node, schema, checked_at, inbox_floor: 0 })
    }

    fn ask(&mut self, report: Option<&Report>) -> Result<Survey> {
        // This comes first, since a report to a primary without its standby would hang.
        if self.checked_at.elapsed() >= CHECK_SAFETY_EVERY {
            if let Finding::Unsafe(cause) = safety::check(&self.db)? {
                return Err(self.pool.found_unsafe(cause));
            }
            self.checked_at = Instant::now();
        }
        let asker: Params = &[&self.node, &LEASE_MS];
        let reads =
            [(NODES, asker), (LEASES, &[&self.node, &LEASE_MS, &self.inbox_floor]), (CLOCK, &[])];
        let answers = match report {
            None => self.db.query_all(&reads)?,
            Some(Report { node: NodeState { id, name, rank, elsewhere }, leases }) => {
                let held = leases.iter().map(|(seller, epoch)| (seller.id.as_str(), *epoch));
                let (sellers, epochs): (Vec<_>, Vec<_>) = held.unzip();
                let params: Params = &[id, name, rank, elsewhere, &sellers, &epochs];
                self.db.query_all(&[&[(REPORT, params)], &reads[..]].concat())?
            }
        };
        let [.., nodes, leases, clock] = &answers[..] else { unreachable!("three were asked") };
        let clock = clock.first().ok_or_else(|| self.db.error("table `cluster` is empty"))?;
        if clock.get::<_, i64>(2) > self.schema {
            return Err(StoreError::TooNew(schema::place(&self.db)));
        }
        self.inbox_floor = leases.iter().map(|row| row.get(6)).min().unwrap_or(0);
        let (nodes, leases) =
            (nodes.iter().map(node).collect(), leases.iter().map(lease).collect());
        Ok(Survey { now_ms: clock.get(0), test_clock_ms: clock.get(1), nodes, leases })
    }
}

impl Attendance for Attending {
    fn survey(&mut self, report: Option<&Report>) -> Result<Survey> {
        self.ask(report).inspect_err(|_| self.db.driver.close())
    }
}

fn node(row: &Row) -> NodeState {
    NodeState { id: row.get(0), name: row.get(1), rank: row.get(2), elsewhere: row.get(3) }
}

fn lease(row: &Row) -> Lease {
    let [head, folded] = [3, 4].map(|column| row.get::<_, i64>(column) as u64);
    let seller = Seller::new(row.get::<_, &str>(0));
    Lease { seller, epoch: row.get(1), holder: row.get(2), head, folded, has_parcels: row.get(5) }
}
