//! Setting a new secret through an order's phone or e-mail address.

use axum::body::Body;
use axum::extract::{Extension, State};
use axum::http::StatusCode;
use axum::response::Response;
use onsale_engine::people::{canonical_email, canonical_phone};
use onsale_node::{Issued, Language, Reach};
use serde::Deserialize;
use utoipa::ToSchema;

use super::AppState;
use super::orders::FoundOrders;
use super::verify::SentCode;
use crate::form::check_secret;
use crate::limits::{Client, check_mailing, check_recovery_try, check_sending};
use crate::order_view::OrderView;
use crate::problem::Problem;
use crate::wire::{BodyLimit, LocalTime, json, parse_json};

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct RecoveryRequest {
    phone: Option<String>,
    /// In place of `phone`. A QQ number is written as `NUMBER@qq.com`.
    email: Option<String>,
    /// Of the mail: `zh` or `en`.
    #[schema(value_type = Option<String>)]
    language: Option<Language>,
}

/// Send a code that recovers a lost secret
///
/// The answer is the same whether or not there are orders with this phone or address.
#[utoipa::path(post, path = "/v1/recoveries", tag = "orders", request_body = RecoveryRequest,
    responses((status = 200, description = "The code is on its way.", body = SentCode)))]
pub(super) async fn start_recovery(
    State(app): AppState,
    Extension(client): Extension<Client>,
    body: Body,
) -> Result<Response, Problem> {
    let RecoveryRequest { phone, email, language } =
        parse_json(&BodyLimit::FORM.read(body).await?)?;
    let [phone, email] = [phone, email].map(|text| text.filter(|text| !text.trim().is_empty()));
    let sent = match (phone, email) {
        (Some(phone), None) => {
            let phone = canonical_phone(&phone, app.config.calling_code)
                .map_err(|cause| Problem::invalid("phone", cause))?;
            let not_sent = check_sending(app, client, &phone).await?;
            let sent = app.node.start_recovery(Reach::Phone(&phone), language).await;
            if sent.is_err() {
                not_sent.await;
            }
            sent
        }
        (None, Some(email)) => {
            let email =
                canonical_email(&email).map_err(|cause| Problem::invalid("email", cause))?;
            let not_sent = check_mailing(app, client, &email).await?;
            let sent = app.node.start_recovery(Reach::Mail(&email), language).await;
            if sent.is_err() {
                not_sent.await;
            }
            sent
        }
        _ => return Err(Problem::invalid("phone", "give either this or `email`")),
    };
    let (Issued { token, expires_at }, test_code) = sent?;
    let expires_at = LocalTime::utc(expires_at);
    Ok(json(StatusCode::OK, &SentCode { challenge: token, expires_at, test_code }))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct RecoveryAnswer {
    challenge: String,
    code: String,
    /// The new one, of 8 to 128 characters.
    secret: String,
}

/// Set a new secret by the code
///
/// It opens up to 100 orders with that phone or address, and their old secrets no longer do.
/// Institutions' orders are left out.
#[utoipa::path(post, path = "/v1/recoveries/finish", tag = "orders", request_body = RecoveryAnswer,
    responses((status = 200, description = "The orders, if there are any.", body = FoundOrders)))]
pub(super) async fn finish_recovery(
    State(app): AppState,
    Extension(client): Extension<Client>,
    body: Body,
) -> Result<Response, Problem> {
    let RecoveryAnswer { challenge, code, secret } =
        parse_json(&BodyLimit::FORM.read(body).await?)?;
    check_secret(&secret).map_err(|cause| Problem::invalid("secret", cause))?;
    // Only real challenges are counted, so that made-up ones cannot push their counts out.
    let contact = app.node.recovering(&challenge)?;
    check_recovery_try(app, client, &challenge, contact).await?;
    let orders = app.node.finish_recovery(&challenge, &code, &secret).await?;
    Ok(json(StatusCode::OK, &FoundOrders { orders: orders.iter().map(OrderView::of).collect() }))
}
