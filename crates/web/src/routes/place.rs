//! The route that takes a form.

use std::time::Duration;

use axum::body::Body;
use axum::extract::{Extension, State};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use onsale_engine::records::{Channel, Status};
use onsale_engine::values::KeyedHash;
use onsale_engine::{Denial, Refusal};
use onsale_node::{CheckedForm, Key, NodeError, Placed, Sender, Unplaced};

use super::AppState;
use crate::app::App;
use crate::form::{Echo, FormBody};
use crate::limits::{Client, Limit, QUIZ_TRIES, check_pace};
use crate::problem::Problem;
use crate::wire::{BodyLimit, RequestBody, json, parse_json};

/// Place an order
///
/// All attendees get places, or none does. Sending the same form again never makes a second order.
/// A 409 has the code `not_on_sale`, `sold_out`, `person_limit`, `trip_conflict`, `phone_limit`,
/// `unpaid_limit` or `form_reused`. A 403 names something that the offer `needs`. Institutions and
/// clerks send their key as `Authorization: Bearer KEY`.
#[utoipa::path(post, path = "/v1/orders", tag = "orders", request_body = FormBody, responses(
    (status = 201, description = "The new order, which is on disk.", body = crate::order_view::OrderView),
    (status = 202, description = "The form is on disk, and is decided later: `queued`.", body = crate::order_view::OrderView),
    (status = 200, description = "The order that this form made earlier, as it now stands.", body = crate::order_view::OrderView),
))]
pub(super) async fn place(
    State(app): AppState,
    Extension(client): Extension<Client>,
    headers: HeaderMap,
    body: Body,
) -> Response {
    take_form(app, client, app.key(&headers), false, body).await
}

pub(crate) async fn take_form(
    app: &App,
    client: Client,
    key: Result<Option<Box<Key>>, Problem>,
    is_shed: bool,
    body: impl RequestBody,
) -> Response {
    let sender = key.map(|key| {
        let channel = if client.limited().is_some() { Channel::Public } else { Channel::Exempt };
        let public =
            Sender { network: client.network, channel, key: None, is_throttled: false, is_shed };
        Sender { is_shed, ..key.map_or(public, Key::sender) }
    });
    let mut seller = None;
    let answer = match sender {
        Ok(sender) => decide(app, client, sender, body, &mut seller).await,
        Err(problem) => Err(problem),
    };
    let outcome = answer.as_ref().map_or_else(Problem::code, |(outcome, _)| outcome);
    app.forms.add(seller, outcome, 1);
    answer.map(|(_, response)| response).into_response()
}

/// What to answer for an order, and what to count it as.
pub(super) fn status_of(placed: &Placed) -> (StatusCode, &'static str) {
    match (placed.order.status == Status::Queued, placed.is_new) {
        (true, true) => (StatusCode::ACCEPTED, "queued"),
        (true, false) => (StatusCode::ACCEPTED, "resent"),
        (false, true) => (StatusCode::CREATED, "placed"),
        (false, false) => (StatusCode::OK, "resent"),
    }
}

/// Why a sender gets no new decision.
enum Brake {
    Limit(Limit, Duration),
    QuestionSpent,
}

/// Counts the form against its sender's paces.
fn brake_for(app: &App, client: Client, sender: &Sender, form: &CheckedForm) -> Option<Brake> {
    let too_soon = sender.key.is_none().then(|| check_pace(app, client, form).err()).flatten();
    let is_spent =
        |key| app.throttles.tries.wait(key, QUIZ_TRIES, app.node.clock().now_ms()).is_some();
    too_soon
        .map(|(limit, wait)| Brake::Limit(limit, wait))
        .or(question_of(app, form).is_some_and(is_spent).then_some(Brake::QuestionSpent))
}

fn question_of(app: &App, form: &CheckedForm) -> Option<KeyedHash> {
    form.shown.quiz.map(|(token, _)| app.node.keys.secret(token))
}

fn is_wrong_answer(unplaced: &Unplaced) -> bool {
    matches!(unplaced.error, NodeError::Refused(Refusal::Denied(Denial::QuizWrong)))
}

/// A wrong answer is refused from the view, so it is counted before the next can come.
fn spend_try(app: &App, form: &CheckedForm) {
    if let Some(key) = question_of(app, form) {
        app.throttles.tries.spend(key, QUIZ_TRIES, app.node.clock().now_ms());
    }
}

async fn decide(
    app: &App,
    client: Client,
    mut sender: Sender,
    body: impl RequestBody,
    seller: &mut Option<onsale_engine::values::SellerCode>,
) -> Result<(&'static str, Response), Problem> {
    let body = BodyLimit::FORM.read(body).await?;
    let (throttles, clock) = (&app.throttles, app.node.clock());
    // A network that has probed too much gets no decisions at all. If only its refusals were
    // turned into 429s, those would tell it just as much.
    let probing = client.limited().filter(|_| sender.key.is_none());
    let attempt = throttles.personal_refusals.attempt(probing, clock).await?;
    let mut brake = attempt.wait().map(|wait| Brake::Limit(Limit::Refusals, wait));

    let (placing, echo) = {
        let form: FormBody = parse_json(&body)?;
        let form = form.check(app, sender.key.as_deref())?;
        *seller = app.node.counted_for(&form.wish.offer);
        brake = brake.or(brake_for(app, client, &sender, &form));
        sender.is_throttled = brake.is_some();
        let placing = app.node.place(&form, &sender);
        if placing.as_ref().is_err_and(is_wrong_answer) {
            spend_try(app, &form);
        }
        (placing, Echo::of(&form))
    };
    let placed = match placing {
        Ok(placing) => {
            // It is part of the connection's buffer, which can then be used again.
            drop(body);
            placing.await
        }
        Err(Unplaced { error, doubt: None }) => Err(error),
        Err(unplaced) => Box::pin(look_again(app, &sender, &body, unplaced)).await?,
    };
    let placed = placed.map_err(|error| match (error, brake) {
        (NodeError::Refused(Refusal::Throttled), Some(Brake::Limit(limit, wait))) => {
            Problem::rate_limited(limit, wait)
        }
        (NodeError::Refused(Refusal::Throttled), Some(Brake::QuestionSpent)) => {
            Denial::QuizInvalid.into()
        }
        (error, _) => {
            if matches!(&error, NodeError::Refused(refusal) if refusal.is_telling()) {
                attempt.fail();
            }
            echo.problem(error)
        }
    })?;
    if sender.key.is_some() {
        crate::staff::trail::opened(placed.number);
    }
    echo.check_live(&placed)?;
    let ((status, outcome), view) = (status_of(&placed), echo.view(&placed));
    let response = match status {
        StatusCode::CREATED => json(status, &view),
        _ => view.polled(status, &placed.order, app),
    };
    Ok((outcome, response))
}

/// This node may not have heard yet of the form's order, or of freed stock.
async fn look_again(
    app: &App,
    sender: &Sender,
    body: &[u8],
    first: Unplaced,
) -> Result<Result<Placed, NodeError>, Problem> {
    let is_counted = is_wrong_answer(&first);
    if let Some(doubt) = first.doubt
        && app.node.still_stands(doubt).await?
    {
        return Ok(Err(first.error));
    }
    let placing = {
        let form: FormBody = parse_json(body)?;
        let form = form.check(app, sender.key.as_deref())?;
        let placing = app.node.place(&form, sender);
        if !is_counted && placing.as_ref().is_err_and(is_wrong_answer) {
            spend_try(app, &form);
        }
        placing
    };
    Ok(match placing {
        Ok(placing) => placing.await,
        Err(unplaced) => Err(unplaced.error),
    })
}
