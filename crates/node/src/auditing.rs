//! Audits that a server runs on its own store, and the result of the last one, whoever ran it.

use std::sync::Arc;
use std::time::Duration;

use onsale_engine::audit::Report;
use onsale_engine::values::Time;
use onsale_store::{AuditResult, Seller, Store, StoreError};
use parking_lot::Mutex;

use crate::database::Database;
use crate::error::is_absence;
use crate::threads::{blocking, detached};
use crate::{Alert, Node, NodeError, audit};

const PAUSE: Duration = Duration::from_secs(1);
/// Folding falls this far behind only when it leaves the processors to a rush.
const BUSY_LAG: Duration = Duration::from_secs(5);

/// What to keep of an audit. A store that could not be read has failed it.
pub fn audit_result(audited: &Result<Vec<(Seller, Report)>, StoreError>, at: Time) -> AuditResult {
    let failure = match audited {
        Ok(reports) => {
            let faults: u64 = reports.iter().map(|(_, report)| report.faults).sum();
            let first = reports.iter().find_map(|(_, report)| report.findings.first());
            first.map(|first| format!("{first} (faults in all: {faults})"))
        }
        Err(error) => Some(error.to_string()),
    };
    AuditResult { at, failure }
}

#[derive(Default)]
pub(crate) struct Auditing {
    turn: Arc<tokio::sync::Mutex<()>>,
    /// What the store had when it was last asked. It is locked while the store is asked.
    stored: Mutex<Option<AuditResult>>,
    /// Newer than that if this node's own result could not be stored.
    last: Mutex<Option<AuditResult>>,
}

impl Auditing {
    pub fn last(&self) -> Option<AuditResult> {
        self.last.lock().clone()
    }

    /// Learns of a result that another process has stored, and then takes this node's `own`.
    pub fn refresh(&self, store: &Store, own: Option<AuditResult>) {
        let mut known = self.stored.lock();
        let stored = store.tables.last_audit().unwrap_or_else(|error| {
            if is_absence(&error) {
                return known.clone();
            }
            let failure = Some(format!("its result cannot be read: {error}"));
            Some(AuditResult { at: Time(0), failure })
        });
        let is_new = std::mem::replace(&mut *known, stored.clone()) != stored;
        if own.is_some() || is_new {
            *self.last.lock() = own.or(stored);
        }
    }
}

/// A database that is away has not failed its audit.
fn audit_and_keep(
    database: &Database,
    now: impl Fn() -> Time,
) -> Result<Vec<(Seller, Report)>, StoreError> {
    let audited = database.for_reports().and_then(|store| audit(&store));
    if audited.as_ref().is_err_and(is_absence) {
        return audited;
    }
    let result = audit_result(&audited, now());
    tracing::info!(passed = result.failure.is_none(), "an audit has ended");
    if let Err(error) = database.store.tables.put_last_audit(&result) {
        tracing::warn!(error = error.to_string(), "the audit's result could not be stored");
    }
    database.auditing.refresh(&database.store, Some(result));
    audited
}

impl Node {
    /// Waits for an audit that is under way, and then runs another.
    pub async fn audit(&self) -> Result<Vec<(Seller, Report)>, NodeError> {
        let turn = self.shared.databases[0].auditing.turn.clone().lock_owned().await;
        let shared = self.shared.clone();
        detached("auditor", move || {
            let (_turn, now) = (turn, || shared.clock.now());
            // One database's failure must not keep the others from their audits.
            let each: Vec<_> =
                shared.databases.iter().map(|one| audit_and_keep(one, now)).collect();
            let reports = each.into_iter().collect::<Result<Vec<_>, _>>()?;
            Ok(reports.into_iter().flatten().collect())
        })
        .await
    }

    /// Of several databases, one that failed or else the oldest.
    pub fn last_audit(&self) -> Option<AuditResult> {
        let each = self.shared.databases.iter().filter_map(|database| database.auditing.last());
        each.min_by_key(|result| (result.failure.is_none(), result.at))
    }

    /// Never returns.
    pub(crate) async fn follow_audits(&self) {
        loop {
            tokio::time::sleep(PAUSE).await;
            let shared = self.shared.clone();
            let refresh = move || {
                shared
                    .databases
                    .iter()
                    .for_each(|database| database.auditing.refresh(&database.store, None));
                Ok(())
            };
            drop(blocking(refresh).await);
        }
    }

    /// Audits whenever nobody has for so many hours. Never returns.
    pub(crate) async fn audit_every(&self, hours: u16) {
        let (mut last, now) = (self.last_audit(), self.clock().now());
        // A test clock has nothing to do with the time at which `onsale audit` ran.
        let mut since =
            last.as_ref().filter(|_| !self.is_test()).map_or(now, |last| last.at.min(now));
        loop {
            tokio::time::sleep(PAUSE).await;
            let (latest, now) = (self.last_audit(), self.clock().now());
            if latest != last {
                (last, since) = (latest, now);
            }
            if hours > 0
                && since.plus(i64::from(hours) * 3600) <= now
                && self.first_seller().is_none_or(|seller| seller.is_writer())
                && !self.is_busy()
            {
                drop(self.audit().await);
                (last, since) = (self.last_audit(), now);
            }
        }
    }

    fn is_busy(&self) -> bool {
        self.alerts().iter().any(|firing| firing.alert == Alert::Saturation)
            || self.sellers().iter().any(|handle| handle.progress.lag.lock().age() > BUSY_LAG)
    }
}
