//! Shifts, voiding and printing.

use serde_json::{Value, json};

use crate::harness::*;

fn counter() -> (Server, Client) {
    let server =
        gala_with("booking_fee = '3.00'\nrefund_fees.steps = [{ fee = '20%' }]", "capacity = 9");
    let clerk = clerk(&server);
    (server, clerk)
}

fn clerk(server: &Server) -> Client {
    server.with_key(&server.member("clerk", Some("default")))
}

fn sell(clerk: &Client, form: &Form) -> Reply {
    clerk.order(&form.with("/pay", "cash")).is(201)
}

fn on(client: &Client, order: &Reply, what: &str, body: Value) -> Reply {
    client.post(&format!("/v1/orders/{}/{what}", order.id()), &body)
}

fn sums(shift: &Value) -> [&str; 3] {
    ["taken", "paid_out", "expected"].map(|name| text(&shift[name]))
}

#[test]
fn a_shift_counts_only_its_own_clerks_cash() {
    let (server, ann) = counter();
    let bo = clerk(&server);
    assert_eq!(ann.get("/v1/shifts/own").is(200)["latest"], Value::Null);
    let open = |clerk: &Client, float| clerk.post("/v1/shifts", &json!({"float": float}));
    open(&ann, "-1").refused(422, "invalid_form");
    assert_eq!([open(&ann, "50"), open(&ann, "50")].map(|r| r.is(200)["shift"].clone()), [1, 1]);
    open(&ann, "60").refused(409, "shift_is_open");
    open(&bo, "0").is(200);

    let form = Form::new(GALA);
    let sold = sell(&ann, &form);
    ann.order(&form.with("/pay", "cash"));
    on(&ann, &server.hold(&Form::new(GALA)), "confirm", json!({"method": "cash"})).is(200);
    server.buy(&Form::new(GALA));
    on(&bo, &sold, "cancel", json!({})).is(200);

    let server = server.crash_and_restart();
    let listed = server.staff().get("/v1/shifts").is(200);
    let sums: Vec<_> = listed.list("shifts").iter().map(sums).collect();
    assert_eq!(sums, [["0.00", "80.00", "-80.00"], ["206.00", "0.00", "256.00"]]);
    server.passes_audit();
}

#[test]
fn cash_after_cashing_up_begins_another_shift() {
    let (server, ann) = counter();
    ann.post("/v1/shifts", &json!({"float": "10"})).is(200);
    sell(&ann, &Form::new(GALA));
    let cash_up = |by: &Client, sum| by.post("/v1/shifts/1/cash-up", &json!({"counted": sum}));
    cash_up(&clerk(&server), "113").refused(403, "forbidden");
    assert_eq!(cash_up(&server.staff(), "110").is(200)["difference"], "-3.00");
    cash_up(&ann, "110").is(200);
    cash_up(&ann, "113").refused(409, "shift_is_over");

    sell(&ann, &Form::new(GALA));
    let listed = server.staff().get("/v1/shifts").is(200);
    let [new, old] = listed.list("shifts") else { panic!("{}", listed.body) };
    assert_eq!((sums(new), &new["counted"]), (["103.00", "0.00", "103.00"], &Value::Null));
    assert_eq!((sums(old), text(&old["counted"])), (["103.00", "0.00", "113.00"], "110.00"));
    assert_eq!(server.staff().get("/v1/shifts?until=2020-01-01").list("shifts").len(), 1);
    server.passes_audit();
}

#[test]
fn a_clerk_voids_only_their_own_recent_cash_sale() {
    let (server, ann) = counter();
    let void = |by: &Client, order: &Reply| on(by, order, "cancel", json!({"waive_fee": true}));
    let [mistake, old] = [(); 2].map(|()| sell(&ann, &Form::new(GALA)));
    void(&clerk(&server), &mistake).refused(403, "staff_only");
    void(&ann, &server.buy(&Form::new(GALA))).refused(403, "staff_only");
    assert_eq!(void(&ann, &mistake).is(200).standing(), ["cancelled", "103.00", "103.00"]);
    server.advance(901);
    void(&ann, &old).refused(403, "staff_only");
    server.passes_audit();
}

#[test]
fn a_document_prints_only_its_own_ticket_and_a_reprint_is_logged() {
    let (server, ann) = counter();
    let form = Form::new(GALA).for_people(2).with("/attendees/1/document/number", "E7654321");
    let order = server.hold(&form);
    let print = |shown| on(&ann, &order, "print", json!({"documents": [shown]}));
    print("E7654321").refused(409, "no_ticket");
    server.pay(&order);
    print("E7654322").refused(409, "no_ticket");
    print(text(form.phone())).refused(409, "no_ticket");
    let reprints = || server.staff().get("/v1/staff/log").is(200).body.matches("reprint").count();

    let first = print(" e7654321").is(200);
    assert_eq!(first.list("tickets").len(), 1);
    assert_eq!(first["tickets"][0]["ticket"], order["tickets"][1]["ticket"]);
    assert_eq!((&first["prints"], reprints()), (&json!([1]), 0));
    assert_eq!((&print("E7654321").is(200)["prints"], reprints()), (&json!([2]), 1));
    server.passes_audit();
}
