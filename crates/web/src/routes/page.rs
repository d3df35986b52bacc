//! The buyer's page: one file, with its style and script inside.

use std::io::Write;
use std::sync::LazyLock;

use aws_lc_rs::digest::{SHA256, digest};
use axum::http::{HeaderMap, HeaderValue, header};
use axum::response::{IntoResponse, Response};
use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::{Compression, write::GzEncoder};

struct Page {
    plain: Vec<u8>,
    gzipped: Vec<u8>,
    policy: HeaderValue,
}

static PAGE: LazyLock<Page> = LazyLock::new(|| {
    let (style, script) = (include_str!("../../page/page.css"), include_str!("../../page/page.js"));
    let html = include_str!("../../page/index.html");
    let plain = html.replace("/*STYLE*/", style).replace("/*SCRIPT*/", script).into_bytes();
    let mut gzip = GzEncoder::new(Vec::new(), Compression::best());
    let gzipped =
        gzip.write_all(&plain).and_then(|()| gzip.finish()).expect("memory takes any bytes");
    let [style, script] =
        [style, script].map(|text| BASE64_STANDARD.encode(digest(&SHA256, text.as_bytes())));
    let policy = format!(
        "default-src 'none'; style-src 'sha256-{style}'; script-src 'sha256-{script}'; \
         img-src data:; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    );
    Page { plain, gzipped, policy: policy.try_into().expect("the policy is ASCII") }
});

/// The buyer's page
#[utoipa::path(get, path = "/", tag = "page",
    responses((status = 200, description = "Search, form, order and payment.", body = String,
        content_type = "text/html")))]
pub(super) async fn page(request: HeaderMap) -> Response {
    let headers = [
        (header::CONTENT_TYPE, HeaderValue::from_static("text/html; charset=utf-8")),
        (header::CONTENT_SECURITY_POLICY, PAGE.policy.clone()),
        (header::CACHE_CONTROL, HeaderValue::from_static("public, max-age=60")),
        (header::VARY, HeaderValue::from_static("accept-encoding")),
    ];
    let accepted = request.get(header::ACCEPT_ENCODING).and_then(|value| value.to_str().ok());
    if accepted.is_some_and(|accepted| accepted.split(',').any(|coding| coding.trim() == "gzip")) {
        (headers, [(header::CONTENT_ENCODING, "gzip")], PAGE.gzipped.as_slice()).into_response()
    } else {
        (headers, PAGE.plain.as_slice()).into_response()
    }
}
