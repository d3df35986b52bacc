//! How many entries a person has, and what becomes of them when the seller changes something.

use serde_json::json;

use super::steps::*;
use crate::harness::*;

#[test]
fn who_prepays_two_entries_stands_in_line_once() {
    let server = gala(1);
    server.buy(&Form::new(GALA));
    let [first, second] = [(); 2].map(|()| server.hold(&willing(&Form::new(GALA).for_mei())));
    [&first, &second].iter().for_each(|entry| server.succeed(text(&entry["payment"])));
    assert_eq!(server.refresh(&first).standing(), ["waiting", "100.00", "0.00"]);
    let second = server.refresh(&second);
    assert_eq!(second.standing(), ["expired", "100.00", "100.00"]);
    assert_eq!(second["code"], "person_limit");
    assert_eq!(server.offer(GALA)["classes"][0]["waiting"], 1);
    server.passes_audit();
}

#[test]
fn a_person_has_at_most_ten_entries() {
    let shows: Vec<_> = (0..11).map(|at| format!("show{at}")).collect();
    let events: Vec<_> = shows.iter().map(|id| event(id, "", "capacity = 1")).collect();
    let server = Site::new().selling(&format!("{HEADER}{}", events.join("\n")));
    shows.iter().for_each(|id| drop(server.buy(&Form::new(id))));
    let form = |id: &String| willing(&Form::new(id).for_mei());
    let entries: Vec<_> = shows[..10].iter().map(|id| enter(&server, &form(id))).collect();
    server.order(&form(&shows[10])).refused(409, "person_limit");
    server.cancel(&entries[0]).is(200);
    assert_eq!(enter(&server, &form(&shows[10]))["place"], 1);
    server.passes_audit();
}

#[test]
fn an_option_that_is_too_small_for_the_group_is_dropped() {
    let server = gala_with("", &format!("capacity = 2{}", class("box", "300.00", "capacity = 1")));
    server.buy(&Form::new(GALA));
    let pair = willing(&Form::new(GALA).for_people(2));
    let entry = enter(&server, &pair.with("/waitlist/options", json!([{"class": "box"}])));
    let options = entry["waitlist"]["options"].as_array().unwrap();
    assert_eq!(column(options, "class"), json!(["standard"]));
    assert_eq!(entry["paid"], "200.00");
}

#[test]
fn an_entry_follows_a_postponement_and_is_told_of_it_when_filled() {
    let terms = "refund_fees = { steps = [{ fee = '20%' }] }";
    let server = railway_with(terms, TWO_SEATS);
    let holder = server.buy(&ride("A", "B").for_people(2));
    let early = wait_for(&server, &ride("A", "B"));
    assert_eq!(early["lapses_at"], "2030-03-02T08:00:00+08:00");
    server.site.write_feed(&STOP_TIMES.replace("08:00:00", "08:40:00"));
    server.apply(&rail_catalog(terms, TWO_SEATS)).succeeds();
    assert_eq!(server.refresh(&early)["lapses_at"], "2030-03-02T08:40:00+08:00");
    let late = wait_for(&server, &ride("A", "B"));

    server.advance(DAY + 2 * HOUR + 600);
    assert_eq!(server.status(&early), "waiting");
    server.cancel(&holder).is(200);
    let notices =
        [&early, &late].map(|entry| server.refresh(entry)["tickets"][0]["notice"].clone());
    assert_eq!(json!(notices), json!(["retimed", null]));
    assert_eq!(
        [&early, &late].map(|entry| server.cancel(entry)["refunded"].clone()),
        ["55.00", "44.00"]
    );
    server.passes_audit();
}

#[test]
fn after_a_pause_an_option_passes_neither_the_line_nor_the_queue_of_its_run() {
    // Either run may be served first.
    for [own, other] in [["G1", "K3"], ["K3", "G1"]] {
        let server = railway("rows = 1\nlayout = 'ABC'");
        let on = |train| Form::ride(&run(train), "A", "D");
        let [_, holder] = [own, other].map(|train| server.buy(&on(train).for_people(3)));
        let entry = wait_for(&server, &on(other));
        server.run(&["pause", "rail"]).succeeds();
        server.cancel(&holder).is(200);
        let either = || willing(&on(own)).with("/waitlist/options", json!([{"offer": run(other)}]));
        let forms = [on(other), either(), either()];
        let queued = forms.map(|form| server.queue(&form));
        server.run(&["resume", "rail"]).succeeds();
        let ends = queued.map(|order| server.decided(&order)["status"].clone());
        assert_eq!(server.status(&entry), "paid");
        assert_eq!(ends, ["held", "held", "waiting"], "{own} or {other}");
        server.passes_audit();
    }
}
