//! The office's side of an exam, and what buyers are told.

mod desks;
mod news;
mod proof;
mod reviews;

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::*;

const ROOMS: &str = "rooms = 'rooms.csv'\ninstructions = 'Bring <two> pencils.'\n";

fn review(server: &Server, order: &Reply, verdict: Value) -> Reply {
    server.staff().post(&format!("/v1/orders/{}/review", order.id()), &verdict)
}

#[track_caller]
fn approve(server: &Server, order: &Reply) -> Reply {
    review(server, order, json!({"verdict": "approve"})).is(200)
}

fn table(csv: &str) -> Vec<BTreeMap<String, String>> {
    csv::Reader::from_reader(csv.as_bytes()).deserialize().map(Result::unwrap).collect()
}

#[track_caller]
fn exported(server: &Server, options: &[&str]) -> Vec<BTreeMap<String, String>> {
    table(&server.run(&[&["exam", "applications", "civil"], options].concat()).succeeds())
}
