//! What staff do to a sale that is running: suspending, importing and shipping.

use utoipa_axum::router::OpenApiRouter;

use crate::app::App;

pub(super) fn routes() -> OpenApiRouter<&'static App> {
    OpenApiRouter::new()
}
