//! Marking goods as shipped.

use axum::body::Body;
use axum::http::StatusCode;
use axum::response::Response;
use serde::Deserialize;
use utoipa::ToSchema;

use crate::order_view::OrderView;
use crate::problem::Problem;
use crate::routes::holder::Holder;
use crate::staff::Staff;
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
/// From then on only staff can refund it. Sending it again changes
/// nothing, except that another `tracking` corrects the first.
#[utoipa::path(post, path = "/v1/orders/{id}/ship", tag = "staff", request_body = Shipping,
    security(("staff" = ["sales", "clerk"]), ("key" = [])),
    params(("id" = String, Path, description = "The order's number or its form id.")),
    responses((status = 200, description = "The order.", body = OrderView)))]
pub(super) async fn ship(_: Staff, holder: Holder, body: Body) -> Result<Response, Problem> {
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

    Ok(json(StatusCode::OK, &OrderView::of(&open)))
}
