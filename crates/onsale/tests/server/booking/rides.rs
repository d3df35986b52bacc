//! Seats on trains, quotas, and when stations sell.

use serde_json::{Value, json};

use super::steps::*;
use crate::harness::*;

/// Seat 1A is sold from A to B, and 1B from B to C.
fn crossed_seats() -> Server {
    let server = railway_with("seat_choice = true", TWO_SEATS);
    server.buy(&ride("A", "B").with("/attendees/0/seat", "01-1A"));
    server.buy(&ride("B", "C").with("/attendees/0/seat", "01-1B"));
    server
}

fn on_g1(server: &Server, from: &str, to: &str) -> Value {
    server.journeys(from, to, TOMORROW).into_iter().find(|one| one["train"] == "G1").unwrap()
}

#[test]
fn a_change_of_seat_is_offered_when_no_seat_is_free_all_the_way() {
    let server = crossed_seats();
    let offer = server.offer(&format!("{}?from=A&to=C", run("G1")));
    for class in [&on_g1(&server, "A", "C")["classes"][0], &offer["classes"][0]] {
        assert_eq!([&class["available"], &class["available_with_seat_change"]], [0, 1]);
    }
    let form = ride("A", "C");
    assert_eq!(server.order(&form).refused(409, "sold_out")["seat_change_at"], json!(["B"]));
    let order = server.buy(&form.with("/change_seats", true));
    assert_eq!(order["total"], "105.00");

    let server = server.crash_and_restart();
    let order = server.refresh(&order);
    let seats = order["tickets"][0]["seats"].as_array().unwrap();
    assert_eq!(
        [column(seats, "seat"), column(seats, "from")],
        [json!(["01-1B", "01-1A"]), json!(["A", "B"])]
    );
    let refusal =
        server.order(&ride("A", "C").with("/change_seats", true)).refused(409, "sold_out");
    assert!(refusal["seat_change_at"].is_null());
    server.passes_audit();
    server.cancel(&order).is(200);
    assert_eq!(server.hold(&ride("A", "B")).seats(), ["01-1B"]);
    server.passes_audit();
}

#[test]
fn a_new_stop_leaves_every_ticket_its_stations_and_seats() {
    let server = crossed_seats();
    let order = server.buy(&ride("A", "C").with("/change_seats", true));
    let entry = wait_for(&server, &ride("A", "B"));
    let before = server.export();
    let more = "G1,08:30:00,08:30:00,N,15,50\nG2,08:30:00,08:30:00,N,15,50\n";
    server.site.write_feed(&format!("{STOP_TIMES}{more}"));
    server.apply(&rail_catalog("seat_choice = true", TWO_SEATS)).succeeds();
    assert_eq!(server.export(), before);
    assert_eq!(server.refresh(&order)["tickets"], order["tickets"]);
    server.order(&ride("N", "B")).refused(409, "sold_out");
    server.cancel(&order).is(200);
    assert_eq!(server.refresh(&entry).seats(), ["01-1B"]);
    server.passes_audit();
}

#[test]
fn the_list_of_seats_goes_by_the_stretch() {
    let server = crossed_seats();
    let free = |way: &str| {
        let path = format!("/v1/offers/{}/seats?class=standard{way}", run("G1"));
        column(server.get(&path).is(200).list("seats"), "free")
    };
    let found = ["&from=A&to=B", "&from=C&to=D", ""].map(free);
    assert_eq!(json!(found), json!([[false, true], [true, true], [false, false]]));
}

#[test]
fn wishes_are_met_while_they_can_be() {
    let sleeper = "[[timetable.class]]\nid = 'sleeper'\nbase_price = '9.00'\nrows = 2\nberths = 'LMU'\ncoaches = [2]";
    let server = railway(&format!("coaches = [1]\nrows = 1\nlayout = 'ABC DF'\n{sleeper}"));
    let wishing = |mark: &str| ride("A", "D").with("/attendees/0/prefers", mark);
    let letter = |form: &Form| server.hold(form).seats()[0].chars().last().unwrap();
    assert!("CD".contains(letter(&wishing("aisle"))));
    let mut windows = [(); 2].map(|()| letter(&wishing("window")));
    windows.sort_unstable();
    assert_eq!(windows, ['A', 'F']);
    assert!("BCD".contains(letter(&wishing("window"))));
    assert_eq!(letter(&wishing("upper").with("/class", "sleeper")), 'U');
    is_invalid(&server, &wishing("roof"), "attendees[0].prefers");
    is_invalid(&server, &ride("A", "D").with("/attendees/0/seat", "01-1B"), "attendees");
    server.passes_audit();
}

#[test]
fn wheelchair_places_are_for_their_users_and_one_companion() {
    let own = "[[timetable.class]]\nid = 'access'\nbase_price = '5.00'\nwheelchair = true\nseats = ['01-1A..01-1C']";
    let server = railway(&format!("rows = 1\nlayout = 'ABC DF'\n{own}"));
    let classes = on_g1(&server, "A", "D")["classes"].as_array().unwrap().clone();
    assert_eq!(
        [column(&classes, "wheelchair"), column(&classes, "available")],
        [json!([null, true]), json!([2, 3])]
    );
    let party = |people| ride("A", "D").with("/class", "access").for_people(people);
    is_invalid(&server, &party(1), "class");
    is_invalid(&server, &party(3).with("/attendees/0/wheelchair", true), "class");
    let pair = server.buy(&party(2).with("/attendees/1/wheelchair", true));
    assert_eq!(pair.seats().len(), 2);
    assert_eq!(server.hold(&ride("A", "D").for_people(2)).seats(), ["01-1D", "01-1F"]);

    // The companion cannot stay on alone, whichever way the user leaves.
    let next_day = json!({"offer": "rail~G1~20300303", "from": "A", "to": "D"});
    for leaving in [refund(&server, &pair, 1), change(&server, &pair, &[1], next_day)] {
        assert_mentions(&leaving.refused(422, "invalid_form").body, &["companion"]);
    }
    assert_eq!(refund(&server, &pair, 0).is(200)["status"], "paid");
    server.passes_audit();
}

#[test]
fn a_quota_keeps_seats_for_long_trips_and_then_goes_to_the_line() {
    let quota = "[[timetable.class.quota]]\nsize = 2\nleast = '60%'\nuntil = '2h before'";
    let server = railway(&format!("rows = 1\nlayout = 'ABC'\n{quota}"));
    let available = |from, to| on_g1(&server, from, to)["classes"][0]["available"].clone();
    assert_eq!([available("A", "B"), available("A", "C")], [1, 3]);
    server.buy(&ride("A", "D"));
    server.buy(&ride("A", "B"));
    server.order(&ride("A", "B")).refused(409, "sold_out");
    assert_eq!(available("A", "D"), 1);
    let entry = wait_for(&server, &ride("A", "B"));
    server.passes_audit();
    server.advance(DAY - 600);
    assert_eq!(server.status(&entry), "waiting");
    server.advance(600);
    assert_eq!(server.status(&entry), "paid");
    server.passes_audit();
}

#[test]
fn who_waits_for_a_short_trip_does_not_keep_a_long_one_from_its_quota() {
    let server =
        railway(&format!("{TWO_SEATS}\n[[timetable.class.quota]]\nsize = 1\nleast = '60%'"));
    server.buy(&ride("A", "B"));
    let entry = wait_for(&server, &ride("A", "B"));
    server.buy(&ride("A", "D"));
    assert_eq!(server.status(&entry), "waiting");
    server.passes_audit();
}

#[test]
fn places_gather_for_a_family_beside_a_quota_that_it_cannot_use() {
    let quota = "[[timetable.class.quota]]\nsize = 3\nleast = '60%'";
    let server = railway(&format!("rows = 1\nlayout = 'ABC DF'\n{quota}"));
    let [first, second] = [(); 2].map(|()| server.buy(&ride("A", "B")));
    let family = wait_for(&server, &ride("A", "B").for_people(2));
    let single = wait_for(&server, &ride("A", "B"));
    server.cancel(&first).is(200);
    assert_eq!(server.status(&single), "waiting");
    server.cancel(&single).is(200);
    server.order(&ride("A", "B")).refused(409, "sold_out");
    server.buy(&ride("A", "D"));
    server.passes_audit();
    server.cancel(&second).is(200);
    assert_eq!(server.status(&family), "paid");
}

#[test]
fn a_trip_that_fills_two_quotas_leaves_a_place_for_the_line() {
    let quota = "[[timetable.class.quota]]\nsize = 1";
    let seats = format!("rows = 1\nlayout = 'ABC'\n{quota}\nleast = '60%'\n{quota}\nto = 'D'");
    let server = railway(&seats);
    server.buy(&ride("A", "B"));
    let short = wait_for(&server, &ride("A", "B"));
    server.buy(&ride("A", "D"));
    assert_eq!(server.status(&short), "paid");
    server.passes_audit();
}

#[test]
fn each_station_opens_at_its_own_time() {
    let server = railway_with("sale_time = '08:00'\nsale_times = { B = '12:45' }", TWO_SEATS);
    let (offer, date) = ("rail~G1~20300303", "2030-03-03");
    let opens_at = |from| {
        server.get(&format!("/v1/journeys?from={from}&to=D&date={date}"))["opens_at"].clone()
    };
    let noon = "2030-03-01T12:45:00+08:00";
    assert_eq!([opens_at("A"), opens_at("B")], ["2030-03-01T08:00:00+08:00", noon]);

    server.advance_to("08:00");
    server.hold(&Form::ride(offer, "A", "D"));
    assert_eq!((server.journeys("B", "D", date).len(), opens_at("A")), (0, Value::Null));
    let from_b = Form::ride(offer, "B", "D");
    assert_eq!(server.order(&from_b).refused(409, "not_on_sale")["opens_at"], noon);
    let shown = server.offer(&format!("{offer}?from=B&to=D"));
    assert_eq!((&shown["on_sale"], &shown["sale_opens"]), (&json!(false), &json!(noon)));
    server.advance_to("12:45");
    assert_eq!(server.journeys("B", "D", date)[0]["on_sale"], true);
    server.hold(&from_b);
}

#[test]
fn the_sale_stops_before_each_departure_and_ends_its_line() {
    let server = railway_with("sale_stops = '30m'", ONE_SEAT);
    let today = |from, to| Form::ride("rail~G1~20300301", from, to);
    server.buy(&today("A", "B"));
    let entry = wait_for(&server, &today("A", "B"));
    server.advance_to("07:30");
    let on_sale = |from| server.journeys(from, "C", "2030-03-01")[0]["on_sale"].clone();
    assert_eq!([on_sale("A"), on_sale("B")], [false, true]);
    assert_eq!(server.refresh(&entry).standing(), ["expired", "55.00", "55.00"]);
    server.order(&today("A", "B")).refused(409, "not_on_sale");
    server.hold(&today("B", "C"));
}

#[test]
fn a_suspended_run_is_shown_and_keeps_its_line_until_it_is_reinstated() {
    let server = railway(ONE_SEAT);
    let holder = server.buy(&ride("A", "D"));
    let entry = wait_for(&server, &ride("A", "D"));
    let tell =
        |what| server.staff().post(&format!("/v1/offers/{}/{what}", run("G1")), &json!({})).is(200);
    tell("suspend");
    for shown in [on_g1(&server, "A", "D"), server.offer(&run("G1")).json] {
        assert_eq!([&shown["suspended"], &shown["on_sale"]], [true, false]);
    }
    server.cancel(&holder).is(200);
    assert_eq!(server.status(&entry), "waiting");
    server.advance(1);
    tell("reinstate");
    assert_eq!(server.status(&entry), "paid");
    server.passes_audit();
}
