//! Leases, the catalogs' lock and the test clock, and the way in to the rest of the cluster.

use std::time::Duration;

use tokio_postgres::error::SqlState;

use super::attendance::Attending;
use super::connection::QUICK;
use super::locks::{CATALOG_LOCK, Holder, Locking, get_past};
use super::{LEASE_MS, Postgres, exchange};
use crate::{
    Attendance, Cluster, Commit, Epoch, Followed, Following, Listed, NodeId, ParcelId, Result,
    Seller,
};

/// A healthy node sends a statement on a lease together with its commit.
const FROZEN_WRITER: Duration = Duration::from_millis(100);

impl Cluster for Postgres {
    fn attend(&self, node: NodeId) -> Result<Box<dyn Attendance>> {
        Ok(Box::new(Attending::start(self.0.clone(), node)?))
    }

    fn take_lease(&self, seller: &Seller, node: NodeId) -> Result<Option<Epoch>> {
        let (db, id) = (self.0.to_write(QUICK)?, seller.id.as_str());
        let holder = Holder {
            condition: "backend_xid = (SELECT xmax FROM leases WHERE seller = $1)",
            params: &[&id],
            frozen_after: FROZEN_WRITER,
        };
        let take = db.prepare("SELECT take_lease($1, $2, $3)")?;
        let params = [&id as _, &node as _, &LEASE_MS as _];
        let rows = get_past(&db, holder, || {
            db.call_unless(&SqlState::LOCK_NOT_AVAILABLE, db.client.query(&take, &params))
        })?;
        Ok(rows.first().and_then(|row| row.get(0)))
    }

    fn release_lease(&self, seller: &Seller, epoch: Epoch) -> Result<()> {
        let release =
            "UPDATE leases SET holder = NULL, epoch = epoch + 1 WHERE seller = $1 AND epoch = $2";
        self.0.to_write(QUICK)?.query(release, &[&seller.id.as_str(), &epoch]).map(drop)
    }

    fn lead(
        &self,
        lease: (&Seller, Epoch),
        commit: Option<Commit>,
        known: &[ParcelId],
    ) -> Result<Option<Vec<Listed>>> {
        exchange::lead(&*self.0.to_write(QUICK)?, lease, commit, known)
    }

    fn follow(&self, seller: &Seller, asked: Following) -> Result<Followed> {
        exchange::follow(&*self.0.to_write(QUICK)?, seller, asked)
    }

    fn lock_catalogs(&self) -> Result<Option<Box<dyn Send>>> {
        let db = Locking(self.0.open_to_write()?);
        // The timeout makes a frozen node let go.
        let lock = format!(
            "SELECT pg_try_advisory_lock({CATALOG_LOCK}),
                 set_config('idle_session_timeout', '5min', false)"
        );
        let is_locked: bool = db.query_one(&lock, &[])?.get(0);
        Ok(is_locked.then(|| Box::new(db) as _))
    }

    fn start_test_clock(&self, start_ms: Option<i64>, floor_ms: i64) -> Result<()> {
        let start = "
            UPDATE cluster SET test_clock_ms = greatest(coalesce($1 - now_ms(), 0), $3 - now_ms(), CASE
                WHEN EXISTS (SELECT FROM nodes WHERE is_alive(id, seen_at, $2)) THEN test_clock_ms
            END)";
        self.0.to_write(QUICK)?.query(start, &[&start_ms, &LEASE_MS, &floor_ms]).map(drop)
    }

    fn advance_test_clock(&self, by_ms: i64) -> Result<()> {
        let advance = "UPDATE cluster SET test_clock_ms = test_clock_ms + $1";
        self.0.to_write(QUICK)?.query(advance, &[&by_ms]).map(drop)
    }
}
