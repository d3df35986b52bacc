//! The `export` commands.

use std::io::{ErrorKind, Write};

use anyhow::{Context, Result};
use clap::{Args, Subcommand};
use reqwest::Method;

use crate::cli::Server;
use crate::remote::{request, send};

#[derive(Subcommand)]
pub enum Export {
    /// CSV, with a row for each ticket
    Tickets(Output),
    /// CSV, with a row for each entry of the ledger
    Ledger(Period),
    /// CSV, with a row for each sum that a provider has taken or paid back
    Payments(Period),
    /// CSV, with a row for each tax rate of each request for an invoice (fapiao)
    Invoices {
        /// Only those that are new or have changed since this day, or time in RFC 3339
        #[arg(long, value_name = "TIME")]
        since: Option<String>,
        #[command(flatten)]
        output: Output,
    },
}

#[derive(Args)]
pub struct Period {
    /// The first day, like 2030-03-01
    #[arg(long, value_name = "DAY")]
    from: Option<String>,
    /// The last day
    #[arg(long, value_name = "DAY")]
    to: Option<String>,
    #[command(flatten)]
    output: Output,
}

#[derive(Args)]
pub struct Output {
    /// Start with a byte-order mark, which Excel needs to read UTF-8
    #[arg(long)]
    bom: bool,
    #[command(flatten)]
    server: Server,
}

pub fn run(export: Export) -> Result<()> {
    let days =
        |table, Period { from, to, output }| copy(table, &[("from", from), ("to", to)], output);
    match export {
        Export::Tickets(output) => copy("tickets", &[], output),
        Export::Ledger(period) => days("ledger", period),
        Export::Payments(period) => days("payments", period),
        Export::Invoices { since, output } => copy("invoices", &[("since", since)], output),
    }
}

fn copy(
    table: &str,
    query: &[(&str, Option<String>)],
    Output { bom, server }: Output,
) -> Result<()> {
    let request = request(&server, Method::GET, &format!("/v1/export/{table}"))?;
    let mut response = send(&server, request.query(query))?;
    let mut out = std::io::BufWriter::with_capacity(64 << 10, std::io::stdout().lock());
    out.write_all(if bom { "\u{feff}".as_bytes() } else { b"" })?;
    match std::io::copy(&mut response, &mut out).and_then(|_| out.flush()) {
        // A reader such as `head` has seen enough.
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        copied => copied.context("the export is incomplete"),
    }
}
