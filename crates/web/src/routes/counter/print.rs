//! Paper tickets, for whoever shows their document.

use axum::body::Body;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::Response;
use onsale_engine::records::TicketState;
use onsale_engine::{Action, Actor};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::problem::Problem;
use crate::routes::gate::IssuedTickets;
use crate::routes::{AppState, PathId};
use crate::staff::{Staff, trail};
use crate::wire::{BodyLimit, json, parse_json};

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Shown {
    /// The numbers of the documents that the clerk has seen. For a ticket that names no document,
    /// the order's phone, e-mail address or QQ number.
    documents: Vec<String>,
}

#[derive(Serialize, ToSchema)]
struct Printout<'a> {
    #[serde(flatten)]
    issued: IssuedTickets<'a>,
    /// For each ticket: how often it has been printed, this time included.
    prints: Vec<u16>,
}

/// Print tickets on sight of their documents
///
/// Each call counts as a print, and the access log marks a reprint.
#[utoipa::path(post, path = "/v1/orders/{id}/print", tag = "counter", request_body = Shown,
    security(("staff" = ["clerk"])),
    params(("id" = String, Path, description = "The order's number.")),
    responses((status = 200, description = "The valid tickets of those people.", body = Printout)))]
pub(super) async fn print_tickets(
    staff: Staff,
    State(app): AppState,
    PathId(id): PathId,
    body: Body,
) -> Result<Response, Problem> {
    let Shown { documents } = parse_json(&BodyLimit::FORM.read(body).await?)?;
    let number = staff.find_order(&id).await?;
    let open = app.node.act_on(number, Actor::Staff, Action::Look).await?;
    let is_theirs = |&index: &usize| {
        open.order.tickets[index].state == TicketState::Valid
            && documents.iter().any(|shown| open.is_holder(index, shown, app.config.calling_code))
    };
    let theirs: Vec<_> = (0..open.order.tickets.len()).filter(is_theirs).collect();
    if theirs.is_empty() {
        let detail = "This order has no valid ticket for that document.";
        return Err(Problem::new(StatusCode::CONFLICT, "no_ticket", detail).about("documents"));
    }
    staff.saw(&number.to_string()).await?;
    let action = Action::Print(theirs.iter().map(|&index| index as u8).collect());
    let open = app.node.act_on(number, Actor::Staff, action).await?;

    let (mut issued, mut prints) = (IssuedTickets::of(&app.node, &open), Vec::new());
    issued.tickets.retain(|issued| {
        let index = theirs.iter().find(|&&index| *issued.ticket.ticket == *number.ticket(index));
        prints.extend(index.and_then(|&index| open.order.tickets[index].extra().prints));
        index.is_some()
    });
    if prints.iter().any(|&count| count > 1) {
        trail::did("reprint");
    }
    Ok(json(StatusCode::OK, &Printout { issued, prints }))
}
