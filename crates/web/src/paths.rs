//! What a request's method and path say about it, before any router has seen it.

use axum::http::Method;
use compact_str::CompactString;

use crate::form::is_id_byte;
use crate::load::Traffic;

/// What somebody who has an order needs in order to pay for it.
const FOR_HOLDERS: [&str; 3] = ["/scripts/", "/pay/", "/v1/payments/"];

pub(crate) fn traffic_of(method: &Method, path: &str) -> Traffic {
    match path.strip_prefix("/v1/orders") {
        Some("" | "/bulk") => Traffic::Form,
        Some(_) => Traffic::Holder,
        None if path == "/healthz" || is_payment_notice(path) => Traffic::Vital,
        None if matches!(path, "/" | "/v1/time") => Traffic::Holder,
        None if FOR_HOLDERS.iter().any(|start| path.starts_with(start)) => Traffic::Holder,
        None if is_console(path) => Traffic::Holder,
        None if path.starts_with("/plain/order/") || path == "/plain/find" => Traffic::Holder,
        None if method == Method::POST => Traffic::Form,
        None => Traffic::Read,
    }
}

pub(crate) fn is_payment_notice(path: &str) -> bool {
    ["/v1/notices/", "/v1/shop/", "/v1/test/payments/"].iter().any(|start| path.starts_with(start))
}

/// Its files, and the routes on which staff sign in.
pub(crate) fn is_console(path: &str) -> bool {
    path.starts_with("/console") || path.starts_with("/v1/staff/")
}

/// These must answer also while the database does not.
pub(crate) fn is_about_node(path: &str) -> bool {
    matches!(path, "/metrics" | "/v1/alerts")
}

/// The id of an order, a form or a payment, with nothing in it to decode.
pub(crate) fn plain_id(id: &str) -> Option<&str> {
    (id.len() >= 12 && id.bytes().all(is_id_byte)).then_some(id)
}

fn id_between<'a>(before: &str, path: &'a str, after: &str) -> Option<&'a str> {
    plain_id(path.strip_prefix(before)?.strip_suffix(after)?)
}

/// The order that a request opens a WebSocket on.
pub(crate) fn watched_order<'a>(method: &Method, path: &'a str) -> Option<&'a str> {
    if method == Method::GET { id_between("/v1/orders/", path, "/watch") } else { None }
}

/// The routes that carry a rush beside the form. Like it they skip the router, which has them too,
/// for their description and for staff.
pub(crate) enum Shortcut {
    FirstPage,
    Journeys,
    Look(CompactString),
    Confirm(CompactString),
    TestPayment(CompactString),
}

impl Shortcut {
    pub fn of(method: &Method, path: &str) -> Option<Shortcut> {
        let id = |before, after| id_between(before, path, after).map(CompactString::from);
        match (method, path) {
            (&Method::GET, "/") => Some(Shortcut::FirstPage),
            (&Method::GET, "/v1/journeys") => Some(Shortcut::Journeys),
            (&Method::GET, _) => id("/v1/orders/", "").map(Shortcut::Look),
            (&Method::POST, _) => id("/v1/orders/", "/confirm")
                .map(Shortcut::Confirm)
                .or_else(|| id("/v1/test/payments/", "/succeed").map(Shortcut::TestPayment)),
            _ => None,
        }
    }
}
