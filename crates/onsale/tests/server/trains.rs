//! Searching a timetable, and selling its seats leg by leg.

use crate::harness::*;

const ONE_SEAT: &str = "rows = 1\nlayout = 'A'";

fn g1(from: &str, to: &str) -> Form {
    Form::ride(&run("G1"), from, to)
}

#[test]
fn search_lists_direct_trains_earliest_first_with_live_prices_and_counts() {
    let server = railway("capacity = 9");
    let journeys = server.journeys("Anyang", "D", TOMORROW);
    let trains: Vec<_> = journeys.iter().map(|journey| text(&journey["train"])).collect();
    assert_eq!(trains, ["K3", "G1", "G2"]);
    let slow = &journeys[0];
    assert_eq!([&slow["from"], &slow["to"], &slow["classes"][0]["price"]], ["A", "D", "155.00"]);
    assert_eq!(slow["departs"], "2030-03-02T07:30:00+08:00");
    assert_eq!(server.journeys("D", "A", TOMORROW)[0]["arrives"], "2030-03-03T01:00:00+08:00");

    server.hold(&Form::for_journey(slow).for_people(2));
    assert_eq!(server.journeys("A", "D", TOMORROW)[0]["classes"][0]["available"], 7);
    assert!(server.journeys("C", "B", TOMORROW).is_empty());
    server.get("/v1/journeys?from=A&to=Atlantis&date=2030-03-02").refused(404, "unknown_stop");
}

#[test]
fn one_train_under_two_numbers_has_one_set_of_seats() {
    let server = railway(ONE_SEAT);
    let [first, second] = &server.journeys("A", "B", TOMORROW)[..] else { panic!("two numbers") };
    assert_eq!(first["offer"], second["offer"]);
    let order = server.hold(&Form::for_journey(second).with("/train", "G2"));
    assert_eq!(order["tickets"][0]["train"], "G2");
    server.order(&Form::for_journey(first)).refused(409, "sold_out");
}

#[test]
fn a_seat_is_sold_again_for_each_free_stretch() {
    let server = railway(ONE_SEAT);
    let middle = server.buy(&g1("B", "C"));
    server.order(&g1("A", "C")).refused(409, "sold_out");
    server.order(&g1("B", "D")).refused(409, "sold_out");
    let counts = |from, to| server.counts(&format!("{}?from={from}&to={to}", run("G1")));
    assert_eq!(counts("A", "B"), Counts { available: 1, held: 0, sold: 0 });
    assert_eq!(counts("A", "C"), Counts { available: 0, held: 0, sold: 1 });
    assert_eq!(server.hold(&g1("A", "B")).seats(), middle.seats());
    assert_eq!(server.hold(&g1("C", "D")).seats(), middle.seats());
}

#[test]
fn a_short_trip_takes_the_tightest_gap_and_leaves_the_whole_seat() {
    let server = railway("rows = 1\nlayout = 'AB'");
    let whole_way = server.hold(&g1("A", "D"));
    let start = server.hold(&g1("A", "C"));
    server.cancel(&whole_way).is(200);
    assert_eq!(server.hold(&g1("C", "D")).seats(), start.seats());
    server.hold(&g1("A", "D"));
}

#[test]
fn a_group_sits_side_by_side_else_in_one_coach_else_anywhere() {
    let server = railway("coaches = 2\nrows = 2\nlayout = 'ABC'");
    let singles: Vec<_> = (0..12).map(|_| server.hold(&g1("A", "D"))).collect();
    let free = |seats: &[&str]| {
        for order in singles.iter().filter(|order| seats.contains(&order.seats()[0])) {
            server.cancel(order).is(200);
        }
    };
    let seat_group = |people| {
        let order = server.hold(&g1("A", "D").for_people(people));
        let mut seats = order.seats();
        seats.sort_unstable();
        seats.join(" ")
    };
    free(&["01-1A", "02-1A", "02-2B", "02-2C"]);
    assert_eq!(seat_group(2), "02-2B 02-2C");
    free(&["02-1C"]);
    assert_eq!(seat_group(2), "02-1A 02-1C");
    free(&["02-2A"]);
    assert_eq!(seat_group(2), "01-1A 02-2A");
}

#[test]
fn fares_follow_the_distance_and_each_attendees_mark() {
    let server = railway("capacity = 9");
    let family = g1("A", "C").for_people(3);
    let family = family.with("/attendees/1/fare", "child").with("/attendees/2/fare", "student");
    let order = server.hold(&family);
    let prices: Vec<_> = order.list("tickets").iter().map(|ticket| &ticket["price"]).collect();
    assert_eq!(prices, ["105.00", "52.50", "78.75"]);
    assert_eq!(order["total"], "236.25");
}

#[test]
fn runs_open_day_by_day() {
    let server = railway("capacity = 9");
    let on = |date| Form::ride(&format!("rail~G1~{date}"), "A", "B");
    server.hold(&on("20300303"));
    server.order(&on("20300304")).refused(409, "not_on_sale");
    assert!(server.journeys("A", "B", "2030-03-04").is_empty());

    server.advance(DAY);
    assert_eq!(server.journeys("A", "B", "2030-03-04").len(), 2);
    server.hold(&on("20300304"));
    server.order(&on("20300305")).refused(409, "not_on_sale");
    server.order(&on("20300301")).refused(409, "not_on_sale");
}

#[test]
fn a_train_is_sold_only_along_its_way() {
    let server = railway("capacity = 9");
    for form in [g1("C", "A"), g1("A", "A"), g1("A", "N"), Form::new(&run("G1"))] {
        server.order(&form).refused(422, "invalid_form");
    }
}

#[test]
fn a_stop_added_under_live_sales_leaves_every_ticket_its_stations_and_seat() {
    let server = railway(ONE_SEAT);
    let orders = [server.buy(&g1("A", "B")), server.hold(&g1("C", "D"))];
    let new_calls = "G1,08:30:00,08:30:00,N,15,50\nG2,08:30:00,08:30:00,N,15,50\n";
    server.site.write_feed(&format!("{STOP_TIMES}{new_calls}"));
    server.apply(&format!("{HEADER}{RAIL}{ONE_SEAT}")).succeeds();

    let check = |server: &Server| {
        orders.iter().for_each(|order| assert_eq!(server.refresh(order).json, order.json));
        let free = |from, to| server.journeys(from, to, TOMORROW)[0]["classes"][0].clone();
        let stretches = [("A", "N"), ("N", "B"), ("B", "C"), ("C", "D")];
        assert_eq!(stretches.map(|(from, to)| free(from, to)["available"].clone()), [0, 0, 1, 0]);
        server.site.audit().succeeds();
    };
    check(&server);
    check(&server.crash_and_restart());
}

#[test]
fn a_stop_with_tickets_cannot_be_removed() {
    let server = railway("capacity = 9");
    server.buy(&g1("A", "B").for_people(2));
    let others: Vec<_> = STOP_TIMES.lines().filter(|call| !call.contains(",B,")).collect();
    server.site.write_feed(&others.join("\n"));
    server.apply(&format!("{HEADER}{RAIL}capacity = 9")).fails(&["strand 2 "]);
    assert_eq!(server.journeys("A", "B", TOMORROW).len(), 2);
}
