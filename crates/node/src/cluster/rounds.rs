//! One wait, shared by all who need a query that starts after they came.

use std::sync::Arc;

use parking_lot::Mutex;
use tokio::runtime::Handle;
use tokio::sync::SetOnce;

use crate::NodeError;

type Ending = Arc<SetOnce<Result<(), NodeError>>>;

#[derive(Default)]
pub(super) struct Rounds(Mutex<Option<Ending>>);

/// Those who came before a query began. Dropping it tells them to try again.
#[derive(Default)]
pub(super) struct Round(Option<Ending>);

impl Rounds {
    /// Joins now. The caller then wakes whoever runs the queries.
    pub fn join(&self) -> impl Future<Output = Result<(), NodeError>> + use<> {
        let ending = self.0.lock().get_or_insert_default().clone();
        async move { ending.wait().await.clone() }
    }

    pub fn is_wanted(&self) -> bool {
        self.0.lock().is_some()
    }

    pub fn begin(&self) -> Round {
        Round(self.0.lock().take())
    }
}

impl Round {
    pub fn waiting(&self) -> usize {
        self.0.as_ref().map_or(0, |ending| Arc::strong_count(ending) - 1)
    }

    /// Crosses to the request threads once for them all.
    pub fn end(&mut self, result: Result<(), NodeError>, runtime: &Handle) {
        if let Some(ending) = self.0.take() {
            runtime.spawn(async move { drop(ending.set(result)) });
        }
    }
}

impl Drop for Round {
    fn drop(&mut self) {
        self.0.take().map(|ending| ending.set(Err(NodeError::Busy)));
    }
}
