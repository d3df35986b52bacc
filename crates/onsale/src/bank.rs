//! The `bank` commands: batches go out as files, and the bank's answers come back.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use clap::{Args, Subcommand};
use reqwest::blocking::{RequestBuilder, Response};
use reqwest::{Method, StatusCode};
use serde_json::{Value, json};

use crate::cli::Server;
use crate::progress::Bar;
use crate::remote::{read_upload, request, text, wait_for};

/// Of the rows that staff should look at, so many of each kind are printed.
const MOST_REMARKS: usize = 50;

#[derive(Subcommand)]
pub enum BankCommand {
    /// Put the debits that buyers have agreed to into a new batch
    Debits(Seller),
    /// Put the refunds that are owed to bank accounts into a new batch
    Refunds(Seller),
    /// Show the batches, and how much of each the bank has not answered
    List(Seller),
    /// Save a batch for the bank; it is the same each time, until any of it is answered
    Fetch {
        batch: u32,
        /// The file to make, ending in .csv or .xlsx; it must not exist
        file: PathBuf,
        #[command(flatten)]
        seller: Seller,
    },
    /// Write the references and amounts that the bank has not answered, as CSV
    Unanswered {
        batch: u32,
        #[command(flatten)]
        seller: Seller,
    },
    /// Check the bank's answer (CSV or xlsx), and then apply all of it
    Import(Import),
}

#[derive(Args)]
pub struct Seller {
    /// Needed where the server has several
    #[arg(long)]
    seller: Option<String>,
    #[command(flatten)]
    server: Server,
}

#[derive(Args)]
pub struct Import {
    file: PathBuf,
    /// Check the file, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// The bank's count of all rows, in place of the file's
    #[arg(long, value_name = "N")]
    count: Option<usize>,
    /// The bank's sum of all rows, in place of the file's totals row
    #[arg(long, value_name = "AMOUNT", allow_hyphen_values = true)]
    total: Option<String>,
    /// Of a CSV file, like GB18030 [default: the server's bank.encoding]
    #[arg(long)]
    encoding: Option<String>,
    #[command(flatten)]
    seller: Seller,
}

impl Seller {
    fn request(&self, method: Method, path: &str) -> Result<RequestBuilder> {
        let request = request(&self.server, method, &format!("/v1/bank/{path}"))?;
        Ok(request.query(&[("seller", &self.seller)]))
    }

    fn get(&self, path: &str) -> Result<Response> {
        wait_for("Fetching", &self.server, self.request(Method::GET, path)?)
    }
}

pub fn run(command: BankCommand) -> Result<()> {
    let out = &mut std::io::stdout().lock();
    match command {
        BankCommand::Debits(seller) => make(out, &seller, "debits"),
        BankCommand::Refunds(seller) => make(out, &seller, "refunds"),
        BankCommand::List(seller) => {
            let listed: Value = seller.get("batches")?.json()?;
            items(&listed["batches"]).iter().try_for_each(|batch| show(out, batch))
        }
        BankCommand::Fetch { batch, file, seller } => fetch(out, &seller, batch, &file),
        BankCommand::Unanswered { batch, seller } => {
            let left: Value = seller.get(&format!("batches/{batch}/unanswered"))?.json()?;
            let (mut csv, rows) = (csv::Writer::from_writer(out), items(&left["rows"]));
            csv.write_record(items(&left["headings"]).iter().map(text))?;
            for row in rows {
                csv.write_record([text(&row["reference"]), text(&row["amount"]), ""])?;
            }
            let count = format!("{} {}", text(&left["total_word"]), rows.len());
            csv.write_record([&count, text(&left["total"]), ""])?;
            Ok(csv.flush()?)
        }
        BankCommand::Import(options) => import(out, options),
    }
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn make(out: &mut impl Write, Seller { seller, server }: &Seller, kind: &str) -> Result<()> {
    let request = request(server, Method::POST, "/v1/bank/batches")?;
    let made =
        wait_for("Batching", server, request.json(&json!({"kind": kind, "seller": seller})))?;
    match made.status() {
        StatusCode::NO_CONTENT => Ok(writeln!(out, "No {kind} wait for a batch.")?),
        _ => show(out, &made.json()?),
    }
}

fn show(out: &mut impl Write, batch: &Value) -> Result<()> {
    let [kind, total, currency, made_at] =
        ["kind", "total", "currency", "made_at"].map(|field| text(&batch[field]));
    let state = match batch["complete"] == true {
        true => format!("{} unanswered", batch["unanswered"]),
        false => format!("interrupted: `onsale bank {kind}` finishes it"),
    };
    let (number, count) = (&batch["batch"], &batch["count"]);
    let kind = if *count == 1 { kind.trim_end_matches('s') } else { kind };
    Ok(writeln!(
        out,
        "Batch {number}: {count} {kind}, {total} {currency}, made {made_at}, {state}"
    )?)
}

fn fetch(out: &mut impl Write, seller: &Seller, batch: u32, file: &Path) -> Result<()> {
    let format = file.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    if !matches!(&*format, "csv" | "xlsx") {
        bail!("{}: give a name that ends in .csv or .xlsx", file.display());
    }
    let mut response = seller.get(&format!("batches/{batch}/file?format={format}"))?;
    // Only a whole file gets the name, and only its owner can read the accounts in it.
    let mut save = || {
        let folder = file.parent().context("it has no folder")?;
        let mut part = tempfile::NamedTempFile::new_in(Path::new(".").join(folder))?;
        std::io::copy(&mut Bar::new().receiving(&mut response), &mut part)
            .context("the download broke off; fetch it again")?;
        part.as_file().sync_all()?;
        anyhow::Ok(part.persist_noclobber(file).map_err(|failed| failed.error)?)
    };
    save().with_context(|| format!("cannot make {}", file.display()))?;
    let [count, total, currency] =
        ["onsale-count", "onsale-total", "onsale-currency"].map(|name| {
            response.headers().get(name).and_then(|value| value.to_str().ok()).unwrap_or("?")
        });
    Ok(writeln!(out, "Saved {}: count {count}, total {total} {currency}.", file.display())?)
}

fn import(out: &mut impl Write, options: Import) -> Result<()> {
    let Import { file, dry_run, count, total, encoding, seller } = options;
    let request = seller.request(Method::POST, &format!("answers?dry_run={dry_run}"))?;
    let request =
        request.query(&[("count", count)]).query(&[("total", total), ("encoding", encoding)]);
    let answered = wait_for("Importing", &seller.server, request.body(read_upload(&file)?));
    let summary: Value = answered.with_context(|| file.display().to_string())?.json()?;
    for effect in items(&summary["effects"]) {
        let [name, total, meaning] =
            ["effect", "total", "meaning"].map(|field| text(&effect[field]));
        writeln!(
            out,
            "{} {name}, {total} {}: {meaning}",
            effect["count"],
            text(&summary["currency"])
        )?;
        let mut remarks =
            items(&summary["remarks"]).iter().filter(|remark| remark["effect"] == name);
        for remark in remarks.by_ref().take(MOST_REMARKS) {
            writeln!(out, "  line {}: {}", remark["line"], text(&remark["reference"]))?;
        }
        if let more @ 1.. = remarks.count() {
            writeln!(out, "  and {more} more")?;
        }
    }
    if dry_run {
        writeln!(out, "This was a dry run: nothing was changed.")?;
    }
    Ok(())
}
