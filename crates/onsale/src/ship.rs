//! The `ship` command.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail, ensure};
use clap::Args;
use onsale_catalog::{Sheet, SheetRow};
use onsale_store::transfer::Progress;
use onsale_web::spreadsheet_text;
use reqwest::Method;
use serde_json::json;

use crate::cli::Server;
use crate::output::sum_up;
use crate::progress::Bar;
use crate::remote::{admin_token, path_part, post, read_upload, request, send, text};

const ORDER: &str = "order|order number|order no|order id|订单号|订单编号";
const TRACKING: &str = "tracking|tracking number|tracking no|tracking nr|tracking id|tracking code|\
                        waybill|waybill number|waybill no|awb|parcel number|parcel no|\
                        运单号|运单编号|快递单号|快递号|物流单号";
const MOST_ROWS: usize = 100_000;

#[derive(Args)]
pub struct Options {
    /// The order's number or form id
    #[arg(required_unless_present = "file", conflicts_with = "file")]
    order: Option<String>,
    /// The carrier's number for the parcel; giving another corrects it
    #[arg(long, conflicts_with = "file")]
    tracking: Option<String>,
    /// A CSV or xlsx file with the column `order`; if it has `tracking` too, rows without one are skipped
    #[arg(long)]
    file: Option<PathBuf>,
    /// Of a CSV file that is not in UTF-8, like GB18030
    #[arg(long, requires = "file")]
    encoding: Option<String>,
    #[command(flatten)]
    server: Server,
}

fn path_of(order: &str) -> String {
    format!("/v1/orders/{}/ship", path_part(order))
}

pub fn run(Options { order, tracking, file, encoding, server }: Options) -> Result<()> {
    if let Some(file) = file {
        return ship_all(&server, &file, encoding.as_deref());
    }
    let order =
        post(&server, &path_of(order.unwrap_or_default().trim()), &json!({"tracking": tracking}))?;
    let parcel = order["delivery"]["tracking"].as_str().map(|number| format!(", as {number}"));
    println!("{} is shipped{}.", text(&order["order"]), parcel.unwrap_or_default());
    Ok(())
}

/// Writes a result for each row as CSV.
fn ship_all(server: &Server, file: &Path, encoding: Option<&str>) -> Result<()> {
    let sheet = Sheet::read(
        &file.display().to_string(),
        &read_upload(file)?,
        encoding,
        &[ORDER],
        MOST_ROWS,
    );
    let sheet = sheet
        .map_err(|error| error.or_name_encoding("name its encoding, like --encoding GB18030"))?;
    ensure!(!sheet.rows().is_empty(), "{} has no rows below its header", file.display());
    let (orders, trackings) =
        (sheet.column(ORDER).expect("it was required"), sheet.column(TRACKING));
    if trackings.is_none() {
        let is_filled = |at| sheet.rows().iter().any(|row| row.cell(at) != Ok(""));
        let mut others = sheet.headings().iter().enumerate().filter(|&(at, _)| at != orders);
        if let Some((_, heading)) = others.find(|(at, name)| !name.is_empty() || is_filled(*at)) {
            bail!(
                "{} has no column `tracking`, and the column `{heading}` would not be read; head \
                 the parcels' numbers `tracking`, or keep only `order` to ship without numbers",
                file.display()
            );
        }
    }
    // A wrong token or address ends it here, and all rows share one connection.
    send(server, request(server, Method::GET, "/v1/staff/me")?)?;
    let (client, token) = (request(server, Method::POST, "/")?.build_split().0, admin_token()?);

    let mut shipped = HashMap::new();
    let mut ship = |row: &SheetRow| {
        if let Some(fault) = row.fault() {
            bail!(fault);
        }
        let cell = |name, at| row.cell(at).map_err(|cause| anyhow!("{name}: {cause}"));
        let (order, tracking) =
            (cell("order", orders)?, trackings.map(|at| cell("tracking", at)).transpose()?);
        if tracking == Some("") {
            return Ok("skipped");
        }
        ensure!(!order.is_empty(), "order: is required");
        // An export has a row for each of an order's tickets.
        if let Some((line, earlier)) = shipped.get(order) {
            ensure!(
                tracking.map(str::to_owned) == *earlier,
                "tracking: line {line} has another for this order"
            );
            return Ok("shipped");
        }
        let url = format!("{}{}", server.url.trim_end_matches('/'), path_of(order));
        send(server, client.post(url).bearer_auth(&token).json(&json!({"tracking": tracking})))?
            .bytes()?;
        shipped.insert(order.to_owned(), (row.line, tracking.map(str::to_owned)));
        Ok("shipped")
    };

    let (mut csv, mut counts) =
        (csv::Writer::from_writer(std::io::stdout().lock()), BTreeMap::<_, u64>::new());
    csv.write_record(["line", "result", "order", "detail"])?;
    let bar = Bar::beside_output();
    bar.begin("Shipping", sheet.rows().len() as u64);
    for row in sheet.rows() {
        let (result, detail) = match ship(row) {
            Ok(result) => (result, String::new()),
            Err(error) if error.is::<reqwest::Error>() => {
                return Err(error.context(format!(
                    "line {}; send the file again, which changes nothing twice",
                    row.line
                )));
            }
            Err(error) => ("refused", error.to_string()),
        };
        let cells = [&row.line.to_string(), result, row.cell(orders).unwrap_or_default(), &detail];
        csv.write_record(cells.map(spreadsheet_text))?;
        *counts.entry(result).or_default() += 1;
        bar.advance(1);
    }
    csv.flush()?;
    drop(bar);
    sum_up(&counts)
}
