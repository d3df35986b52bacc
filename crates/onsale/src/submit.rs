//! The `submit` command: sends a file of forms, and writes a result for each row as CSV.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use indicatif::ProgressBar;
use onsale_catalog::Sheet;
use onsale_web::spreadsheet_text;
use percent_encoding::percent_decode;
use reqwest::Method;
use serde_json::Value;

use crate::cli::{ORDER_KEY, Submit};
use crate::remote::{public_request, send};

const COLUMNS: [&str; 11] = [
    "line", "result", "order", "status", "name", "seat", "total", "pay_by", "form_id", "code",
    "detail",
];

pub fn read_upload(file: &Path) -> Result<Vec<u8>> {
    let read = || {
        let most = Sheet::MAX_BYTES as u64;
        ensure!(std::fs::metadata(file)?.len() <= most, "it is over {} MiB; split it", most >> 20);
        Ok(std::fs::read(file)?)
    };
    read().with_context(|| file.display().to_string())
}

pub fn run(Submit { file, offer, class, encoding, bom, server }: Submit) -> Result<()> {
    let key = std::env::var(ORDER_KEY)
        .with_context(|| format!("set {ORDER_KEY} to the key that the seller gave you"))?;
    let bytes = read_upload(&file)?;
    let options = [("offer", offer), ("class", class), ("encoding", encoding)];
    let request = public_request(&server, Method::POST, "/v1/orders/bulk")?.bearer_auth(key.trim());
    let response = send(&server, request.query(&options).body(bytes))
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
    out.write_all(if bom { "\u{feff}".as_bytes() } else { b"" })?;
    let mut csv = csv::Writer::from_writer(out);
    csv.write_record(COLUMNS)?;
    let (progress, mut counts) = (ProgressBar::new(rows.unwrap_or(0)), BTreeMap::<_, u64>::new());
    for line in BufReader::new(response).lines() {
        let line =
            line.context("the answer broke off; submit the file again, which adds nothing twice")?;
        *counts.entry(write_row(&mut csv, &serde_json::from_str(&line)?)?).or_default() += 1;
        progress.inc(1);
    }
    csv.flush()?;
    progress.finish_and_clear();
    let summary: Vec<_> = counts.iter().map(|(result, rows)| format!("{rows} {result}")).collect();
    eprintln!("Rows: {}.", summary.join(", "));
    ensure!(!counts.contains_key("refused"), "some rows were refused; see the `detail` column");
    Ok(())
}

/// Returns its `result`.
fn write_row(csv: &mut csv::Writer<impl Write>, row: &Value) -> Result<&'static str> {
    let (order, problem) = (&row["order"], &row["problem"]);
    let result = match row["status"].as_u64() {
        Some(201) => "placed",
        Some(202) => "queued",
        Some(200)
            if ["expired", "cancelled", "refused"].map(Value::from).contains(&order["status"]) =>
        {
            "refused"
        }
        Some(200) => "sent before",
        _ if problem["code"] == "repeated_row" => "repeated",
        _ => "refused",
    };
    let ticket = &order["tickets"][row["ticket"].as_u64().unwrap_or(0) as usize];
    let code = if problem.is_null() { &order["code"] } else { &problem["code"] };
    let cells = [
        &order["order"],
        &order["status"],
        &ticket["name"],
        &ticket["seat"],
        &order["total"],
        &order["pay_by"],
        &row["form_id"],
        code,
        &problem["detail"],
    ];
    let line = row["line"].to_string();
    let cells =
        [&line, result].into_iter().chain(cells.map(|cell| cell.as_str().unwrap_or_default()));
    csv.write_record(cells.map(spreadsheet_text))?;
    Ok(result)
}
