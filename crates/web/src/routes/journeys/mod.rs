//! Journeys with a change of train, and the seats to choose from.

use utoipa_axum::router::OpenApiRouter;

use crate::app::App;

pub(super) fn routes() -> OpenApiRouter<&'static App> {
    OpenApiRouter::new()
}
