//! The `submit` and `import` commands: each sends a file, and writes a result for each row as CSV.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Write};

use anyhow::{Context, Result};
use onsale_store::transfer::Progress;
use onsale_web::spreadsheet_text;
use percent_encoding::percent_decode;
use reqwest::Method;
use reqwest::blocking::RequestBuilder;
use serde_json::Value;

use crate::cli::{ORDER_KEY, Submit};
use crate::output::{byte_order_mark, sum_up};
use crate::progress::Bar;
use crate::remote::{public_request, read_upload, request, text, wait_for};

const COLUMNS: [&str; 11] = [
    "line", "result", "order", "status", "name", "seat", "total", "pay_by", "form_id", "code",
    "detail",
];
const IMPORT_COLUMNS: [&str; 12] = [
    "line",
    "result",
    "old_order",
    "order",
    "ticket",
    "status",
    "name",
    "offer",
    "seat",
    "secret",
    "code",
    "detail",
];

pub fn run(options: Submit) -> Result<()> {
    let key = std::env::var(ORDER_KEY)
        .with_context(|| format!("set {ORDER_KEY} to the key that the seller gave you"))?;
    let request = public_request(&options.server, Method::POST, "/v1/orders/bulk")?;
    upload(request.bearer_auth(key.trim()), options, &COLUMNS, submitted)
}

pub fn import(options: Submit) -> Result<()> {
    let request = request(&options.server, Method::POST, "/v1/import/tickets")?;
    upload(request, options, &IMPORT_COLUMNS, imported)
}

/// `result_of` gives a row's `result`.
fn upload(
    request: RequestBuilder,
    Submit { file, offer, class, encoding, bom, server }: Submit,
    columns: &[&str],
    result_of: fn(&Value) -> &'static str,
) -> Result<()> {
    let bytes = read_upload(&file)?;
    let options = [("offer", offer), ("class", class), ("encoding", encoding)];
    let response = wait_for("Sending", &server, request.query(&options).body(bytes))
        .with_context(|| file.display().to_string())?;
    if let Some(ignored) = response.headers().get("onsale-ignored-columns") {
        eprintln!(
            "Columns that were not read: {}",
            percent_decode(ignored.as_bytes()).decode_utf8_lossy()
        );
    }
    let rows =
        response.headers().get("onsale-rows").and_then(|rows| rows.to_str().ok()?.parse().ok());

    let mut out = std::io::stdout().lock();
    out.write_all(byte_order_mark(bom))?;
    let mut csv = csv::Writer::from_writer(out);
    csv.write_record(columns)?;
    let (bar, mut counts) = (Bar::beside_output(), BTreeMap::new());
    bar.begin("Deciding", rows.unwrap_or(0));
    for line in BufReader::new(response).lines() {
        let line =
            line.context("the answer broke off; send the file again, which adds nothing twice")?;
        let row = serde_json::from_str(&line)?;
        let result = result_of(&row);
        write_row(&mut csv, columns, result, &row)?;
        *counts.entry(result).or_default() += 1;
        bar.advance(1);
    }
    csv.flush()?;
    drop(bar);
    sum_up(&counts)
}

fn submitted(row: &Value) -> &'static str {
    let has_ended =
        ["expired", "cancelled", "refused"].map(Value::from).contains(&row["order"]["status"]);
    match row["status"].as_u64() {
        Some(201) => "placed",
        Some(202) => "queued",
        Some(200) if !has_ended => "sent before",
        _ if row["problem"]["code"] == "repeated_row" => "repeated",
        _ => "refused",
    }
}

fn imported(row: &Value) -> &'static str {
    match row["status"].as_u64() {
        Some(201) => "imported",
        Some(200) => "imported before",
        _ => "refused",
    }
}

fn write_row(
    csv: &mut csv::Writer<impl Write>,
    columns: &[&str],
    result: &str,
    row: &Value,
) -> Result<()> {
    let (order, problem, line) = (&row["order"], &row["problem"], row["line"].to_string());
    let ticket = &order["tickets"][row["ticket"].as_u64().unwrap_or(0) as usize];
    let cells = columns.iter().map(|&column| match column {
        "line" => line.as_str(),
        "result" => result,
        "old_order" | "name" if order.is_null() => text(&row[column]),
        "old_order" => text(&order["reference"]),
        "form_id" | "secret" => text(&row[column]),
        "name" | "seat" | "offer" | "ticket" => text(&ticket[column]),
        "code" | "detail" if !problem.is_null() => text(&problem[column]),
        _ => text(&order[column]),
    });
    Ok(csv.write_record(cells.map(spreadsheet_text))?)
}
