//! Work that must not run on the request threads.

use std::thread::JoinHandle;

use tokio::sync::oneshot;

use crate::NodeError;

pub(crate) fn spawn(name: &str, work: impl FnOnce() + Send + 'static) -> JoinHandle<()> {
    std::thread::Builder::new().name(name.to_owned()).spawn(work).expect("a thread can be started")
}

pub(crate) async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, NodeError> + Send + 'static,
) -> Result<T, NodeError> {
    tokio::task::spawn_blocking(work).await.unwrap_or(Err(NodeError::Busy))
}

/// For long work. A server that is stopping would wait for it on one of the runtime's threads.
pub(crate) async fn detached<T: Send + 'static>(
    name: &str,
    work: impl FnOnce() -> Result<T, NodeError> + Send + 'static,
) -> Result<T, NodeError> {
    let (sender, result) = oneshot::channel();
    spawn(name, move || drop(sender.send(work())));
    result.await.unwrap_or(Err(NodeError::Busy))
}
