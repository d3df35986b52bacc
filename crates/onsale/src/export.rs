//! The `export` commands.

use std::io::{IsTerminal, Read};

use anyhow::{Result, ensure};
use clap::{Args, Subcommand};
use reqwest::Method;

use crate::cli::Server;
use crate::output::{byte_order_mark, pass_on};
use crate::remote::{request, wait_for};

#[derive(Subcommand)]
pub enum Export {
    /// A row for each ticket
    Tickets(Output),
    /// A row for each entry of the ledger
    Ledger(Period),
    /// A row for each sum that a provider has taken or paid back
    Payments(Period),
    /// A row for each tax rate of each request for an invoice (fapiao)
    Invoices {
        /// Only those that are new or have changed since this day, or time in RFC 3339
        #[arg(long, value_name = "TIME")]
        since: Option<String>,
        #[command(flatten)]
        output: Output,
    },
    /// A row for each day, offer and class: what was sold and returned, and its money
    Sales(Selection),
    /// A row for each leg of each run and class that has tickets; the days are service dates
    Load(Selection),
    /// A row for each person with a ticket for one event or run
    Manifest {
        offer: String,
        /// Do not mask documents and phones
        #[arg(long)]
        full: bool,
        #[command(flatten)]
        output: Output,
    },
}

#[derive(Args)]
pub struct Selection {
    /// Only this event, timetable, run or exam
    #[arg(long, value_name = "ID")]
    offer: Option<String>,
    #[command(flatten)]
    period: Period,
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
    /// Write an Excel workbook, and not CSV
    #[arg(long, group = "format")]
    xlsx: bool,
    /// Write CSV in which a spreadsheet keeps long numbers and leading zeros
    #[arg(long, group = "format")]
    spreadsheet_csv: bool,
    /// Start plain CSV with a byte-order mark, which Excel needs to read UTF-8
    #[arg(long, group = "format")]
    bom: bool,
    /// Only this seller
    #[arg(long, value_name = "ID")]
    seller: Option<String>,
    #[command(flatten)]
    server: Server,
}

pub fn run(export: Export) -> Result<()> {
    let days =
        |table, Period { from, to, output }| copy(table, &[("from", from), ("to", to)], output);
    let selected = |table, Selection { offer, period: Period { from, to, output } }| {
        copy(table, &[("from", from), ("to", to), ("offer", offer)], output)
    };
    match export {
        Export::Tickets(output) => copy("tickets", &[], output),
        Export::Ledger(period) => days("ledger", period),
        Export::Payments(period) => days("payments", period),
        Export::Invoices { since, output } => copy("invoices", &[("since", since)], output),
        Export::Sales(selection) => selected("sales", selection),
        Export::Load(selection) => selected("load", selection),
        Export::Manifest { offer, full, output } => {
            copy("manifest", &[("offer", Some(offer)), ("full", Some(full.to_string()))], output)
        }
    }
}

fn copy(
    table: &str,
    query: &[(&str, Option<String>)],
    Output { xlsx, spreadsheet_csv, bom, seller, server }: Output,
) -> Result<()> {
    let is_seen = std::io::stdout().is_terminal();
    ensure!(!(xlsx && is_seen), "a workbook cannot be shown here; add `> {table}.xlsx`");
    let format = xlsx.then_some("xlsx").or(spreadsheet_csv.then_some("spreadsheet_csv"));
    let common = [("format", format), ("seller", seller.as_deref())];
    let request = request(&server, Method::GET, &format!("/v1/export/{table}"))?;
    let reply = wait_for("Exporting", &server, request.query(query).query(&common))?;
    pass_on(byte_order_mark(bom).chain(reply))
}
