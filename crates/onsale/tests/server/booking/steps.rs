//! What these stories have in common.

use serde_json::{Value, json};

use crate::harness::*;

pub const ONE_SEAT: &str = "rows = 1\nlayout = 'A'";
pub const TWO_SEATS: &str = "rows = 1\nlayout = 'AB'";

/// One more class for an event.
pub fn class(id: &str, price: &str, stock: &str) -> String {
    format!("\n[[event.class]]\nid = '{id}'\nprice = '{price}'\n{stock}\n")
}

/// The small railway, with `terms` in place of its fares.
pub fn rail_catalog(terms: &str, seats: &str) -> String {
    let rail = RAIL.replace("fares = { child = '50%', student = '75%' }", terms);
    format!("{HEADER}{rail}{seats}")
}

pub fn railway_with(terms: &str, seats: &str) -> Server {
    let site = Site::new();
    site.write_feed(STOP_TIMES);
    site.selling(&rail_catalog(terms, seats))
}

/// On tomorrow's G1.
pub fn ride(from: &str, to: &str) -> Form {
    Form::ride(&run("G1"), from, to)
}

pub fn willing(form: &Form) -> Form {
    form.with("/waitlist", json!({"method": "test"}))
}

/// Sends a form that finds no stock, and prepays it.
#[track_caller]
pub fn enter(server: &Server, form: &Form) -> Reply {
    let entry = server.hold(form);
    assert_eq!(entry["status"], "waiting", "{}", entry.body);
    server.succeed(text(&entry["payment"]));
    server.refresh(&entry)
}

#[track_caller]
pub fn wait_for(server: &Server, form: &Form) -> Reply {
    enter(server, &willing(form))
}

#[track_caller]
pub fn statuses<const N: usize>(server: &Server, orders: [&Reply; N]) -> [String; N] {
    orders.map(|order| server.status(order))
}

/// Refunds one ticket of an order.
pub fn refund(server: &Server, order: &Reply, at: usize) -> Reply {
    let body = json!({"tickets": [order["tickets"][at]["ticket"]]});
    server.post(&format!("/v1/orders/{}/cancel", order.id()), &body)
}

/// Changes some tickets of an order to the standard class of the ride `to`.
pub fn change(server: &Server, order: &Reply, which: &[usize], mut to: Value) -> Reply {
    to["tickets"] = which.iter().map(|&at| order["tickets"][at]["ticket"].clone()).collect();
    to["class"] = json!("standard");
    server.post(&format!("/v1/orders/{}/change", order.id()), &to)
}

/// One field of each item.
pub fn column(items: &[Value], field: &str) -> Value {
    items.iter().map(|item| item[field].clone()).collect()
}

#[track_caller]
pub fn is_invalid(server: &Server, form: &Form, field: &str) {
    let refusal = server.order(form).refused(422, "invalid_form");
    assert_eq!(refusal["field"], field, "{}", refusal.body);
}

/// For both rides of a connection, each in its first class that has places.
pub fn form_for(connection: &Value) -> Form {
    let [first, second] = [0, 1].map(|at| {
        let ride = &connection["rides"][at];
        let mut classes = ride["classes"].as_array().unwrap().iter();
        let class = classes.find(|class| class["available"] != 0 && class["wheelchair"].is_null());
        json!({"offer": ride["offer"], "from": ride["from"], "to": ride["to"], "class": class.unwrap()["id"]})
    });
    let [offer, from, to, class] = ["offer", "from", "to", "class"].map(|name| text(&first[name]));
    Form::ride(offer, from, to).with("/class", class).with("/onward", json!([second]))
}
