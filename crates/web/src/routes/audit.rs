//! The audit, run in the server.

use axum::extract::State;
use axum::http::StatusCode;
use axum::response::Response;
use serde::Serialize;
use utoipa::ToSchema;

use super::{Administrator, AppState};
use crate::problem::Problem;
use crate::wire::json;

#[derive(Serialize, ToSchema)]
struct Audit {
    passed: bool,
    sellers: Vec<SellerAudit>,
}

#[derive(Serialize, ToSchema)]
struct SellerAudit {
    seller: String,
    orders: u64,
    /// Held or valid.
    live_tickets: u64,
    faults: u64,
    /// The first hundred faults, in words.
    findings: Vec<String>,
}

/// Recheck stock and money from what is stored
///
/// Audits run one at a time, beside the sale. A store that cannot be read answers 503.
#[utoipa::path(post, path = "/v1/audit", tag = "staff", security(("administrator" = [])),
    responses((status = 200, description = "Whether it passed or not.", body = Audit)))]
pub(super) async fn audit(_: Administrator, State(app): AppState) -> Result<Response, Problem> {
    let reports = app.node.audit().await.map_err(Problem::for_staff)?;
    let sellers: Vec<_> = reports
        .into_iter()
        .map(|(seller, report)| SellerAudit {
            seller: seller.id.to_string(),
            orders: report.orders,
            live_tickets: report.live_tickets,
            faults: report.faults,
            findings: report.findings,
        })
        .collect();
    let passed = sellers.iter().all(|seller| seller.faults == 0);
    Ok(json(StatusCode::OK, &Audit { passed, sellers }))
}
