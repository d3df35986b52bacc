//! Streams tables as CSV.

pub(super) mod invoices;
pub(super) mod money;
pub(super) mod tickets;

use std::borrow::Cow;

use axum::response::Response;
use onsale_node::{NodeError, Reports};

use crate::app::App;
use crate::problem::Problem;
use crate::stream::{Pipe, streamed};

const CHUNK_BYTES: usize = 64 << 10;

/// Keeps a spreadsheet from running a cell as a formula.
pub fn spreadsheet_text(cell: &str) -> Cow<'_, [u8]> {
    if cell.starts_with(['=', '+', '-', '@', '\t', '\r', '＝', '＋', '－', '＠']) {
        format!("'{cell}").into_bytes().into()
    } else {
        cell.as_bytes().into()
    }
}

struct Rows<'a, const WIDTH: usize>(csv::Writer<&'a Pipe>);

impl<const WIDTH: usize> Rows<'_, WIDTH> {
    fn write(&mut self, row: [&str; WIDTH]) -> Result<(), NodeError> {
        self.0.write_record(row.map(spreadsheet_text)).map_err(|_| NodeError::Busy)
    }
}

/// `fill` reads tables that have all that was acknowledged before the call.
async fn table<const WIDTH: usize>(
    app: &App,
    columns: [&'static str; WIDTH],
    fill: impl FnOnce(&Reports, &mut Rows<WIDTH>) -> Result<(), NodeError> + Send + 'static,
) -> Result<Response, Problem> {
    let reports = app.node.reports().await.map_err(Problem::for_staff)?;
    Ok(streamed("text/csv; charset=utf-8", move |pipe| {
        let mut rows =
            Rows(csv::WriterBuilder::new().buffer_capacity(CHUNK_BYTES).from_writer(pipe));
        rows.write(columns)?;
        fill(&reports, &mut rows)?;
        rows.0.flush().map_err(|_| NodeError::Busy)
    }))
}
