//! Streams every ticket as CSV.

use std::borrow::Cow;

use axum::extract::State;
use axum::response::Response;
use onsale_node::{NodeError, OpenOrder};

use super::{Administrator, AppState};
use crate::order_view::OrderView;
use crate::problem::Problem;
use crate::stream::{Pipe, streamed};

const COLUMNS: [&str; 19] = [
    "order",
    "status",
    "offer",
    "class",
    "seat",
    "from",
    "to",
    "name",
    "ticket",
    "train",
    "starts",
    "fare",
    "price",
    "currency",
    "flags",
    "key",
    "customer_id",
    "reference",
    "state",
];
const CHUNK_BYTES: usize = 64 << 10;

/// Keeps a spreadsheet from running a cell as a formula.
pub fn spreadsheet_text(cell: &str) -> Cow<'_, [u8]> {
    if cell.starts_with(['=', '+', '-', '@', '\t', '\r', '＝', '＋', '－', '＠']) {
        format!("'{cell}").into_bytes().into()
    } else {
        cell.as_bytes().into()
    }
}

fn write_rows(csv: &mut csv::Writer<&Pipe>, open: &OpenOrder) -> csv::Result<()> {
    let order = OrderView::of(open);
    for ticket in &order.tickets {
        let ride = ticket.trip.ride.as_ref();
        let starts = ticket.trip.starts.as_ref().or(ride.map(|ride| &ride.departs));
        let row: [&str; COLUMNS.len()] = [
            &order.order,
            order.status,
            ticket.trip.offer,
            ticket.trip.class,
            ticket.seat.unwrap_or(""),
            ride.map_or("", |ride| ride.from),
            ride.map_or("", |ride| ride.to),
            ticket.name,
            &ticket.ticket,
            ride.map_or("", |ride| ride.train),
            starts.map_or("", |starts| starts.text()),
            ticket.fare,
            &ticket.price.0,
            order.money.currency,
            &order.money.flags.join(" "),
            open.order.extra().key_holder.as_deref().unwrap_or(""),
            order.notes.customer_id.unwrap_or(""),
            order.notes.reference.unwrap_or(""),
            ticket.state,
        ];
        csv.write_record(row.map(spreadsheet_text))?;
    }
    Ok(())
}

/// Export all tickets
///
/// One row for each ticket of every order that was acknowledged before the call. An export that
/// fails on the way breaks the connection, so a complete reply is a complete export.
#[utoipa::path(get, path = "/v1/export/tickets", tag = "staff", security(("administrator" = [])),
    responses((status = 200, description = "UTF-8.", body = String, content_type = "text/csv")))]
pub(super) async fn tickets(_: Administrator, State(app): AppState) -> Result<Response, Problem> {
    let reports = app.node.reports().await.map_err(Problem::for_staff)?;
    Ok(streamed("text/csv; charset=utf-8", move |pipe| {
        let mut csv = csv::WriterBuilder::new().buffer_capacity(CHUNK_BYTES).from_writer(pipe);
        let cut_off = |_| NodeError::Busy;
        csv.write_record(COLUMNS).map_err(cut_off)?;
        app.node.each_order(&reports, |open| write_rows(&mut csv, open).map_err(cut_off))?;
        csv.flush().map_err(|error| cut_off(error.into()))
    }))
}
