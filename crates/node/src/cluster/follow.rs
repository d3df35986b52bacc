//! A follower's turn: pass commands on, replay what is new, and answer what needs no writer.

use std::collections::BTreeMap;
use std::sync::atomic::Ordering::Relaxed;

use onsale_engine::records::decode_versioned;
use onsale_engine::values::Time;
use onsale_engine::{Command, Engine, Form, Outcome, Refusal, resend};
use onsale_store::{Followed, Following, ParcelId};

use super::member::{LONGEST_POLL, Member, SHORTEST_POLL, Setback, spoiled};
use super::parcel::{Answer, Kind};

use crate::Writer;
use crate::seller::LONGEST_SLEEP;

/// Beyond this many parcels in the inbox, each further one waits a little longer to fill up.
const FEW_PARCELS: usize = 8;

impl Member {
    /// False once the node stops.
    pub(super) fn follow(&mut self, writer: &mut Writer) -> Result<bool, Setback> {
        let backlog = (self.relay.awaited().len() + self.inbox.len()).saturating_sub(FEW_PARCELS);
        if backlog > 0 {
            std::thread::sleep((SHORTEST_POLL * backlog as u32).min(LONGEST_POLL));
        }
        let poll =
            self.relay.longest_wait().map(|waited| (waited / 4).clamp(SHORTEST_POLL, LONGEST_POLL));
        if !self.take_work(poll.unwrap_or(LONGEST_SLEEP)) {
            return Ok(false);
        }
        self.begin_round();
        let post = self.pack(&writer.engine);
        self.catch_up(writer, &post)?;

        let reads = std::mem::take(&mut self.jobs);
        let outcomes: Vec<_> =
            reads.iter().map(|job| self.read(&writer.engine, &job.command)).collect();
        self.desk.reply(reads, outcomes.into_iter().map(|outcome| Ok(outcome?)));
        self.round.end(Ok(()), &self.desk.shared.runtime);
        self.desk.handle.progress.steps.fetch_add(1, Relaxed);
        Ok(true)
    }

    /// Leaves in `jobs` only those that can be answered here.
    fn pack(&mut self, engine: &Engine) -> Vec<(ParcelId, Vec<u8>)> {
        let (now, catalog) =
            (self.desk.shared.clock.now(), self.desk.handle.view().inventory.catalog().clone());

        let mut kinds = BTreeMap::from([(Kind::Visits, Vec::new())]);
        for job in std::mem::take(&mut self.jobs) {
            let is_resend = matches!(&job.command, Command::Place(form) if self.desk.handle.is_promised(form.keys.form));
            if is_resend || engine.can_read(&job.command) {
                self.jobs.push(job);
            } else {
                kinds.entry(Kind::of(&job.command, &catalog, now)).or_default().push(job);
            }
        }
        let mut parcels = Vec::new();
        for (kind, jobs) in kinds {
            let errands = if kind == Kind::Visits {
                std::mem::take(&mut *self.peer.errands.lock())
            } else {
                Vec::new()
            };
            // Dropping them tells their senders that the server is busy.
            if !self.relay.is_full(kind, self.silence, self.peer.promised_forms()) {
                parcels.extend(self.relay.pack(kind, jobs, errands, now));
            }
        }
        parcels
    }

    /// After a catch-up.
    fn read(&self, engine: &Engine, command: &Command) -> Result<Outcome, Refusal> {
        match command {
            Command::Place(form) => self.resent(engine, form).unwrap_or(Err(Refusal::TryAgain)),
            other => engine.read(other),
        }
    }

    /// None if no order and no promised form has its id.
    fn resent(&self, engine: &Engine, form: &Form) -> Option<Result<Outcome, Refusal>> {
        engine.read_resend(form).or_else(|| {
            let earlier =
                self.desk.handle.promised_order(form.keys.form, self.desk.shared.clock.now())?;
            Some(resend(&form.keys, &earlier.order).map(|()| Outcome::Order(earlier)))
        })
    }

    /// Posts parcels, and returns once memory has the journal and the inbox as they were at one
    /// moment after the call.
    pub(super) fn catch_up(
        &mut self,
        writer: &mut Writer,
        mut post: &[(ParcelId, Vec<u8>)],
    ) -> Result<(), Setback> {
        loop {
            let promise = self.relay.overdue(self.silence);
            let mut followed = self.exchange(writer, std::mem::take(&mut post), &promise)?;
            if !followed.batches.is_empty() {
                self.desk.publish(writer);
            }
            let is_current = writer.engine.position().sequence == followed.head;
            if is_current {
                let listed = std::mem::take(&mut followed.promised);
                self.inbox.update(listed, &[], &self.desk.handle, &self.peer)?;
            }
            self.settle(&writer.engine, followed);
            if is_current {
                return Ok(());
            }
        }
    }

    pub(super) fn confirm_loaded(&mut self, writer: &mut Writer) -> Result<(), Setback> {
        // Asking for the last batch again makes the database confirm it.
        let (after, seller) = (writer.engine.position().sequence, &self.desk.handle.seller);
        let again = self
            .cluster
            .follow(seller, Following { after: after.saturating_sub(1), ..Following::default() })?;
        if after > 0
            && again.batches.first().map(|b| (b.sequence, onsale_store::checksum_of(b)))
                != writer.last_checksum.map(|sum| (after, sum))
        {
            return Err(Setback::Spoiled(None));
        }
        self.desk.publish_loaded(writer);
        self.inbox.clear(&self.peer);
        self.catch_up(writer, &[])
    }

    fn exchange(
        &mut self,
        writer: &mut Writer,
        post: &[(ParcelId, Vec<u8>)],
        promise: &[ParcelId],
    ) -> Result<Followed, Setback> {
        let (handle, after) = (&self.desk.handle, writer.engine.position().sequence);
        let (awaited, known) = (&self.relay.awaited(), &self.inbox.known(true));
        let followed = self
            .cluster
            .follow(&handle.seller, Following { after, post, promise, awaited, known })?;
        self.silence = followed.silence;
        if followed.checksum != writer.last_checksum || followed.head < after {
            let seller = handle.seller.id.as_str();
            tracing::warn!(
                seller,
                batch = after,
                "the journal no longer has this node's last batch"
            );
            return Err(Setback::Spoiled(None));
        }
        let mut changed = Vec::new();
        for batch in &followed.batches {
            writer
                .follow(batch, |activation| crate::catalogs::stage(handle, activation))
                .map_err(spoiled)?;
            changed.extend(writer.engine.changed());
        }
        // A watcher's look comes through the lanes, and so after the publication.
        handle.watchers.wake(&changed);
        Ok(followed)
    }

    /// Tells those whose parcels have been answered or promised.
    fn settle(&mut self, engine: &Engine, followed: Followed) {
        let mut answered = Vec::new();
        for (id, answer) in &followed.answers {
            answered.extend(
                self.relay
                    .take(*id)
                    .map(|sent| (sent, decode_versioned(answer).unwrap_or_default())),
            );
        }
        let now = self.desk.shared.clock.now();
        for sent in followed
            .promised_now
            .into_iter()
            .filter_map(|id| self.relay.take(id))
            .collect::<Vec<_>>()
        {
            let outcomes = sent.parcel.commands.iter().map(|command| match command {
                Command::Place(form) => self.promise(engine, form, now),
                _ => Ok(Outcome::Many(
                    command.forms().iter().map(|form| self.promise(engine, form, now)).collect(),
                )),
            });
            let outcomes = outcomes.collect();
            answered.push((sent, Answer { outcomes, told: Vec::new() }));
        }
        self.deliver(answered);
    }

    /// What to tell the sender of a form that is now certain to be decided.
    fn promise(&self, engine: &Engine, form: &Form, now: Time) -> Result<Outcome, Refusal> {
        if let Some(resent) = self.resent(engine, form) {
            return resent;
        }
        let preview = self.desk.handle.view().inventory.preview(form, now);
        Ok(Outcome::Placed { order: preview.ok_or(Refusal::UnknownOffer)?.order, place: None })
    }
}
