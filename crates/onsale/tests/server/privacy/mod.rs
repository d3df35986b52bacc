//! Erasing personal data, and rotating the keys.

mod erasure;
mod rotation;
mod traces;

use serde_json::{Value, json};

use crate::harness::*;

/// From the start of a test until the gala has been over for this many days, and a little more.
const fn days_after_the_gala(days: u32) -> u32 {
    (10 + days) * DAY
}

fn call(client: &Client, order: &Reply, route: &str, body: Value) -> Reply {
    client.post(&format!("/v1/orders/{}/{route}", order.id()), &body)
}

fn erase(client: &Client, order: &Reply) -> Reply {
    call(client, order, "erase", json!({}))
}

fn is_erased(server: &Server, order: &Reply) -> bool {
    server.staff().refresh(order).json["erasure"] == "done"
}

#[track_caller]
fn await_erasure(server: &Server, order: &Reply) {
    wait_until("the order is erased", || is_erased(server, order));
}
