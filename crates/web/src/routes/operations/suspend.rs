//! Suspending what may not take place, and reinstating it.

use axum::extract::State;
use axum::http::StatusCode;
use axum::response::Response;
use serde::Serialize;
use utoipa::ToSchema;

use crate::app::App;
use crate::problem::Problem;
use crate::routes::{AppState, PathId};
use crate::staff::Staff;
use crate::wire::json;

#[derive(Serialize, ToSchema)]
struct Suspension {
    id: String,
    /// A run is also suspended while its timetable is.
    suspended: bool,
    /// The tickets whose holders this call has told.
    told: u32,
}

async fn set(app: &App, id: String, suspended: bool) -> Result<Response, Problem> {
    let seen_to = app.node.suspend(id.as_str().into(), suspended).await;
    let told = seen_to.map_err(Problem::for_staff)?.told;
    let suspended = app.node.seller_of(&id)?.view().inventory.is_suspended(&id);
    Ok(json(StatusCode::OK, &Suspension { id, suspended, told }))
}

/// Suspend an event or a run
///
/// Nothing is sold. Tickets stay valid, and can be refunded without a fee. The reply waits until
/// every holder has been told. Sending it again changes nothing.
#[utoipa::path(post, path = "/v1/offers/{id}/suspend", tag = "staff", security(("staff" = ["sales"])),
    params(("id" = String, Path, description = "An event, a timetable or a run.")),
    responses((status = 200, description = "It is suspended.", body = Suspension)))]
pub(super) async fn suspend(
    staff: Staff,
    State(app): AppState,
    PathId(id): PathId,
) -> Result<Response, Problem> {
    staff.check_offer(&id)?;
    set(app, id, true).await
}

/// Reinstate what was suspended
///
/// The reply waits until every holder has been told.
#[utoipa::path(post, path = "/v1/offers/{id}/reinstate", tag = "staff", security(("staff" = ["sales"])),
    params(("id" = String, Path, description = "An event, a timetable or a run.")),
    responses((status = 200, description = "As it now is.", body = Suspension)))]
pub(super) async fn reinstate(
    staff: Staff,
    State(app): AppState,
    PathId(id): PathId,
) -> Result<Response, Problem> {
    staff.check_offer(&id)?;
    set(app, id, false).await
}
