//! The thread of one seller on a node of a cluster: it loads, follows, leads, and gets over failures.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use onsale_store::{Cluster, Epoch, StoreError};

use super::Peer;
use super::inbox::Inbox;
use super::parcel::Answer;
use super::peer::Advice;
use super::relay::{Relay, Sent};
use super::rounds::Round;
use crate::seller::{Desk, Job, Rush};
use crate::{NodeError, Writer};

const RETRY_PAUSE: Duration = Duration::from_millis(250);
/// The scout looks this often, so nobody need look for themselves after a longer pause.
pub(super) const LONGEST_POLL: Duration = super::scout::PAUSE;
pub(super) const SHORTEST_POLL: Duration = Duration::from_micros(300);

pub(crate) struct Member {
    pub(super) desk: Desk,
    pub(super) peer: Arc<Peer>,
    pub(super) cluster: Arc<dyn Cluster>,
    /// Of the lease that it holds, or may hold. It has it before it is the writer, and until it is released.
    pub(super) lease: Option<Epoch>,
    pub(super) inbox: Inbox,
    pub(super) relay: Relay,
    /// Those that have been taken from the lanes, and have neither been answered nor passed on.
    pub(super) jobs: Vec<Job>,
    pub(super) round: Round,
    pub(super) rush: Rush,
    /// Of the writer, when it last asked.
    pub(super) silence: Duration,
    pub(super) last_parcel: Option<Instant>,
    /// When it last asked for the inbox as the writer.
    pub(super) listed_at: Option<Instant>,
    /// In a row. A load that works in between does not end the row.
    pub(super) failed_commits: u32,
}

/// Whether memory is still as the journal has it, after a turn that did not go as planned.
pub(super) enum Setback {
    Failed(StoreError),
    /// It has changes that may not have landed, or has lost track of the journal.
    Spoiled(Option<StoreError>),
}

impl From<StoreError> for Setback {
    fn from(error: StoreError) -> Setback {
        Setback::Failed(error)
    }
}

pub(super) fn spoiled(error: StoreError) -> Setback {
    Setback::Spoiled(Some(error))
}

impl Member {
    pub fn new(desk: Desk) -> Member {
        let peer = desk.handle.peer.clone().expect("a member's seller is in a cluster");
        let cluster = desk.handle.database.store.cluster.clone().expect("and so is its store");
        Member {
            desk,
            peer,
            cluster,
            lease: None,
            inbox: Inbox::default(),
            relay: Relay::default(),
            jobs: Vec::new(),
            round: Round::default(),
            rush: Rush::default(),
            silence: Duration::ZERO,
            last_parcel: None,
            listed_at: None,
            failed_commits: 0,
        }
    }

    /// Nothing is shown of what was loaded until a first exchange has confirmed it.
    pub fn load(&mut self) -> Result<Writer, StoreError> {
        // Their answers may be among what is loaded.
        self.relay.fail(&NodeError::Busy);
        self.peer.is_loading.store(true, Relaxed);
        self.peer.stall.set(true);
        let loaded =
            self.release().and_then(|()| self.desk.load()).and_then(|mut writer| {
                match self.confirm_loaded(&mut writer) {
                    Ok(()) => Ok(writer),
                    Err(Setback::Failed(error) | Setback::Spoiled(Some(error))) => Err(error),
                    Err(Setback::Spoiled(None)) => {
                        Err(StoreError::Damaged("its journal changed while it was read".to_owned()))
                    }
                }
            });
        self.peer.is_loading.store(false, Relaxed);
        self.peer.stall.set(false);
        loaded
    }

    pub fn run(mut self, writer: Writer) {
        let mut writer = Some(writer);
        let mut has_failed = false;
        loop {
            let turn = match &mut writer {
                None if self.desk.handle.lanes.is_closed() => break,
                None => self.load().map_err(spoiled).map(|loaded| {
                    writer = Some(loaded);
                    true
                }),
                Some(writer) => self.turn(writer),
            };
            let error = match turn {
                Ok(false) => break,
                Ok(true) => None,
                Err(Setback::Failed(error)) => Some(error),
                Err(Setback::Spoiled(error)) => {
                    self.step_down("it has to load the seller again");
                    writer = None;
                    error
                }
            };
            let failed_again = std::mem::replace(&mut has_failed, error.is_some());
            match error {
                Some(error) => {
                    self.suffer(error, failed_again || self.failed_commits > 1);
                    if self.desk.handle.lanes.is_closed() {
                        break;
                    }
                }
                None if failed_again => self.desk.go_on(),
                None => {}
            }
        }
        self.step_down("it is stopping");
        if let Err(error) = self.release() {
            tracing::warn!(error = error.to_string(), "a lease is left to run out");
        }
        self.peer.rounds.begin();
        self.peer.errands.lock().clear();
    }

    /// False once the node stops.
    fn turn(&mut self, writer: &mut Writer) -> Result<bool, Setback> {
        let advice = self.peer.advice.lock().take();
        match (self.lease, advice) {
            (None, Some(Advice::Take)) => self.take_over(writer)?,
            (Some(epoch), Some(Advice::Release(advised))) if epoch == advised => {
                self.step_down("another node is to have it");
            }
            _ => {}
        }
        match self.lease.filter(|_| self.peer.is_writer()) {
            Some(epoch) => self.lead(writer, epoch),
            None => {
                self.release()?;
                self.follow(writer)
            }
        }
    }

    fn take_over(&mut self, writer: &mut Writer) -> Result<(), Setback> {
        let (handle, shared) = (self.desk.handle.clone(), self.desk.shared.clone());
        self.peer.stall.set(true);
        self.lease = self.cluster.take_lease(&handle.seller, shared.identity.id)?;
        let Some(epoch) = self.lease else { return Ok(()) };
        // Only now is it certain that the old writer has made its last commit.
        self.catch_up(writer, &[])?;
        shared
            .rooms
            .lock()
            .await_visitors(handle.view().inventory.catalog(), shared.clock.now_ms());
        self.peer.epoch.store(epoch, Relaxed);
        (self.last_parcel, self.listed_at) = (Some(Instant::now()), None);
        tracing::info!(seller = handle.seller.id.as_str(), epoch, "this node is the writer");
        Ok(())
    }

    pub(super) fn step_down(&mut self, reason: &str) {
        if self.peer.epoch.swap(0, Relaxed) > 0 {
            let seller = self.desk.handle.seller.id.as_str();
            tracing::info!(seller, reason, "this node is no longer the writer");
        }
    }

    /// It also fences an append that is still on its way.
    fn release(&mut self) -> Result<(), StoreError> {
        if let Some(epoch) = self.lease {
            self.cluster.release_lease(&self.desk.handle.seller, epoch)?;
            self.lease = None;
            self.desk.handle.database.outpost.as_ref().inspect(|outpost| outpost.wake());
        }
        Ok(())
    }

    /// Waits for work, and takes it into `jobs` and `round`. False once the node stops.
    pub(super) fn take_work(&mut self, patience: Duration) -> bool {
        let (lanes, patience) =
            (&self.desk.handle.lanes, if self.jobs.is_empty() { patience } else { Duration::ZERO });
        self.peer.stall.set(false);
        self.rush.gather(lanes);
        let Some(jobs) = lanes.take(patience) else { return !self.jobs.is_empty() };
        self.jobs.extend(jobs);
        self.peer.stall.set(true);
        true
    }

    /// Starts the round of those who wait for this node to be up to date.
    pub(super) fn begin_round(&mut self) {
        if self.round.waiting() == 0 {
            self.round = self.peer.rounds.begin();
        }
        self.rush.note(self.jobs.len() + self.round.waiting());
    }

    /// Crosses to the request threads once for them all.
    pub(super) fn deliver(&self, answered: Vec<(Sent, Answer)>) {
        if !answered.is_empty() {
            let each = |(sent, answer): (Sent, Answer)| sent.answer(answer);
            self.desk.shared.runtime.spawn(async move { answered.into_iter().for_each(each) });
        }
    }

    /// Tells all who wait. One broken connection is no outage, so the first failure is tried again
    /// at once, and refuses nobody who comes later.
    fn suffer(&mut self, error: StoreError, is_again: bool) {
        let (error, is_outage) = (Arc::new(error), is_again || self.peer.is_stalled());
        self.desk.shared.halt_if_final(&error);
        let (told, runtime) = (NodeError::Store(error.clone()), &self.desk.shared.runtime);
        self.relay.fail(&told);
        self.round.end(Err(told.clone()), runtime);
        self.desk.reply(std::mem::take(&mut self.jobs), std::iter::repeat(Err(told.clone())));
        self.peer.stall.set(false);
        if is_outage {
            self.desk.fail(Vec::new(), &error);
            self.peer.rounds.begin().end(Err(told), runtime);
            self.peer.errands.lock().clear();
            self.desk.refuse_for(RETRY_PAUSE, &error);
        } else {
            let (seller, error) = (self.desk.handle.seller.id.as_str(), error.to_string());
            tracing::warn!(seller, error, "a call to the database has failed");
        }
    }
}
