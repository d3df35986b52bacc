//! What an order's holder has to choose from. Offers tell the same, but a rush sheds those reads.

use axum::http::StatusCode;
use axum::response::Response;
use onsale_engine::Action;
use onsale_engine::records::TicketState;
use serde::Serialize;
use utoipa::ToSchema;

use super::holder::Holder;
use crate::problem::Problem;
use crate::wire::{LocalTime, json};

const MOST_EVENTS: usize = 200;

#[derive(Serialize, ToSchema)]
struct Choices<'a> {
    /// The ways in which the public can pay for it.
    methods: Vec<&'a str>,
    /// The next 200 in the `change_group` of its tickets.
    events: Vec<GroupEvent<'a>>,
}

#[derive(Serialize, ToSchema)]
struct GroupEvent<'a> {
    offer: &'a str,
    name: &'a str,
    starts: LocalTime,
}

/// An order's ways to pay, and other dates
///
/// Only a quote says whether its tickets can be changed to one of these events.
#[utoipa::path(get, path = "/v1/orders/{id}/choices", tag = "orders",
    params(("id" = String, Path, description = "The order's number or its `form_id`.")),
    responses((status = 200, description = "The choices.", body = Choices)))]
pub(super) async fn choices(holder: Holder) -> Result<Response, Problem> {
    let (app, open) = (holder.app, holder.open(Action::Look).await?);
    let (tickets, now) = (&open.order.tickets, app.node.clock().now());
    let valid = tickets.iter().find(|ticket| ticket.state == TicketState::Valid);
    let terms = valid.and_then(|ticket| open.catalog.terms_of(&ticket.offer));
    let group = terms.and_then(|terms| terms.money.change_group.as_ref());
    let events = open.catalog.events().iter().filter(|event| {
        group.is_some() && event.terms.money.change_group.as_ref() == group && now < event.starts
    });
    let mut events: Vec<_> = events.collect();
    events.sort_by_key(|event| event.starts);
    let events = events.into_iter().take(MOST_EVENTS).map(|event| GroupEvent {
        offer: &event.id,
        name: &event.name,
        starts: LocalTime::at(event.starts, &event.zone),
    });
    let methods = app.node.methods(&tickets[0].offer).iter().map(|method| method.name()).collect();
    Ok(json(StatusCode::OK, &Choices { methods, events: events.collect() }))
}
