//! What staff watch during a sale. No route here reads an order, so none slows as orders add up.

mod list;
mod offer;
mod pulse;
mod seats;
mod subject;

use axum::http::StatusCode;
use axum::response::Response;
use serde::Serialize;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::blocking;
use crate::app::App;
use crate::problem::Problem;
use crate::wire::json;

pub(super) fn routes() -> OpenApiRouter<&'static App> {
    OpenApiRouter::new()
        .routes(routes!(pulse::pulse))
        .routes(routes!(list::list))
        .routes(routes!(offer::offer))
        .routes(routes!(seats::seats))
}

/// Counting a large catalog takes too long for a request thread.
async fn counted<T: Serialize>(
    count: impl FnOnce() -> Result<T, Problem> + Send + 'static,
) -> Result<Response, Problem> {
    blocking(move || count().map(|view| json(StatusCode::OK, &view))).await?
}
