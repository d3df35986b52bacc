//! Changing paid tickets to another date, run or class.

mod dodging;
mod limits;

use serde_json::{Value, json};

use super::refunding::{LADDER, call, exported_states, go_to, only, quote, states};
use crate::harness::*;

pub const ENCORE: &str = "encore";

/// The gala, and an encore on 30 March with `more` terms. Each has five places at 40, 100 and 300.
pub fn tour_catalog(terms: &str, more: &str) -> String {
    let classes = "capacity = 5\n[[event.class]]\nid = 'box'\nprice = '300.00'\ncapacity = 5\n\
                   [[event.class]]\nid = 'standing'\nprice = '40.00'\ncapacity = 5";
    let terms = format!("change_group = 'tour'\n{terms}\n");
    let encore = event(ENCORE, &format!("{terms}{more}"), classes).replace("03-10T", "03-30T");
    gala_catalog(&terms, classes) + &encore
}

pub fn tour(terms: &str) -> Server {
    Site::new().selling(&tour_catalog(terms, ""))
}

pub fn to(offer: &str, class: &str) -> Value {
    json!({"offer": offer, "class": class})
}

fn with(mut wish: Value, more: Value) -> Value {
    wish.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    wish
}

pub fn change(client: &Client, order: &Reply, wish: &Value) -> Reply {
    call(client, order, "change", wish)
}

#[test]
fn a_dearer_change_keeps_the_old_place_until_the_difference_is_paid() {
    let server = tour("");
    let order = server.buy(&Form::new(GALA).with("/class", "standing"));
    let wish = to(ENCORE, "standard");
    let quoted = call(&server, &order, "change/quote", &wish).is(200);
    let tickets = json!([{"replaces": order["tickets"][0]["ticket"], "price": "100.00"}]);
    assert_eq!(
        quoted.json,
        json!({"due": "60.00", "fee": "0.00", "currency": "CNY", "tickets": tickets})
    );
    assert_eq!(server.counts(ENCORE).held, 0);
    change(&server, &order, &with(wish.clone(), json!({"due": "59.99"})))
        .refused(409, "costs_more");

    for begun in at_once(3, |_| change(&server, &order, &wish).is(200)) {
        assert_eq!((states(&begun), text(&begun["change_due"])), (vec!["valid", "held"], "60.00"));
    }
    let server = server.crash_and_restart();
    assert_eq!(server.counts(ENCORE), Counts { available: 4, held: 1, sold: 0 });
    server.passes_audit();

    let changed = server.pay(&order);
    assert_eq!(changed.standing(), ["paid", "100.00", "0.00"]);
    assert_eq!(changed["tickets"][1]["name"], "Li Wei");
    assert_eq!(change(&server, &order, &wish).is(200).json, changed.json);
    assert_eq!(server.offer(GALA)["classes"][2]["available"], 5);
    assert_eq!(exported_states(&server), ["changed", "valid"]);
    assert_eq!(server.cancel(&order).standing(), ["cancelled", "100.00", "100.00"]);
    server.passes_audit();
}

#[test]
fn an_equal_or_cheaper_change_is_made_at_once_and_only_once() {
    let server = tour("");
    let order = server.buy(&Form::new(GALA).for_people(2));
    let cheaper = with(to(ENCORE, "standing"), only(&order, 1));
    change(&server, &order, &with(cheaper.clone(), json!({"due": "-60.01"})))
        .refused(409, "costs_more");
    for _ in 0..2 {
        let changed = change(&server, &order, &with(cheaper.clone(), json!({"due": "-60.00"})));
        assert_eq!(changed.is(200).standing(), ["paid", "200.00", "60.00"]);
    }
    let changed = change(&server, &order, &with(to(ENCORE, "standard"), only(&order, 2))).is(200);
    assert_eq!(changed.standing(), ["paid", "200.00", "60.00"]);
    assert_eq!(states(&changed), ["changed", "changed", "valid", "valid"]);
    assert_eq!([server.counts(GALA).sold, server.counts(ENCORE).sold], [0, 1]);
    call(&server, &order, "cancel", &only(&order, 1)).refused(409, "ticket_not_valid");
    server.passes_audit();
}

#[test]
fn a_change_that_is_not_paid_in_time_lapses_and_its_late_money_goes_back() {
    let server = tour("late_payments = 'staff'");
    let order = server.buy(&Form::new(GALA));
    change(&server, &order, &to(ENCORE, "box")).is(200);
    let payment = server.confirm(&order);
    server.advance(601);
    assert_eq!(server.refresh(&order)["tickets"], order["tickets"]);
    server.try_confirm(&order).refused(409, "not_payable");

    // Nor does it pay for another change of the same price.
    change(&server, &order, &to(GALA, "box")).is(200);
    server.succeed(&payment);
    let late = server.refresh(&order);
    assert_eq!(
        (late.standing(), states(&late)),
        (["paid", "300.00", "200.00"], vec!["valid", "held"])
    );
    assert_eq!(late["flags"], json!(["late_payment"]));
    let kept = call(&server, &order, "change/cancel", &json!({})).is(200);
    assert_eq!(kept["tickets"], order["tickets"]);
    assert_eq!(exported_states(&server), ["valid"]);
    server.passes_audit();
}

#[test]
fn refunding_a_ticket_ends_its_unpaid_change() {
    let server = tour("");
    let order = server.buy(&Form::new(GALA).with("/class", "standing"));
    change(&server, &order, &to(ENCORE, "standard")).is(200);
    let payment = server.confirm(&order);
    assert_eq!(server.cancel(&order).standing(), ["cancelled", "40.00", "40.00"]);
    server.succeed(&payment);
    assert_eq!(server.refresh(&order).standing(), ["cancelled", "100.00", "100.00"]);
    assert_eq!(server.counts(ENCORE).available, 5);
    server.passes_audit();
}

#[test]
fn a_traveller_moves_to_another_class_of_the_same_run_and_then_to_another_day() {
    let first = "[[timetable.class]]\nid = 'first'\nbase_price = '200.00'\nrows = 1\nlayout = 'A'";
    let site = Site::new();
    site.write_feed(STOP_TIMES);
    let rail = RAIL.replace("presale_days", "changes = 2\npresale_days");
    let server = site.selling(&format!("{HEADER}{rail}rows = 1\nlayout = 'A'\n{first}"));
    let form = Form::ride(&run("G1"), "A", "D").with("/attendees/0/fare", "child");
    let (order, way) = (server.buy(&form), json!({"from": "A", "to": "D", "train": "G2"}));

    assert_eq!(change(&server, &order, &to(&run("G1"), "first")).is(422)["field"], "from");
    let begun = change(&server, &order, &with(to(&run("G1"), "first"), way.clone())).is(200);
    assert_eq!(begun["change_due"], "22.50");
    server.order(&Form::ride(&run("G1"), "A", "B")).refused(409, "sold_out");
    server.passes_audit();
    let ticket = &server.pay(&order)["tickets"][1];
    assert_eq!([&ticket["class"], &ticket["train"], &ticket["fare"]], ["first", "G2", "child"]);
    assert_eq!(server.buy(&Form::ride(&run("G1"), "A", "B")).seats(), order.seats());

    let moved = change(&server, &order, &with(to("rail~G1~20300303", "standard"), way)).is(200);
    assert_eq!(moved.standing(), ["paid", "100.00", "22.50"]);
    assert_eq!(moved["tickets"][2]["departs"], "2030-03-03T08:00:00+08:00");
    server.passes_audit();
}

#[test]
fn a_clerk_takes_and_returns_the_difference_in_cash() {
    let server = tour("changes = 2");
    let (clerk, order, cash) =
        (server.clerk(), server.hold(&Form::new(GALA)), json!({"method": "cash"}));
    call(&clerk, &order, "confirm", &cash).is(200);
    change(&clerk, &order, &to(GALA, "box")).is(200);
    for unseen in [cash, json!({"method": "cash", "due": "20.00"})] {
        let refusal = call(&clerk, &order, "confirm", &unseen).refused(409, "other_sum");
        assert_mentions(&refusal.body, &["200.00 CNY is due"]);
    }
    call(&clerk, &order, "confirm", &json!({"method": "cash", "due": "200"})).is(200);
    assert_eq!(states(&server.refresh(&order)), ["changed", "valid"]);
    let changed = change(&clerk, &order, &to(ENCORE, "standing")).is(200);
    assert_eq!(changed.standing(), ["paid", "300.00", "260.00"]);
    wait_until("it is logged", || server.log().contains("member=\"window-1\""));
    server.passes_audit();
}
