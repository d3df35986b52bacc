//! Exams: their posts, applications, reviews and rooms.

use utoipa_axum::router::OpenApiRouter;

use crate::app::App;

pub(super) fn routes() -> OpenApiRouter<&'static App> {
    OpenApiRouter::new()
}
