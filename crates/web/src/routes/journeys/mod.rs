//! Journeys with a change of train, and the seats to choose from.

mod connections;
mod seats;

use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::app::App;

pub(super) fn routes() -> OpenApiRouter<&'static App> {
    OpenApiRouter::new().routes(routes!(connections::connections)).routes(routes!(seats::seats))
}
