//! Takes thousands of forms in one call, and streams a result for each.

pub(super) mod behalf;
pub(super) mod import;
mod results;
mod seats;
mod sheet;
mod trips;
mod wording;

use std::collections::HashMap;

use axum::body::{Body, Bytes};
use axum::extract::State;
use axum::http::{HeaderMap, HeaderName, HeaderValue, StatusCode, Uri};
use axum::response::Response;
use onsale_node::{NodeError, Prepared, Sender};
use serde::Deserialize;
use utoipa::IntoParams;

use self::results::{Pending, Reword, RowResult, write_results};
use self::sheet::FormSheet;
use super::{AppState, blocking};
use crate::app::{App, needs_key};
use crate::form::{Echo, FormBody};
use crate::problem::Problem;
use crate::stream::{Pipe, streamed};
use crate::wire::{BodyLimit, parse_json, parse_query};

const MOST_ROWS: usize = 100_000;
/// Each keeps a whole upload in memory.
const CALLS: u32 = 8;
const CALLS_PER_KEY: u32 = 4;
/// Half a batch, so that nobody waits long behind it.
const CHUNK_FORMS: usize = 1024;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
struct Options {
    /// For the rows of a file that name none.
    offer: Option<String>,
    class: Option<String>,
    /// Of a CSV file that is not in UTF-8, like `GB18030`.
    encoding: Option<String>,
}

/// The lines that make one form, and that form.
type Read<'a> = (Vec<usize>, Result<FormBody<'a>, Problem>);

enum Upload {
    Lines(Bytes),
    Sheet(FormSheet),
}

/// Place many orders
///
/// The body is NDJSON with a form on each line, or a CSV or xlsx file with a person on each row: at
/// most 100,000, in 64 MiB. Each is decided on its own. Sending it again adds nothing.
#[utoipa::path(post, path = "/v1/orders/bulk", tag = "orders", security(("key" = [])), params(Options),
    request_body(content((String = "application/x-ndjson"), (String = "text/csv"), (String = "application/octet-stream"))),
    responses((status = 200, description = "A line for each row, once its order is on disk.",
        body = RowResult, content_type = "application/x-ndjson")))]
pub(super) async fn bulk(
    State(app): AppState,
    headers: HeaderMap,
    uri: Uri,
    body: Body,
) -> Result<Response, Problem> {
    let key = app.key(&headers)?.ok_or_else(needs_key)?;
    // Its forms are decided in batches, each of which goes to one seller.
    if key.seller.is_none() {
        let detail = "Orders in bulk need a key or a member of one seller.";
        return Err(Problem::new(StatusCode::FORBIDDEN, "forbidden", detail));
    }
    let sender = key.sender();
    take(app, sender, parse_query(uri.query())?, body).await
}

async fn take(
    app: &'static App,
    sender: Sender,
    options: Options,
    body: Body,
) -> Result<Response, Problem> {
    let call = app.throttles.bulk_calls.open(Some(sender.network), CALLS_PER_KEY);
    let call = call.filter(|call| call.others < CALLS).ok_or(NodeError::Busy)?;
    let body = BodyLimit::SHEET.read(body).await?;
    let (upload, rows) = blocking(move || Upload::read(body, options)).await??;
    let ignored = match &upload {
        Upload::Sheet(sheet) => sheet.ignored_columns(),
        Upload::Lines(_) => None,
    };
    let response = streamed("application/x-ndjson", move |pipe| {
        let _call = call;
        match &upload {
            Upload::Lines(bytes) => submit(
                app,
                &sender,
                lines(bytes).map(|(line, text)| (vec![line], parse_line(text))),
                |problem, _| problem,
                pipe,
            ),
            Upload::Sheet(sheet) => submit(app, &sender, sheet.forms(), wording::for_sheet, pipe),
        }
    });
    Ok(with_summary(response, rows, ignored))
}

fn with_summary(mut response: Response, rows: usize, ignored: Option<HeaderValue>) -> Response {
    response.headers_mut().insert("onsale-rows", rows.into());
    response
        .headers_mut()
        .extend(ignored.map(|names| (HeaderName::from_static("onsale-ignored-columns"), names)));
    response
}

impl Upload {
    /// With its number of rows.
    fn read(body: Bytes, options: Options) -> Result<(Upload, usize), Problem> {
        let text = body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&body).trim_ascii_start();
        if text.starts_with(b"[{") || text.starts_with(b"[\n") || text.starts_with(b"[\r") {
            return Err(Problem::invalid_file(
                "This is a JSON array. Put one form on each line instead.",
            ));
        } else if !text.starts_with(b"{") {
            let sheet = FormSheet::read(&body, options)?;
            let rows = sheet.rows();
            return Ok((Upload::Sheet(sheet), rows));
        }
        match lines(&body).count() {
            rows @ ..=MOST_ROWS => Ok((Upload::Lines(body), rows)),
            _ => {
                let detail = format!("One call takes at most {MOST_ROWS} forms. Split it.");
                Err(Problem::new(StatusCode::PAYLOAD_TOO_LARGE, "too_large", detail))
            }
        }
    }
}

fn lines(bytes: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    let ends = memchr::memchr_iter(b'\n', bytes).chain([bytes.len()]);
    let lines = ends.scan(0, |start, end| Some(&bytes[std::mem::replace(start, end + 1)..end]));
    (1..).zip(lines).filter(|(_, line)| !line.trim_ascii().is_empty())
}

fn parse_line(line: &[u8]) -> Result<FormBody<'_>, Problem> {
    BodyLimit::FORM.check(line.len())?;
    parse_json(line)
}

/// Prepares one chunk while the writer decides the one before.
fn submit<'a>(
    app: &'static App,
    sender: &Sender,
    mut forms: impl Iterator<Item = Read<'a>>,
    reword: Reword,
    pipe: &Pipe,
) -> Result<(), NodeError> {
    let runtime = tokio::runtime::Handle::current();
    let (mut first_lines, mut deciding) = (HashMap::new(), None);
    loop {
        let (mut rows, mut chunk) =
            (Vec::with_capacity(CHUNK_FORMS), Vec::with_capacity(CHUNK_FORMS));
        for (lines, form) in forms.by_ref().take(CHUNK_FORMS) {
            let mut row = Pending::new(lines);
            row.echo = form
                .and_then(|form| prepare(app, sender, &form, &mut row, &mut first_lines))
                .map(|(prepared, echo)| {
                    chunk.push(prepared);
                    echo
                });
            rows.push(row);
        }
        let decided = deciding.take().map(|(rows, task)| (rows, runtime.block_on(task)));
        if !rows.is_empty() {
            deciding = Some((rows, runtime.spawn(app.node.place_many(chunk))));
        }
        if let Some((rows, placed)) = decided {
            let seller = sender.key.as_ref().and_then(|key| Some(key.seller.as_ref()?.code));
            let placed = placed.unwrap_or(Err(NodeError::Busy));
            let results = write_results(app, seller, rows, placed, reword);
            pipe.send(results.into()).map_err(|_| NodeError::Busy)?;
        }
        if deciding.is_none() {
            return Ok(());
        }
    }
}

fn prepare(
    app: &App,
    sender: &Sender,
    form: &FormBody,
    row: &mut Pending,
    first_lines: &mut HashMap<u64, usize>,
) -> Result<(Prepared, Echo), Problem> {
    let form = form.check(app, sender.key.as_deref())?;
    row.form_id = Some(form.form_id.to_string());
    let first = *first_lines.entry(app.node.keys.form(&form.form_id).0).or_insert(row.lines[0]);
    if first != row.lines[0] {
        let detail = format!("Line {} repeats line {first}, and was left out.", row.lines[0]);
        return Err(Problem::new(StatusCode::CONFLICT, "repeated_row", detail));
    }
    let echo = Echo::of(&form);
    // A call with a key has waited for this node to be up to date.
    app.node
        .prepare(&form, sender)
        .map_err(|unplaced| echo.problem(unplaced.error))
        .map(|form| (form, echo))
}
