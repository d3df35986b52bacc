//! The writer's turn: decide its own node's commands and the inbox's together, and commit under
//! the lease. Even a turn that changed nothing asks the database before anything is told, so a
//! writer that has been replaced acknowledges nothing.

use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use onsale_engine::records::{Batch, encode_versioned};
use onsale_engine::values::Time;
use onsale_engine::{Command, Outcome, Refusal};

use onsale_store::{Commit, Consumed, Epoch, Listed, StoreError};

use super::inbox::Waiting;
use super::member::{LONGEST_POLL, Member, SHORTEST_POLL, Setback, spoiled};
use super::parcel::Answer;
use crate::Writer;
use crate::seller::{BATCH_LENGTH, Desk, LONGEST_SLEEP};

/// A promised form is decided as of when it was stored, so that a failover does not cost it its
/// draw or its pass. After longer than this, what it wants may have begun.
const LONGEST_BACKDATING_SECONDS: u32 = 600;

/// Followers may have promised forms after a silence not much longer than this.
const FRESH_LISTING: Duration = Duration::from_millis(700);

/// What one turn has decided, and may tell once it is committed.
struct Decided {
    parcels: Vec<Waiting>,
    answers: Vec<Answer>,
    /// For the first so many of the member's jobs.
    outcomes: Vec<Result<Outcome, Refusal>>,
    batch: Option<Batch>,
}

impl Member {
    /// False once the node stops.
    pub(super) fn lead(&mut self, writer: &mut Writer, epoch: Epoch) -> Result<bool, Setback> {
        if self.inbox.first_promised().is_some() {
            // Promised forms came before those in the lanes. Holders do not wait for either.
            self.jobs.extend(self.desk.handle.lanes.take_holders());
            self.peer.stall.set(true);
        } else if !self.take_work(self.patience(writer)) {
            return Ok(false);
        }
        self.begin_round();
        let (started, now) = (Instant::now(), self.desk.shared.clock.now());
        // Time must not move on past forms that were promised meanwhile. And an append to a database
        // that is away would cost a reload.
        if self.listed_at.is_none_or(|at| at.elapsed() > FRESH_LISTING)
            || self.desk.handle.database.absence().is_some()
        {
            let Some(listed) = self.commit(epoch, None)? else { return Ok(true) };
            self.inbox.update(listed, &[], &self.desk.handle, &self.peer)?;
        }

        let decided = self.decide(writer, now).map_err(spoiled)?;
        let consumed: Vec<_> = decided.parcels.iter().zip(&decided.answers).map(consumed).collect();
        let (batch, committing) = (decided.batch.as_ref(), Instant::now());
        match (self.commit(epoch, batch.map(|batch| Commit { batch, consumed: &consumed })), batch)
        {
            (Ok(Some(listed)), _) => {
                if let Some(batch) = batch {
                    writer.note_commit(batch, committing.elapsed());
                    self.failed_commits = 0;
                }
                self.desk.publish(writer);
                self.desk.tell(writer);
                self.answer(decided, listed, started)?;
                Ok(true)
            }
            // Nothing has landed, so the jobs can go to the new writer.
            (Ok(None), None) => Ok(true),
            (Ok(None), Some(_)) => Err(Setback::Spoiled(None)),
            (Err(error), None) => Err(error.into()),
            (Err(error), Some(_)) => {
                *self.peer.failed_commit.lock() = Some(error.to_string());
                self.failed_commits += 1;
                Err(spoiled(error))
            }
        }
    }

    /// Gives the inbox, unless the lease is lost.
    fn commit(
        &mut self,
        epoch: Epoch,
        commit: Option<Commit>,
    ) -> Result<Option<Vec<Listed>>, StoreError> {
        let asked = Instant::now();
        let listed = self.cluster.lead(
            (&self.desk.handle.seller, epoch),
            commit,
            &self.inbox.known(false),
        )?;
        self.listed_at = Some(asked);
        if listed.is_none() {
            self.step_down("another node has taken over");
        }
        Ok(listed)
    }

    fn decide(&mut self, writer: &mut Writer, now: Time) -> Result<Decided, StoreError> {
        let (Desk { handle, shared }, promised_at) = (&self.desk, self.inbox.first_promised());
        for (errand, reply) in std::mem::take(&mut *self.peer.errands.lock()) {
            let _ = reply.send(errand.run(shared));
        }
        let parcels = self.inbox.take(promised_at, BATCH_LENGTH, handle);
        let contents = || parcels.iter().filter_map(|waiting| waiting.parcel.as_deref());
        let mut jobs = self.jobs.len();
        if promised_at.is_some() {
            self.jobs.sort_by_key(|job| !job.command.forms().is_empty());
            jobs = self.jobs.partition_point(|job| job.command.forms().is_empty());
        }
        let now = contents().map(|parcel| parcel.sent_at).fold(now, Time::max);
        writer.engine.count_holds_from(now);
        let now =
            promised_at.filter(|at| now <= at.plus(LONGEST_BACKDATING_SECONDS)).unwrap_or(now);

        let own = self.jobs[..jobs].iter().map(|job| &job.command);
        // Parcels leave the inbox with a batch, so there has to be one.
        let keep_time = (!parcels.is_empty()).then_some(&Command::KeepTime);
        let commands = contents().flat_map(|parcel| &parcel.commands).chain(own).chain(keep_time);
        let (outcomes, batch) =
            writer.decide(now, handle.progress.folded.load(Relaxed), commands)?;

        let mut outcomes = outcomes.into_iter();
        let answer = |waiting: &Waiting| {
            let Some(parcel) = &waiting.parcel else { return Answer::default() };
            let outcomes = outcomes.by_ref().take(parcel.commands.len()).collect();
            Answer {
                outcomes,
                told: parcel.errands.iter().map(|errand| errand.run(shared)).collect(),
            }
        };
        let answers = parcels.iter().map(answer).collect();
        Ok(Decided { parcels, answers, outcomes: outcomes.take(jobs).collect(), batch })
    }

    fn answer(
        &mut self,
        Decided { parcels, answers, outcomes, .. }: Decided,
        listed: Vec<Listed>,
        started: Instant,
    ) -> Result<(), StoreError> {
        if !parcels.is_empty() || !outcomes.is_empty() {
            self.desk.shared.meters.time_batch(&self.desk.handle, started.elapsed());
        }
        let later = self.jobs.split_off(outcomes.len());
        let jobs = std::mem::replace(&mut self.jobs, later);
        self.desk.reply(jobs, outcomes.into_iter().map(|outcome| Ok(outcome?)));
        // It may have posted some of them itself, before it took over.
        let own = parcels
            .iter()
            .zip(answers)
            .filter_map(|(waiting, answer)| Some((self.relay.take(waiting.id)?, answer)));
        let own = own.collect();
        self.deliver(own);
        self.inbox.update(listed, &parcels, &self.desk.handle, &self.peer)?;
        self.round.end(Ok(()), &self.desk.shared.runtime);
        if !self.inbox.is_empty() || !parcels.is_empty() {
            self.last_parcel = Some(Instant::now());
        }
        Ok(())
    }

    /// The longer the inbox has been empty, the less often it is looked at.
    fn patience(&self, writer: &Writer) -> Duration {
        if self.inbox.has_ready() {
            return Duration::ZERO;
        }
        let poll = self.last_parcel.map(|at| (at.elapsed() / 4).max(SHORTEST_POLL));
        let poll = poll.filter(|&pause| pause < LONGEST_POLL);
        self.desk.until_deadline(writer).min(poll.unwrap_or(LONGEST_SLEEP))
    }
}

fn consumed((waiting, answer): (&Waiting, &Answer)) -> Consumed {
    // Nobody waits for the answer to a parcel that has been promised.
    let answer = if waiting.is_promised { Vec::new() } else { encode_versioned(answer) };
    Consumed { id: waiting.id, was_promised: waiting.is_promised, answer }
}
