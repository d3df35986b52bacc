//! The staff's order desk: finding an order, its whole story, and what can be done for its buyer.

mod actions;
mod file;
mod history;
pub(super) mod mask;
mod search;
mod tasks;

use onsale_engine::values::OrderNumber;
use onsale_engine::{Action, Actor, Refusal};
use onsale_node::OpenOrder;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::app::App;
use crate::problem::Problem;
use crate::staff::{Role, Staff};

pub(super) fn routes() -> OpenApiRouter<&'static App> {
    OpenApiRouter::new()
        .routes(routes!(search::search_orders))
        .routes(routes!(file::order_file))
        .routes(routes!(file::reveal_order))
        .routes(routes!(actions::reseat_ticket))
        .routes(routes!(actions::resend_message))
        .routes(routes!(actions::correct_name))
        .routes(routes!(actions::free_document))
        .routes(routes!(actions::settle_overlap))
        .routes(routes!(tasks::desk_tasks))
}

async fn act(app: &App, staff: &Staff, id: &str, action: Action) -> Result<OpenOrder, Problem> {
    let number = OrderNumber::parse(id.trim()).ok_or(Refusal::UnknownOrder)?;
    // Another node may have added its seller a moment ago.
    if app.node.seller(number.seller).is_none() {
        app.node.try_refresh().await;
    }
    staff.check_order(number)?;
    let actor = match staff.role() {
        Role::Clerk => app.accounts.clerks_key(staff.member()).actor(),
        _ => Actor::Staff,
    };
    app.node.act_on(number, actor, action).await.map_err(Problem::for_staff)
}
