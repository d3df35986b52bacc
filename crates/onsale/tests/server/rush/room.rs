//! Who gets through the waiting room, and when.

use crate::harness::*;

pub const OPENS: &str = "sale_opens = '2030-03-01T08:00'";

pub fn room(size: u32, terms: &str, capacity: u32) -> Server {
    let terms = format!("door = 'room'\nroom_size = {size}\n{terms}");
    gala_with(&terms, &format!("capacity = {capacity}"))
}

struct Visitor {
    form: Form,
    turn: Reply,
}

impl Visitor {
    fn is_in(&self) -> bool {
        self.turn["status"] == "admitted"
    }

    fn buy(&self, server: &Server) {
        server.buy(&self.form.with_pass(&self.turn));
    }
}

fn arrive(server: &Server, people: usize) -> Vec<Visitor> {
    let forms = (0..people).map(|_| Form::new(GALA));
    forms.map(|form| Visitor { turn: server.join(&form), form }).collect()
}

/// The last asks first, so that asking early is seen not to help. Gives how many are in.
fn ask(server: &Server, visitors: &mut [Visitor]) -> usize {
    for visitor in visitors.iter_mut().rev().filter(|visitor| !visitor.is_in()) {
        visitor.turn = server.ask_turn(&visitor.turn).is(200);
    }
    visitors.iter().filter(|visitor| visitor.is_in()).count()
}

/// Thirty have joined a room for ten, and the first ten have bought.
fn after_the_first_ten() -> (Server, Vec<Visitor>) {
    let server = room(10, "", 100);
    let mut visitors = arrive(&server, 30);
    assert_eq!(ask(&server, &mut visitors), 10);
    assert_eq!([&visitors[29].turn["ahead"], &visitors[29].turn["left"]], [19, 100]);
    visitors.drain(..10).for_each(|visitor| visitor.buy(&server));
    (server, visitors)
}

#[test]
fn those_who_walk_away_from_the_line_hold_nobody_up() {
    let (server, mut visitors) = after_the_first_ten();
    server.advance(60);
    assert_eq!(ask(&server, &mut visitors[10..]), 10);
    visitors[10..].iter().for_each(|visitor| visitor.buy(&server));
    server.passes_audit();
}

#[test]
fn passes_that_are_left_unused_come_back_by_themselves() {
    let (server, mut visitors) = after_the_first_ten();
    assert_eq!(ask(&server, &mut visitors[..10]), 10);
    server.advance(10 * 60);
    assert_eq!(ask(&server, &mut visitors[10..]), 0);
    server.advance(5 * 60);
    assert_eq!(ask(&server, &mut visitors[10..]), 10);
    visitors[10..].iter().for_each(|visitor| visitor.buy(&server));
    server.passes_audit();
}

#[test]
fn early_arrivals_are_shuffled_and_later_ones_follow_in_order() {
    let server = room(1, OPENS, 100);
    let mut early = arrive(&server, 20);
    assert_eq!(ask(&server, &mut early), 0);
    assert!(early[0].turn["ahead"].is_null() && early[0].turn.retry_seconds() > 0);
    assert_eq!(time(&early[0].turn["opens_at"]).to_string(), "2030-03-01T00:00:00Z");

    server.advance_to("08:00");
    let late = arrive(&server, 3);
    assert_eq!(late.iter().map(|late| &late.turn["ahead"]).collect::<Vec<_>>(), [20, 21, 22]);
    assert_eq!(ask(&server, &mut early), 1);
    ask(&server, &mut early);
    let mut places: Vec<_> =
        early.iter().filter_map(|early| early.turn["ahead"].as_u64()).collect();
    assert!(!places.is_sorted() && !places.iter().rev().is_sorted(), "{places:?}");
    places.sort_unstable();
    assert_eq!(places, Vec::from_iter(0..19));
}

#[test]
fn a_hundred_tabs_give_one_chance() {
    let (server, form) = (room(5, OPENS, 100), Form::new(GALA));
    let tabs: Vec<_> = (0..100).map(|_| server.join(&form)).collect();
    let mut others = arrive(&server, 4);
    server.advance_to("08:00");
    let turns: Vec<_> = tabs.iter().map(|tab| server.ask_turn(tab).is(200)).collect();
    assert_eq!(ask(&server, &mut others), 4);

    server.cancel(&server.hold(&form.with_pass(&turns[0]))).is(200);
    server.order(&form.again().with_pass(&turns[99])).refused(403, "pass_used");
    server.ask_turn(&tabs[50]).refused(403, "pass_used");
}

#[test]
fn the_room_admits_no_more_than_there_is_stock_for_and_says_what_is_left() {
    let server = room(10, "", 2);
    let mut visitors = arrive(&server, 3);
    assert_eq!(ask(&server, &mut visitors), 2);
    visitors[0].buy(&server);
    let unpaid = server.hold(&visitors[1].form.with_pass(&visitors[1].turn));
    assert_eq!(ask(&server, &mut visitors), 2);
    assert_eq!([&visitors[2].turn["left"], &visitors[2].turn["held"]], [0, 1]);

    server.cancel(&unpaid).is(200);
    assert_eq!(ask(&server, &mut visitors), 3);
    visitors[2].buy(&server);
}

#[test]
fn passes_and_places_survive_being_killed() {
    let server = room(1, "", 100);
    let mut visitors = arrive(&server, 3);
    let server = server.crash_and_restart();
    visitors.remove(0).buy(&server);
    // The server has forgotten who waits, and must not reward whoever asks first.
    assert_eq!(ask(&server, &mut visitors[1..]), 0);
    for _ in 0..9 {
        ask(&server, &mut visitors);
        server.advance(5);
    }
    assert_eq!(ask(&server, &mut visitors), 1);
    visitors[0].buy(&server);
    server.passes_audit();
}

#[test]
fn a_room_can_be_enlarged_or_taken_away_during_the_sale() {
    let server = room(1, "", 100);
    let mut visitors = arrive(&server, 4);
    server.apply(&gala_catalog("door = 'room'\nroom_size = 3", "capacity = 100")).succeeds();
    assert_eq!(ask(&server, &mut visitors), 3);
    server.apply(&gala_catalog("", "capacity = 100")).succeeds();
    visitors[0].buy(&server);
    server.ask_turn(&visitors[3].turn).refused(409, "no_room");
    server.hold(&visitors[3].form);
}

#[test]
fn a_script_on_one_address_cannot_fill_the_room_or_its_line() {
    let server = room(30, "", 1000);
    let join_from = |address| server.at(address).join(&Form::new(GALA)).is(200);
    let scripts: Vec<_> = (0..60).map(|_| join_from("127.0.0.2")).collect();
    assert_eq!(scripts.iter().filter(|turn| turn["status"] == "admitted").count(), 20);
    assert_eq!(scripts[59]["more_ahead"], true);
    assert_eq!(join_from("127.0.0.3")["status"], "admitted");
    server.passes_audit();
}

#[test]
fn a_stranger_who_types_a_document_gets_neither_its_place_nor_its_pass() {
    let server = room(1, "", 100);
    let [inside, first, second] = <[_; 3]>::try_from(arrive(&server, 3)).ok().unwrap();
    let stranger = server.at("127.0.0.2");
    assert_eq!([&first.turn["ahead"], &second.turn["ahead"]], [0, 1]);
    assert_eq!(stranger.join(&first.form)["ahead"], 2);
    stranger
        .post("/v1/rooms/gala/join", &serde_json::json!({"document": inside.form.document()}))
        .refused(403, "pass_elsewhere");
    inside.buy(&server);
}
