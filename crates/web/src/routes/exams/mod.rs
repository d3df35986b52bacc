//! Exams: their posts, applications, reviews and rooms.

mod correct;
mod exam;
mod office;
mod photos;
mod posts;

use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::app::App;

pub(super) fn routes() -> OpenApiRouter<&'static App> {
    OpenApiRouter::new()
        .routes(routes!(exam::show))
        .routes(routes!(posts::list))
        .routes(routes!(photos::upload))
        .routes(routes!(photos::show))
        .routes(routes!(correct::correct))
        .merge(office::routes())
}
