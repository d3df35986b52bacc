//! Retiming, postponing and suspending.

use super::*;

const FEES: &str = "refund_fees = { steps = [{ fee = '20%' }] }\n";

fn railway_with_fees() -> (Server, String) {
    let catalog = rail(&coaches(2)).replace("presale_days", &format!("{FEES}presale_days"));
    let site = Site::new();
    site.write_feed(STOP_TIMES);
    (site.selling(&catalog), catalog)
}

#[test]
fn a_retimed_train_tells_those_whose_times_changed_and_refunds_them_free() {
    let (server, catalog) = railway_with_fees();
    let [early, late] = [("A", "B"), ("C", "D")].map(|(from, to)| server.buy(&ride(from, to)));
    assert_eq!(refund_fee(&server, &late), "11.00");

    server.site.write_feed(&STOP_TIMES.replace("10:00:00", "10:20:00"));
    assert_mentions(&server.apply(&catalog).succeeds(), &["told of new times: 1, reseated: 0"]);
    let retimed = ticket(&server, &late);
    assert_eq!([&retimed["notice"], &retimed["departs"]], ["retimed", "2030-03-02T10:20:00+08:00"]);
    assert_eq!(told(&server, "order.retimed"), [late.id()]);
    let newcomer = server.buy(&ride("C", "D"));

    let server = server.crash_and_restart();
    assert_eq!(
        [&early, &late, &newcomer].map(|order| refund_fee(&server, order)),
        ["11.00", "0.00", "11.00"]
    );
    assert_eq!(server.cancel(&late).standing(), ["cancelled", "55.00", "55.00"]);
    server.passes_audit();
}

#[test]
fn a_postponed_show_keeps_its_tickets_and_refunds_free_within_the_window() {
    let catalog = gala_catalog(&format!("{FEES}free_refunds = '3d'"), "capacity = 5");
    let server = Site::new().selling(&catalog);
    let [leaving, staying] = [(); 2].map(|()| server.buy(&Form::new(GALA)));
    assert_mentions(
        &server.apply(&catalog.replace("03-10", "04-20")).succeeds(),
        &["told of new times: 2"],
    );
    let postponed = ticket(&server, &staying);
    assert_eq!([&postponed["state"], &postponed["starts"]], ["valid", "2030-04-20T19:30:00+08:00"]);
    assert!(text(&postponed["free_refund_until"]).starts_with("2030-03-04T06:0"));

    server.advance(3 * DAY - HOUR);
    assert_eq!(server.cancel(&leaving).standing(), ["cancelled", "100.00", "100.00"]);
    server.advance(2 * HOUR);
    assert_eq!(refund_fee(&server, &staying), "20.00");
    server.advance(20 * DAY);
    assert_eq!(ticket(&server, &staying)["state"], "valid");
    server.passes_audit();
}

#[test]
fn a_suspended_run_sells_nothing_and_refunds_free_until_it_is_reinstated() {
    let (server, _) = railway_with_fees();
    let [leaving, staying] = [(); 2].map(|()| server.buy(&ride("A", "B")));
    let other = server.buy(&Form::ride(&run("K3"), "A", "D"));
    server.run(&["suspend", "nothing"]).fails(&["no such offer"]);
    for count in ["told: 2", "told: 0"] {
        assert_mentions(&server.run(&["suspend", &run("G1")]).succeeds(), &["is suspended", count]);
    }

    let server = server.crash_and_restart();
    assert_mentions(
        &server.order(&ride("A", "B")).refused(409, "not_on_sale").body,
        &["suspended"],
    );
    assert_eq!(ticket(&server, &staying)["notice"], "suspended");
    assert_eq!(refund_fee(&server, &other), "31.00");
    assert_eq!(server.cancel(&leaving).standing(), ["cancelled", "55.00", "55.00"]);

    assert_mentions(
        &server.run(&["reinstate", &run("G1")]).succeeds(),
        &["is reinstated", "told: 1"],
    );
    assert_eq!(told(&server, "order.suspended"), [leaving.id(), staying.id()]);
    assert_eq!(told(&server, "order.reinstated"), [staying.id()]);
    assert_eq!(refund_fee(&server, &staying), "11.00");
    server.buy(&ride("A", "B"));
    server.passes_audit();
}

#[test]
fn a_run_stays_suspended_while_its_timetable_is() {
    let server = railway(&coaches(1));
    let order = server.buy(&ride("A", "B"));
    for id in ["rail", &run("G1")] {
        server.run(&["suspend", id]).succeeds();
    }
    assert_mentions(
        &server.run(&["reinstate", &run("G1")]).succeeds(),
        &["still suspended", "told: 0"],
    );
    assert_eq!(ticket(&server, &order)["notice"], "suspended");
    server.order(&ride("A", "B")).refused(409, "not_on_sale");
    server.run(&["reinstate", "rail"]).succeeds();
    assert_eq!(told(&server, "order.reinstated"), [order.id()]);
    server.passes_audit();
}

#[test]
fn a_timetables_suspension_does_not_refund_a_journey_already_made() {
    let (server, _) = railway_with_fees();
    let made = server.buy(&Form::ride("rail~G1~20300301", "A", "B"));
    let ahead = server.buy(&ride("A", "B"));
    server.advance(4 * HOUR);
    server.run(&["suspend", "rail"]).succeeds();
    server.cancel(&made).refused(409, "too_late");
    assert_eq!(refund_fee(&server, &ahead), "0.00");
    server.passes_audit();
}

/// G1 arrives at D at 11:00, and K4 leaves at 11:30.
fn there_and_back() -> (Server, String, String, Reply) {
    let (server, catalog) = railway_with_fees();
    let times = STOP_TIMES.replace("K4,11:00:00,11:00:00", "K4,11:30:00,11:30:00");
    server.site.write_feed(&times);
    server.apply(&catalog).succeeds();
    let back = json!([{"offer": run("K4"), "from": "D", "to": "A"}]);
    let journey = server.buy(&ride("A", "D").with("/onward", back));
    assert_eq!(refund_fee(&server, &journey), "62.00");
    (server, catalog, times, journey)
}

#[test]
fn a_suspended_outward_ride_frees_the_return() {
    let (server, _, _, journey) = there_and_back();
    server.run(&["suspend", &run("G1")]).succeeds();
    assert_eq!(server.cancel(&journey).standing(), ["cancelled", "310.00", "310.00"]);
    server.passes_audit();
}

#[test]
fn a_retiming_says_whether_the_connection_still_holds() {
    let (server, catalog, times, journey) = there_and_back();
    for (arrives, notice) in [("11:10:00", "related"), ("11:20:00", "connection_lost")] {
        server.site.write_feed(&times.replace("11:00:00", arrives));
        server.apply(&catalog).succeeds();
        let tickets = &server.refresh(&journey)["tickets"];
        assert_eq!([&tickets[0]["notice"], &tickets[1]["notice"]], ["retimed", notice]);
        assert_eq!(refund_fee(&server, &journey), "0.00");
    }
    server.passes_audit();
}
