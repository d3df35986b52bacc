//! Applications go out as a table, and come back with verdicts.

use std::io::{Read, Write};
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use onsale_web::spreadsheet_text;
use reqwest::Method;
use serde::Deserialize;

use super::Exam;
use crate::output::{byte_order_mark, pass_on};
use crate::remote::{read_upload, wait_for};

#[derive(Args)]
pub struct Export {
    #[command(flatten)]
    exam: Exam,
    /// Only those with one of these statuses, like submitted,returned
    #[arg(long)]
    status: Option<String>,
    /// Only those for this post
    #[arg(long)]
    post: Option<String>,
    /// Start with a byte-order mark, which Excel needs to read UTF-8
    #[arg(long)]
    bom: bool,
}

#[derive(Args)]
pub struct Review {
    #[command(flatten)]
    exam: Exam,
    /// With the columns order and verdict, and maybe reason, waive_fee and corrections
    file: PathBuf,
    /// Of a CSV file that is not in UTF-8, like GB18030
    #[arg(long)]
    encoding: Option<String>,
    /// Start the results with a byte-order mark, which Excel needs to read UTF-8
    #[arg(long)]
    bom: bool,
}

#[derive(Deserialize)]
struct Results {
    rows: Vec<Row>,
    skipped: usize,
}

#[derive(Deserialize)]
struct Row {
    line: usize,
    order: String,
    #[serde(default)]
    status: String,
    #[serde(default)]
    problem: Problem,
}

#[derive(Default, Deserialize)]
struct Problem {
    code: String,
    detail: String,
}

pub fn export(Export { exam, status, post, bom }: Export) -> Result<()> {
    let request = exam.request(Method::GET, "applications.csv")?;
    let reply =
        wait_for("Exporting", &exam.server, request.query(&[("status", status), ("post", post)]))?;
    pass_on(byte_order_mark(bom).chain(reply))
}

pub fn review(Review { exam, file, encoding, bom }: Review) -> Result<()> {
    let request = exam.request(Method::POST, "reviews")?.query(&[("encoding", encoding)]);
    let Results { rows, skipped } =
        wait_for("Reviewing", &exam.server, request.body(read_upload(&file)?))?.json()?;
    let mut out = std::io::stdout().lock();
    out.write_all(byte_order_mark(bom))?;
    let mut csv = csv::Writer::from_writer(out);
    csv.write_record(["line", "order", "status", "code", "detail"])?;
    for Row { line, order, status, problem } in &rows {
        let cells: [&str; 5] = [&line.to_string(), order, status, &problem.code, &problem.detail];
        csv.write_record(cells.map(spreadsheet_text))?;
    }
    csv.flush()?;
    let refused = rows.iter().filter(|row| row.status.is_empty()).count();
    eprintln!("Verdicts taken: {}. Rows without one: {skipped}.", rows.len() - refused);
    ensure!(refused == 0, "rows refused: {refused}; the results say why");
    Ok(())
}
