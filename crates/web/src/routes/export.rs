//! Streams every ticket as CSV.

use std::borrow::Cow;
use std::io::{self, Write};
use std::time::Duration;

use axum::body::{Body, Bytes};
use axum::extract::State;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use onsale_node::{NodeError, OpenOrder};
use tokio::sync::mpsc;

use super::{Administrator, AppState};
use crate::order_view::OrderView;
use crate::problem::Problem;

const COLUMNS: [&str; 15] = [
    "order", "status", "offer", "class", "seat", "from", "to", "name", "ticket", "train", "starts",
    "fare", "price", "currency", "flags",
];
const CHUNK_BYTES: usize = 64 << 10;
/// A reader that stalls this long loses its export, since its snapshot keeps the log from shrinking.
const STALL: Duration = Duration::from_secs(60);

type Chunk = Result<Bytes, NodeError>;

/// Sends what is written to it, from a thread that may block.
struct Pipe(mpsc::Sender<Chunk>, tokio::runtime::Handle);

impl Write for Pipe {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let sending = self.0.send_timeout(Ok(Bytes::copy_from_slice(bytes)), STALL);
        self.1.block_on(sending).map(|()| bytes.len()).map_err(io::Error::other)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Keeps a spreadsheet from running a cell as a formula.
fn as_text(cell: &str) -> Cow<'_, [u8]> {
    if cell.starts_with(['=', '+', '-', '@', '\t', '\r', '＝', '＋', '－', '＠']) {
        format!("'{cell}").into_bytes().into()
    } else {
        cell.as_bytes().into()
    }
}

fn write_rows(csv: &mut csv::Writer<Pipe>, open: &OpenOrder) -> csv::Result<()> {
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
            order.currency,
            &order.flags.join(" "),
        ];
        csv.write_record(row.map(as_text))?;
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
    app.node.catch_up().await.map_err(Problem::for_staff)?;
    let (sender, mut receiver) = mpsc::channel::<Chunk>(4);
    let pipe = Pipe(sender.clone(), tokio::runtime::Handle::current());
    tokio::task::spawn_blocking(move || {
        let mut csv = csv::WriterBuilder::new().buffer_capacity(CHUNK_BYTES).from_writer(pipe);
        let cut_off = |_| NodeError::Busy;
        let written = (|| {
            csv.write_record(COLUMNS).map_err(cut_off)?;
            app.node.each_order(|open| write_rows(&mut csv, open).map_err(cut_off))?;
            csv.flush().map_err(|error| cut_off(error.into()))
        })();
        if let Err(error) = written {
            tracing::warn!("an export was cut off: {error}");
            let _ = sender.blocking_send(Err(error));
        }
    });
    let body = Body::from_stream(futures_util::stream::poll_fn(move |cx| receiver.poll_recv(cx)));
    let headers =
        [(header::CONTENT_TYPE, "text/csv; charset=utf-8"), (header::CACHE_CONTROL, "no-store")];
    Ok((headers, body).into_response())
}
