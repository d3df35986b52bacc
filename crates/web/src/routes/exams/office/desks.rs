//! The route that gives out desks.

use axum::body::Body;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::Response;
use onsale_engine::values::OrderNumber;
use onsale_node::exams::office::{Assignment, Seating};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::office;
use crate::problem::Problem;
use crate::routes::{AppState, PathId};
use crate::staff::{Staff, trail};
use crate::wire::{BodyLimit, json, parse_optional_json};

#[derive(Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields, default)]
#[schema(as = DeskRequest)]
struct Request {
    /// Move those who sit in these rooms to others, and seat nobody else.
    vacate: Vec<String>,
    /// Seat only this application, in `room`.
    order: Option<String>,
    room: Option<String>,
    /// The default is the room's first free one.
    desk: Option<u16>,
}

impl Request {
    fn check(self) -> Result<Seating, Problem> {
        let Request { vacate, order, room, desk } = self;
        match (order, room, desk) {
            (None, None, None) if vacate.is_empty() => Ok(Seating::Newcomers),
            (None, None, None) => Ok(Seating::Vacate(vacate)),
            _ if !vacate.is_empty() => Err(Problem::invalid("vacate", "give this alone")),
            (None, ..) => Err(Problem::invalid("order", "is required with a room or a desk")),
            (_, None, _) => Err(Problem::invalid("room", "is required with an order")),
            (Some(order), Some(room), desk) => match OrderNumber::parse(&order) {
                Some(order) => Ok(Seating::One { order, room, desk }),
                None => Err(Problem::invalid("order", "is not an order's number")),
            },
        }
    }
}

#[derive(Serialize, ToSchema)]
#[schema(as = DeskAssignment)]
struct Made {
    assigned: usize,
    /// How many keep the desk that they had.
    kept: usize,
    /// How many applications, or the desks drawn for them, changed meanwhile. Call again.
    missed: usize,
    /// Outside the rooms that were vacated.
    free_desks: usize,
    /// The orders of each person who has several desks, by applying in several groups.
    doubles: Vec<Vec<String>>,
}

/// Assign desks
///
/// Without a body, each paid application without a desk gets one at random, and the rooms fill in
/// the catalog's order. If there are `too_few_desks`, nobody gets one.
#[utoipa::path(post, path = "/v1/exams/{id}/desks", tag = "staff", security(("staff" = ["reviewer"])),
    request_body = Option<Request>, params(("id" = String, Path, description = "The exam.")),
    responses((status = 200, description = "The counts.", body = Made)))]
pub(super) async fn assign_desks(
    staff: Staff,
    State(app): AppState,
    PathId(id): PathId,
    body: Body,
) -> Result<Response, Problem> {
    let request: Request = parse_optional_json(&BodyLimit::FORM.read(body).await?)?;
    let seating = request.check()?;
    match office(app, &staff, &id).await?.assign_desks(seating).await.map_err(Problem::for_staff)? {
        Assignment::Made { assigned, kept, missed, free, doubles } => {
            let doubles =
                doubles.iter().map(|own| own.iter().map(ToString::to_string).collect()).collect();
            trail::did(format_args!("assigned={assigned}"));
            Ok(json(StatusCode::OK, &Made { assigned, kept, missed, free_desks: free, doubles }))
        }
        Assignment::TooFewDesks { applicants, free } => {
            let detail = format!(
                "Applicants to seat: {applicants}. Free desks: {free}. Nothing was changed; \
                 add rooms or desks to the catalog."
            );
            Err(Problem::new(StatusCode::CONFLICT, "too_few_desks", detail))
        }
    }
}
