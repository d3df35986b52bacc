//! A follower's commands on their way to the writer, until each has its answer or its promise.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use onsale_engine::Command;
use onsale_engine::records::encode_versioned;
use onsale_engine::values::Time;
use onsale_store::ParcelId;
use tokio::sync::oneshot;

use super::parcel::{Answer, Parcel};
use super::{Errand, Told};
use crate::NodeError;
use crate::keys::random_number;
use crate::seller::{Job, Reply};

/// A writer renews its lease more often than this.
const SILENT: Duration = Duration::from_secs(1);
/// Forms are promised after the first if the writer is silent, and else after the second. The
/// first is long enough for a takeover from a node that has ended.
const FORM_WAITS: [Duration; 2] = [Duration::from_millis(300), Duration::from_secs(3)];
const CALL_WAITS: [Duration; 2] = [Duration::from_secs(5), Duration::from_secs(60)];

/// They travel apart, since only forms can safely be decided again, and so be promised.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Calls,
    Forms,
    Catalog,
}

pub(super) struct Sent {
    kind: Kind,
    at: Instant,
    pub parcel: Parcel,
    replies: Vec<oneshot::Sender<Reply>>,
    errands: Vec<oneshot::Sender<Told>>,
}

pub(super) struct Relay {
    next_id: ParcelId,
    sent: BTreeMap<ParcelId, Sent>,
    weight: usize,
}

impl Default for Relay {
    fn default() -> Relay {
        Relay { next_id: (random_number() >> 2) as ParcelId, sent: BTreeMap::new(), weight: 0 }
    }
}

impl Relay {
    /// The forms and calls that wait for an answer.
    pub fn weight(&self) -> usize {
        self.weight
    }

    pub fn awaited(&self) -> Vec<ParcelId> {
        self.sent.keys().copied().collect()
    }

    pub fn longest_wait(&self) -> Option<Duration> {
        self.sent.values().next().map(|sent| sent.at.elapsed())
    }

    /// Gives the parcel to post, unless there is nothing to put in it.
    pub fn pack(
        &mut self,
        kind: Kind,
        jobs: Vec<Job>,
        errands: Vec<(Errand, oneshot::Sender<Told>)>,
        now: Time,
    ) -> Option<(ParcelId, Vec<u8>)> {
        if jobs.is_empty() && errands.is_empty() {
            return None;
        }
        let (commands, replies): (Vec<Command>, _) =
            jobs.into_iter().map(|job| (job.command, job.reply)).unzip();
        let (errands, senders) = errands.into_iter().unzip();
        let parcel = Parcel { sent_at: now, commands, errands };
        let content = encode_versioned(&parcel);
        (self.next_id, self.weight) = (self.next_id + 1, self.weight + parcel.weight());
        self.sent.insert(
            self.next_id,
            Sent { kind, at: Instant::now(), parcel, replies, errands: senders },
        );
        Some((self.next_id, content))
    }

    pub fn take(&mut self, id: ParcelId) -> Option<Sent> {
        self.sent.remove(&id).inspect(|sent| self.weight -= sent.parcel.weight())
    }

    /// Gives up on the calls that have waited too long, and gives the forms that have.
    pub fn overdue(&mut self, silence: Duration) -> Vec<ParcelId> {
        let (mut forms, patience) = (Vec::new(), usize::from(silence < SILENT));
        for id in self.awaited() {
            match (self.sent[&id].kind, self.sent[&id].at.elapsed()) {
                (Kind::Forms, waited) if waited > CALL_WAITS[1] => drop(self.take(id)),
                (Kind::Forms, waited) if waited > FORM_WAITS[patience] => forms.push(id),
                (Kind::Calls | Kind::Catalog, waited) if waited > CALL_WAITS[patience] => {
                    drop(self.take(id))
                }
                _ => {}
            }
        }
        forms
    }

    pub fn fail(&mut self, error: &NodeError) {
        let replies = std::mem::take(&mut self.sent).into_values().flat_map(|sent| sent.replies);
        replies.for_each(|reply| drop(reply.send(Err(error.clone()))));
        self.weight = 0;
    }
}

impl Sent {
    /// Those who get no outcome are told that the server is busy.
    pub fn answer(self, Answer { outcomes, told }: Answer) {
        for (reply, outcome) in self.replies.into_iter().zip(outcomes) {
            let _ = reply.send(outcome.map_err(NodeError::from));
        }
        self.errands.into_iter().zip(told).for_each(|(reply, told)| drop(reply.send(told)));
    }
}
