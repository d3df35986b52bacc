//! The pretend payment provider and the movable clock. A live server does not have these routes.

use axum::body::Body;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::Response;
use onsale_engine::records::Provider;
use onsale_engine::values::PaymentId;
use onsale_engine::{Action, Actor, Refusal, Taken};

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::notices::{read_currency, read_taken};
use super::status::{ServerTime, time};
use super::{AppState, PathId};
use crate::app::App;
use crate::problem::Problem;
use crate::staff::Staff;
use crate::wire::{BodyLimit, RequestBody, json, parse_json, parse_optional_json};

/// The year 9000. Dates after it would soon not fit their four digits.
const LATEST_SECOND: i64 = 221_845_392_000;

#[derive(Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Notice {
    /// What was taken, if it is not what was asked for.
    amount: Option<String>,
    currency: Option<String>,
}

/// It has no personal data, since this route takes no secret.
#[derive(Serialize, ToSchema)]
struct Acknowledgement {
    payment: String,
    /// The order's status afterwards.
    status: &'static str,
}

/// Report a test payment as taken
///
/// Works late and repeatedly, as real providers do. Only the first notice of a payment counts.
#[utoipa::path(post, path = "/v1/test/payments/{payment}/succeed", tag = "test mode",
    params(("payment" = String, Path, description = "What confirming gave.")),
    request_body = Option<Notice>,
    responses((status = 200, description = "The money is on record.", body = Acknowledgement)))]
pub(super) async fn succeed(
    State(app): AppState,
    PathId(id): PathId,
    body: Body,
) -> Result<Response, Problem> {
    take_test_payment(app, &id, body).await
}

pub(crate) async fn take_test_payment(
    app: &App,
    id: &str,
    body: impl RequestBody,
) -> Result<Response, Problem> {
    let body = BodyLimit::FORM.read(body).await?;
    let notice: Notice = parse_optional_json(&body)?;
    let payment = PaymentId::parse(id).ok_or(Refusal::UnknownPayment)?;
    let provider = Actor::Notice { provider: Provider::Test, mark: None };
    let act = |action| app.node.on_payment(payment, provider, action);
    let taken = match (notice.amount, notice.currency) {
        (None, None) => Taken::default(),
        (None, Some(_)) => return Err(Problem::invalid("amount", "is required with a currency")),
        (Some(amount), Some(currency)) => read_taken(&amount, read_currency(&currency)?)?,
        (Some(amount), None) => {
            read_taken(&amount, Box::pin(act(Action::Look)).await?.order.currency)?
        }
    };
    let open = act(Action::Receive { attempt: payment.attempt, taken }).await?;
    let acknowledgement =
        Acknowledgement { payment: payment.to_string(), status: open.order.status.name() };
    Ok(json(StatusCode::OK, &acknowledgement))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Advance {
    advance_seconds: u32,
}

/// Move the clock forward
#[utoipa::path(post, path = "/v1/test/clock", tag = "test mode", security(("staff" = [])),
    request_body = Advance,
    responses((status = 200, description = "All that fell due is done.", body = ServerTime)))]
pub(super) async fn clock(
    staff: Staff,
    State(app): AppState,
    body: Body,
) -> Result<Response, Problem> {
    staff.check_all_sellers()?;
    let Advance { advance_seconds } = parse_json(&BodyLimit::FORM.read(body).await?)?;
    if app.node.clock().now().plus(advance_seconds).0 > LATEST_SECOND {
        return Err(Problem::invalid("advance_seconds", "the clock cannot pass the year 9000"));
    }
    app.node.advance_clock(advance_seconds).await.map_err(Problem::for_staff)?;
    Ok(time(State(app)).await)
}
