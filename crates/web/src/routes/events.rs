//! The feed of events, and the webhooks that are sent the same.

use axum::body::Body;
use axum::extract::{RawQuery, State};
use axum::http::StatusCode;
use axum::response::Response;
use onsale_node::{Feed, ReaderStatus};
use onsale_providers::EventBody;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::{AppState, PathId};
use crate::problem::Problem;
use crate::staff::Staff;
use crate::wire::{BodyLimit, json, page_size, parse_optional_json, parse_query};

const PAGE: usize = 100;
const LONGEST_PAGE: usize = 1000;

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct FeedQuery {
    /// Needed where the server has several.
    seller: Option<String>,
    /// The `next` of the page before. 0, the default, starts at the first event.
    after: Option<u64>,
    /// From 1 to 1,000; 100 by default.
    limit: Option<usize>,
}

#[derive(Serialize, ToSchema)]
struct EventPage {
    /// Each has `id`, `type`, `timestamp` and `data`, as a webhook gets them.
    #[schema(value_type = Vec<Object>)]
    events: Vec<EventBody>,
    /// What to send as `after`, now or later.
    next: u64,
    has_more: bool,
}

/// Read what has happened to orders
///
/// A seller's events are numbered from 1 without gaps. All that was answered before the call is in.
#[utoipa::path(get, path = "/v1/events", tag = "staff", security(("staff" = ["sales", "finance"])),
    params(FeedQuery), responses((status = 200, description = "Oldest first.", body = EventPage)))]
pub(super) async fn feed(
    staff: Staff,
    State(app): AppState,
    RawQuery(query): RawQuery,
) -> Result<Response, Problem> {
    let FeedQuery { seller, after, limit } = parse_query(query.as_deref())?;
    let (after, limit) = (after.unwrap_or(0), page_size(limit, PAGE, LONGEST_PAGE)?);
    let seller = staff.choose_seller(seller.as_deref())?;
    let Feed { events, last } =
        app.node.feed(Some(&seller), after, limit).await.map_err(Problem::for_staff)?;
    check_after(after, last)?;
    let next = after + events.len() as u64;
    Ok(json(StatusCode::OK, &EventPage { events, next, has_more: next < last }))
}

/// Waiting for such a number would skip the events up to it unnoticed.
fn check_after(after: u64, last: u64) -> Result<(), Problem> {
    let cause = format!("the last event is {last}; is this number from another seller or store?");
    if after > last { Err(Problem::invalid("after", cause)) } else { Ok(()) }
}

#[derive(Serialize, Deserialize, ToSchema)]
#[schema(as = Destinations)]
pub struct DestinationList {
    /// One for each webhook and seller.
    pub webhooks: Vec<DestinationView>,
    /// `mail`, `sms` and `staff_mail`, where they are set up.
    pub messages: Vec<DestinationView>,
}

#[derive(Serialize, Deserialize, ToSchema)]
#[schema(as = Destination)]
pub struct DestinationView {
    pub name: String,
    pub seller: String,
    /// `working`, `failing`, or `off` once it has answered 410.
    pub state: String,
    /// It is done with the events up to this one, but for those in `retrying`.
    pub after: u64,
    pub retrying: Vec<u64>,
    /// The events that it is not done with, of any type.
    pub backlog: u64,
    pub failure: Option<String>,
    /// How many events kept failing while others were taken.
    pub given_up: u64,
    pub last_given_up: Option<u64>,
}

impl From<ReaderStatus> for DestinationView {
    fn from(ReaderStatus { seller, webhook, cursor, backlog }: ReaderStatus) -> DestinationView {
        let state = match (cursor.is_off, &cursor.failure) {
            (true, _) => "off",
            (false, Some(_)) => "failing",
            (false, None) => "working",
        };
        DestinationView {
            name: webhook.unwrap_or_else(|| cursor.reader.to_string()),
            seller: seller.to_string(),
            state: state.to_owned(),
            after: cursor.after,
            retrying: cursor.owes,
            backlog,
            failure: cursor.failure,
            given_up: cursor.given_up,
            last_given_up: cursor.last_given_up,
        }
    }
}

/// Show how far the webhooks and messages have come
#[utoipa::path(get, path = "/v1/webhooks", tag = "staff", security(("staff" = ["sales"])),
    responses((status = 200, description = "Each is about a second old.", body = DestinationList)))]
pub(super) async fn list(staff: Staff, State(app): AppState) -> Response {
    app.node.try_refresh().await;
    let statuses =
        app.node.reader_statuses().into_iter().filter(|status| staff.may_see(&status.seller));
    let (webhooks, messages): (Vec<_>, _) = statuses.partition(|status| status.webhook.is_some());
    let [webhooks, messages] =
        [webhooks, messages].map(|some| some.into_iter().map(DestinationView::from).collect());
    json(StatusCode::OK, &DestinationList { webhooks, messages })
}

#[derive(Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Replay {
    /// Needed where the webhook has several.
    seller: Option<String>,
    /// It is sent the events after this one. Without it, it goes on from where it is.
    after: Option<u64>,
}

/// Send a webhook its events again
///
/// They keep their ids. This also ends a pause, and turns on a webhook that has answered 410.
#[utoipa::path(post, path = "/v1/webhooks/{name}/replay", tag = "staff", security(("staff" = [])),
    request_body = Option<Replay>, params(("name" = String, Path, description = "As in the configuration.")),
    responses((status = 200, description = "It has been moved.", body = DestinationView)))]
pub(super) async fn replay(
    staff: Staff,
    State(app): AppState,
    PathId(name): PathId,
    body: Body,
) -> Result<Response, Problem> {
    let Replay { seller, after } = parse_optional_json(&BodyLimit::FORM.read(body).await?)?;
    let seller = staff.narrow_to(seller)?;
    let found = app.node.find_webhook(&name, seller.as_deref()).await;
    let webhook = found.map_err(Problem::for_staff)?.ok_or_else(|| {
        let detail = "The seller has no such webhook; see `onsale webhook list`. Mail and texts are not replayed.";
        Problem::new(StatusCode::NOT_FOUND, "unknown_webhook", detail)
    })?;
    check_after(after.unwrap_or(0), webhook.last_event())?;
    let status = app.node.replay(webhook, after).await.map_err(Problem::for_staff)?;
    Ok(json(StatusCode::OK, &DestinationView::from(status)))
}
