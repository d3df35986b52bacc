//! One person on two sellers' trains at once.

use super::*;

/// The default seller's timetable is `rail`, and that of `east` has the same trains.
pub fn open_two_railways(node: &Server) {
    node.site.write_feed(STOP_TIMES);
    let catalog = format!("{HEADER}{RAIL}capacity = 9");
    node.apply(&catalog).succeeds();
    node.apply(&format!("seller = 'east'\n{}", catalog.replace("'rail'", "'east'"))).succeeds();
}

pub fn east_ride(train: &str) -> Form {
    let (from, to) = if train == "K4" { ("D", "A") } else { ("A", "D") };
    Form::ride(&run(train).replace("rail", "east"), from, to)
}

pub fn await_both_flagged(node: &Server) {
    wait_until("both orders are flagged", || {
        node.export().iter().filter(|row| row["flags"].contains("trip_conflict")).count() == 2
    });
}

fn is_refused_when_known(one: &Server, other: &Server) {
    open_two_railways(one);
    let first = one.insist(&Form::ride(&run("G1"), "A", "D").for_mei());
    other.order(&east_ride("K3").for_mei()).refused(409, "trip_conflict");
    assert_eq!(outcome(&other.insist(&east_ride("K4").for_mei())), "held");
    one.cancel(&first).is(200);
    let shorter = east_ride("G1").with("/to", "B").for_mei();
    assert_eq!(outcome(&other.insist(&shorter)), "held");
    assert!(one.export().iter().all(|row| row["flags"].is_empty()));
    one.passes_audit();
}

fn is_flagged_after_a_race(one: &Server, other: &Server) {
    open_two_railways(one);
    one.run(&["pause", "east"]).succeeds();
    let waiting = east_ride("K3").for_mei();
    other.queue(&waiting);
    let first = one.insist(&Form::ride(&run("G1"), "A", "D").for_mei());
    one.run(&["resume", "east"]).succeeds();
    let second = other.verdict(&waiting);

    await_both_flagged(other);
    assert_eq!([one.status(&first), one.status(&second)], ["held", "held"]);
    let alerts = |node: &Server| node.alert("trip_conflict").is_some();
    wait_until("staff are alerted", || alerts(one) || alerts(other));
    let names_both = |line: &str| line.contains(first.id()) && line.contains(second.id());
    wait_until("the log names them", || (one.log() + &other.log()).lines().any(names_both));
    one.passes_audit();
}

#[test]
fn a_known_conflict_is_refused_on_any_node() {
    let site = site();
    is_refused_when_known(&site.node("a", &[]), &site.node("b", &[]));
}

#[test]
fn a_known_conflict_is_refused_on_an_embedded_store() {
    let server = Site::embedded().start();
    is_refused_when_known(&server, &server);
}

#[test]
fn a_race_between_nodes_is_flagged() {
    let site = site();
    is_flagged_after_a_race(&site.node("a", &[]), &site.node("b", &[]));
}

#[test]
fn a_race_on_an_embedded_store_is_flagged() {
    let server = Site::embedded().start();
    is_flagged_after_a_race(&server, &server);
}
