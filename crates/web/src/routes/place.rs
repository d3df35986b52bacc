//! The route that takes a form.

use axum::body::Body;
use axum::extract::{Extension, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use compact_str::CompactString;
use onsale_engine::Refusal;
use onsale_node::{NodeError, Placed, Sender};
use smallvec::SmallVec;

use super::AppState;
use crate::app::App;
use crate::form::FormBody;
use crate::limits::Client;
use crate::order_view::OrderView;
use crate::problem::Problem;
use crate::wire::{BodyLimit, RequestBody, json, parse_json};

/// Place an order
///
/// All attendees get places, or none does. Sending the same form again never makes a second order.
/// A 409 has the code `not_on_sale`, `sold_out`, `person_limit`, `trip_conflict`, `unpaid_limit` or
/// `form_reused`.
#[utoipa::path(post, path = "/v1/orders", tag = "orders", request_body = FormBody, responses(
    (status = 201, description = "The new order, which is on disk.", body = OrderView),
    (status = 200, description = "The order that this form made earlier, as it now stands.", body = OrderView),
))]
pub(super) async fn place(
    State(app): AppState,
    Extension(client): Extension<Client>,
    body: Body,
) -> Response {
    take_form(app, client, body).await
}

pub(crate) async fn take_form(app: &App, client: Client, body: impl RequestBody) -> Response {
    let answer = decide(app, client, body).await;
    let outcome = match &answer {
        Ok(response) if response.status() == StatusCode::CREATED => "placed",
        Ok(_) => "resent",
        Err(problem) => problem.code(),
    };
    app.forms.get_or_create(&[("outcome", outcome)]).inc();
    answer.into_response()
}

async fn decide(app: &App, client: Client, body: impl RequestBody) -> Result<Response, Problem> {
    let body = BodyLimit::FORM.read(body).await?;
    // A network that has probed too much gets no decisions at all. If only its refusals were
    // turned into 429s, those would tell it just as much.
    let attempt = app.throttles.personal_refusals.attempt(client, app.node.clock()).await?;
    let sender = Sender { network: client.network, is_throttled: attempt.wait().is_some() };
    let refused = |error| match error {
        NodeError::Refused(Refusal::Throttled) => {
            Problem::rate_limited(attempt.wait().unwrap_or_default())
        }
        error => error.into(),
    };

    let (placing, names) = {
        let form: FormBody = parse_json(&body)?;
        let form = form.check(app.config.calling_code)?;
        let placing = app.node.place(&form, sender).map_err(refused)?;
        let names =
            form.personal.attendees.iter().map(|attendee| CompactString::from(&*attendee.name));
        (placing, names.collect::<SmallVec<[_; 1]>>())
    };
    // It is part of the connection's buffer, which can then be used again.
    drop(body);
    let placed = placing.await;
    if matches!(&placed, Err(NodeError::Refused(refusal)) if refusal.is_personal()) {
        attempt.fail();
    }
    let Placed { number, order, catalog, is_new } = placed.map_err(refused)?;
    let view = OrderView::new(number, &order, names.iter().map(|name| name.as_str()), &catalog);
    Ok(json(if is_new { StatusCode::CREATED } else { StatusCode::OK }, &view))
}
