//! Caps on photos, which anybody can upload and which take room for a day or two.

use std::time::Duration;

use onsale_node::NodeError;
use tokio::sync::SemaphorePermit;

use super::{Client, Limit, Rate};
use crate::app::App;
use crate::problem::Problem;

const PER_NETWORK: Rate = Rate::of(300, Duration::from_secs(3600));
/// Each takes a thread and, in a cluster, a connection.
pub(super) const STORED_AT_ONCE: usize = 4;
const LONGEST_QUEUE: Duration = Duration::from_secs(5);

pub(crate) fn count_upload(app: &App, client: Client) -> Result<(), Problem> {
    let Some(network) = client.limited_site() else { return Ok(()) };
    let taken = app.throttles.uploads.take(network, PER_NETWORK, app.node.clock().now_ms());
    taken.map_err(|wait| Problem::rate_limited(Limit::Photos, wait))
}

pub(crate) async fn turn_to_store(app: &App) -> Result<SemaphorePermit<'_>, NodeError> {
    let turn = tokio::time::timeout(LONGEST_QUEUE, app.throttles.storing.acquire()).await;
    turn.ok().and_then(Result::ok).ok_or(NodeError::Busy)
}
