//! Marking goods as shipped.

use axum::body::Body;
use axum::http::StatusCode;
use axum::response::Response;
use serde::Deserialize;
use utoipa::ToSchema;

use crate::app::Credential;
use crate::order_view::OrderView;
use crate::problem::Problem;
use crate::routes::holder::{Holder, log_if_staff};
use crate::routes::needs_administrator;
use crate::wire::{BodyLimit, json, parse_json};

const LONGEST_TRACKING: usize = 100;

#[derive(Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Shipping {
    /// The carrier's number for the parcel, in up to 100 characters. The buyer sees it.
    tracking: Option<String>,
}

/// Mark an order of goods as shipped
///
/// For the administrator and clerks. From then on only they can refund it. Sending it again changes
/// nothing, except that another `tracking` corrects the first.
#[utoipa::path(post, path = "/v1/orders/{id}/ship", tag = "staff", request_body = Shipping,
    security(("administrator" = []), ("key" = [])),
    params(("id" = String, Path, description = "The order's number or its form id.")),
    responses((status = 200, description = "The order.", body = OrderView)))]
pub(super) async fn ship(holder: Holder, body: Body) -> Result<Response, Problem> {
    match holder.credential() {
        Credential::Administrator => {}
        Credential::Key(key) if key.is_clerk => {}
        Credential::Key(_) | Credential::Secret(_) => return Err(needs_administrator()),
    }
    let body = BodyLimit::FORM.read(body).await?;
    let Shipping { tracking } =
        if body.is_empty() { Shipping::default() } else { parse_json(&body)? };
    let tracking = tracking.as_deref().map(str::trim).filter(|text| !text.is_empty());
    if tracking.is_some_and(|text| {
        text.chars().count() > LONGEST_TRACKING || text.contains(char::is_control)
    }) {
        let cause = format_args!("write at most {LONGEST_TRACKING} characters on one line");
        return Err(Problem::invalid("tracking", cause));
    }
    let (open, actor) = holder.look().await?;
    let open = holder.app.node.ship(&open, actor, tracking.map(str::to_owned)).await?;
    log_if_staff(&holder.credential(), "ship", &open);
    Ok(json(StatusCode::OK, &OrderView::of(&open)))
}
