//! What a train keeps for those in line, and what it goes on selling.

use super::steps::*;
use crate::harness::*;

fn five_seats() -> Server {
    railway_with("seat_choice = true", "rows = 1\nlayout = 'ABC DF'")
}

fn buy_seat(server: &Server, seat: &str, from: &str, to: &str) -> Reply {
    server.buy(&ride(from, to).with("/attendees/0/seat", format!("01-1{seat}")))
}

#[test]
fn a_full_first_leg_costs_the_other_legs_one_seat_however_many_wait_alike() {
    let server = five_seats();
    let crowd = server.buy(&ride("A", "B").for_people(5));
    let [first, second, third] = [(); 3].map(|()| wait_for(&server, &ride("A", "D")));
    server.buy(&ride("B", "D").for_people(4));
    server.order(&ride("C", "D")).refused(409, "sold_out");
    server.cancel(&crowd).is(200);
    assert_eq!(statuses(&server, [&first, &second, &third]), ["paid", "waiting", "waiting"]);
    server.passes_audit();
}

#[test]
fn a_newcomer_leaves_enough_for_any_two_kinds_and_an_entry_for_any_one() {
    let server = five_seats();
    server.buy(&ride("A", "B").for_people(5));
    for (to, people) in [("D", 1), ("D", 2), ("C", 1)] {
        wait_for(&server, &ride("A", to).for_people(people));
    }
    server.buy(&ride("B", "C").for_people(2));
    server.order(&ride("B", "C")).refused(409, "sold_out");
    let entries = [(); 2].map(|()| wait_for(&server, &ride("B", "C")));
    assert_eq!(statuses(&server, entries.each_ref()), ["paid", "waiting"]);
    server.passes_audit();
}

#[test]
fn a_short_trip_is_refused_the_seat_that_has_gathered_for_a_family() {
    let server = five_seats();
    let [holder, ..] = [("B", "A", "B"), ("C", "A", "B"), ("D", "B", "C"), ("F", "B", "C")]
        .map(|(seat, from, to)| buy_seat(&server, seat, from, to));
    let family = wait_for(&server, &ride("A", "D").for_people(2));
    // Every leg has three seats free, but only 1A is free on both of these.
    server.order(&ride("A", "C")).refused(409, "sold_out");
    server.cancel(&holder).is(200);
    assert_eq!(server.refresh(&family).seats(), ["01-1A", "01-1B"]);
    server.passes_audit();
}

#[test]
fn a_wish_for_a_window_gives_way_to_the_seat_that_has_gathered() {
    let server = five_seats();
    let [holder, ..] = [("B", "A"), ("F", "A"), ("C", "C"), ("D", "C")]
        .map(|(seat, from)| buy_seat(&server, seat, from, "D"));
    let family = wait_for(&server, &ride("A", "D").for_people(2));
    let newcomer = server.buy(&ride("A", "B").with("/attendees/0/prefers", "window"));
    assert_ne!(newcomer.seats(), ["01-1A"]);
    server.cancel(&holder).is(200);
    assert_eq!(server.refresh(&family).seats(), ["01-1A", "01-1B"]);
    server.passes_audit();
}
