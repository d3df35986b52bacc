//! Takes over the tickets that another system has sold.

use std::collections::HashMap;

use axum::body::Body;
use axum::extract::State;
use axum::http::Uri;
use axum::response::Response;
use onsale_catalog::{SheetRow, parse_price};
use onsale_engine::values::Id;
use onsale_node::{NodeError, Prepared, Sender};

use super::results::{Pending, RowResult, write_results};
use super::sheet::FormSheet;
use super::trips::{Trip, trip_of};
use super::{CHUNK_FORMS, Options, with_summary, wording};
use crate::app::App;
use crate::form::Echo;
use crate::problem::Problem;
use crate::routes::{AppState, blocking};
use crate::staff::{Staff, trail};
use crate::stream::{Pipe, streamed};
use crate::wire::{BodyLimit, Text, parse_query};

/// The rows that make one order here.
struct Sold<'a> {
    rows: Vec<&'a SheetRow>,
    /// For each row, as the catalog labels it.
    seats: Vec<Option<Id>>,
    trip: Result<Trip, Problem>,
}

/// Import tickets that another system has sold
///
/// The body is a CSV or xlsx file with a ticket on each row: at most 100,000, in 64 MiB. Rows with
/// one `order`, trip and class become one paid order. Sending it again adds nothing.
#[utoipa::path(post, path = "/v1/import/tickets", tag = "staff", security(("staff" = ["sales"])),
    params(Options),
    request_body(content((String = "text/csv"), (String = "application/octet-stream"))),
    responses((status = 200, description = "A line for each row, in the order of the file.",
        body = RowResult, content_type = "application/x-ndjson")))]
pub(in crate::routes) async fn import_tickets(
    staff: Staff,
    State(app): AppState,
    uri: Uri,
    body: Body,
) -> Result<Response, Problem> {
    let options: Options = parse_query(uri.query())?;
    let body = BodyLimit::SHEET.read(body).await?;
    let sheet = blocking(move || FormSheet::read_sold(&body, options)).await??;
    let (rows, ignored) = (sheet.rows(), sheet.ignored_columns());
    trail::did(format_args!("rows={rows}"));
    let response = streamed("application/x-ndjson", move |pipe| import(app, &staff, &sheet, pipe));
    Ok(with_summary(response, rows, ignored))
}

fn import(app: &App, staff: &Staff, sheet: &FormSheet, pipe: &Pipe) -> Result<(), NodeError> {
    let seller_of = |sold: &Sold| {
        let seller = app.node.seller_of(&sold.trip.as_ref().ok()?.offer).ok()?;
        Some(seller.seller.id.clone())
    };
    let has_seat = |row: &&SheetRow| matches!(sheet.seat(row), Ok(Some(_)));
    let all = sheet.groups("order").into_iter().flat_map(|rows| split(app, sheet, rows));
    let mut all: Vec<((bool, Option<Id>), Sold)> =
        all.map(|sold| ((!sold.rows.iter().any(has_seat), seller_of(&sold)), sold)).collect();
    // An order that names no seat must not be given one that a later row names.
    all.sort_by(|a, b| a.0.cmp(&b.0));

    let (mut all, mut due) = (all.into_iter().peekable(), sheet.lines().peekable());
    let mut early = HashMap::new();
    while let Some(turn) = all.peek().map(|(turn, _)| turn.clone()) {
        let (mut pending, mut chunk) = (Vec::new(), Vec::new());
        // One batch goes to one seller.
        let of_turn = std::iter::from_fn(|| all.next_if(|(own, _)| *own == turn));
        for (_, Sold { rows, seats, trip }) in of_turn.take(CHUNK_FORMS) {
            let mut row = Pending::new(rows.iter().map(|row| row.line).collect());
            let written = |row, name| Some(sheet.cell(row, name).ok()??.0.into_owned());
            row.written =
                rows.iter().map(|row| ["order", "name"].map(|name| written(row, name))).collect();
            row.echo = trip
                .and_then(|trip| {
                    staff.check_offer(&trip.offer)?;
                    prepare(app, sheet, (&rows, &seats), &trip, &mut row)
                })
                .map(|(prepared, echo)| {
                    chunk.push(prepared);
                    echo
                });
            pending.push(row);
        }
        let placed = tokio::runtime::Handle::current().block_on(app.node.place_many(chunk));
        let lines: Vec<_> = pending.iter().flat_map(|order| order.lines.clone()).collect();
        let seller = turn.1.as_deref().map(onsale_engine::values::SellerCode::of);
        let results = write_results(app, seller, pending, placed, wording::for_import);
        // A result waits for those of the lines above it.
        let each = results.split_inclusive(|&byte| byte == b'\n').map(<[u8]>::to_vec);
        early.extend(lines.into_iter().zip(each));
        let mut ready = Vec::new();
        while let Some(result) = due.peek().and_then(|line| early.remove(line)) {
            ready.extend(result);
            due.next();
        }
        if !ready.is_empty() {
            pipe.send(ready.into()).map_err(|_| NodeError::Busy)?;
        }
    }
    Ok(())
}

/// Parts the rows of one old order by trip. If one row's is unclear, none is taken: that row could
/// not join the others later.
fn split<'a>(app: &App, sheet: &FormSheet, rows: Vec<&'a SheetRow>) -> Vec<Sold<'a>> {
    let mut parts = Vec::<Sold>::new();
    for (index, &row) in rows.iter().enumerate() {
        let trip = match row.fault() {
            Some(fault) => Err(Problem::invalid(format!("line {}", row.line), fault)),
            None => {
                trip_of(app, sheet, row).map_err(|problem| wording::of_attendee(problem, index))
            }
        };
        let (trip, seat) = match trip {
            Ok(found) => found,
            Err(problem) => return vec![Sold { rows, seats: Vec::new(), trip: Err(problem) }],
        };
        match parts.iter_mut().find(|part| part.trip.as_ref().is_ok_and(|own| *own == trip)) {
            Some(part) => {
                part.rows.push(row);
                part.seats.push(seat);
            }
            None => parts.push(Sold { rows: vec![row], seats: vec![seat], trip: Ok(trip) }),
        }
    }
    parts
}

fn prepare(
    app: &App,
    sheet: &FormSheet,
    (rows, seats): (&[&SheetRow], &[Option<Id>]),
    Trip { offer, class, route, currency }: &Trip,
    pending: &mut Pending,
) -> Result<(Prepared, Echo), Problem> {
    let required =
        |row, name| sheet.cell(row, name)?.ok_or_else(|| Problem::invalid(name, "is required"));
    let number = required(rows[0], "order")?;
    let prices = rows.iter().enumerate().map(|(index, row)| {
        let price = required(row, "price").and_then(|text| {
            parse_price(&text, *currency).map_err(|cause| Problem::invalid("price", cause))
        });
        price.map_err(|problem| wording::of_attendee(problem, index))
    });
    let prices = prices.collect::<Result<Vec<_>, _>>()?;

    let key = app.node.importer(&*app.node.seller_of(offer)?);
    // Stored form ids follow from it, so it never changes.
    let stops = route.as_ref().map(|route| (route.from.as_str(), route.to.as_str()));
    let essence = serde_json::to_vec(&(&*number, offer.as_str(), class.as_str(), stops));
    let form_id = app.node.keys.derive(key.hash, &essence.expect("text can be written as JSON"));
    let mut body =
        sheet.form(rows, || Ok((Text(offer.as_str().into()), Text(class.as_str().into()))))?;
    (body.form_id, body.reference) = (Some(Text(form_id.as_str().into())), Some(number));
    for (attendee, seat) in body.attendees.iter_mut().zip(seats) {
        attendee.seat = seat.as_ref().map(|label| Text(label.as_str().into()));
    }
    let mut form = body.check(app, Some(&key))?;
    (form.wish.route, form.wish.extra_mut().imported) = (route.clone(), Some(prices));
    pending.form_id = Some(form_id.clone());
    pending.secret = body.secret.is_none().then(|| form.secret.to_string());

    let (echo, sender) = (Echo::of(&form), Sender { key: None, ..Box::new(key).sender() });
    let prepared =
        app.node.prepare(&form, &sender).map_err(|unplaced| echo.problem(unplaced.error))?;
    Ok((prepared, echo))
}
