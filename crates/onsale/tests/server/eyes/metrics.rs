//! The metrics follow a sale.

use super::*;

/// Available, held, sold and held back.
fn stock(server: &Server, listing: &str, class: &str) -> [u64; 4] {
    let labels = format!("seller=\"default\",listing=\"{listing}\",class=\"{class}\"");
    ["available", "held", "sold", "held_back"]
        .map(|state| server.metric(&format!("onsale_stock{{{labels},state=\"{state}\"}}")))
}

fn outcome(server: &Server, of: &str, outcome: &str) -> u64 {
    server.writer().metric(&format!("onsale_{of}_total{{outcome=\"{outcome}\"}}"))
}

#[test]
fn stock_is_counted_for_an_event_and_summed_for_a_timetable() {
    let server = railway("capacity = 10");
    server.apply(&gala_catalog("", "capacity = 10\nreserve = 4")).succeeds();
    server.hold(&Form::new(GALA));
    server.buy(&Form::new(GALA).for_people(2));
    assert_eq!(stock(&server, GALA, "standard"), [3, 1, 2, 4]);

    server.hold(&Form::ride(&run("G1"), "A", "B"));
    server.buy(&Form::ride(&run("K3"), "A", "D"));
    // Three trains on three dates.
    assert_eq!(stock(&server, "rail", "standard"), [88, 1, 1, 0]);
    assert!(server.writer().metric("onsale_commit_seconds_count") > 0);
    assert!(server.metric("onsale_connections") > 0);
}

#[test]
fn a_large_catalog_shows_its_busiest_classes_and_sums_the_rest() {
    let shows: String = (0..300).map(|n| event(&format!("show-{n}"), "", "capacity = 2")).collect();
    let server = Site::new().selling(&format!("{HEADER}{shows}"));
    server.hold(&Form::new("show-299"));
    assert_eq!(stock(&server, "show-299", "standard"), [1, 1, 0, 0]);
    assert_eq!(stock(&server, "*", "*"), [100, 0, 0, 0]);
    assert_eq!(server.staff().get("/metrics").body.matches("onsale_stock{").count(), 251 * 4);
}

#[test]
fn stored_forms_are_counted_while_they_wait_and_when_they_are_decided() {
    let server = gala(1);
    server.run(&["pause", GALA]).succeeds();
    (0..3).for_each(|_| drop(server.queue(&Form::new(GALA))));
    assert_eq!(server.metric("onsale_queued_forms"), 3);
    server.run(&["resume", GALA]).succeeds();
    assert_eq!(server.metric("onsale_queued_forms"), 0);
    assert_eq!(["placed", "sold_out"].map(|code| outcome(&server, "stored_forms", code)), [1, 2]);

    let server = server.crash_and_restart();
    assert!(!server.writer().staff().get("/metrics").body.contains("onsale_stored_forms_total{"));
}

#[test]
fn draw_entries_lines_and_passes_are_counted() {
    let server = gala_with(DRAW, "capacity = 1");
    let crowds =
        || ["onsale_draw_entries", "onsale_waiting_orders"].map(|name| server.metric(name));
    (0..3).for_each(|_| drop(server.queue(&Form::new(GALA))));
    assert_eq!(crowds(), [3, 0]);
    server.advance(HOUR);
    assert_eq!(crowds(), [0, 2]);
    assert_eq!(["placed", "waiting"].map(|code| outcome(&server, "stored_forms", code)), [1, 2]);

    let server = gala_with("door = 'room'", "capacity = 5");
    assert_eq!(server.join(&Form::new(GALA))["status"], "admitted");
    assert_eq!(server.metric("onsale_valid_passes"), 1);
}

#[test]
fn each_payment_is_counted_once_by_what_became_of_it() {
    let server = gala(3);
    let orders = [(); 3].map(|()| server.hold(&Form::new(GALA)));
    let [prompt, second, late, too_late] = [0, 0, 1, 2].map(|at| server.confirm(&orders[at]));
    [&prompt, &prompt, &second].into_iter().for_each(|payment| server.succeed(payment));
    server.advance(HOUR);
    server.hold(&Form::new(GALA));
    [late, too_late].iter().for_each(|payment| server.succeed(payment));
    for code in ["paid", "second_payment", "paid_late", "late_payment"] {
        assert_eq!(outcome(&server, "payments", code), 1, "{code}");
    }
}
