//! The staff's order desk, and the recovery of a secret.

mod actions;
mod recovery;
mod search;
mod tasks;

use onsale_testbed::Smtp;
use serde_json::{Value, json};

use crate::harness::*;

const SEATS: &str = "rows = 1\nlayout = 'ABC'";

fn search(client: &Client, q: &str) -> Vec<String> {
    let found = client.post("/v1/desk/search", &json!({"q": q})).is(200);
    found.list("orders").iter().map(|row| text(&row["order"]).to_owned()).collect()
}

fn at_desk(client: &Client, order: &Reply, action: &str, body: Value) -> Reply {
    client.post(&format!("/v1/desk/orders/{}/{action}", order.id()), &body)
}

fn file_of(client: &Client, order: &Reply) -> Reply {
    client.get(&format!("/v1/desk/orders/{}", order.id()))
}

fn ticket(order: &Reply, index: usize) -> Value {
    order["tickets"][index]["ticket"].clone()
}

fn as_role(server: &Server, role: &str) -> Client {
    server.with_key(&server.member(role, Some("default")))
}

fn mailing_gala(smtp: &Smtp) -> Server {
    let config = format!("language = 'en'\n{}use_in_test_mode = true\n", smtp.config());
    Site::new().with_config(&config).selling(&gala_catalog("", SEATS))
}

/// The texts of the mails with this in their subject, once there are so many.
#[track_caller]
fn await_mails(smtp: &Smtp, subject: &str, count: usize) -> Vec<String> {
    let found = || smtp.mails().into_iter().filter(|mail| mail.subject().contains(subject));
    wait_until(&format!("{count} of `{subject}` have come"), || found().count() >= count);
    found().map(|mail| mail.text).collect()
}

fn open_two_railways(server: &Server) {
    server.site.write_feed(STOP_TIMES);
    let catalog = format!("{HEADER}{RAIL}capacity = 9");
    server.apply(&catalog).succeeds();
    server.apply(&format!("seller = 'east'\n{}", catalog.replace("'rail'", "'east'"))).succeeds();
}
