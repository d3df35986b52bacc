//! Exams: their posts, applications, reviews and rooms.

mod correct;
mod exam;
mod office;
mod photos;
mod posts;

use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::app::App;
use crate::problem::Problem;

/// For what is done to one post at a time.
pub(super) fn refuse_whole_exam(app: &App, id: &str) -> Result<(), Problem> {
    let Ok(seller) = app.node.seller_of_exam(id) else { return Ok(()) };
    let view = seller.view();
    let first = view.inventory.catalog().posts_of(id).next();
    let example = first.map(|post| format!(", like `{}`", post.id)).unwrap_or_default();
    Err(Problem::invalid("id", format_args!("this is a whole exam; name one post{example}")))
}

pub(super) fn routes() -> OpenApiRouter<&'static App> {
    OpenApiRouter::new()
        .routes(routes!(exam::show))
        .routes(routes!(posts::list))
        .routes(routes!(photos::upload))
        .routes(routes!(photos::show))
        .routes(routes!(correct::correct))
        .merge(office::routes())
}
