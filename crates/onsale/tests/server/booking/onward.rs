//! A change of train, and the way back, in one order.

use serde_json::{Value, json};

use super::steps::*;
use crate::harness::*;

/// G1 reaches B at 09:00. From there K3 and K4 go to N, and G2 comes back.
const BRANCH: &str = "\
trip_id,arrival_time,departure_time,stop_id,stop_sequence,shape_dist_traveled
G1,08:00:00,08:00:00,A,1,0
G1,09:00:00,09:00:00,B,2,100
K3,09:00:00,09:00:00,B,1,0
K3,10:00:00,10:00:00,N,2,50
K4,09:30:00,09:30:00,B,1,0
K4,11:00:00,11:00:00,N,2,50
G2,18:00:00,18:00:00,N,1,0
G2,20:00:00,20:00:00,A,2,150
";

fn branch(terms: &str) -> Server {
    let site = Site::new();
    site.write_feed(BRANCH);
    site.selling(&rail_catalog(terms, TWO_SEATS))
}

fn leg(train: &str, from: &str, to: &str) -> Value {
    json!({"offer": run(train), "from": from, "to": to})
}

fn there_and_back() -> Form {
    ride("A", "B").with("/onward", json!([leg("K4", "B", "N"), leg("G2", "N", "A")]))
}

fn connections(server: &Server, more: &str) -> Vec<Value> {
    let found = server.get(&format!("/v1/connections?from=A&to=Neiqiu&date={TOMORROW}{more}"));
    found.is(200).list("connections").to_vec()
}

#[test]
fn a_connection_that_is_found_can_be_bought_and_a_full_train_gives_way_to_the_next() {
    let server = branch("");
    assert!(server.journeys("A", "N", TOMORROW).is_empty());
    let [found] = &connections(&server, "")[..] else { panic!("there is one") };
    let rides = found["rides"].as_array().unwrap();
    assert_eq!(
        (column(rides, "train"), &found["change_seconds"]),
        (json!(["G1", "K4"]), &json!(1800))
    );
    let order = server.buy(&form_for(found));
    assert_eq!(
        (&order["total"], column(order.list("tickets"), "to")),
        (&json!("85.00"), json!(["B", "N"]))
    );
    assert!(connections(&server, "&people=2").is_empty());

    server.buy(&Form::ride(&run("K4"), "B", "N"));
    assert_eq!(connections(&server, "")[0]["rides"][1]["offer"], "rail~K3~20300303");
    server.get("/v1/connections?from=A&to=Mars&date=2030-03-02").refused(404, "unknown_stop");
    server.passes_audit();
}

#[test]
fn a_change_needs_the_sellers_least_time() {
    let tight = || ride("A", "B").with("/onward", json!([leg("K3", "B", "N")]));
    let server = branch("");
    assert_eq!(server.order(&tight()).refused(409, "no_connection")["field"], "onward[0]");
    server.apply(&rail_catalog("change_time = '0m'", TWO_SEATS)).succeeds();
    assert_eq!(connections(&server, "")[0]["rides"][1]["train"], "K3");
    server.hold(&tight());
}

#[test]
fn a_journey_is_held_whole_or_not_at_all() {
    let server = branch("");
    let last = server.hold(&Form::ride(&run("G2"), "N", "A"));
    let pair = there_and_back().for_people(2);
    assert_eq!(server.order(&pair).refused(409, "sold_out")["field"], "onward[1]");
    let held = || ["G1", "K4", "G2"].map(|train| server.counts(&run(train)).held);
    assert_eq!(held(), [0, 0, 1]);
    server.cancel(&last).is(200);
    let order = server.hold(&pair);
    assert_eq!((held(), text(&order["total"])), ([2; 3], "330.00"));
    assert_eq!(column(order.list("tickets"), "name"), json!(["Li Wei"; 6].to_vec()));
    server.order(&willing(&there_and_back())).refused(409, "not_combinable");

    let payment = server.confirm(&order);
    server.advance(HOUR);
    assert_eq!(held(), [0; 3]);
    server.buy(&Form::ride(&run("K4"), "B", "N"));
    server.succeed(&payment);
    assert_eq!(server.refresh(&order).standing(), ["expired", "330.00", "330.00"]);
    assert_eq!(server.counts(&run("G1")).sold, 0);
    server.passes_audit();
}

#[test]
fn the_way_back_can_be_refunded_alone() {
    let server = branch("");
    let order = server.buy(&there_and_back().for_mei());
    let server = server.crash_and_restart();
    server.order(&Form::ride(&run("K3"), "B", "N").for_mei()).refused(409, "trip_conflict");
    let back = json!({"tickets": [order["tickets"][2]["ticket"]]});
    let order = server.post(&format!("/v1/orders/{}/cancel", order.id()), &back).is(200);
    assert_eq!(order.standing(), ["paid", "165.00", "80.00"]);
    assert_eq!(["G1", "K4", "G2"].map(|train| server.counts(&run(train)).sold), [1, 1, 0]);
    server.passes_audit();
}

#[test]
fn a_later_ride_does_not_pass_its_line() {
    let server = branch("");
    let on_k4 = || Form::ride(&run("K4"), "B", "N");
    server.buy(&on_k4());
    wait_for(&server, &on_k4().for_people(2));
    assert_eq!(server.order(&there_and_back()).refused(409, "sold_out")["field"], "onward[0]");
}

#[test]
fn after_a_pause_a_later_ride_takes_its_turn_on_its_own_run() {
    for (forms_before, status) in [(0, "held"), (1, "refused")] {
        let server = branch("");
        let on_k4 = || Form::ride(&run("K4"), "B", "N");
        let holder = server.buy(&on_k4().for_people(2));
        let entry = wait_for(&server, &on_k4());
        server.run(&["pause", "rail"]).succeeds();
        server.cancel(&holder).is(200);
        (0..forms_before).for_each(|_| drop(server.queue(&on_k4())));
        let journey = server.queue(&there_and_back());
        server.run(&["resume", "rail"]).succeeds();
        assert_eq!(server.decided(&journey)["status"], status);
        assert_eq!(server.counts(&run("K4")), Counts { available: 0, held: 1, sold: 1 });
        assert_eq!(server.status(&entry), "paid");
        server.passes_audit();
    }
}

#[test]
fn a_change_takes_one_ride_and_keeps_the_connection() {
    let server = branch("");
    let order = server.buy(&ride("A", "B").with("/onward", json!([leg("K4", "B", "N")])));
    change(&server, &order, &[1], leg("K3", "B", "N")).refused(409, "no_connection");
    let next_day = json!({"offer": "rail~G1~20300303", "from": "A", "to": "B"});
    change(&server, &order, &[0], next_day).refused(409, "no_connection");
    let next_day = json!({"offer": "rail~K3~20300303", "from": "B", "to": "N"});
    let both = change(&server, &order, &[0, 1], next_day.clone());
    assert_eq!(both.refused(422, "invalid_form")["field"], "tickets");
    let changed = change(&server, &order, &[1], next_day).is(200);
    assert_eq!(column(changed.list("tickets"), "state"), json!(["valid", "changed", "valid"]));
    server.passes_audit();
}

#[test]
fn a_retiming_tells_the_other_ride_whether_it_is_still_reached() {
    let terms = "refund_fees = { steps = [{ fee = '20%' }] }";
    let server = branch(terms);
    let order = server.buy(&ride("A", "B").with("/onward", json!([leg("K4", "B", "N")])));
    for (arrives, notice) in [("09:05:00", "related"), ("09:25:00", "connection_lost")] {
        let late = format!("G1,{arrives},{arrives}");
        server.site.write_feed(&BRANCH.replace("G1,09:00:00,09:00:00", &late));
        server.apply(&rail_catalog(terms, TWO_SEATS)).succeeds();
        server.advance(1);
        let notices = column(server.refresh(&order).list("tickets"), "notice");
        assert_eq!(notices, json!(["retimed", notice]));
    }
    assert_eq!(refund(&server, &order, 1).is(200)["refunded"], "30.00");
    server.passes_audit();
}
