//! What staff do to a sale that is running: suspending, importing and shipping.

mod ship;
mod suspend;

use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::bulk::import;
use crate::app::App;

pub(super) fn routes() -> OpenApiRouter<&'static App> {
    OpenApiRouter::new()
        .routes(routes!(suspend::suspend))
        .routes(routes!(suspend::reinstate))
        .routes(routes!(import::import_tickets))
        .routes(routes!(ship::ship))
}
