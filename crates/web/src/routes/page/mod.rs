//! The buyer's page: one file with its style, script and listings inside, and scripts that come
//! on demand.

mod asset;
mod code;
mod first;
mod inline;
mod lists;
mod names;
mod seat_map;

use axum::extract::State;
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

pub(super) use self::asset::{gzip, has_version, takes_gzip};
pub(crate) use self::first::FirstPage;
pub(super) use self::inline::{Inline, shrink_script};
pub(super) use self::lists::list_json;
pub(super) use self::names::shorten;
use super::AppState;
use crate::app::App;
use crate::problem::Problem;

pub(super) fn routes() -> OpenApiRouter<&'static App> {
    let routes = OpenApiRouter::new().routes(routes!(page)).routes(routes!(script));
    routes.routes(routes!(seat_map::seat_map))
}

/// The buyer's page
#[utoipa::path(get, path = "/", tag = "page",
    responses((status = 200, description = "Search, form, order and payment.", body = String,
        content_type = "text/html")))]
async fn page(State(app): AppState, request: HeaderMap) -> Response {
    app.first_page.answer(app, &request)
}

/// A script that the page loads on demand
#[utoipa::path(get, path = "/scripts/{name}", tag = "page",
    params(("name" = String, Path, description = "Like `rush.js` or `order.js`.")),
    responses((status = 200, description = "The script.", body = String,
        content_type = "text/javascript")))]
async fn script(State(app): AppState, uri: Uri, request: HeaderMap) -> Response {
    let edition = app.first_page.edition(app);
    let name = uri.path().strip_prefix("/scripts/");
    let is_its_version = uri.query().is_none_or(|version| version == edition.code.version);
    match name.and_then(|name| edition.code.scripts.get(name)) {
        Some(script) if is_its_version => script.answer(&request),
        Some(_) => {
            let detail = "The script of another version was asked for. Load the page again.";
            Problem::new(StatusCode::GONE, "other_version", detail).into_response()
        }
        None => super::unknown_route().into_response(),
    }
}
