//! Pausing a sale, and releasing what is held back.

use axum::body::Body;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::Response;
use onsale_engine::Release;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{AppState, PathId};
use crate::app::App;
use crate::problem::Problem;
use crate::staff::{Staff, trail};
use crate::wire::{BodyLimit, json, parse_json};

#[derive(Serialize, ToSchema)]
struct Controls {
    id: String,
    /// A run is also paused while its timetable is, and a post while its exam is.
    paused: bool,
}

fn controls(app: &App, id: String) -> Result<Response, Problem> {
    let paused = app.node.seller_of(&id)?.view().inventory.is_paused(&id);
    Ok(json(StatusCode::OK, &Controls { id, paused }))
}

/// Pause a sale
///
/// Forms are then stored and answered 202. Holders can still pay.
#[utoipa::path(post, path = "/v1/offers/{id}/pause", tag = "staff", security(("staff" = ["sales"])),
    params(("id" = String, Path, description = "An event, a timetable, a run or an exam.")),
    responses((status = 200, description = "It is paused.", body = Controls)))]
pub(super) async fn pause(
    staff: Staff,
    State(app): AppState,
    PathId(id): PathId,
) -> Result<Response, Problem> {
    staff.check_offer(&id)?;
    app.node.pause(id.as_str().into(), true).await.map_err(Problem::for_staff)?;
    controls(app, id)
}

/// Resume a sale
///
/// The stored forms are decided before any new one.
#[utoipa::path(post, path = "/v1/offers/{id}/resume", tag = "staff", security(("staff" = ["sales"])),
    params(("id" = String, Path, description = "An event, a timetable, a run or an exam.")),
    responses((status = 200, description = "As it now is.", body = Controls)))]
pub(super) async fn resume(
    staff: Staff,
    State(app): AppState,
    PathId(id): PathId,
) -> Result<Response, Problem> {
    staff.check_offer(&id)?;
    app.node.pause(id.as_str().into(), false).await.map_err(Problem::for_staff)?;
    controls(app, id)
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Releasing {
    class: String,
    /// A wave's id.
    wave: Option<String>,
    /// How many of the reserve are on sale from now on, counting those released before.
    reserve: Option<u32>,
}

/// Release a wave, or some of the reserve
///
/// Sending it again changes nothing.
#[utoipa::path(post, path = "/v1/offers/{id}/release", tag = "staff", security(("staff" = ["sales"])),
    request_body = Releasing, params(("id" = String, Path, description = "An event, a timetable or a run.")),
    responses((status = 200, description = "It is on sale, to those in line first.", body = Controls)))]
pub(super) async fn release(
    staff: Staff,
    State(app): AppState,
    PathId(id): PathId,
    body: Body,
) -> Result<Response, Problem> {
    staff.check_offer(&id)?;
    let Releasing { class, wave, reserve } = parse_json(&BodyLimit::FORM.read(body).await?)?;
    let what = match (wave, reserve) {
        (Some(wave), None) => {
            trail::did(format_args!("class={class} wave={wave}"));
            Release::Wave(wave.into())
        }
        (None, Some(count)) => {
            trail::did(format_args!("class={class} reserve={count}"));
            Release::Reserve(count)
        }
        _ => return Err(Problem::invalid("wave", "give either this or `reserve`")),
    };
    app.node.release(id.as_str().into(), class.into(), what).await.map_err(Problem::for_staff)?;
    controls(app, id)
}
