//! Starts and moves the clock of test mode. A cluster has one, in its first database.

use onsale_engine::values::Time;
use onsale_engine::{Command, Outcome};
use onsale_store::StoreError;

use crate::shared::Shared;
use crate::threads::blocking;
use crate::{Node, NodeError};

impl Shared {
    pub fn start_test_clock(&self, asked: Option<Time>) -> Result<(), StoreError> {
        let floor = self.clock.floor();
        if asked.is_some_and(|asked| asked.plus(1) < floor) {
            tracing::warn!(time = %floor, "the clock starts at the last time that this store has seen");
        }
        match &self.databases[0].outpost {
            Some(outpost) => {
                outpost.cluster.start_test_clock(asked.map(|at| at.0 * 1000), floor.0 * 1000)?
            }
            None => self.clock.start_at(asked.unwrap_or(self.clock.now()).max(floor)),
        }
        Ok(())
    }
}

impl Node {
    /// Moves the test clock, and returns when all that fell due is done.
    pub async fn advance_clock(&self, seconds: u32) -> Result<(), NodeError> {
        match self.shared.databases[0].store.cluster.clone() {
            Some(cluster) => {
                blocking(move || Ok(cluster.advance_test_clock(i64::from(seconds) * 1000)?))
                    .await?;
                self.refresh().await?;
            }
            None => self.shared.clock.advance(seconds),
        }
        self.do_what_is_due().await?;
        // A draw that cannot reach drand goes on waiting.
        let _ = self.fetch_beacons(|_| true).await;
        self.do_what_is_due().await
    }

    async fn do_what_is_due(&self) -> Result<(), NodeError> {
        for handle in self.sellers() {
            loop {
                match handle.call(Command::KeepTime).await? {
                    Outcome::Time { work_is_due: false, .. } => break,
                    Outcome::Time { waits_for_tables: true, .. } => handle.await_tables().await?,
                    _ => {}
                }
            }
            self.settle_test_refunds(&handle).await;
        }
        Ok(())
    }
}
