//! Staff's routes for batches that go to the bank.

pub(super) mod answers;

use axum::body::Body;
use axum::extract::State;
use axum::http::{StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use onsale_engine::records::{BankBatch, BatchKind};
use onsale_node::{BankError, FileFormat, batch_kind_name};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::{AppState, PathId, Whose};
use crate::problem::Problem;
use crate::staff::{Staff, trail};
use crate::stream::in_pieces;
use crate::wire::{BodyLimit, LocalTime, Money, XLSX, json, parse_json, parse_query};

impl From<BankError> for Problem {
    fn from(error: BankError) -> Problem {
        let (status, code) = match error {
            BankError::Node(error) => return Problem::for_staff(error),
            BankError::UnknownBatch(_) => (StatusCode::NOT_FOUND, "unknown_batch"),
            BankError::Unfinished(_) => (StatusCode::CONFLICT, "batch_unfinished"),
            BankError::Answered { .. } => (StatusCode::CONFLICT, "batch_answered"),
            BankError::BadFile(_) => return Problem::invalid_file(error),
        };
        Problem::new(status, code, error.to_string())
    }
}

#[derive(Serialize, ToSchema)]
#[schema(as = BankBatch)]
struct BatchView {
    /// Among the seller's, from 1.
    batch: u32,
    /// `debits` or `refunds`.
    kind: &'static str,
    made_at: LocalTime,
    count: u32,
    total: Money,
    currency: String,
    /// False after a crash in the middle, until a batch of its kind is made again.
    complete: bool,
    unanswered: usize,
}

impl BatchView {
    fn of(batch: BankBatch, unanswered: usize) -> BatchView {
        BatchView {
            batch: batch.number,
            kind: batch_kind_name(batch.kind),
            made_at: LocalTime::utc(batch.made_at),
            count: batch.count,
            total: Money::of(batch.currency, batch.total),
            currency: batch.currency.code().to_owned(),
            complete: batch.is_complete,
            unanswered,
        }
    }
}

#[derive(Serialize, ToSchema)]
#[schema(as = BankBatches)]
struct Batches {
    batches: Vec<BatchView>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct BatchRequest {
    /// `debits` or `refunds`.
    kind: String,
    /// Needed where there are several.
    seller: Option<String>,
}

/// Make the next batch for the bank
///
/// It takes what waits in one currency, up to 200,000 rows. Call again until there is none.
#[utoipa::path(post, path = "/v1/bank/batches", tag = "staff", security(("staff" = ["finance"])), request_body = BatchRequest,
    responses((status = 201, description = "The batch.", body = BatchView), (status = 204, description = "Nothing waits.")))]
pub(super) async fn make_batch(
    staff: Staff,
    State(app): AppState,
    body: Body,
) -> Result<Response, Problem> {
    let BatchRequest { kind, seller } = parse_json(&BodyLimit::FORM.read(body).await?)?;
    let mut kinds = [BatchKind::Debits, BatchKind::Refunds].into_iter();
    let kind = kinds.find(|&one| batch_kind_name(one) == kind);
    let kind = kind.ok_or_else(|| Problem::invalid("kind", "is `debits` or `refunds`"))?;
    let seller = staff.choose_seller(seller.as_deref())?;
    trail::did(batch_kind_name(kind));
    Ok(match app.node.make_batch(Some(&seller), kind).await.map_err(Problem::for_staff)? {
        Some(batch) => {
            staff.note(batch.number);
            json(StatusCode::CREATED, &BatchView::of(batch, batch.count as usize))
        }
        None => StatusCode::NO_CONTENT.into_response(),
    })
}

/// List the batches for the bank
#[utoipa::path(get, path = "/v1/bank/batches", tag = "staff", security(("staff" = ["finance"])), params(Whose),
    responses((status = 200, description = "The oldest first.", body = Batches)))]
pub(super) async fn list_batches(
    staff: Staff,
    State(app): AppState,
    uri: Uri,
) -> Result<Response, Problem> {
    let Whose { seller } = parse_query(uri.query())?;
    let seller = staff.choose_seller(seller.as_deref())?;
    let batches = app.node.batches(Some(&seller))?.into_iter();
    let batches = batches.map(|(batch, unanswered)| BatchView::of(batch, unanswered)).collect();
    Ok(json(StatusCode::OK, &Batches { batches }))
}

fn number(PathId(text): PathId) -> Result<u32, Problem> {
    text.parse().map_err(|_| Problem::invalid("batch", "is a number, like 1"))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
struct FileOptions {
    /// Needed where there are several.
    seller: Option<String>,
    /// `csv`, which is the default, or `xlsx`.
    #[param(value_type = Option<String>)]
    format: Option<FileFormat>,
}

/// Fetch a batch's file
///
/// It is the same every time, and is refused once the bank has answered any of its rows. The
/// headers `onsale-count`, `onsale-total` and `onsale-currency` have its control totals.
#[utoipa::path(get, path = "/v1/bank/batches/{batch}/file", tag = "staff", security(("staff" = ["finance"])),
    params(("batch" = u32, Path, description = "Its number."), FileOptions),
    responses((status = 200, description = "CSV or xlsx.", body = String, content_type = "text/csv")))]
pub(super) async fn batch_file(
    staff: Staff,
    State(app): AppState,
    batch: PathId,
    uri: Uri,
) -> Result<Response, Problem> {
    let FileOptions { seller, format } = parse_query(uri.query())?;
    let (format, number) = (format.unwrap_or_default(), number(batch)?);
    let seller = staff.choose_seller(seller.as_deref())?;
    let (batch, bytes) =
        app.node.batch_file(&app.config.bank, Some(&seller), number, format).await?;
    staff.saw(&number.to_string()).await?;
    let (content_type, extension) = match format {
        FileFormat::Csv => ("text/csv", "csv"),
        FileFormat::Xlsx => (XLSX, "xlsx"),
    };
    let name = format!("attachment; filename={}-{number}.{extension}", batch_kind_name(batch.kind));
    let headers = [
        (header::CONTENT_TYPE, content_type),
        (header::CONTENT_DISPOSITION, &name),
        (header::CACHE_CONTROL, "no-store"),
    ];
    let (count, total) = (batch.count.to_string(), batch.currency.format(batch.total));
    let totals = [
        ("onsale-count", &*count),
        ("onsale-total", &*total),
        ("onsale-currency", batch.currency.code()),
    ];
    Ok((headers, totals, in_pieces(bytes.into())).into_response())
}

#[derive(Serialize, ToSchema)]
struct Unanswered {
    currency: String,
    rows: Vec<UnansweredRow>,
    total: Money,
    /// What this seller's answers call the reference, the amount and the status.
    headings: Vec<&'static str>,
    /// What their totals row starts with.
    total_word: &'static str,
}

#[derive(Serialize, ToSchema)]
struct UnansweredRow {
    reference: String,
    amount: Money,
}

/// List what the bank has not answered of a batch
#[utoipa::path(get, path = "/v1/bank/batches/{batch}/unanswered", tag = "staff", security(("staff" = ["finance"])),
    params(("batch" = u32, Path, description = "Its number."), Whose),
    responses((status = 200, description = "Without accounts or names.", body = Unanswered)))]
pub(super) async fn unanswered(
    staff: Staff,
    State(app): AppState,
    batch: PathId,
    uri: Uri,
) -> Result<Response, Problem> {
    let Whose { seller } = parse_query(uri.query())?;
    let seller = staff.choose_seller(seller.as_deref())?;
    let (seller, BankBatch { currency, .. }, rows) =
        app.node.unanswered(Some(&seller), number(batch)?).await?;
    let total = Money::of(currency, rows.iter().map(|&(_, amount)| amount).sum());
    let (headings, total_word) = app.config.bank.answer_words(&seller);
    let rows = rows.into_iter().map(|(id, amount)| UnansweredRow {
        reference: id.to_string(),
        amount: Money::of(currency, amount),
    });
    let all = Unanswered {
        currency: currency.code().to_owned(),
        rows: rows.collect(),
        total,
        headings: headings.into(),
        total_word,
    };
    Ok(json(StatusCode::OK, &all))
}
