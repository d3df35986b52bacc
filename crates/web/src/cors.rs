//! Which routes pages from other origins may call: those of buyers, and never with cookies. A saved
//! form's origin is `null`, which any page can have, so no origin is told from another.

use axum::http::{HeaderMap, HeaderValue, Method, Request, StatusCode, header};
use axum::response::{IntoResponse, Response};

use crate::paths::plain_id;

fn is_for_buyers(method: &[u8], path: &str) -> bool {
    let Some(path) = path.strip_prefix("/v1/") else { return false };
    let (first, rest) = path.split_once('/').unwrap_or((path, ""));
    let (id, step) = rest.split_once('/').unwrap_or((rest, ""));
    match (method, first, rest) {
        (b"POST", "orders", "" | "find") => true,
        (b"GET", "time" | "listings" | "journeys" | "stops", "") => true,
        (b"GET", "offers", _) => step.is_empty(),
        (b"GET", "orders", _) => plain_id(id).is_some() && matches!(step, "" | "tickets"),
        (b"POST", "orders", _) => matches!(step, "confirm" | "cancel" | "cancel/quote"),
        (b"POST", "test", _) => id == "payments" && step.ends_with("/succeed"),
        _ => false,
    }
}

/// A request without an `Origin` costs one look at its headers.
pub(crate) fn is_shared<B>(request: &Request<B>) -> bool {
    let headers = request.headers();
    if !headers.contains_key(header::ORIGIN) {
        return false;
    }
    let method = match request.method() {
        &Method::OPTIONS => {
            headers.get(header::ACCESS_CONTROL_REQUEST_METHOD).map(HeaderValue::as_bytes)
        }
        method => Some(method.as_str().as_bytes()),
    };
    method.is_some_and(|method| is_for_buyers(method, request.uri().path()))
}

pub(crate) fn share(reply: &mut HeaderMap) {
    reply.insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, const { HeaderValue::from_static("*") });
    reply.insert(
        header::ACCESS_CONTROL_EXPOSE_HEADERS,
        const { HeaderValue::from_static("retry-after") },
    );
}

/// GET and POST need no permission of their own.
pub(crate) fn preflight() -> Response {
    let headers = [
        (header::ACCESS_CONTROL_ALLOW_HEADERS, "authorization, content-type, prefer"),
        (header::ACCESS_CONTROL_MAX_AGE, "7200"),
    ];
    (StatusCode::NO_CONTENT, headers).into_response()
}
