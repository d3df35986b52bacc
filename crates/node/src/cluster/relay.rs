//! A follower's commands on their way to the writer, until each has its answer or its promise.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use onsale_engine::Command;
use onsale_engine::records::encode_versioned;
use onsale_engine::values::Time;
use onsale_store::ParcelId;
use tokio::sync::oneshot;

use super::parcel::{Answer, Kind, Parcel};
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

/// Longer than a takeover leaves a form unpromised.
const FAR_BEHIND: Duration = Duration::from_secs(2);
const MOST_AWAITED: usize = 65_536;
/// New forms are refused while so many are promised.
const MOST_PROMISED: usize = 250_000;
const MOST_VISITS: usize = 8192;

pub(super) struct Sent {
    at: Instant,
    pub parcel: Parcel,
    replies: Vec<oneshot::Sender<Reply>>,
    errands: Vec<oneshot::Sender<Told>>,
}

pub(super) struct Relay {
    next_id: ParcelId,
    sent: BTreeMap<ParcelId, Sent>,
    weights: [usize; Kind::COUNT],
}

impl Default for Relay {
    fn default() -> Relay {
        Relay {
            next_id: (random_number() >> 2) as ParcelId,
            sent: BTreeMap::new(),
            weights: [0; Kind::COUNT],
        }
    }
}

impl Relay {
    /// Whether more of this kind would only wait in vain. A writer that is silent is about to be
    /// replaced, and forms are kept for the next; one that is alive and far behind is overloaded.
    pub fn is_full(&self, kind: Kind, silence: Duration, promised: usize) -> bool {
        let mut same = self.sent.values().filter(|sent| sent.parcel.kind == kind);
        let is_behind =
            silence < SILENT && same.next().is_some_and(|sent| sent.at.elapsed() > FAR_BEHIND);
        let most = if kind == Kind::Visits { MOST_VISITS } else { MOST_AWAITED };
        self.weights[kind as usize] >= most
            || is_behind && kind >= Kind::KeyedForms
            || kind.can_be_promised() && promised >= MOST_PROMISED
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
        let parcel = Parcel { sent_at: now, commands, errands, kind };
        let content = encode_versioned(&parcel);
        self.next_id += 1;
        self.weights[kind as usize] += parcel.weight();
        self.sent
            .insert(self.next_id, Sent { at: Instant::now(), parcel, replies, errands: senders });
        Some((self.next_id, content))
    }

    pub fn take(&mut self, id: ParcelId) -> Option<Sent> {
        self.sent
            .remove(&id)
            .inspect(|sent| self.weights[sent.parcel.kind as usize] -= sent.parcel.weight())
    }

    /// Gives up on the calls that have waited too long, and gives the forms that have.
    pub fn overdue(&mut self, silence: Duration) -> Vec<ParcelId> {
        let (mut forms, patience) = (Vec::new(), usize::from(silence < SILENT));
        for id in self.awaited() {
            let sent = &self.sent[&id];
            let (waited, is_form) = (sent.at.elapsed(), sent.parcel.kind.can_be_promised());
            if waited > CALL_WAITS[if is_form { 1 } else { patience }] {
                self.take(id);
            } else if is_form && waited > FORM_WAITS[patience] {
                forms.push(id);
            }
        }
        forms
    }

    pub fn fail(&mut self, error: &NodeError) {
        let replies = std::mem::take(&mut self.sent).into_values().flat_map(|sent| sent.replies);
        replies.for_each(|reply| drop(reply.send(Err(error.clone()))));
        self.weights = [0; Kind::COUNT];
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn forms_are_shed_behind_a_slow_writer_and_kept_for_a_silent_one_while_calls_go_on() {
        let mut relay = Relay::default();
        for kind in [Kind::Forms, Kind::Calls] {
            let job = Job { command: Command::KeepTime, reply: oneshot::channel().0 };
            relay.pack(kind, vec![job], Vec::new(), Time(0)).unwrap();
        }
        relay
            .sent
            .values_mut()
            .for_each(|sent| sent.at = Instant::now() + Duration::from_secs(3600));
        assert!(!relay.is_full(Kind::Forms, Duration::ZERO, 0));

        relay.sent.values_mut().for_each(|sent| sent.at = Instant::now() - 2 * FAR_BEHIND);
        assert!(relay.is_full(Kind::Forms, Duration::ZERO, 0));
        assert!(!relay.is_full(Kind::Forms, SILENT, 0));
        assert!(!relay.is_full(Kind::Calls, Duration::ZERO, 0));

        relay.take(relay.awaited()[0]).unwrap();
        assert!(!relay.is_full(Kind::Forms, Duration::ZERO, 0));
    }

    #[test]
    fn at_the_cap_on_promises_only_forms_are_refused() {
        let full = |promised| {
            [Kind::Calls, Kind::KeyedForms, Kind::Forms]
                .map(|kind| Relay::default().is_full(kind, SILENT, promised))
        };
        assert_eq!(full(249_999), [false, false, false]);
        assert_eq!(full(250_000), [false, true, true]);
    }
}
