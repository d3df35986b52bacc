//! The audit, run in the server.

use axum::extract::State;
use axum::http::StatusCode;
use axum::response::Response;
use onsale_engine::audit::Totals;
use onsale_engine::values::Currency;
use serde::Serialize;
use utoipa::ToSchema;

use super::AppState;
use crate::problem::Problem;
use crate::staff::Staff;
use crate::wire::{Money, json};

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
    money: Vec<MoneyAudit>,
    faults: u64,
    /// The first hundred faults, in words.
    findings: Vec<String>,
}

/// In one currency, with tax: received = tickets + fees + refunds + refunds owed + prepaid.
#[derive(Serialize, ToSchema)]
struct MoneyAudit {
    currency: String,
    received: Money,
    tickets: Money,
    fees: Money,
    refunds: Money,
    refunds_owed: Money,
    /// By entries on waitlists.
    prepaid: Money,
    /// What buyers owe, because they have had a refund twice.
    receivable: Money,
}

impl MoneyAudit {
    fn of((currency, totals): (Currency, Totals)) -> MoneyAudit {
        let money = |amount| Money::of(currency, amount);
        MoneyAudit {
            currency: currency.code().to_owned(),
            received: money(totals.received),
            tickets: money(totals.tickets),
            fees: money(totals.fees),
            refunds: money(totals.refunded),
            refunds_owed: money(totals.owed),
            prepaid: money(totals.prepaid),
            receivable: money(totals.receivable),
        }
    }
}

/// Recheck stock and money from what is stored
///
/// Audits run one at a time, beside the sale. A store that cannot be read answers 503.
#[utoipa::path(post, path = "/v1/audit", tag = "staff", security(("staff" = ["finance"])),
    responses((status = 200, description = "Whether it passed or not.", body = Audit)))]
pub(super) async fn audit(staff: Staff, State(app): AppState) -> Result<Response, Problem> {
    staff.check_all_sellers()?;
    let reports = app.node.audit().await.map_err(Problem::for_staff)?;
    let sellers: Vec<_> = reports
        .into_iter()
        .map(|(seller, report)| SellerAudit {
            seller: seller.id.to_string(),
            orders: report.orders,
            live_tickets: report.live_tickets,
            money: report.money.into_iter().map(MoneyAudit::of).collect(),
            faults: report.faults,
            findings: report.findings,
        })
        .collect();
    let passed = sellers.iter().all(|seller| seller.faults == 0);
    Ok(json(StatusCode::OK, &Audit { passed, sellers }))
}
