//! The steps that the tests of refunds, changes and tasks share.

use jiff::Timestamp;
use serde_json::{Value, json};

use crate::harness::*;

/// The gala is free to refund until 2 March, costs 5% until the 8th and 10% until the 9th, at 19:30.
pub const LADDER: &str = "refund_fees = { steps = [{ until = '8d', fee = '0%' }, \
    { until = '48h', fee = '5%' }, { until = '24h', fee = '10%' }, { fee = '20%' }], \
    round_to = '0.50', least = '2.00' }\n";

/// Moves the clock to a time in March, like `08T19:30:00`.
#[track_caller]
pub fn go_to(server: &Server, time: &str) {
    let then: Timestamp = format!("2030-03-{time}+08:00").parse().unwrap();
    server.advance((then.as_second() - server.now().as_second()).try_into().unwrap());
}

pub fn call(client: &Client, order: &Reply, route: &str, body: &Value) -> Reply {
    client.post(&format!("/v1/orders/{}/{route}", order.id()), body)
}

/// The fee and the refund for all that is left of an order.
#[track_caller]
pub fn quote(client: &Client, order: &Reply) -> [String; 2] {
    let quote = call(client, order, "cancel/quote", &json!({})).is(200);
    ["fee", "refund"].map(|field| text(&quote[field]).to_owned())
}

/// The body that names one ticket, from 1.
pub fn only(order: &Reply, ticket: usize) -> Value {
    json!({"tickets": [format!("{}-{ticket}", order.id())]})
}

pub fn states(order: &Reply) -> Vec<&str> {
    order.list("tickets").iter().map(|ticket| text(&ticket["state"])).collect()
}

pub fn exported_states(server: &Server) -> Vec<String> {
    server.export().into_iter().map(|row| row["state"].clone()).collect()
}

#[track_caller]
pub fn tasks(server: &Server) -> Vec<Value> {
    server.staff().get("/v1/tasks").is(200).list("tasks").to_vec()
}

pub fn settle(client: &Client, task: &Value, decision: &str) -> Reply {
    client.post(&format!("/v1/tasks/{}", text(task)), &json!({"decision": decision}))
}
