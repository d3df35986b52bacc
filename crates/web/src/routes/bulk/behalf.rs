//! Staff send the list that an institution has handed them.

use axum::body::Body;
use axum::extract::State;
use axum::http::{StatusCode, Uri};
use axum::response::Response;
use serde::Deserialize;
use utoipa::IntoParams;

use super::results::RowResult;
use super::{Options, take};
use crate::problem::Problem;
use crate::routes::{AppState, PathId};
use crate::staff::Staff;
use crate::wire::parse_query;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
struct Query {
    /// Needed where there are several.
    seller: Option<String>,
    /// For the rows of a file that name none.
    offer: Option<String>,
    class: Option<String>,
    /// Of a CSV file that is not in UTF-8, like `GB18030`.
    encoding: Option<String>,
}

/// Place many orders for an institution
///
/// It is `POST /v1/orders/bulk` as if sent with the institution's key, which opens the orders.
#[utoipa::path(post, path = "/v1/keys/{name}/orders", tag = "staff", security(("staff" = ["sales"])),
    params(("name" = String, Path, description = "Of the institution's key."), Query),
    request_body(content((String = "application/x-ndjson"), (String = "text/csv"), (String = "application/octet-stream"))),
    responses((status = 200, description = "A line for each row, once its order is on disk.",
        body = RowResult, content_type = "application/x-ndjson")))]
pub(in crate::routes) async fn order_for(
    staff: Staff,
    State(app): AppState,
    PathId(name): PathId,
    uri: Uri,
    body: Body,
) -> Result<Response, Problem> {
    let Query { seller, offer, class, encoding } = parse_query(uri.query())?;
    let seller = staff.choose_seller(seller.as_deref())?;
    // A clerk's key would book cash that nobody has taken.
    let mut keys = app.node.list_keys().into_iter().filter(|key| !key.is_clerk);
    let key = keys.find(|key| key.is_for(&seller) && key.name.as_str() == name);
    let key = key.ok_or_else(|| {
        Problem::new(StatusCode::NOT_FOUND, "unknown_key", "No institution has a key of this name.")
    })?;
    // A row that was sent before is answered with its order.
    staff.saw(&format!("orders of {name}")).await?;
    take(app, Box::new(key).sender(), Options { offer, class, encoding }, body).await
}
