//! Every route, with the OpenAPI document that is generated from them.

mod accounts;
mod audit;
mod bank;
mod bulk;
mod call_off;
mod cancel;
mod catalog;
mod change;
mod check;
mod choices;
mod cluster;
mod confirm;
mod console;
mod controls;
mod counter;
mod customers;
mod description;
mod desk;
mod doors;
mod draws;
mod editor;
mod events;
mod exams;
mod export;
mod gate;
mod holder;
mod invoice;
mod journeys;
mod listings;
mod live;
mod notices;
mod offers;
mod operations;
mod orders;
mod page;
mod pay;
mod place;
pub(crate) mod plain;
mod privacy;
mod receipts;
mod reconcile;
mod recoveries;
mod search;
mod shop;
mod standing;
mod status;
mod tasks;
mod test_mode;
mod verify;
mod watch;
mod words;

use axum::Router;
use axum::extract::rejection::PathRejection;
use axum::extract::{FromRequestParts, Path};
use axum::http::{StatusCode, request::Parts};
use onsale_node::NodeError;
use serde::Deserialize;
use utoipa::{IntoParams, OpenApi};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

pub use call_off::CallOff;
pub use catalog::{CatalogReport, CatalogUpload};
pub use check::SaleCheck;
pub use cluster::ClusterView;
pub(crate) use confirm::confirm_order;
pub(crate) use draws::RecordCache;
pub use draws::{DrawView, Entry, PublicRecord};
pub use events::{DestinationList, DestinationView};
pub use export::spreadsheet_text;
pub(crate) use orders::show_order;
pub(crate) use page::FirstPage;
pub(crate) use pay::refuse_pay_page;
pub(crate) use place::take_form;
pub use reconcile::{ReconciledAccount, Reconciliation};
pub(crate) use search::find_journeys;
pub use tasks::{Task, Tasks};
pub(crate) use test_mode::take_test_payment;
pub(crate) use watch::Watcher;

use crate::app::App;
use crate::problem::{Problem, ProblemBody};
use crate::staff::{Rules, guarded};

type AppState = axum::extract::State<&'static App>;

#[derive(OpenApi)]
#[openapi(
    info(
        title = "onsale",
        description = "Sells tickets without a login or a cart. Calls on an order carry its secret, \
                       percent-encoded, as `Authorization: Bearer SECRET`. Staff send an API key or \
                       the administrator's token there. The scopes of `staff` are the roles that \
                       may call a route besides administrators."
    ),
    components(schemas(ProblemBody))
)]
struct Description;

pub(crate) struct Routers {
    pub public: Router,
    /// The same routes, behind the guard.
    pub staff: Router,
}

pub(crate) fn routers(app: &'static App) -> Routers {
    let mut routes = OpenApiRouter::with_openapi(Description::openapi())
        .routes(routes!(place::place))
        .routes(routes!(orders::look))
        .routes(routes!(orders::find))
        .routes(routes!(recoveries::start_recovery))
        .routes(routes!(recoveries::finish_recovery))
        .routes(routes!(receipts::receipts))
        .routes(routes!(invoice::ask))
        .routes(routes!(choices::choices))
        .routes(routes!(confirm::confirm))
        .routes(routes!(cancel::quote_refund))
        .routes(routes!(cancel::cancel))
        .routes(routes!(change::quote_change))
        .routes(routes!(change::change))
        .routes(routes!(change::drop_change))
        .routes(routes!(notices::notice))
        .routes(routes!(notices::sellers_notice))
        .routes(routes!(notices::shop_order))
        .routes(routes!(notices::shop_paid))
        .routes(routes!(notices::shop_refunded))
        .routes(routes!(watch::watch))
        .routes(routes!(bulk::bulk))
        .routes(routes!(bulk::behalf::order_for))
        .routes(routes!(doors::join))
        .routes(routes!(doors::turn))
        .routes(routes!(doors::quiz))
        .routes(routes!(draws::draw))
        .routes(routes!(draws::record))
        .routes(routes!(verify::send_code))
        .routes(routes!(verify::verify_phone))
        .routes(routes!(verify::verify_identity))
        .routes(routes!(verify::displace))
        .routes(routes!(controls::pause))
        .routes(routes!(controls::resume))
        .routes(routes!(controls::release))
        .routes(routes!(call_off::call_off, call_off::call_off_progress))
        .routes(routes!(tasks::list_tasks))
        .routes(routes!(tasks::settle_task))
        .routes(routes!(customers::issue_key, customers::list_keys))
        .routes(routes!(customers::revoke_key))
        .routes(routes!(customers::register))
        .routes(routes!(customers::remove))
        .routes(routes!(listings::listings))
        .routes(routes!(offers::offer))
        .routes(routes!(search::journeys))
        .routes(routes!(search::stops))
        .routes(routes!(catalog::apply))
        .routes(routes!(bank::make_batch, bank::list_batches))
        .routes(routes!(bank::batch_file))
        .routes(routes!(bank::unanswered))
        .routes(routes!(bank::answers::import))
        .routes(routes!(events::feed))
        .routes(routes!(events::list))
        .routes(routes!(events::replay))
        .routes(routes!(audit::audit))
        .routes(routes!(reconcile::reconcile))
        .routes(routes!(check::check))
        .routes(routes!(cluster::cluster))
        .routes(routes!(status::alerts))
        .routes(routes!(status::time))
        .routes(routes!(status::health))
        .routes(routes!(status::metrics))
        .routes(routes!(status::openapi))
        .merge(accounts::routes())
        .merge(gate::routes())
        .merge(export::routes())
        .merge(live::routes())
        .merge(journeys::routes())
        .merge(editor::routes())
        .merge(operations::routes())
        .merge(desk::routes())
        .merge(exams::routes())
        .merge(console::routes())
        .merge(counter::routes())
        .merge(pay::routes())
        .merge(privacy::routes())
        .merge(plain::routes(app))
        .merge(shop::routes())
        .merge(page::routes());
    if app.node.is_test() {
        routes = routes.routes(routes!(test_mode::succeed)).routes(routes!(test_mode::clock));
    }
    let (router, mut description) = routes.split_for_parts();
    description::complete(&mut description);
    let _ =
        app.description.set(description.to_json().expect("the description can be written").into());

    let public = router
        .fallback(async || unknown_route())
        .method_not_allowed_fallback(async || {
            Problem::new(
                StatusCode::METHOD_NOT_ALLOWED,
                "wrong_method",
                "This route takes another method.",
            )
        })
        .with_state(app);
    Routers { staff: guarded(app, public.clone(), Rules::declared_in(&description)), public }
}

fn unknown_route() -> Problem {
    Problem::new(StatusCode::NOT_FOUND, "unknown_route", "There is no such route.")
}

/// The one variable part of a path.
struct PathId(String);

impl FromRequestParts<&'static App> for PathId {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &&'static App) -> Result<Self, Problem> {
        let malformed = |error: PathRejection| Problem::malformed(error.body_text());
        Path::from_request_parts(parts, app).await.map(|Path(id)| PathId(id)).map_err(malformed)
    }
}

/// The query of a route that is about one seller.
#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
struct Whose {
    /// Needed where there are several.
    seller: Option<String>,
}

/// For work that takes too long for a request thread.
async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T, NodeError> {
    tokio::task::spawn_blocking(work).await.map_err(|_| NodeError::Busy)
}
