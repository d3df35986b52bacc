//! The figures that the console plots.

use std::collections::BTreeMap;

use axum::extract::State;
use axum::http::Uri;
use axum::response::Response;
use onsale_node::{Firing, Scope};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::counted;
use super::subject::{FiguresView, Look};
use crate::problem::Problem;
use crate::routes::AppState;
use crate::staff::Staff;
use crate::wire::{LocalTime, parse_query};

type ByOutcome = BTreeMap<&'static str, u64>;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
struct Wanted {
    seller: Option<String>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = Live)]
struct Pulse {
    /// Of all that the seller has and that is not over. Every node has the same.
    figures: FiguresView,
    node: NodeView,
}

/// What the node that answers has done for the seller since it started.
#[derive(Serialize, ToSchema)]
#[schema(as = LiveNode)]
struct NodeView {
    name: String,
    clustered: bool,
    /// Only the seller's writer counts `stored_forms`, `payments` and `batches`.
    writer: bool,
    /// It rises steadily, whatever the clock does. Take rates by it.
    uptime_ms: u64,
    /// As they were answered: `placed`, `queued`, `resent` or the code of the refusal.
    forms: ByOutcome,
    /// Those that were refused before their seller was known. Empty for one seller's staff.
    forms_of_no_seller: ByOutcome,
    /// As they were decided, when their turn came.
    stored_forms: ByOutcome,
    payments: ByOutcome,
    /// How long it took to decide and commit them.
    batches: Vec<Bucket>,
    alerts: Vec<AlertView>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = LiveBucket)]
struct Bucket {
    up_to_seconds: f64,
    /// Without those of the buckets before.
    count: u64,
}

#[derive(Serialize, ToSchema)]
#[schema(as = LiveAlert)]
struct AlertView {
    name: &'static str,
    since: LocalTime,
    /// Empty if it concerns the whole server, and the caller works for one seller.
    detail: String,
}

/// Show how a seller's sales are going
#[utoipa::path(get, path = "/v1/live", tag = "staff", security(("staff" = ["sales", "finance"])), params(Wanted),
    responses((status = 200, description = "It can be polled every second.", body = Pulse)))]
pub(super) async fn pulse(
    staff: Staff,
    State(app): AppState,
    uri: Uri,
) -> Result<Response, Problem> {
    let Wanted { seller } = parse_query(uri.query())?;
    let look = Look::new(app, &staff, None, seller.as_deref())?;
    let (work, sees_all) = (app.node.work_for(&look.seller), staff.seller().is_none());
    let alerts = if sees_all { app.node.alerts() } else { app.node.alerts_of(&look.seller) };
    let alert = |Firing { alert, since, detail }| AlertView {
        name: alert.name(),
        since: LocalTime::utc(since),
        detail,
    };
    let bucket = |(up_to_seconds, count)| Bucket { up_to_seconds, count };
    let node = NodeView {
        name: app.node.cluster_status().node,
        clustered: app.node.is_clustered(),
        writer: work.is_writer,
        uptime_ms: app.load.now_ms(),
        forms: app.forms.of(Some(look.seller.seller.code)).into_iter().collect(),
        forms_of_no_seller: app.forms.of(None).into_iter().filter(|_| sees_all).collect(),
        stored_forms: work.stored_forms.into_iter().collect(),
        payments: work.payments.into_iter().collect(),
        batches: work.batches.into_iter().map(bucket).collect(),
        alerts: alerts.into_iter().map(alert).collect(),
    };
    let figures = move || look.seller.figures(Scope::Seller(&look.catalog), look.now).into();
    counted(move || Ok(Pulse { figures: figures(), node })).await
}
