//! Ticket codes, and gates online and offline.

mod codes;
mod offline;
mod scans;

use serde_json::{Value, json};

use crate::harness::*;

/// A device that a member of the gate's staff is signed in on.
#[derive(Clone)]
struct Gate {
    client: Client,
    /// What all its scans say of it.
    place: Value,
}

fn new_id() -> String {
    Form::new(GALA).id().replace("form", "scan")
}

impl Gate {
    fn of_gala(server: &Server) -> Gate {
        let client = server.with_secret(&server.member("gate", None));
        Gate { client, place: json!({"gate": "North", "offers": [GALA]}) }
    }

    fn with(&self, field: &str, value: impl Into<Value>) -> Gate {
        let mut gate = self.clone();
        gate.place[field] = value.into();
        gate
    }

    fn at(&self, offer: &str, station: &str) -> Gate {
        self.with("offers", [offer]).with("station", station)
    }

    /// Under a new id, unless it has been given one.
    fn send(&self) -> Reply {
        let mut body = self.place.clone();
        body.as_object_mut().unwrap().entry("scan").or_insert(new_id().into());
        self.client.post("/v1/gate/scans", &body)
    }

    #[track_caller]
    fn scan(&self, code: &str) -> Reply {
        self.with("code", code).send().is(200)
    }

    #[track_caller]
    fn result(&self, code: &str) -> String {
        text(&self.scan(code)["result"]).to_owned()
    }

    #[track_caller]
    fn show(&self, document: Value) -> Reply {
        self.with("document", document).send().is(200)
    }

    fn upload(&self, scans: impl Into<Value>) -> Reply {
        self.client.post("/v1/gate/offline-scans", &self.with("scans", scans).place)
    }

    #[track_caller]
    fn list(&self) -> Reply {
        let station = self.place["station"].as_str().map(|id| format!("&station={id}"));
        let (offer, station) = (text(&self.place["offers"][0]), station.unwrap_or_default());
        self.client.get(&format!("/v1/gate/list?offer={offer}{station}")).is(200)
    }
}

fn tickets(client: &Client, order: &Reply) -> Reply {
    client.get(&format!("/v1/orders/{}/tickets", order.id()))
}

#[track_caller]
fn codes<const N: usize>(client: &Client, order: &Reply) -> [String; N] {
    let tickets = tickets(client, order).is(200);
    let codes = tickets.list("tickets").iter().map(|ticket| text(&ticket["code"]).to_owned());
    codes.collect::<Vec<_>>().try_into().unwrap()
}

fn call(client: &Client, order: &Reply, action: &str, body: Value) -> Reply {
    client.post(&format!("/v1/orders/{}/{action}", order.id()), &body)
}

/// Of an order's first ticket, or of a later one.
fn ticket(order: &Reply, index: usize) -> &str {
    text(&order["tickets"][index]["ticket"])
}
