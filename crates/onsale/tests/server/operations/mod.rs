//! A seller who changes things while tickets are out.

mod goods;
mod import;
mod rebooking;
mod stand_ins;
mod times;

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::harness::*;

type Row = BTreeMap<String, String>;

/// A whole catalog; `rest` goes on inside its first class.
fn rail(rest: &str) -> String {
    format!("{HEADER}{RAIL}{rest}")
}

/// Coaches of two seats.
fn coaches(count: u32) -> String {
    format!("coaches = {count}\nrows = 1\nlayout = 'AB'\n")
}

fn ride(from: &str, to: &str) -> Form {
    Form::ride(&run("G1"), from, to)
}

fn rebook(server: &Server, catalog: &str, more: &[&str]) -> Finished {
    server.site.write("catalog.toml", catalog);
    server.run(&[&["apply", "catalog.toml", "--rebook"], more].concat())
}

/// The first ticket of an order, as it now is.
fn ticket(server: &Server, order: &Reply) -> Value {
    server.refresh(order)["tickets"][0].clone()
}

#[track_caller]
fn refund_fee(server: &Server, order: &Reply) -> String {
    let quote = server.post(&format!("/v1/orders/{}/cancel/quote", order.id()), &json!({}));
    text(&quote.is(200)["fee"]).to_owned()
}

/// The orders that have had an event of this type, once for each.
fn told(server: &Server, kind: &str) -> Vec<String> {
    let events = server.events("limit=1000");
    let events = events.iter().filter(|event| event["type"] == kind);
    let mut orders: Vec<_> = events.map(|event| text(&event["data"]["order"]).to_owned()).collect();
    orders.sort_unstable();
    orders
}

fn rows_of(csv: &str) -> Vec<Row> {
    csv::Reader::from_reader(csv.as_bytes()).deserialize().map(Result::unwrap).collect()
}

fn column<'a>(rows: &'a [Row], name: &str) -> Vec<&'a str> {
    rows.iter().map(|row| row[name].as_str()).collect()
}

/// Runs a command that writes a result for each row, and refuses some.
#[track_caller]
fn partly_refused(server: &Server, arguments: &[&str]) -> Vec<Row> {
    let finished = server.run(arguments);
    let rows = rows_of(finished.printed());
    finished.fails(&["some rows were refused"]);
    rows
}
