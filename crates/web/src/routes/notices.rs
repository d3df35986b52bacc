//! The routes that providers and shops report money on.

use axum::body::Body;
use axum::extract::{Path, State};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use onsale_engine::records::Provider;
use onsale_engine::values::{Amount, Currency, OrderNumber, TradeId};
use onsale_engine::{Refusal, Taken};
use onsale_node::{OpenOrder, ShopAccess};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{AppState, PathId};
use crate::app::{App, bearer};
use crate::money_view::MoneyView;
use crate::problem::Problem;
use crate::wire::{BodyLimit, json, parse_json};

const LONGEST_REFERENCE: usize = 100;

/// Take a provider's notice
///
/// For `alipay`, `wechat` and `stripe`. It is answered once it is on disk.
#[utoipa::path(post, path = "/v1/notices/{provider}", tag = "providers", request_body = String,
    params(("provider" = String, Path)),
    responses((status = 200, description = "What the provider expects, to stop sending it.", body = String)))]
pub(super) async fn notice(
    State(app): AppState,
    PathId(provider): PathId,
    headers: HeaderMap,
    body: Body,
) -> Result<Response, Problem> {
    take(app, &provider, None, &headers, body).await
}

/// Take a provider's notice for a seller's own account
#[utoipa::path(post, path = "/v1/notices/{provider}/{seller}", tag = "providers", request_body = String,
    params(("provider" = String, Path), ("seller" = String, Path)),
    responses((status = 200, description = "What the provider expects, to stop sending it.", body = String)))]
pub(super) async fn sellers_notice(
    State(app): AppState,
    path: Result<Path<(String, String)>, axum::extract::rejection::PathRejection>,
    headers: HeaderMap,
    body: Body,
) -> Result<Response, Problem> {
    let Path((provider, seller)) = path.map_err(|error| Problem::malformed(error.body_text()))?;
    take(app, &provider, Some(&seller), &headers, body).await
}

async fn take(
    app: &App,
    provider: &str,
    owner: Option<&str>,
    headers: &HeaderMap,
    body: Body,
) -> Result<Response, Problem> {
    let provider = Provider::ALL.into_iter().find(|known| known.name() == provider);
    let account = provider.zip(app.node.services.payments.of_owner(owner));
    let account = account
        .and_then(|(provider, accounts)| Some((provider, accounts, accounts.gateway(provider)?)));
    let (provider, accounts, gateway) = account.ok_or_else(|| {
        Problem::new(StatusCode::NOT_FOUND, "unknown_provider", "This server has no such account.")
    })?;
    let body = BodyLimit::FORM.read(body).await?;
    let notice = gateway.read_notice(headers, &body).map_err(|error| {
        Problem::new(StatusCode::BAD_REQUEST, "invalid_notice", error.to_string())
    })?;
    app.node.take_notice(accounts, provider, notice).await?;
    Ok(gateway.acknowledgement().into_response())
}

/// It has no personal data.
#[derive(Serialize, ToSchema)]
struct ShopOrder<'a> {
    order: String,
    status: &'a str,
    /// What is to be paid now, for the order or for a change.
    due: Option<crate::wire::Money>,
    /// Take no payment after it.
    pay_by: Option<crate::wire::LocalTime>,
    #[serde(flatten)]
    money: MoneyView<'a>,
}

fn answer(OpenOrder { number, order, .. }: &OpenOrder) -> Response {
    let due = order.due().filter(|_| order.bill().closing_until.is_none());
    let view = ShopOrder {
        order: number.to_string(),
        status: order.status.name(),
        due: due.map(|due| crate::wire::Money::of(order.currency, due)),
        pay_by: due.map(|_| crate::wire::LocalTime::utc(order.pay_by)),
        money: MoneyView::new(*number, order),
    };
    json(StatusCode::OK, &view)
}

fn open<'a>(
    app: &'a App,
    headers: &'a HeaderMap,
    order: &str,
) -> Result<(ShopAccess<'a>, OrderNumber), Problem> {
    let shop = bearer(headers).and_then(|token| app.node.as_shop(token)).ok_or_else(|| {
        Problem::new(
            StatusCode::UNAUTHORIZED,
            "unauthorized",
            "This needs the token in [payments.shop].",
        )
    })?;
    Ok((shop, OrderNumber::parse(order).ok_or(Refusal::UnknownOrder)?))
}

/// Show a shop what an order owes, and is owed
#[utoipa::path(get, path = "/v1/shop/orders/{id}", tag = "providers", security(("shop" = [])),
    params(("id" = String, Path, description = "The order's number.")),
    responses((status = 200, description = "The order's money.", body = ShopOrder)))]
pub(super) async fn shop_order(
    State(app): AppState,
    PathId(id): PathId,
    headers: HeaderMap,
) -> Result<Response, Problem> {
    let (shop, number) = open(app, &headers, &id)?;
    Ok(answer(&shop.look(number).await?))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct ShopPayment {
    /// The shop's own id for this money. Reporting it again changes nothing.
    reference: String,
    amount: String,
    currency: String,
}

/// Report money that a shop has taken
///
/// It buys the tickets, or is owed back: see `status` and `refunds` in the answer.
#[utoipa::path(post, path = "/v1/shop/orders/{id}/paid", tag = "providers", security(("shop" = [])),
    params(("id" = String, Path, description = "The order's number.")), request_body = ShopPayment,
    responses((status = 200, description = "The money is on record.", body = ShopOrder)))]
pub(super) async fn shop_paid(
    State(app): AppState,
    PathId(id): PathId,
    headers: HeaderMap,
    body: Body,
) -> Result<Response, Problem> {
    let (shop, number) = open(app, &headers, &id)?;
    let ShopPayment { reference, amount, currency } =
        parse_json(&BodyLimit::FORM.read(body).await?)?;
    if !(1..=LONGEST_REFERENCE).contains(&reference.len()) || reference.contains(char::is_control) {
        return Err(Problem::invalid(
            "reference",
            format_args!("has 1 to {LONGEST_REFERENCE} bytes of text"),
        ));
    }
    let taken =
        Taken { reference: Some(reference), ..read_taken(&amount, read_currency(&currency)?)? };
    Ok(answer(&shop.paid(number, taken).await?))
}

pub(super) fn read_currency(code: &str) -> Result<Currency, Problem> {
    Currency::from_code(code).ok_or_else(|| Problem::invalid("currency", "is a code like CNY"))
}

pub(super) fn read_taken(amount: &str, currency: Currency) -> Result<Taken, Problem> {
    match currency.parse(amount).map_err(|cause| Problem::invalid("amount", cause))? {
        Amount::ZERO => Err(Problem::invalid("amount", "must be more than nothing")),
        amount => Ok(Taken { amount: Some(amount), currency: Some(currency), reference: None }),
    }
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct ShopRefund {
    /// One of the order's `refunds`.
    refund: Option<String>,
    /// In place of that: the shop has paid back all that it took, and the tickets are cancelled.
    #[serde(default)]
    all: bool,
}

/// Report money that a shop has paid back
#[utoipa::path(post, path = "/v1/shop/orders/{id}/refunded", tag = "providers", security(("shop" = [])),
    params(("id" = String, Path, description = "The order's number.")), request_body = ShopRefund,
    responses((status = 200, description = "The refund is on record.", body = ShopOrder)))]
pub(super) async fn shop_refunded(
    State(app): AppState,
    PathId(id): PathId,
    headers: HeaderMap,
    body: Body,
) -> Result<Response, Problem> {
    let (shop, number) = open(app, &headers, &id)?;
    let refund = match parse_json(&BodyLimit::FORM.read(body).await?)? {
        ShopRefund { refund: Some(refund), all: false } => refund,
        ShopRefund { refund: None, all: true } => return Ok(answer(&shop.refunded(number).await?)),
        _ => return Err(Problem::invalid("refund", "name one, or else send `\"all\": true`")),
    };
    let refund = TradeId::parse(&refund).filter(|refund| refund.payment.order == number);
    Ok(answer(&shop.refund_made(refund.ok_or(Refusal::UnknownPayment)?).await?))
}
