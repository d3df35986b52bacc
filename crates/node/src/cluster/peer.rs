//! What the rest of a node knows of one seller's place in the cluster.

use std::sync::atomic::{AtomicBool, AtomicI64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use onsale_engine::StoredOrder;
use onsale_engine::values::{KeyedHash, Time};
use onsale_store::{Epoch, Lease, NodeId};
use parking_lot::{Mutex, RwLock};
use tokio::sync::oneshot;

use super::inbox::Promised;
use super::rounds::Rounds;
use super::{Errand, Told};
use crate::metrics::Lag;
use crate::{NodeError, SellerHandle};

/// Once a thread has waited this long for the database, new requests do not wait for it.
pub(crate) const LONGEST_STALL: Duration = Duration::from_millis(1500);

const LONGEST_STEP: Duration = Duration::from_millis(50);

/// For how long a thread has been at its present piece of work.
#[derive(Default)]
pub(super) struct Stall(Mutex<Option<Instant>>);

impl Stall {
    pub fn set(&self, is_working: bool) {
        *self.0.lock() = is_working.then(Instant::now);
    }

    pub fn time(&self) -> Duration {
        self.0.lock().map_or(Duration::ZERO, |since| since.elapsed())
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Advice {
    Take,
    Release(Epoch),
}

#[derive(Default)]
pub(crate) struct Peer {
    /// 0 unless this node is the writer.
    pub(super) epoch: AtomicI64,
    pub(super) advice: Mutex<Option<Advice>>,
    /// As the scout last saw it.
    pub(crate) lease: Mutex<Option<Lease>>,
    pub(crate) lag: Mutex<Lag>,
    /// Why a commit has failed, until an alert has taken it up.
    pub(crate) failed_commit: Mutex<Option<String>>,
    pub(super) stall: Stall,
    pub(super) is_loading: AtomicBool,
    pub(super) rounds: Rounds,
    pub(super) errands: Mutex<Vec<(Errand, oneshot::Sender<Told>)>>,
    pub(super) promised: RwLock<Promised>,
}

impl Peer {
    pub fn is_writer(&self) -> bool {
        self.epoch.load(Relaxed) > 0
    }

    /// Advice to release may come only once, so it stands until the thread has read it.
    pub(super) fn advise(&self, advice: Option<Advice>) {
        let mut standing = self.advice.lock();
        if !matches!(*standing, Some(Advice::Release(_))) {
            *standing = advice;
        }
    }

    pub fn is_stalled(&self) -> bool {
        self.stall.time() > LONGEST_STALL
    }

    /// Whether its present step is taking far longer than any that only decides.
    pub fn is_waiting(&self) -> bool {
        self.stall.time() > LONGEST_STEP
    }

    pub fn is_reloading(&self) -> bool {
        self.is_loading.load(Relaxed) && self.is_stalled()
    }

    pub fn promised_forms(&self) -> usize {
        self.promised.read().len()
    }
}

impl SellerHandle {
    /// Returns once this node has every order and stored form that was acknowledged before the call.
    pub(crate) async fn refresh(&self) -> Result<(), NodeError> {
        let Some(peer) = &self.peer else { return Ok(()) };
        self.check_working()?;
        let round = peer.rounds.join();
        self.lanes.nudge()?;
        round.await
    }

    pub(super) fn may_be_behind(&self) -> bool {
        let is_news =
            |lease: &Lease| lease.has_parcels || lease.head > self.progress.head.load(Relaxed);
        self.peer.as_ref().is_some_and(|peer| peer.lease.lock().as_ref().is_some_and(is_news))
    }

    /// Whether another node is alive that can serve all sellers of this one's database.
    pub(crate) fn has_stand_in(&self, me: NodeId) -> bool {
        self.database.nodes().iter().any(|node| node.id != me && node.rank > 0)
    }

    /// A form leaves the promised only once its order is known, so ask this first.
    pub(crate) fn is_promised(&self, form: KeyedHash) -> bool {
        self.peer.as_ref().is_some_and(|peer| peer.promised.read().contains(form))
    }

    pub(crate) fn promised_order(&self, form: KeyedHash, now: Time) -> Option<StoredOrder> {
        let form = self.peer.as_ref()?.promised.read().get(form)?.clone();
        self.view().inventory.preview(&form, now)
    }

    /// Has the writer's node do `errand`. None if this is that node.
    pub(crate) fn send_errand(
        &self,
        errand: &Errand,
    ) -> Option<impl Future<Output = Result<Told, NodeError>> + use<>> {
        let peer = self.peer.as_ref().filter(|peer| !peer.is_writer())?;
        let (sender, told) = oneshot::channel();
        let sent = self.check_working().and_then(|()| {
            peer.errands.lock().push((errand.clone(), sender));
            self.lanes.nudge()
        });
        Some(async move { sent.map(|()| told)?.await.map_err(|_| NodeError::Busy) })
    }
}
