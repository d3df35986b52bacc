//! A node's thread for one database. It says that the node is alive, renews its leases, takes the
//! time, finds new sellers, and wakes those that have something to do.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use onsale_engine::values::SellerCode;
use onsale_store::{Attendance, Cluster, LEASE_TIME, Lease, NodeState, Report, StoreError, Survey};
use parking_lot::{Condvar, Mutex, RwLock};

use super::balance::{Move, plan};
use super::peer::{Advice, LONGEST_STALL, Stall};
use super::rounds::Rounds;
use crate::database::Database;
use crate::shared::Shared;
use crate::{NodeError, SellerHandle};

/// It bounds an idle follower's lag.
pub(super) const PAUSE: Duration = Duration::from_millis(20);
/// Between two surveys that requests have asked for.
const LEAST_PAUSE: Duration = Duration::from_millis(1);
const RETRY_PAUSE: Duration = Duration::from_millis(200);
const REPORT_PAUSE: Duration = Duration::from_millis(400);
/// The lease of a thread that has been at one step for this long is left to run out.
const HUNG: Duration = Duration::from_secs(10);
/// What the node whose turn it is has for taking a lease, before any other may.
const HEAD_START: Duration = Duration::from_millis(300);

/// What the scout shares with the rest of the node.
pub(crate) struct Outpost {
    pub cluster: Arc<dyn Cluster>,
    absence: RwLock<Option<Arc<StoreError>>>,
    pub nodes: Mutex<Vec<NodeState>>,
    rounds: Rounds,
    stall: Stall,
    alarm: (Mutex<()>, Condvar),
    stopping: AtomicBool,
}

impl Outpost {
    pub fn new(cluster: Arc<dyn Cluster>) -> Outpost {
        let (absence, nodes, rounds, stall, alarm, stopping) = Default::default();
        Outpost { cluster, absence, nodes, rounds, stall, alarm, stopping }
    }

    pub fn absence(&self) -> Option<Arc<StoreError>> {
        self.absence.read().clone()
    }

    /// Whether the database is away, or so slow to answer that it may be.
    pub fn is_in_doubt(&self) -> bool {
        self.absence().is_some() || self.stall.time() > LONGEST_STALL
    }

    pub(super) fn wake(&self) {
        let _asleep = self.alarm.0.lock();
        self.alarm.1.notify_one();
    }

    pub fn stop(&self) {
        self.stopping.store(true, Relaxed);
        self.wake();
    }

    /// Returns after a survey that began after the call.
    pub(crate) async fn survey_again(&self) -> Result<(), NodeError> {
        self.absence().map_or(Ok(()), |cause| Err(NodeError::Store(cause)))?;
        if self.stall.time() > LONGEST_STALL || self.stopping.load(Relaxed) {
            return Err(NodeError::Busy);
        }
        let round = self.rounds.join();
        self.wake();
        round.await
    }
}

pub(crate) struct Scout {
    shared: Arc<Shared>,
    database: Arc<Database>,
    attendance: Option<Box<dyn Attendance>>,
    reported: Option<(Instant, NodeState)>,
    vacant_since: HashMap<SellerCode, Instant>,
}

impl Scout {
    pub fn new(shared: Arc<Shared>, database: Arc<Database>) -> Scout {
        Scout { shared, database, attendance: None, reported: None, vacant_since: HashMap::new() }
    }

    pub fn run(mut self) {
        let database = self.database.clone();
        let outpost = database.outpost.as_ref().expect("a scout's database is shared");
        while !outpost.stopping.load(Relaxed) {
            let mut round = outpost.rounds.begin();
            outpost.stall.set(true);
            // One broken connection is no outage.
            let surveyed = self.survey().or_else(|error| {
                if outpost.stall.time() > LONGEST_STALL { Err(error) } else { self.survey() }
            });
            outpost.stall.set(false);
            let failure = surveyed.err().map(Arc::new);
            self.note(outpost, failure.clone());
            let pause = if failure.is_some() { RETRY_PAUSE } else { LEAST_PAUSE };
            if let Some(cause) = &failure {
                outpost
                    .rounds
                    .begin()
                    .end(Err(NodeError::Store(cause.clone())), &self.shared.runtime);
            }
            round.end(
                failure.map_or(Ok(()), |cause| Err(NodeError::Store(cause))),
                &self.shared.runtime,
            );

            std::thread::sleep(pause);
            let mut asleep = outpost.alarm.0.lock();
            if !outpost.rounds.is_wanted() && !outpost.stopping.load(Relaxed) {
                outpost.alarm.1.wait_for(&mut asleep, PAUSE);
            }
        }
        outpost.rounds.begin();
    }

    fn note(&self, outpost: &Outpost, failure: Option<Arc<StoreError>>) {
        failure.as_ref().inspect(|error| self.shared.halt_if_final(error));
        let database = self.database.name();
        match (std::mem::replace(&mut *outpost.absence.write(), failure.clone()), failure) {
            (None, Some(error)) => {
                tracing::error!(database, error = error.to_string(), "the database is away")
            }
            (Some(_), None) => tracing::info!(database, "the database is back"),
            (None, None) | (Some(_), Some(_)) => {}
        }
    }

    pub fn survey(&mut self) -> Result<(), StoreError> {
        let (shared, database) = (self.shared.clone(), self.database.clone());
        let outpost = database.outpost.as_ref().expect("a scout's database is shared");
        let mut attendance = match self.attendance.take() {
            Some(attendance) => attendance,
            None => {
                self.reported = None;
                outpost.cluster.attend(shared.identity.id)?
            }
        };
        let (here, elsewhere): (Vec<_>, Vec<_>) =
            shared.sellers().into_iter().partition(|s| Arc::ptr_eq(&s.database, &database));
        let node = shared.identity.state(
            here.iter().all(|seller| seller.unfitness().is_none()),
            elsewhere.iter().filter(|seller| seller.is_writer()).count(),
        );
        let is_due = self
            .reported
            .as_ref()
            .is_none_or(|(at, was)| at.elapsed() >= REPORT_PAUSE || *was != node);
        let report = is_due.then(|| Report {
            node: &node,
            leases: here.iter().filter_map(|seller| renewable(seller)).collect(),
        });

        let heads = here.iter().map(|s| (s.seller.code, s.progress.head.load(Relaxed))).collect();
        let asked = Instant::now();
        let survey = attendance.survey(report.as_ref())?;
        if self.reported.is_none() {
            database.check_keys()?;
        }
        if Arc::ptr_eq(&database, &shared.databases[0]) {
            shared.clock.keep_to(survey.now_ms, survey.test_clock_ms, asked);
        }
        self.attendance = Some(attendance);
        if is_due {
            self.reported = Some((asked, node));
        }
        self.advise(&survey, &heads);
        *outpost.nodes.lock() = survey.nodes;
        Ok(())
    }

    /// `heads` are the last batches that this node had before the survey.
    fn advise(&mut self, survey: &Survey, heads: &HashMap<SellerCode, u64>) {
        for (lease, planned) in survey.leases.iter().zip(plan(self.shared.identity.id, survey)) {
            let handle = match self.shared.start_seller(&self.database, &lease.seller) {
                Ok(handle) => handle,
                Err(error) => {
                    tracing::error!(
                        seller = lease.seller.id.as_str(),
                        error = error.to_string(),
                        "a new seller cannot be loaded"
                    );
                    self.shared.halt_if_final(&Arc::new(error));
                    continue;
                }
            };
            let (Some(peer), progress) = (&handle.peer, &handle.progress) else { continue };
            // A writer whose batches the database has lost finds that out by following.
            let has_lost = heads.get(&lease.seller.code).is_some_and(|&had| lease.head < had);
            let planned = if has_lost && peer.is_writer() { Move::Yield } else { planned };
            let advice = self.advice(lease, planned);
            peer.advise(advice);
            *peer.lease.lock() = Some(lease.clone());
            peer.lag.lock().note(lease.head, progress.head.load(Relaxed));
            progress.note_folded(lease.folded);
            let has_work = match peer.epoch.load(Relaxed) {
                0 => lease.head != progress.head.load(Relaxed),
                epoch => lease.has_parcels || lease.epoch != epoch,
            };
            if has_work || advice.is_some() {
                let _ = handle.lanes.nudge();
            }
        }
    }

    fn advice(&mut self, lease: &Lease, planned: Move) -> Option<Advice> {
        if lease.holder.is_some() {
            self.vacant_since.remove(&lease.seller.code);
        }
        match planned {
            Move::Stay => None,
            Move::Take => Some(Advice::Take),
            Move::StandBy | Move::LastResort => {
                let patience = if planned == Move::StandBy { HEAD_START } else { LEASE_TIME };
                let since = self.vacant_since.entry(lease.seller.code).or_insert_with(Instant::now);
                (since.elapsed() > patience).then_some(Advice::Take)
            }
            Move::Yield => Some(Advice::Release(lease.epoch)),
            Move::Even => {
                // The other databases' surveys have to show the last one first.
                let mut last = self.shared.identity.evened_at.lock();
                last.is_none_or(|at| at.elapsed() > LEASE_TIME).then(|| {
                    *last = Some(Instant::now());
                    Advice::Release(lease.epoch)
                })
            }
        }
    }
}

fn renewable(handle: &SellerHandle) -> Option<(&onsale_store::Seller, onsale_store::Epoch)> {
    let peer = handle.peer.as_ref().filter(|peer| peer.stall.time() < HUNG)?;
    Some((&handle.seller, peer.epoch.load(Relaxed))).filter(|&(_, epoch)| epoch > 0)
}
