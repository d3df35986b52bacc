//! The server's time, health, metrics, alerts and description.

use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use axum::extract::State;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use onsale_node::Firing;
use serde::Serialize;
use utoipa::ToSchema;

use super::{AppState, blocking};
use crate::problem::Problem;
use crate::staff::Staff;
use crate::wire::{LocalTime, json};

#[derive(Serialize, ToSchema)]
pub(super) struct ServerTime {
    now: LocalTime,
}

/// Tell the server's time
#[utoipa::path(get, path = "/v1/time", tag = "status",
    responses((status = 200, description = "In UTC.", body = ServerTime)))]
pub(super) async fn time(State(app): AppState) -> Response {
    json(StatusCode::OK, &ServerTime { now: LocalTime::utc(app.node.clock().now()) })
}

#[derive(Serialize, ToSchema)]
struct Health {
    /// `ok`, or `shedding` while some requests are refused.
    status: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    cause: Option<String>,
}

/// Check the server's health
///
/// Answers 503 while the server cannot write its own store or is loading a seller again, and once
/// it has been told to stop. A node whose database is away answers 200, since searches go on.
#[utoipa::path(get, path = "/healthz", tag = "status",
    responses((status = 200, description = "It should be sent requests.", body = Health)))]
pub(super) async fn health(State(app): AppState) -> Result<Response, Problem> {
    if app.is_draining.load(Relaxed) {
        return Err(Problem::overloaded("The server is stopping.", Duration::from_secs(1)));
    }
    if let Some(failure) = app.node.failure() {
        return Err(failure.into());
    }
    let cause = app.node.shedding().map(|cause| cause.public_cause());
    let cause = cause.or_else(|| app.load.is_overloaded().then(|| "too many requests".to_owned()));
    Ok(json(
        StatusCode::OK,
        &Health { status: if cause.is_some() { "shedding" } else { "ok" }, cause },
    ))
}

/// Read the metrics
#[utoipa::path(get, path = "/metrics", tag = "staff", security(("staff" = ["sales"])),
    responses((status = 200, description = "For Prometheus.", body = String,
        content_type = "application/openmetrics-text")))]
pub(super) async fn metrics(staff: Staff, State(app): AppState) -> Result<Response, Problem> {
    staff.check_all_sellers()?;
    let text = blocking(|| app.scrape()).await?;
    let content_type = "application/openmetrics-text; version=1.0.0; charset=utf-8";
    Ok(([(header::CONTENT_TYPE, content_type)], text).into_response())
}

#[derive(Serialize, ToSchema)]
struct Alerts {
    alerts: Vec<FiringAlert>,
}

#[derive(Serialize, ToSchema)]
struct FiringAlert {
    #[schema(examples("low_disk"))]
    name: &'static str,
    since: LocalTime,
    /// The cause and the remedy.
    detail: String,
}

/// List the alerts that are firing
#[utoipa::path(get, path = "/v1/alerts", tag = "staff", security(("staff" = ["sales", "finance"])),
    responses((status = 200, description = "None if all is well.", body = Alerts)))]
pub(super) async fn alerts(staff: Staff, State(app): AppState) -> Result<Response, Problem> {
    staff.check_all_sellers()?;
    let alerts = app.node.alerts().into_iter().map(|Firing { alert, since, detail }| FiringAlert {
        name: alert.name(),
        since: LocalTime::utc(since),
        detail,
    });
    Ok(json(StatusCode::OK, &Alerts { alerts: alerts.collect() }))
}

/// Describe the API
#[utoipa::path(get, path = "/openapi.json", tag = "status",
    responses((status = 200, description = "This document.", body = Object)))]
pub(super) async fn openapi(State(app): AppState) -> Response {
    let description = app.description.get().cloned().unwrap_or_default();
    ([(header::CONTENT_TYPE, "application/json")], description).into_response()
}
