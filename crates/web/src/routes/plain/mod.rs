//! The shop without JavaScript. Its pages are a client of the JSON routes, which they call inside
//! the process, so they have no rules or limits of their own.

mod browse;
mod cancel;
mod cookies;
mod fields;
mod find;
mod form;
mod frame;
mod offline;
mod order;
mod pay;
mod placing;
mod refusals;
mod replies;
mod visit;
mod wording;

use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

pub(super) use self::frame::STYLE;
pub(super) use self::pay::way_back;
pub(crate) use self::refusals::turn_away;
pub(crate) use self::visit::Admitted;
use crate::app::App;

pub(crate) fn is_page(path: &str) -> bool {
    path.starts_with("/plain") || path == "/offline"
}

/// Like the JSON route, the page that takes a form answers a resend even in a rush.
pub(crate) fn takes_forms(path: &str) -> bool {
    path == "/plain/place"
}

pub(super) fn routes(app: &App) -> OpenApiRouter<&'static App> {
    let routes = OpenApiRouter::new()
        .routes(routes!(browse::listings))
        .routes(routes!(browse::trains))
        .routes(routes!(form::buy))
        .routes(routes!(placing::review))
        .routes(routes!(placing::place))
        .routes(routes!(order::order))
        .routes(routes!(order::tickets))
        .routes(routes!(pay::pay))
        .routes(routes!(cancel::quote, cancel::cancel))
        .routes(routes!(find::ask, find::find))
        .routes(routes!(offline::offline));
    if app.node.is_test() { routes.routes(routes!(pay::checkout, pay::pretend)) } else { routes }
}
