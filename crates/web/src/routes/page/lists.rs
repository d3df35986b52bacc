//! The public lists that can be longer than a page's budget.

use axum::body::Body;
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::response::Response;
use flate2::Compression;
use hyper::body::Body as _;
use serde::Serialize;

use super::asset::{gzip, takes_gzip};
use crate::wire::json;

/// Less than this is not worth the processor's time.
const LONG_BYTES: u64 = 6000;

/// Their rows are so alike that a fast compression takes most of them away.
pub(in crate::routes) fn list_json(request: &HeaderMap, list: &impl Serialize) -> Response {
    let mut response = json(StatusCode::OK, list);
    if response.body().size_hint().lower() > LONG_BYTES && takes_gzip(request) {
        let text = sonic_rs::to_vec(list).expect("replies can be written as JSON");
        *response.body_mut() = Body::from(gzip(&text, Compression::new(2)));
        response.headers_mut().insert(header::CONTENT_ENCODING, HeaderValue::from_static("gzip"));
    }
    response
}
