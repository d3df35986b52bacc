//! The route that takes the bank's answer.

use axum::body::Body;
use axum::extract::State;
use axum::http::{StatusCode, Uri};
use axum::response::Response;
use onsale_node::{BankImport, ImportOptions};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::problem::Problem;
use crate::routes::AppState;
use crate::staff::{Staff, trail};
use crate::wire::{BodyLimit, Money, json, parse_query};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
struct Options {
    /// Needed where there are several.
    seller: Option<String>,
    /// Check the file, and change nothing.
    dry_run: Option<bool>,
    /// Of a CSV file, if it is not the configured one.
    encoding: Option<String>,
    /// The bank's count of all rows, in place of the file's.
    count: Option<usize>,
    /// The bank's sum of all rows, in place of the file's totals row.
    total: Option<String>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = BankImport)]
struct Summary<'a> {
    currency: &'a str,
    /// Each row is counted under one of these.
    effects: Vec<EffectView>,
    /// The rows that staff should look at.
    remarks: Vec<RemarkView>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = BankEffect)]
struct EffectView {
    /// `settled`, `unwanted`, `released`, `reversed`, `reversed_for_staff`, `refunded`,
    /// `refund_failed`, `overruled`, `repeated` or `pending`. A dry run has the last two, `new`
    /// and `revised`.
    effect: &'static str,
    /// For people; it may change.
    meaning: &'static str,
    count: usize,
    total: Money,
}

#[derive(Serialize, ToSchema)]
#[schema(as = BankRemark)]
struct RemarkView {
    line: usize,
    reference: String,
    effect: &'static str,
}

/// Import the bank's answer
///
/// The body is a CSV or xlsx file of at most 250,000 rows, in 64 MiB. Nothing is applied unless all
/// of it is right. Sending it again changes nothing, or finishes an import that broke off.
#[utoipa::path(post, path = "/v1/bank/answers", tag = "staff", security(("staff" = ["finance"])), params(Options),
    request_body(content((String = "text/csv"), (String = "application/octet-stream"))),
    responses((status = 200, description = "What came of its rows.", body = Summary)))]
pub(in crate::routes) async fn import(
    staff: Staff,
    State(app): AppState,
    uri: Uri,
    body: Body,
) -> Result<Response, Problem> {
    let Options { seller, dry_run, encoding, count, total } = parse_query(uri.query())?;
    let seller = staff.choose_seller(seller.as_deref())?;
    if dry_run == Some(true) {
        trail::did("dry_run");
    }
    let options = ImportOptions { dry_run: dry_run.unwrap_or(false), encoding, count, total };
    let body = BodyLimit::SHEET.read(body).await?;
    let BankImport { currency, effects, remarks } =
        app.node.import_answer(&app.config.bank, Some(&seller), body, options).await?;
    let effects = effects.into_iter().map(|(effect, (count, total))| EffectView {
        effect: effect.name(),
        meaning: effect.meaning(),
        count,
        total: Money::of(currency, total),
    });
    let remarks = remarks.into_iter().map(|remark| RemarkView {
        line: remark.line,
        reference: remark.reference.to_string(),
        effect: remark.effect.name(),
    });
    let (effects, remarks) = (effects.collect(), remarks.collect());
    Ok(json(StatusCode::OK, &Summary { currency: currency.code(), effects, remarks }))
}
