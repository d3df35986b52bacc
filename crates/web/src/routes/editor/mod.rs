//! Editing a catalog a listing at a time, and moving it in and out with its files.

mod folder;
mod listing;
mod overview;

use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::app::App;

pub(super) fn routes() -> OpenApiRouter<&'static App> {
    OpenApiRouter::new()
        .routes(routes!(overview::catalog_overview))
        .routes(routes!(overview::list_exams))
        .routes(routes!(listing::show_listing, listing::edit_listing))
        .routes(routes!(listing::listing_file))
        .routes(routes!(folder::apply_folder))
        .routes(routes!(folder::download_catalog))
}
