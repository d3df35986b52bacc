//! What happens to tickets when their timetable changes under them.

use crate::harness::*;

const SEATS: &str = "capacity = 5";

/// Replaces `old` wherever the feed names a trip or a time.
fn change_feed(server: &Server, old: &str, new: &str) -> String {
    for file in ["feed/trips.txt", "feed/stop_times.txt"] {
        server.site.write(file, server.site.read(file).replace(old, new));
    }
    server.apply(&format!("{HEADER}{RAIL}{SEATS}")).succeeds()
}

#[test]
fn a_ticket_shows_the_number_that_its_train_has_now() {
    let server = railway(SEATS);
    let order = server.buy(&Form::ride(&run("K3"), "A", "D"));
    assert_mentions(&change_feed(&server, "K3", "Z9"), &["renumbered (Z9)"]);
    assert_eq!(server.refresh(&order)["tickets"][0]["train"], "Z9");
}

#[test]
fn a_hold_cannot_be_paid_once_its_train_has_left_early() {
    let server = railway(SEATS);
    let order = server.hold(&Form::ride("rail~K3~20300301", "A", "D"));
    let payment = server.confirm(&order);
    change_feed(&server, "07:30:00", "06:05:00");
    server.advance(600);
    server.succeed(&payment);
    assert_eq!(server.refresh(&order).standing(), ["expired", "155.00", "155.00"]);
}

#[test]
fn a_withdrawn_timetable_sells_nothing_and_keeps_its_tickets() {
    let server = railway(SEATS);
    let order = server.buy(&Form::ride(&run("K3"), "A", "D"));
    let withdrawn = RAIL.replace("presale_days = 3", "presale_days = 0");
    server.apply(&format!("{HEADER}{withdrawn}{SEATS}")).succeeds();

    let found = server.get("/v1/journeys?from=A&to=D&date=2030-03-02").is(200);
    assert_eq!(found.json, serde_json::json!({"journeys": []}));
    assert!(server.get("/v1/listings").list("timetables").is_empty());
    server.order(&Form::ride(&run("K3"), "A", "D")).refused(409, "not_on_sale");
    assert_eq!(server.refresh(&order)["status"], "paid");
}
