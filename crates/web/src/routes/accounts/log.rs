//! Reading the access log.

use axum::extract::{RawQuery, State};
use axum::http::StatusCode;
use axum::response::Response;
use onsale_engine::values::OrderNumber;
use onsale_node::accounts::{Access, AccessFilter};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::problem::Problem;
use crate::routes::AppState;
use crate::staff::Staff;
use crate::wire::{LocalTime, json, page_size, parse_query};

const PAGE: usize = 100;
const LONGEST_PAGE: usize = 1000;

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct LogQuery {
    seller: Option<String>,
    member: Option<String>,
    /// The whole of it, like an order's number.
    subject: Option<String>,
    /// The `next` of the page before.
    before: Option<u64>,
    /// From 1 to 1,000; 100 by default.
    limit: Option<u32>,
}

#[derive(Serialize, ToSchema)]
struct AccessLog {
    /// Newest first.
    lines: Vec<AccessLine>,
    /// Null at the end.
    next: Option<u64>,
}

#[derive(Serialize, ToSchema)]
struct AccessLine {
    at: LocalTime,
    /// `(token)` for the administrator's token.
    member: String,
    /// Null if it concerned no single seller.
    seller: Option<String>,
    /// The method, or `VIEW` for a view of personal data; the route; and maybe some details.
    #[schema(examples("POST /v1/orders/{id}/cancel waive_fee"))]
    action: String,
    /// What it was done to.
    subject: String,
    /// Of the answer.
    status: u16,
}

/// Read what staff have done and seen
#[utoipa::path(get, path = "/v1/staff/log", tag = "accounts", security(("staff" = [])), params(LogQuery),
    responses((status = 200, description = "One page.", body = AccessLog)))]
pub(super) async fn read_access_log(
    staff: Staff,
    State(app): AppState,
    RawQuery(query): RawQuery,
) -> Result<Response, Problem> {
    let LogQuery { seller, member, subject, before, limit } = parse_query(query.as_deref())?;
    let limit = page_size(limit.map(|limit| limit as usize), PAGE, LONGEST_PAGE)?;
    if [&seller, &member, &subject].into_iter().flatten().any(|text| text.contains('\0')) {
        return Err(Problem::malformed("The query has a null character.".to_owned()));
    }
    let seller = staff.narrow_to(seller)?;
    let member = member.map(|member| member.trim().to_lowercase());
    // An order's number has several spellings.
    let subject = subject.map(|subject| match OrderNumber::parse(subject.trim()) {
        Some(number) if app.node.seller(number.seller).is_some() => number.to_string(),
        _ => subject.trim().to_owned(),
    });
    let before = before.map(|before| before.min(i64::MAX as u64));
    let filter = AccessFilter { seller, member, subject, before, most: limit as u32 + 1 };
    let mut found = app.accounts.read_log(filter).await.map_err(Problem::for_staff)?;
    let next = (found.len() > limit).then(|| found[limit - 1].0);
    found.truncate(limit);
    let lines =
        found.into_iter().map(|(_, Access { at, seller, member, action, subject, status })| {
            AccessLine { at: LocalTime::utc(at), member, seller, action, subject, status }
        });
    Ok(json(StatusCode::OK, &AccessLog { lines: lines.collect(), next }))
}
