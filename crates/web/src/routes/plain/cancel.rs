//! Giving up an order, with the fee shown first.

use askama::Template;
use axum::body::Body;
use axum::http::StatusCode;
use axum::response::Response;
use serde::de::IgnoredAny;
use serde_json::json;

use super::fields::Typed;
use super::frame::{Frame, redirect};
use super::order::Opened;
use super::refusals::Refused;
use super::replies::{Order, Quote};
use super::visit::Visit;
use crate::routes::PathId;

#[derive(Template)]
#[template(path = "plain/cancel.html")]
struct CancelPage<'a> {
    frame: &'a Frame,
    id: &'a str,
    secret: &'a str,
    order: &'a Order,
    /// Only a paid order has one.
    quote: Option<Quote>,
    notice: Option<String>,
}

/// `refused` is why the last try did nothing.
async fn ask(mut visit: Visit, id: String, refused: Option<Refused>) -> Response {
    let Opened { id, secret, order, .. } = match Opened::new(&mut visit, id).await {
        Ok(opened) => opened,
        Err(response) => return *response,
    };
    let (frame, mut quote) = (&visit.frame, None);
    if order.status == "paid" {
        match visit.on_order((&id, &secret), "/cancel/quote", Some(json!({}))).await {
            Ok(reply) => quote = Some(reply.value),
            Err(refused) => return frame.refuse(&refused, None),
        }
    } else if !order.is_open() {
        return redirect(&frame.order_link(&id, ""));
    }
    let status = refused.as_ref().map_or(StatusCode::OK, |refused| refused.status);
    let notice = refused.map(|refused| frame.explain(&refused));
    frame.private(
        status,
        &CancelPage { frame, id: &id, secret: &secret, order: &order, quote, notice },
    )
}

/// What cancelling would cost, without JavaScript
#[utoipa::path(get, path = "/plain/order/{id}/cancel", tag = "plain", params(("id" = String, Path)),
    responses((status = 200, description = "The fee, and a form that agrees to it.", body = String, content_type = "text/html")))]
pub(super) async fn quote(PathId(id): PathId, visit: Visit) -> Response {
    ask(visit, id, None).await
}

/// Cancel an order at the fee that was shown
#[utoipa::path(post, path = "/plain/order/{id}/cancel", tag = "plain", params(("id" = String, Path)),
    responses((status = 303, description = "To the order.")))]
pub(super) async fn cancel(PathId(id): PathId, visit: Visit, body: Body) -> Response {
    let typed = Typed::read(body).await.unwrap_or_default();
    // A hold that has been paid meanwhile is not refunded at a fee that nobody saw.
    let agreed = json!({"fee": typed.given("fee").unwrap_or("0")});
    let done =
        visit.on_order::<IgnoredAny>((&id, typed.exact("secret")), "/cancel", Some(agreed)).await;
    match done {
        Ok(_) => redirect(&visit.frame.order_link(&id, "")),
        Err(refused) if &*refused.code == "costs_more" => ask(visit, id, Some(refused)).await,
        Err(refused) => visit.frame.refuse(&refused, Some(&typed)),
    }
}
