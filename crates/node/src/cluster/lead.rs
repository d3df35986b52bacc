//! The writer's turn: decide its own node's commands and the inbox's together, and commit under
//! the lease. Even a turn that changed nothing asks the database before anything is told, so a
//! writer that has been replaced acknowledges nothing.

use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use onsale_engine::Command;
use onsale_engine::records::encode_versioned;

use onsale_store::{Commit, Consumed, Epoch};

use super::inbox::Waiting;
use super::member::{LONGEST_POLL, Member, SHORTEST_POLL, Setback, spoiled};
use super::parcel::Answer;
use crate::Writer;
use crate::seller::{BATCH_LENGTH, LONGEST_SLEEP};

/// A promised form is decided as of when it was stored, so that a failover does not cost it its
/// draw or its pass. After longer than this, what it wants may have begun.
const LONGEST_BACKDATING_SECONDS: u32 = 600;

impl Member {
    /// False once the node stops.
    pub(super) fn lead(&mut self, writer: &mut Writer, epoch: Epoch) -> Result<bool, Setback> {
        let (handle, shared) = (self.post.handle.clone(), self.post.shared.clone());
        // Promised forms came before anything in the lanes.
        let promised_at = self.inbox.first_promised();
        if promised_at.is_none() && !self.take_work(self.patience(writer)) {
            return Ok(false);
        }
        self.peer.stall.set(true);
        self.begin_round();
        // An append that is bound to fail would cost a reload.
        if handle.database.absence().is_some() {
            self.cluster.lead((&handle.seller, epoch), None, &self.inbox.known(false))?;
        }
        for (errand, reply) in std::mem::take(&mut *self.peer.errands.lock()) {
            let _ = reply.send(errand.run(&shared));
        }

        let (started, parcels) =
            (Instant::now(), self.inbox.take(promised_at, BATCH_LENGTH, &handle));
        let own_jobs = if promised_at.is_none() { self.jobs.len() } else { 0 };
        let contents = || parcels.iter().filter_map(|waiting| waiting.parcel.as_deref());
        contents().for_each(|parcel| shared.clock.never_before(parcel.sent_at));
        let now = shared.clock.now();
        writer.engine.count_holds_from(now);
        let now =
            promised_at.filter(|at| now <= at.plus(LONGEST_BACKDATING_SECONDS)).unwrap_or(now);
        let commands = contents()
            .flat_map(|parcel| &parcel.commands)
            .chain(self.jobs[..own_jobs].iter().map(|job| &job.command));
        // Parcels leave the inbox with a batch, so there has to be one.
        let commands = commands.chain((!parcels.is_empty()).then_some(&Command::KeepTime));
        let (outcomes, batch) =
            writer.decide(now, handle.progress.folded.load(Relaxed), commands).map_err(spoiled)?;

        let mut outcomes = outcomes.into_iter();
        let answer = |waiting: &Waiting| {
            let Some(parcel) = &waiting.parcel else { return Answer::default() };
            let outcomes = outcomes.by_ref().take(parcel.commands.len()).collect();
            Answer {
                outcomes,
                told: parcel.errands.iter().map(|errand| errand.run(&shared)).collect(),
            }
        };
        let answers: Vec<_> = parcels.iter().map(answer).collect();
        let consumed: Vec<_> = parcels.iter().zip(&answers).map(consumed).collect();

        let (commit, committing) =
            (batch.as_ref().map(|batch| Commit { batch, consumed: &consumed }), Instant::now());
        let listed = match (
            self.cluster.lead((&handle.seller, epoch), commit, &self.inbox.known(false)),
            &batch,
        ) {
            (Ok(Some(listed)), _) => listed,
            (Err(error), Some(_)) => {
                *self.peer.failed_commit.lock() = Some(error.to_string());
                self.failed_commits += 1;
                return Err(spoiled(error));
            }
            (Err(error), None) => return Err(error.into()),
            // Nothing has landed, so the jobs can go to the new writer.
            (Ok(None), _) => {
                self.step_down("another node has taken over");
                return if batch.is_some() { Err(Setback::Spoiled(None)) } else { Ok(true) };
            }
        };
        if let Some(batch) = &batch {
            writer.note_commit(batch, committing.elapsed());
            self.failed_commits = 0;
        }
        self.post.publish(writer);
        self.post.tell(writer);

        if !parcels.is_empty() || !self.jobs.is_empty() {
            shared.meters.batch_seconds.observe(started.elapsed().as_secs_f64());
        }
        self.post
            .reply(self.jobs.drain(..own_jobs).collect(), outcomes.map(|outcome| Ok(outcome?)));
        // It may have posted some of them itself, before it took over.
        let own = parcels
            .iter()
            .zip(answers)
            .filter_map(|(waiting, answer)| Some((self.relay.take(waiting.id)?, answer)));
        let own = own.collect();
        self.deliver(own);
        self.inbox.update(listed, &parcels, &handle, &self.peer)?;
        self.round.end(Ok(()), &shared.runtime);
        if !self.inbox.is_empty() || !parcels.is_empty() {
            self.last_parcel = Some(Instant::now());
        }
        Ok(true)
    }

    /// The longer the inbox has been empty, the less often it is looked at.
    fn patience(&self, writer: &Writer) -> Duration {
        if self.inbox.has_ready() {
            return Duration::ZERO;
        }
        let poll = self.last_parcel.map(|at| (at.elapsed() / 4).max(SHORTEST_POLL));
        let poll = poll.filter(|&pause| pause < LONGEST_POLL);
        self.post.until_deadline(writer).min(poll.unwrap_or(LONGEST_SLEEP))
    }
}

fn consumed((waiting, answer): (&Waiting, &Answer)) -> Consumed {
    // Nobody waits for the answer to a parcel that has been promised.
    let answer = if waiting.is_promised { Vec::new() } else { encode_versioned(answer) };
    Consumed { id: waiting.id, was_promised: waiting.is_promised, answer }
}
