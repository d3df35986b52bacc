//! A checkout for a program that shows it by itself.

use axum::body::Body;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::Response;
use onsale_node::{Payer, Stage};
use onsale_providers::Link;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Address, Visit, seconds_to_next_look, status_of};
use crate::problem::Problem;
use crate::routes::{AppState, PathId};
use crate::wire::{BodyLimit, LocalTime, Money, json, parse_json, with_retry};

const LONGEST_OPENID: usize = 128;

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct CheckoutRequest {
    /// The last part of `pay_url`.
    token: String,
    /// For `wechat_jsapi`: the payer, as the seller's WeChat app knows them.
    openid: Option<String>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = Checkout)]
pub(super) struct CheckoutView<'a> {
    /// `unidentified` (send `openid`), `waiting` (for its turn with the provider), `open`,
    /// `pending` (the bank or the shop will report), `received`, `failed` or `closed`. After the
    /// last two, confirm again while the order is held.
    status: &'a str,
    /// Where to send the buyer. An open checkout has one of `url`, `qr` and `jsapi`.
    #[serde(skip_serializing_if = "Option::is_none")]
    url: Option<&'a str>,
    /// The text of a code to scan with WeChat.
    #[serde(skip_serializing_if = "Option::is_none")]
    qr: Option<&'a str>,
    /// The argument of WeChat's `getBrandWCPayRequest`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<Object>)]
    jsapi: Option<serde_json::Value>,
    amount: Money,
    currency: &'a str,
    /// Null once the order needs this payment no more, or its time is up.
    pay_by: Option<LocalTime>,
}

/// Get a payment's checkout
///
/// The first call asks the provider for one, at the provider's pace. While that is `waiting`, the
/// hold stands still and `Retry-After` says when to ask again. `received` means that money came;
/// the order says what it bought. A wrong token and an unknown payment get the same 404.
#[utoipa::path(post, path = "/v1/payments/{payment}/checkout", tag = "orders",
    params(("payment" = String, Path, description = "What confirming gave.")),
    request_body = CheckoutRequest,
    responses((status = 200, description = "Where the payment stands.", body = CheckoutView)))]
pub(super) async fn checkout(
    State(app): AppState,
    PathId(id): PathId,
    Address(address): Address,
    body: Body,
) -> Result<Response, Problem> {
    let CheckoutRequest { token, openid } = parse_json(&BodyLimit::FORM.read(body).await?)?;
    let is_openid = |text: &String| {
        (1..=LONGEST_OPENID).contains(&text.len()) && text.bytes().all(crate::form::is_id_byte)
    };
    if !openid.iter().all(is_openid) {
        let cause = format_args!("must be 1 to {LONGEST_OPENID} letters, digits, `_` or `-`");
        return Err(Problem::invalid("openid", cause));
    }
    let payer = Payer { address: Some(address), openid, ..Payer::default() };
    let visit = Visit::make(app, &id, &token, payer).await?;
    let currency = &visit.open.order.currency;
    let mut view = CheckoutView {
        status: status_of(&visit.stage),
        url: None,
        qr: None,
        jsapi: None,
        amount: Money::of(*currency, visit.payment().asked),
        currency: currency.code(),
        pay_by: visit.pay_by(),
    };
    match &visit.stage {
        Stage::Open(Link::Url(url)) => view.url = Some(url),
        Stage::Open(Link::Qr(text)) => view.qr = Some(text),
        Stage::Open(Link::Jsapi(argument)) => view.jsapi = serde_json::from_str(argument).ok(),
        _ => {}
    }
    let retry = (visit.stage == Stage::Waiting).then(|| seconds_to_next_look(app) * 1000);
    Ok(with_retry(json(StatusCode::OK, &view), retry))
}
