//! The thread of one seller on an embedded store: take a batch, commit it, publish, and only then reply.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use onsale_engine::Command;
use onsale_store::StoreError;

use super::{Desk, Rush};
use crate::Writer;

const RECOVERY_PAUSE: Duration = Duration::from_secs(1);

pub(crate) struct Alone(pub Desk);

impl Alone {
    pub fn load(&self) -> Result<Writer, StoreError> {
        let mut writer = self.0.load()?;
        // A crash can leave a batch that is readable but not yet on disk. A real commit syncs it,
        // and proves that the disk works, before anything from it is shown.
        writer.step(writer.engine.position().time, 0, [&Command::KeepTime])?;
        self.0.publish_loaded(&mut writer);
        self.0.tell(&mut writer);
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
        let (desk @ Desk { handle, shared }, mut rush) = (&self.0, Rush::default());
        while let Some(jobs) = handle.lanes.take(desk.until_deadline(&writer)) {
            let (started, commands) = (Instant::now(), jobs.iter().map(|job| &job.command));
            rush.note(jobs.len());
            let outcomes = match writer.step(
                shared.clock.now(),
                handle.progress.folded.load(Relaxed),
                commands,
            ) {
                Ok(outcomes) => outcomes,
                Err(error) => {
                    let error = Arc::new(error);
                    desk.fail(jobs, &error);
                    return Err(error);
                }
            };
            desk.publish(&mut writer);
            desk.tell(&mut writer);
            if !jobs.is_empty() {
                shared.meters.time_batch(handle, started.elapsed());
            }
            desk.reply(jobs, outcomes.into_iter().map(|outcome| Ok(outcome?)));
            rush.gather(&handle.lanes);
        }
        Ok(())
    }

    /// Reloads until the store works again. None if the node stops first.
    fn recover_from(&self, mut error: Arc<StoreError>) -> Option<Writer> {
        while self.0.refuse_for(RECOVERY_PAUSE, &error) {
            match self.load() {
                Ok(writer) => {
                    self.0.go_on();
                    return Some(writer);
                }
                Err(again) => error = Arc::new(again),
            }
        }
        None
    }
}
