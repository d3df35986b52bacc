//! The route that gives out desks.

use axum::extract::State;
use axum::http::StatusCode;
use axum::response::Response;
use onsale_node::ACTED;
use onsale_node::exams::office::Assignment;
use serde::Serialize;
use utoipa::ToSchema;

use super::office;
use crate::problem::Problem;
use crate::routes::{Administrator, AppState, PathId};
use crate::wire::json;

#[derive(Serialize, ToSchema)]
#[schema(as = DeskAssignment)]
struct Made {
    assigned: usize,
    /// How many had a desk before.
    kept: usize,
    /// How many applications, or the desks drawn for them, changed meanwhile. Call again.
    missed: usize,
    free_desks: usize,
}

/// Assign desks at random
///
/// Each paid application without a desk gets one, and the rooms fill in the catalog's order. If
/// there are `too_few_desks`, nobody gets one.
#[utoipa::path(post, path = "/v1/exams/{id}/desks", tag = "staff", security(("administrator" = [])),
    params(("id" = String, Path, description = "The exam.")),
    responses((status = 200, description = "The counts.", body = Made)))]
pub(super) async fn assign_desks(
    _: Administrator,
    State(app): AppState,
    PathId(id): PathId,
) -> Result<Response, Problem> {
    match office(app, &id).await?.assign_desks().await.map_err(Problem::for_staff)? {
        Assignment::Made { assigned, kept, missed, free } => {
            tracing::info!(action = "assign desks", exam = id.as_str(), assigned, "{ACTED}");
            Ok(json(StatusCode::OK, &Made { assigned, kept, missed, free_desks: free }))
        }
        Assignment::TooFewDesks { applicants, free } => {
            let detail = format!(
                "Applicants without a desk: {applicants}. Free desks: {free}. Nothing was changed; \
                 add rooms or desks to the catalog."
            );
            Err(Problem::new(StatusCode::CONFLICT, "too_few_desks", detail))
        }
    }
}
