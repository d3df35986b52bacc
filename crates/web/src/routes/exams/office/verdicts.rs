//! A file of verdicts, with a result for each row.

use std::collections::HashMap;

use axum::body::Body;
use axum::extract::State;
use axum::http::{StatusCode, Uri};
use axum::response::Response;
use onsale_catalog::{Sheet, SheetRow};
use onsale_engine::Refusal;
use onsale_engine::records::Status;
use onsale_engine::values::OrderNumber;
use onsale_node::exams::office::Judgement;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::office;
use super::review::ReviewRequest;
use crate::problem::{Problem, ProblemBody};
use crate::routes::{AppState, PathId, blocking};
use crate::staff::{Staff, trail};
use crate::wire::{BodyLimit, json, parse_query};

const MOST_ROWS: usize = 250_000;
const COLUMNS: [&str; 5] = [
    "order|订单号|报名序号",
    "verdict|审核结果",
    "reason|原因|审核意见",
    "waive_fee|免缴费",
    "corrections",
];

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
struct Options {
    /// Of a CSV file that is not in UTF-8, like `GB18030`.
    encoding: Option<String>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = ReviewResults)]
struct Results<'a> {
    /// Those with a verdict, in the file's order.
    rows: Vec<RowResult<'a>>,
    /// How many rows had none.
    skipped: usize,
}

#[derive(Serialize, ToSchema)]
#[schema(as = ReviewResult)]
struct RowResult<'a> {
    line: usize,
    order: &'a str,
    /// The application's, if the verdict was taken.
    #[serde(skip_serializing_if = "Option::is_none")]
    status: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<Object>)]
    problem: Option<&'a ProblemBody>,
}

struct Row {
    line: usize,
    order: String,
    read: Result<(OrderNumber, Judgement), Problem>,
}

/// The rows with a verdict, and how many have none.
fn read_rows(bytes: &[u8], encoding: Option<&str>) -> Result<(Vec<Row>, usize), Problem> {
    let sheet = Sheet::read("the file", bytes, encoding, &COLUMNS[..2], MOST_ROWS)
        .map_err(|e| Problem::invalid_file(e.or_name_encoding("name its `encoding`")))?;
    let columns = COLUMNS.map(|names| sheet.column(names));
    let mut rows = Vec::new();
    for row in sheet.rows() {
        let cells = columns.map(|column| column.map_or(Ok(""), |column| row.cell(column)));
        if cells[1] != Ok("") || row.fault().is_some() {
            let order = cells[0].unwrap_or_default().to_owned();
            rows.push(Row { line: row.line, order, read: read_row(row, cells) });
        }
    }
    refuse_repeats(&mut rows);
    let skipped = sheet.rows().len() - rows.len();
    Ok((rows, skipped))
}

fn read_row(
    row: &SheetRow,
    cells: [Result<&str, &'static str>; COLUMNS.len()],
) -> Result<(OrderNumber, Judgement), Problem> {
    if let Some(cause) = row.fault() {
        return Err(Problem::invalid("row", cause));
    }
    let cell = |at: usize| {
        let name = COLUMNS[at].split('|').next().unwrap_or_default();
        cells[at].map_err(|cause| Problem::invalid(name, cause))
    };
    let number = OrderNumber::parse(cell(0)?);
    let number = number.ok_or_else(|| Problem::invalid("order", "is not an order's number"))?;
    let verdict = cell(1)?.to_lowercase();
    let verdict = match verdict.as_str() {
        "approved" | "通过" => "approve",
        "rejected" | "不通过" => "reject",
        "returned" | "退回" => "return",
        other => other,
    };
    let waive_fee = match cell(3)?.to_lowercase().as_str() {
        "yes" | "true" | "1" | "1.0" | "是" => true,
        "" | "no" | "false" | "0" | "0.0" | "否" => false,
        _ => return Err(Problem::invalid("waive_fee", "must be `yes`, `no` or blank")),
    };
    // A column with blanks comes out of pandas as `0.0`.
    let corrections = Some(cell(4)?).filter(|text| !text.is_empty());
    let corrections =
        corrections.map(|text| text.strip_suffix(".0").unwrap_or(text).parse()).transpose();
    let corrections =
        corrections.map_err(|_| Problem::invalid("corrections", "must be as it was exported"))?;
    let (verdict, reason) = (verdict.to_owned(), Some(cell(2)?.to_owned()));
    Ok((number, ReviewRequest { verdict, reason, waive_fee, corrections }.check()?))
}

/// Nobody can tell which of two verdicts was meant.
fn refuse_repeats(rows: &mut [Row]) {
    let mut counts = HashMap::<OrderNumber, usize>::new();
    for number in rows.iter().filter_map(|row| OrderNumber::parse(&row.order)) {
        *counts.entry(number).or_default() += 1;
    }
    for row in rows {
        if row.read.as_ref().is_ok_and(|(number, _)| counts[number] > 1) {
            row.read = Err(Problem::invalid("order", "has more than one verdict in this file"));
        }
    }
}

fn problem_of(refusal: Refusal) -> Problem {
    match refusal {
        Refusal::UnknownOrder => {
            let detail = "The exam has no application with this number.";
            Problem::new(StatusCode::NOT_FOUND, "unknown_order", detail)
        }
        other => other.into(),
    }
}

/// Review applications from a file
///
/// The body is CSV or xlsx, with at most 250,000 rows and the columns `order` and `verdict`, and
/// maybe `reason`, `waive_fee` and `corrections`. Each row is decided on its own. After a failure
/// the file can be sent again.
#[utoipa::path(post, path = "/v1/exams/{id}/reviews", tag = "staff", security(("staff" = ["reviewer"])),
    params(("id" = String, Path, description = "The exam."), Options),
    request_body(content((String = "text/csv"), (String = "application/octet-stream"))),
    responses((status = 200, description = "What came of each row.", body = Results)))]
pub(super) async fn review_many(
    staff: Staff,
    State(app): AppState,
    PathId(id): PathId,
    uri: Uri,
    body: Body,
) -> Result<Response, Problem> {
    let Options { encoding } = parse_query(uri.query())?;
    let body = BodyLimit::SHEET.read(body).await?;
    let office = office(app, &staff, &id).await?;
    let (rows, skipped) = blocking(move || read_rows(&body, encoding.as_deref())).await??;
    let sound = rows.iter().filter_map(|row| row.read.as_ref().ok());
    let sound: Vec<_> = sound.map(|(number, judgement)| (*number, judgement)).collect();
    let decided = office.review(&sound).await.map_err(Problem::for_staff)?;
    let taken = decided.iter().flatten().count();
    trail::did(format_args!("taken={taken}"));

    let decided: Vec<_> = decided.into_iter().map(|result| result.map_err(problem_of)).collect();
    let mut decided = decided.iter().map(Result::as_ref);
    let rows = rows.iter().map(|Row { line, order, read }| {
        let result = read.as_ref().and_then(|_| decided.next().expect("each has its result"));
        let status = result.ok().copied().map(Status::name);
        RowResult { line: *line, order, status, problem: result.err().map(Problem::body) }
    });
    Ok(json(StatusCode::OK, &Results { rows: rows.collect(), skipped }))
}
