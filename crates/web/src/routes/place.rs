//! The route that takes a form.

use axum::body::Body;
use axum::extract::{Extension, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use onsale_engine::Refusal;
use onsale_node::{NodeError, Placed, Sender};

use super::AppState;
use crate::app::App;
use crate::form::FormBody;
use crate::limits::Client;
use crate::order_view::OrderView;
use crate::problem::Problem;
use crate::wire::{BodyLimit, json, parse_json};

/// Place an order
///
/// All attendees get places, or none does. Sending the same form again never makes a second order.
/// A 409 has the code `not_on_sale`, `sold_out`, `person_limit`, `trip_conflict`, `unpaid_limit` or
/// `form_reused`.
#[utoipa::path(post, path = "/v1/orders", tag = "orders", request_body = FormBody, responses(
    (status = 201, description = "The new order, which is on disk.", body = OrderView),
    (status = 200, description = "The order that this form made earlier, as it now stands.", body = OrderView),
))]
pub(crate) async fn place(
    State(app): AppState,
    Extension(client): Extension<Client>,
    body: Body,
) -> Response {
    let answer = decide(app, client, body).await;
    let outcome = match &answer {
        Ok(response) if response.status() == StatusCode::CREATED => "placed",
        Ok(_) => "resent",
        Err(problem) => problem.code(),
    };
    app.forms.get_or_create(&[("outcome", outcome)]).inc();
    answer.into_response()
}

async fn decide(app: &App, client: Client, body: Body) -> Result<Response, Problem> {
    let body = BodyLimit::FORM.read(body).await?;
    let form: FormBody = parse_json(&body)?;
    let form = form.check(app.config.calling_code)?;

    // A network that has probed too much gets no decisions at all. If only its refusals were
    // turned into 429s, those would tell it just as much.
    let (probes, now_ms) = (&app.throttles.personal_refusals, || app.node.clock().now_ms());
    let wait = client.limited().and_then(|network| probes.wait(network, now_ms()));
    let sender = Sender { network: client.network, is_throttled: wait.is_some() };
    match app.node.place(&form, sender).await {
        Ok(Placed { number, order, catalog, is_new }) => {
            let status = if is_new { StatusCode::CREATED } else { StatusCode::OK };
            Ok(json(status, &OrderView::new(number, &order, &form.personal, &catalog)))
        }
        Err(NodeError::Refused(Refusal::Throttled)) => {
            Err(Problem::rate_limited(wait.unwrap_or_default()))
        }
        Err(NodeError::Refused(refusal)) if refusal.is_personal() => {
            client.limited().inspect(|&network| probes.spend(network, now_ms()));
            Err(refusal.into())
        }
        Err(error) => Err(error.into()),
    }
}
