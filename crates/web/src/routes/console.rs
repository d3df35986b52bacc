//! The console's files. They hold no data: its pages call the API.

use axum::http::{HeaderMap, StatusCode, Uri, header};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::get;
use rust_embed::Embed;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::page::has_version;
use crate::app::App;

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; \
    img-src 'self' data: blob:; connect-src 'self'; worker-src 'self'; base-uri 'none'; \
    form-action 'none'; frame-ancestors 'none'";

#[derive(Embed)]
#[folder = "console"]
struct Files;

pub(super) fn routes() -> OpenApiRouter<&'static App> {
    OpenApiRouter::new()
        .routes(routes!(console))
        .route("/console/{*file}", get(console))
        .route("/console", get(async || Redirect::permanent("/console/")))
}

/// The staff's console
#[utoipa::path(get, path = "/console/", tag = "page",
    responses((status = 200, description = "Its page.", body = String, content_type = "text/html")))]
async fn console(uri: Uri, request: HeaderMap) -> Response {
    let name = uri.path().strip_prefix("/console/").filter(|name| !name.is_empty());
    let Some(file) = Files::get(name.unwrap_or("index.html")) else {
        return super::unknown_route().into_response();
    };
    let tag = format!("\"{}\"", hex::encode(&file.metadata.sha256_hash()[..8]));
    let headers = [
        (header::CONTENT_TYPE, &*format!("{}; charset=utf-8", file.metadata.mimetype())),
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "no-referrer"),
        // Checked each time, so that an upgrade never pairs new modules with old ones.
        (header::CACHE_CONTROL, "no-cache"),
        (header::ETAG, &tag),
    ]
    .map(|(name, value)| (name, value.to_owned()));
    if has_version(&request, tag.as_bytes()) {
        return (StatusCode::NOT_MODIFIED, headers).into_response();
    }
    (headers, file.data).into_response()
}
