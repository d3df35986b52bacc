//! Calling off a whole event or run.

use reqwest::Method;
use serde_json::{Value, json};

use super::changes::{ENCORE, change, to, tour, tour_catalog};
use super::refunding::{LADDER, exported_states, go_to, only, settle, states, tasks};
use crate::harness::*;

const PATH: &str = "/v1/offers/gala/call-off";

#[track_caller]
fn call_off(server: &Server, offer: &str) -> String {
    server.run(&["call-off", offer, "--yes"]).succeeds()
}

#[test]
fn the_command_says_what_it_would_do_and_then_everyone_has_all_their_money_back() {
    let server = tour(&format!("{LADDER}booking_fee = '3.00'"));
    let [pair, elsewhere] = [GALA, ENCORE].map(|offer| server.buy(&Form::new(offer).for_people(2)));
    go_to(&server, "10T12:00:00");
    let held = server.hold(&Form::new(GALA));
    let payment = server.confirm(&held);

    let asked = server.run(&["call-off", GALA]);
    assert_mentions(asked.printed(), &["to refund: 1", "2, worth 200.00 CNY", "to end: 1"]);
    asked.fails(&["nothing was changed", "--yes"]);
    server.post(PATH, &json!({})).refused(401, "unauthorized");
    assert_eq!(server.status(&pair), "paid");

    for _ in 0..2 {
        assert_mentions(&call_off(&server, GALA), &["Orders ended: 2", "Nobody is owed money"]);
    }
    server.succeed(&payment);
    for (order, paid) in [(&pair, "203.00"), (&held, "103.00")] {
        let order = server.refresh(order);
        assert_eq!(
            (order.standing(), order.ending()[1]),
            (["cancelled", paid, paid], "called_off")
        );
    }
    assert_eq!(server.refresh(&elsewhere).json, elsewhere.json);
    assert_eq!(
        exported_states(&server),
        ["called_off", "called_off", "valid", "valid", "called_off"]
    );
    wait_until("it is logged", || server.log().contains("POST /v1/offers/{id}/call-off"));
    server.passes_audit();
}

#[test]
fn what_is_called_off_says_so_and_is_never_sold_again() {
    let server = railway("capacity = 5");
    server.apply(&tour_catalog("", "")).succeeds();
    let order = server.buy(&Form::new(ENCORE));
    server.run(&["call-off", "rail", "--yes"]).fails(&["whole timetable", "one run"]);
    server.run(&["call-off", "nothing", "--yes"]).fails(&["no such offer"]);
    call_off(&server, GALA);
    call_off(&server, &run("G1"));
    server.apply(&tour_catalog("hold = '5m'", "")).succeeds();

    let server = server.crash_and_restart();
    let told =
        |shown: &Value| [&shown["called_off"], &shown["on_sale"]].map(|v| v.as_bool().unwrap());
    let (off, on) = ([true, false], [false, true]);
    let events = server.get("/v1/listings").list("events").iter().map(told).collect::<Vec<_>>();
    assert_eq!((events, told(&server.offer(GALA).json)), (vec![off, on], off));
    let journeys = |date| server.journeys("A", "D", date).iter().map(told).collect::<Vec<_>>();
    assert_eq!([journeys(TOMORROW), journeys("2030-03-03")], [[on, off, off], [on; 3]]);

    assert_mentions(
        &server.order(&Form::new(GALA)).refused(409, "not_on_sale").body,
        &["called off"],
    );
    change(&server, &order, &to(GALA, "standard")).refused(409, "not_on_sale");
    server.run(&["check", GALA]).fails(&["called_off"]);
}

#[test]
fn changes_under_way_end_and_an_order_keeps_its_tickets_for_other_dates() {
    let server = tour("booking_fee = '3.00'");
    let [leaving, coming] = [GALA, ENCORE].map(|offer| server.buy(&Form::new(offer)));
    change(&server, &leaving, &to(ENCORE, "box")).is(200);
    change(&server, &coming, &to(GALA, "box")).is(200);
    let payments = [&leaving, &coming].map(|order| server.confirm(order));
    let (split, mut wish) = (server.buy(&Form::new(GALA).for_people(2)), to(ENCORE, "standard"));
    wish["tickets"] = only(&split, 1)["tickets"].clone();
    change(&server, &split, &wish).is(200);

    call_off(&server, GALA);
    payments.iter().for_each(|payment| server.succeed(payment));
    let [leaving, coming, split] = [leaving, coming, split].map(|order| server.refresh(&order));
    assert_eq!(leaving.standing(), ["cancelled", "303.00", "303.00"]);
    assert_eq!((coming.standing(), states(&coming)), (["paid", "303.00", "200.00"], vec!["valid"]));
    assert_eq!(split.standing(), ["paid", "203.00", "100.00"]);
    assert_eq!(states(&split), ["changed", "called_off", "valid"]);
    assert_eq!(server.offer(ENCORE)["classes"][1]["available"], 5);
    server.passes_audit();
}

#[test]
fn a_draws_entries_and_its_line_end_too() {
    let draw = |closes| format!("door = 'draw'\ndraw_closes = '2030-03-01T{closes}'");
    let encore = event(ENCORE, &draw("09:00"), "capacity = 1");
    let server = Site::new().selling(&(gala_catalog(&draw("07:00"), "capacity = 1") + &encore));
    let orders = [GALA, GALA, GALA, ENCORE].map(|offer| server.queue(&Form::new(offer)));
    server.advance_to("07:00");
    let winner =
        orders[..3].iter().map(|order| server.decided(order)).find(|o| o["status"] == "held");
    server.pay(&winner.unwrap());

    call_off(&server, GALA);
    call_off(&server, ENCORE);
    server.advance_to("09:01");
    let orders = orders.map(|order| server.refresh(&order));
    let mut endings: Vec<_> = orders.iter().map(|order| order.ending().join(" ")).collect();
    endings.sort();
    assert_eq!(endings[0], "cancelled called_off");
    assert_eq!(endings[1..], ["refused called_off"; 3]);
    server.passes_audit();
}

#[test]
fn thousands_are_refunded_once_each_though_the_server_is_killed_on_the_way() {
    let server = Site::new().exempt().selling_gala(9000);
    let clerk = server.clerk();
    for (count, pay) in [(2200, json!("cash")), (2300, Value::Null)] {
        let form = |_| format!("{}\n", Form::new(GALA).with("/pay", pay.clone()).0);
        let forms: String = (0..count).map(form).collect();
        wait_until("no form is turned away as overloaded", || {
            let results = clerk.send(Method::POST, "/v1/orders/bulk", &*forms).is(200).body;
            !results.contains("overloaded")
        });
    }
    let online = at_once(8, |_| Vec::from_iter((0..10).map(|_| server.buy(&Form::new(GALA)))));
    assert_eq!(server.counts(GALA), Counts { available: 4420, held: 2300, sold: 2280 });
    assert_eq!(server.staff().get(PATH).is(200)["paid_orders"], 2280);

    let begun = server.staff().post(PATH, &json!({})).is(200);
    assert_eq!(begun["status"], "called_off");
    let site = server.kill();
    site.audit().succeeds();
    let server = site.start();
    let progress = || {
        let progress = server.staff().get(PATH).is(200);
        ["percent", "orders", "owed"].map(|count| progress[count].as_u64().unwrap())
    };
    wait_until("only cash is owed", || progress() == [100, 4580, 2200]);
    assert_eq!(server.counts(GALA), Counts { available: 0, held: 0, sold: 0 });
    for order in online.iter().flatten() {
        assert_eq!(server.refresh(order).standing(), ["cancelled", "100.00", "100.00"]);
    }

    let owed = tasks(&server);
    assert_eq!(owed.len(), 2200);
    let settled = settle(&server.clerk(), &owed[0]["task"], "paid_by_hand");
    assert_eq!(settled.is(200)["refunded"], "100.00");
    assert_eq!(progress(), [100, 4580, 2199]);
    server.passes_audit();
}
