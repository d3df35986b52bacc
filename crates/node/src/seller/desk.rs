//! What a seller's thread does on any store: load, publish, and reply.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use onsale_catalog::Directory;
use onsale_engine::stock::Inventory;
use onsale_store::StoreError;

use super::lanes::{Job, Reply};
use super::{SellerHandle, View};
use crate::shared::Shared;
use crate::{NodeError, Writer};

/// The longest sleep, so that a jump of the clock is noticed.
pub(crate) const LONGEST_SLEEP: Duration = Duration::from_millis(500);

pub(crate) struct Desk {
    pub handle: Arc<SellerHandle>,
    pub shared: Arc<Shared>,
}

impl Desk {
    pub fn load(&self) -> Result<Writer, StoreError> {
        let (handle, shared) = (&self.handle, &self.shared);
        let _no_trimming = handle.journal_tail.lock();
        let writer = Writer::recover(
            &handle.seller,
            &handle.database.store,
            shared.limits,
            shared.draw_key,
        )?;
        handle.progress.start_from(writer.loaded_through);
        Ok(writer)
    }

    pub fn publish_loaded(&self, writer: &mut Writer) {
        let (mut inventory, engine) = (Inventory::default(), &mut writer.engine);
        inventory.update(engine.publish());
        let directory = Arc::new(Directory::new(inventory.catalog().clone()));
        let (catalog_version, sequence) = (engine.catalog_version(), engine.position().sequence);
        let (forms, people) = (engine.known_forms(), engine.known_people());
        *self.handle.view.write() =
            View { inventory, directory, catalog_version, sequence, forms, people };
        self.note_progress(writer);
        // Any order may differ from what was last told.
        self.handle.watchers.wake_all();
    }

    pub fn publish(&self, writer: &mut Writer) {
        let (update, version) = (writer.engine.publish(), writer.engine.catalog_version());
        let mut view = self.handle.view.write();
        view.inventory.update(update);
        view.sequence = writer.engine.position().sequence;
        if std::mem::replace(&mut view.catalog_version, version) != version {
            let catalog = view.inventory.catalog();
            let staged =
                self.handle.staged.lock().take_if(|staged| Arc::ptr_eq(&staged.catalog, catalog));
            view.directory = staged.map_or_else(
                || Arc::new(Directory::new(catalog.clone())),
                |staged| staged.directory,
            );
        }
        drop(view);
        self.note_progress(writer);
    }

    fn note_progress(&self, writer: &mut Writer) {
        let (progress, position) = (&self.handle.progress, writer.engine.position());
        progress.note_journalled(position.sequence, std::mem::take(&mut writer.journalled_bytes));
        progress.last_retirement.store(writer.engine.last_retirement(), Relaxed);
        progress.orders_in_memory.store(writer.engine.orders_in_memory(), Relaxed);
        progress
            .has_retired
            .store(writer.engine.orders_in_memory() < position.last_serial.0, Relaxed);
        progress.note_outbox(writer.engine.outbox_lengths());
        *progress.first_messages.lock() = writer.engine.first_messages().collect();
        progress.last_event.store(writer.engine.last_event(), Relaxed);
        progress.queued_forms.store(writer.engine.queued_forms().into(), Relaxed);
        self.shared.travellers.add(writer.engine.take_travellers());
        self.shared.clock.never_before(position.time);
    }

    /// Tells watchers and meters of a step that this node has decided and published.
    pub fn tell(&self, writer: &mut Writer) {
        self.handle.watchers.wake(writer.engine.changed());
        self.handle.progress.steps.fetch_add(1, Relaxed);
        self.shared.meters.tell(&self.handle, writer.engine.news());
        if let Some(time) = writer.commit_time.take() {
            self.shared.meters.commit_seconds.observe(time.as_secs_f64());
        }
    }

    /// How long the writer may sleep if no command comes.
    pub fn until_deadline(&self, writer: &Writer) -> Duration {
        let deadline = writer.engine.next_deadline(self.handle.progress.folded.load(Relaxed));
        self.shared.clock.until(deadline).min(LONGEST_SLEEP)
    }

    /// Crosses to the request threads once for the whole batch.
    pub fn reply(&self, jobs: Vec<Job>, replies: impl Iterator<Item = Reply> + Send + 'static) {
        if jobs.is_empty() {
            return;
        }
        self.shared.runtime.spawn(async move {
            for (job, reply) in jobs.into_iter().zip(replies) {
                // A buyer who hung up gets the same answer by sending the form again.
                let _ = job.reply.send(reply);
            }
        });
    }

    pub fn fail(&self, jobs: Vec<Job>, error: &Arc<StoreError>) {
        let known = self.handle.failure.write().replace(error.clone());
        if known.is_none_or(|known| known.to_string() != error.to_string()) {
            let (seller, error) = (self.handle.seller.id.as_str(), error.to_string());
            tracing::error!(seller, error, "sales are stopped");
        }
        self.reply(jobs, std::iter::repeat(Err(NodeError::Store(error.clone()))));
    }

    /// Fails whatever is in the lanes meanwhile. False if the node stops first.
    pub fn refuse_for(&self, time: Duration, error: &Arc<StoreError>) -> bool {
        let until = Instant::now() + time;
        while let Some(pause) = until.checked_duration_since(Instant::now()) {
            let Some(jobs) = self.handle.lanes.take(pause) else { return false };
            self.fail(jobs, error);
        }
        true
    }

    pub fn go_on(&self) {
        if self.handle.failure.write().take().is_some() {
            self.handle.watchers.wake_all();
            tracing::info!(seller = self.handle.seller.id.as_str(), "sales go on");
        }
    }
}
