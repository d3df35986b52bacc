//! The thread of one seller's writer: take a batch, commit it, publish, and only then reply.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use onsale_catalog::Directory;
use onsale_engine::Command;
use onsale_engine::stock::Inventory;
use onsale_store::StoreError;

use super::lanes::{GATHERED, Job, Reply};
use super::{SellerHandle, View};
use crate::node::Shared;
use crate::{NodeError, Writer};

/// After a full batch, this many more are given time to gather. Outside a rush nobody waits.
const RUSH_BATCHES: u8 = 16;
/// The longest sleep, so that a jump of the clock is noticed.
const LONGEST_SLEEP: Duration = Duration::from_millis(500);
const RECOVERY_PAUSE: Duration = Duration::from_secs(1);

pub(crate) struct WriterThread {
    handle: Arc<SellerHandle>,
    shared: Arc<Shared>,
}

impl WriterThread {
    /// Recovers the seller and publishes its view. [`WriterThread::run`] takes it from there.
    pub fn recover(
        handle: Arc<SellerHandle>,
        shared: Arc<Shared>,
    ) -> Result<(WriterThread, Writer), StoreError> {
        let thread = WriterThread { handle, shared };
        let writer = thread.load()?;
        Ok((thread, writer))
    }

    fn load(&self) -> Result<Writer, StoreError> {
        let (handle, progress) = (&self.handle, &self.handle.progress);
        let _no_trimming = handle.journal_tail.lock();
        let mut writer = Writer::recover(
            &handle.seller,
            &self.shared.store,
            self.shared.limits,
            self.shared.draw_key,
        )?;
        // A crash can leave a batch that is readable but not yet on disk. A real commit syncs it,
        // and proves that the disk works, before anything from it is shown.
        let time = writer.engine.position().time;
        writer.step(time, 0, [&Command::KeepTime])?;

        let mut inventory = Inventory::default();
        inventory.update(writer.engine.publish());
        let directory = Arc::new(Directory::new(inventory.catalog().clone()));
        let (catalog_version, forms) =
            (writer.engine.catalog_version(), writer.engine.known_forms());
        *handle.view.write() = View { inventory, directory, catalog_version, forms };
        progress.folded.store(writer.loaded_through, Relaxed);
        progress.unfolded_bytes.store(0, Relaxed);
        self.note_progress(&mut writer);
        Ok(writer)
    }

    pub fn run(self, mut writer: Writer) {
        while let Err(error) = self.serve(writer) {
            let Some(recovered) = self.recover_from(error) else { return };
            writer = recovered;
        }
    }

    /// Returns when the lanes are closed, or with the error that spoiled the writer.
    fn serve(&self, mut writer: Writer) -> Result<(), Arc<StoreError>> {
        let (clock, folded) = (&self.shared.clock, &self.handle.progress.folded);
        let mut rush = 0;
        loop {
            let patience = clock.until(writer.engine.next_deadline(folded.load(Relaxed)));
            let Some(jobs) = self.handle.lanes.take(patience.min(LONGEST_SLEEP)) else {
                return Ok(());
            };
            let started = Instant::now();
            rush = if jobs.len() >= GATHERED { RUSH_BATCHES } else { u8::saturating_sub(rush, 1) };
            let commands = jobs.iter().map(|job| &job.command);
            let outcomes = match writer.step(clock.now(), folded.load(Relaxed), commands) {
                Ok(outcomes) => outcomes,
                Err(error) => {
                    let error = Arc::new(error);
                    self.fail(jobs, &error);
                    return Err(error);
                }
            };
            self.publish(&mut writer);
            self.handle.watchers.wake(writer.engine.changed());
            if !jobs.is_empty() {
                self.shared.meters.batch_seconds.observe(started.elapsed().as_secs_f64());
                self.reply(jobs, outcomes.into_iter().map(|outcome| Ok(outcome?)));
            }
            if rush > 0 {
                self.handle.lanes.gather();
            }
        }
    }

    fn publish(&self, writer: &mut Writer) {
        let (update, version) = (writer.engine.publish(), writer.engine.catalog_version());
        let mut view = self.handle.view.write();
        view.inventory.update(update);
        if std::mem::replace(&mut view.catalog_version, version) != version {
            let staged = self.handle.staged.lock().take().filter(|staged| staged.0 == version);
            let build = || Arc::new(Directory::new(view.inventory.catalog().clone()));
            view.directory = staged.map_or_else(build, |(_, directory)| directory);
        }
        drop(view);
        self.note_progress(writer);
    }

    fn note_progress(&self, writer: &mut Writer) {
        let (progress, position) = (&self.handle.progress, writer.engine.position());
        let bytes = std::mem::take(&mut writer.journalled_bytes);
        progress.unfolded_bytes.fetch_add(bytes as i64, Relaxed);
        progress.head.store(position.sequence, Relaxed);
        progress.last_retirement.store(writer.engine.last_retirement(), Relaxed);
        progress.orders_in_memory.store(writer.engine.orders_in_memory(), Relaxed);
        *progress.outbox.lock() = writer.engine.outbox_lengths().collect();
        *progress.first_messages.lock() = writer.engine.first_messages().collect();
        progress.queued_forms.store(writer.engine.queued_forms().into(), Relaxed);
        progress.steps.fetch_add(1, Relaxed);
        self.shared.meters.tell(&self.handle, writer.engine.news());
        if let Some(time) = writer.commit_time.take() {
            self.shared.meters.commit_seconds.observe(time.as_secs_f64());
        }
        self.shared.clock.never_before(position.time);
    }

    /// Crosses to the request threads once for the whole batch.
    fn reply(&self, jobs: Vec<Job>, replies: impl Iterator<Item = Reply> + Send + 'static) {
        self.shared.runtime.spawn(async move {
            for (job, reply) in jobs.into_iter().zip(replies) {
                // A buyer who hung up gets the same answer by sending the form again.
                let _ = job.reply.send(reply);
            }
        });
    }

    fn fail(&self, jobs: Vec<Job>, error: &Arc<StoreError>) {
        let known = self.handle.failure.write().replace(error.clone());
        if known.is_none_or(|known| known.to_string() != error.to_string()) {
            let (seller, error) = (self.handle.seller.id.as_str(), error.to_string());
            tracing::error!(seller, error, "sales are stopped");
        }
        self.reply(jobs, std::iter::repeat(Err(NodeError::Store(error.clone()))));
    }

    /// Reloads until the store works again. None if the node stops first.
    fn recover_from(&self, mut error: Arc<StoreError>) -> Option<Writer> {
        loop {
            let retry_at = Instant::now() + RECOVERY_PAUSE;
            while let Some(pause) = retry_at.checked_duration_since(Instant::now()) {
                self.fail(self.handle.lanes.take(pause)?, &error);
            }
            match self.load() {
                Ok(writer) => {
                    *self.handle.failure.write() = None;
                    self.handle.watchers.wake_all();
                    tracing::info!(seller = self.handle.seller.id.as_str(), "sales go on");
                    return Some(writer);
                }
                Err(again) => error = Arc::new(again),
            }
        }
    }
}
