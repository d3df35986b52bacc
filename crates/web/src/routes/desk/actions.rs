//! What the desk does for a buyer. Refunds, reissues and shipping have routes of their own.

use axum::body::Body;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::Response;
use onsale_engine::people::check_name;
use onsale_engine::{Action, Service};
use serde::Deserialize;
use utoipa::ToSchema;

use super::act;
use crate::app::App;
use crate::order_view::OrderView;
use crate::problem::Problem;
use crate::routes::holder::ticket_index;
use crate::routes::{AppState, PathId};
use crate::staff::Staff;
use crate::wire::{BodyLimit, json, parse_json};

const LONGEST_SEAT: usize = 64;

async fn answer(app: &App, staff: &Staff, id: &str, action: Action) -> Result<Response, Problem> {
    Ok(json(StatusCode::OK, &OrderView::of(&act(app, staff, id, action).await?)))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Reseating {
    ticket: String,
    /// A seat of the ticket's class. Without it, the best that is free.
    seat: Option<String>,
}

/// Move a ticket to another seat
///
/// It costs nothing. The ticket gets a new code, its buyer is told, and the seat that it leaves
/// goes to the waitlist first. With a named seat, sending it again changes nothing.
#[utoipa::path(post, path = "/v1/desk/orders/{id}/reseat", tag = "desk", request_body = Reseating,
    params(("id" = String, Path, description = "The order's number.")),
    security(("staff" = ["sales", "clerk"])),
    responses((status = 200, description = "The order.", body = OrderView)))]
pub(super) async fn reseat_ticket(
    staff: Staff,
    State(app): AppState,
    PathId(id): PathId,
    body: Body,
) -> Result<Response, Problem> {
    let Reseating { ticket, seat } = parse_json(&BodyLimit::FORM.read(body).await?)?;
    if seat.as_ref().is_some_and(|seat| seat.chars().count() > LONGEST_SEAT) {
        return Err(Problem::invalid(
            "seat",
            format_args!("has at most {LONGEST_SEAT} characters"),
        ));
    }
    let ticket = ticket_index(&act(app, &staff, &id, Action::Look).await?, "ticket", &ticket)?;
    let seat = seat.map(|seat| seat.trim().into());
    answer(app, &staff, &id, Action::Service(Service::Reseat { ticket, seat })).await
}

/// Tell the buyer again how the order stands
///
/// By mail or text, as any message. An order takes five in a day.
#[utoipa::path(post, path = "/v1/desk/orders/{id}/resend", tag = "desk",
    params(("id" = String, Path, description = "The order's number.")),
    security(("staff" = ["sales", "clerk"])),
    responses((status = 200, description = "The order.", body = OrderView)))]
pub(super) async fn resend_message(
    staff: Staff,
    State(app): AppState,
    PathId(id): PathId,
) -> Result<Response, Problem> {
    if !app.node.can_tell(&act(app, &staff, &id, Action::Look).await?) {
        let detail = "The server can send neither mail nor texts to this order's contact.";
        return Err(Problem::new(StatusCode::CONFLICT, "no_way_to_send", detail));
    }
    answer(app, &staff, &id, Action::Service(Service::Resend)).await
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Renaming {
    /// Without it, the contact is meant.
    ticket: Option<String>,
    name: String,
}

/// Correct a name
///
/// The document stays. A contact who had the holder's name gets the new one too.
#[utoipa::path(post, path = "/v1/desk/orders/{id}/rename", tag = "desk", request_body = Renaming,
    params(("id" = String, Path, description = "The order's number.")),
    security(("staff" = ["sales", "clerk"])),
    responses((status = 200, description = "The order.", body = OrderView)))]
pub(super) async fn correct_name(
    staff: Staff,
    State(app): AppState,
    PathId(id): PathId,
    body: Body,
) -> Result<Response, Problem> {
    let Renaming { ticket, name } = parse_json(&BodyLimit::FORM.read(body).await?)?;
    let name = check_name(&name).map_err(|cause| Problem::invalid("name", cause))?;
    let open = act(app, &staff, &id, Action::Look).await?;
    let ticket = ticket.map(|ticket| ticket_index(&open, "ticket", &ticket)).transpose()?;
    if let Some(index) = ticket {
        let actor = crate::routes::orders::actor_of(app, staff.member(), &Action::Look)?;
        open.check_renaming(index.into(), actor)
            .map_err(|cause| Problem::invalid("name", cause))?;
    }
    answer(app, &staff, &id, app.node.renaming(&open, ticket, name)?).await
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Freeing {
    /// One that is on the document.
    ticket: String,
}

/// Free a document that this order has misused
///
/// An order that is not paid for ends whole. Of one that is, that person's tickets are refunded
/// without a fee, which a clerk cannot do. Sending it again changes nothing.
#[utoipa::path(post, path = "/v1/desk/orders/{id}/free-document", tag = "desk", request_body = Freeing,
    params(("id" = String, Path, description = "The order's number.")),
    security(("staff" = ["sales", "clerk"])),
    responses((status = 200, description = "The order.", body = OrderView)))]
pub(super) async fn free_document(
    staff: Staff,
    State(app): AppState,
    PathId(id): PathId,
    body: Body,
) -> Result<Response, Problem> {
    let Freeing { ticket } = parse_json(&BodyLimit::FORM.read(body).await?)?;
    let ticket = ticket_index(&act(app, &staff, &id, Action::Look).await?, "ticket", &ticket)?;
    answer(app, &staff, &id, Action::Service(Service::FreeDocument { ticket })).await
}

/// Take an order's overlap with another seller's journey off the tasks
///
/// The order keeps its tickets and its flag.
#[utoipa::path(post, path = "/v1/desk/orders/{id}/settle-conflict", tag = "desk",
    params(("id" = String, Path, description = "The order's number.")),
    security(("staff" = ["sales"])),
    responses((status = 200, description = "The order.", body = OrderView)))]
pub(super) async fn settle_overlap(
    staff: Staff,
    State(app): AppState,
    PathId(id): PathId,
) -> Result<Response, Problem> {
    answer(app, &staff, &id, Action::Service(Service::SettleConflict)).await
}
