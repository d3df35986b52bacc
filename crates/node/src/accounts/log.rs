//! The access log. Each line goes to the store, and to the server's own log.

use std::sync::Arc;

use onsale_store::Tables;
pub use onsale_store::{Access, AccessFilter};
use parking_lot::Mutex;
use tokio::sync::oneshot;

use super::{Accounts, patiently};
use crate::NodeError;
use crate::threads::blocking;

/// While the store does not answer.
const MOST_WAITING: usize = 10_000;

type Written = oneshot::Sender<Result<(), NodeError>>;

/// Lines that come while others are being written share the next sync.
#[derive(Default)]
pub(super) struct Queue {
    waiting: Mutex<Vec<(Access, Written)>>,
    writing: tokio::sync::Mutex<()>,
}

impl Queue {
    async fn write(self: Arc<Queue>, tables: Arc<dyn Tables>) {
        let _turn = self.writing.lock().await;
        let (lines, callers): (Vec<_>, Vec<_>) = self.waiting.lock().drain(..).unzip();
        if lines.is_empty() {
            return;
        }
        let written = blocking(move || Ok(tables.log_access(&lines)?)).await;
        if let Err(error) = &written {
            tracing::warn!(error = error.to_string(), "the access log cannot be written");
        }
        callers.into_iter().for_each(|caller| drop(caller.send(written.clone())));
    }
}

impl Accounts {
    /// Returns once it is on disk.
    pub async fn record(&self, line: Access) -> Result<(), NodeError> {
        let Access { member, action, subject, seller, status, .. } = &line;
        tracing::info!(member, action, subject, seller, status, "staff have acted");
        let (caller, written) = oneshot::channel();
        match self.log.waiting.lock() {
            waiting if waiting.len() >= MOST_WAITING => return Err(NodeError::Busy),
            mut waiting => waiting.push((line, caller)),
        }
        tokio::spawn(self.log.clone().write(self.tables()));
        patiently(async { written.await.unwrap_or(Err(NodeError::Busy)) }).await
    }

    /// Newest first, each with its number.
    pub async fn read_log(&self, filter: AccessFilter) -> Result<Vec<(u64, Access)>, NodeError> {
        let tables = self.tables();
        blocking(move || Ok(tables.read_access(&filter)?)).await
    }
}
