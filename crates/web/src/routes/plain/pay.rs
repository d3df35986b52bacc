//! From an order to its pay page, or to the test checkout.

use askama::Template;
use axum::body::Body;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::Response;
use serde::de::IgnoredAny;
use serde_json::json;

use super::cookies;
use super::fields::Typed;
use super::frame::{Frame, order_path, redirect, segment};
use super::order::Opened;
use super::replies::{Order, Payment};
use super::visit::Visit;
use crate::routes::PathId;
use crate::routes::words::Words;

/// Tells a pay page that its buyer came from here.
const CAME_FROM_HERE: &str = "onsale_plain";

/// The order's address, for a pay page whose buyer came from these pages.
pub(in crate::routes) fn way_back(
    headers: &HeaderMap,
    order: &str,
    words: Words,
) -> Option<String> {
    cookies::read(headers, CAME_FROM_HERE).map(|_| order_path(order) + words.query())
}

/// A method, with its label in English and Chinese.
pub(super) type Way = (&'static str, [&'static str; 2]);

/// Of each provider the best method for this device. A debit needs the main page.
pub(super) fn ways_to_pay(frame: &Frame, offered: &[String]) -> Vec<Way> {
    let agent = frame.header(header::USER_AGENT);
    let (alipay, wechat): (&[&str], &[&str]) = if agent.contains("MicroMessenger") {
        (&[], &["wechat_jsapi", "wechat"])
    } else if agent.contains("Mobi") || agent.contains("Android") {
        (&["alipay_mobile", "alipay"], &["wechat_h5", "wechat"])
    } else {
        (&["alipay", "alipay_mobile"], &["wechat"])
    };
    let providers: [(&[&'static str], _); 5] = [
        (alipay, ["Pay with Alipay", "支付宝支付"]),
        (wechat, ["Pay with WeChat Pay", "微信支付"]),
        (&["stripe"], ["Pay by card", "银行卡支付"]),
        (&["shop"], ["Pay at the shop’s checkout", "前往商城收银台"]),
        (&["test"], ["Pay (test)", "支付（测试）"]),
    ];
    let ways = providers.into_iter().filter_map(|(ranked, label)| {
        Some((*ranked.iter().find(|method| offered.iter().any(|one| one == *method))?, label))
    });
    ways.collect()
}

#[derive(Template)]
#[template(path = "plain/onward.html")]
struct OnwardPage<'a> {
    frame: &'a Frame,
    address: &'a str,
}

/// Agree to pay, without JavaScript
#[utoipa::path(post, path = "/plain/order/{id}/pay", tag = "plain", params(("id" = String, Path)),
    responses((status = 200, description = "It goes on to the pay page.", body = String, content_type = "text/html")))]
pub(super) async fn pay(PathId(id): PathId, visit: Visit, body: Body) -> Response {
    let (frame, typed) = (&visit.frame, Typed::read(body).await.unwrap_or_default());
    let (access, method) = ((&*id, typed.exact("secret")), typed.get("method"));
    let started = visit.on_order::<Payment>(access, "/confirm", Some(json!({"method": method})));
    let Payment { payment, pay_url } = match started.await {
        Ok(reply) => reply.value,
        // The order's page says what has become of it.
        Err(refused) if &*refused.code == "not_payable" => {
            return redirect(&frame.order_link(&id, ""));
        }
        Err(refused) => return frame.refuse(&refused, Some(&typed)),
    };
    if method == "test" {
        return redirect(
            &frame.link_with(&(order_path(&id) + "/checkout"), &[("payment", &payment)]),
        );
    }
    // Browsers hold a form's redirects to `form-action`, which the provider's address would break.
    let address = frame.link(&pay_url);
    let mut response = frame.private(StatusCode::OK, &OnwardPage { frame, address: &address });
    let onward = format!("0; url={address}").try_into().expect("an address is ASCII");
    response.headers_mut().insert(header::REFRESH, onward);
    frame.set_cookie(&mut response, &format!("/pay/{payment}"), CAME_FROM_HERE, "1");
    response
}

#[derive(Template)]
#[template(path = "plain/checkout.html")]
struct CheckoutPage<'a> {
    frame: &'a Frame,
    id: &'a str,
    order: &'a Order,
}

/// The test checkout, without JavaScript
#[utoipa::path(get, path = "/plain/order/{id}/checkout", tag = "test mode",
    params(("id" = String, Path), ("payment" = String, Query)),
    responses((status = 200, description = "It stands in for a provider.", body = String, content_type = "text/html")))]
pub(super) async fn checkout(PathId(id): PathId, mut visit: Visit) -> Response {
    let (opened, frame) = (Opened::new(&mut visit, id).await, &visit.frame);
    match opened {
        Ok(Opened { id, order, .. }) if order.is_payable() => {
            frame.private(StatusCode::OK, &CheckoutPage { frame, id: &id, order: &order })
        }
        Ok(Opened { id, .. }) => redirect(&frame.order_link(&id, "")),
        Err(response) => *response,
    }
}

/// Pay at the test checkout
#[utoipa::path(post, path = "/plain/order/{id}/checkout", tag = "test mode",
    params(("id" = String, Path), ("payment" = String, Query)),
    responses((status = 303, description = "To the order.")))]
pub(super) async fn pretend(PathId(id): PathId, visit: Visit) -> Response {
    let frame = &visit.frame;
    let path = format!("/v1/test/payments/{}/succeed", segment(frame.query.get("payment")));
    match visit.call::<IgnoredAny>(&path, None, Some(json!({}))).await {
        Ok(_) => redirect(&frame.order_link(&id, "")),
        Err(refused) => frame.refuse(&refused, Some(&Typed::default())),
    }
}
