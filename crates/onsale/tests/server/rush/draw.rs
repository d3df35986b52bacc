//! Entering a draw, and the line of those who missed out.

use serde_json::json;

use crate::harness::*;

pub const DRAW: &str = "door = 'draw'\ndraw_closes = '2030-03-01T08:00'";

pub fn enter(server: &Server, people: usize) -> Vec<Reply> {
    (0..people).map(|_| server.queue(&Form::new(GALA))).collect()
}

/// The entries once they are decided, best first.
pub fn ranked(server: &Server, entries: &[Reply]) -> Vec<Reply> {
    let mut orders: Vec<_> = entries.iter().map(|entry| server.decided(entry)).collect();
    orders.sort_by_key(|order| order["draw"]["rank"].as_u64().unwrap());
    orders
}

fn drawn(stock: &str, people: usize) -> (Server, Vec<Reply>) {
    let server = gala_with(DRAW, stock);
    let entries = enter(&server, people);
    server.advance_to("08:00");
    let orders = ranked(&server, &entries);
    (server, orders)
}

fn statuses(server: &Server, orders: &[Reply]) -> String {
    orders.iter().map(|order| server.status(order)).collect::<Vec<_>>().join(" ")
}

#[test]
fn one_document_that_enters_100_times_has_one_entry() {
    let catalog = gala_catalog(&format!("{DRAW}\nper_person = 4"), "capacity = 10");
    let server = Site::new().exempt().selling(&catalog);
    let tries = at_once(10, |device| {
        let group = || Form::new(GALA).for_people(1 + device % 3);
        let spelling = ["MEI12345", "mei12345", " MEI 12345"][device % 3];
        [(); 10].map(|()| server.order(&group().carrying("passport", spelling)))
    });
    let (entered, refused): (Vec<_>, Vec<_>) =
        tries.into_iter().flatten().partition(|reply| reply.status == 202);
    assert_eq!(entered.len(), 1);
    refused.into_iter().for_each(|reply| drop(reply.refused(409, "person_limit")));
    enter(&server, 99);
    server.advance_to("08:00");
    assert_eq!(server.get("/v1/draws/gala/record").is(200).list("entries").len(), 100);
    server.passes_audit();
}

#[test]
fn over_many_draws_entering_early_gives_no_edge() {
    let offers: Vec<_> = (0..60).map(|n| format!("draw-{n}")).collect();
    let events: String = offers.iter().map(|id| event(id, DRAW, "capacity = 5")).collect();
    let server = Site::new().selling(&format!("{HEADER}{events}"));
    let now = server.now();
    at_once(10, |_| {
        for offer in &offers {
            server.post("/v1/orders", &Form::new(offer).dated(now)).is(202);
        }
    });
    server.advance_to("08:00");
    let early_winners = offers.iter().map(|offer| {
        let record = server.get(&format!("/v1/draws/{offer}/record")).is(200);
        let (early, winners) = (&record.list("entries")[..5], record.list("winners"));
        assert_eq!(winners.len(), 5);
        winners.iter().filter(|winner| early.contains(winner)).count()
    });
    // Of 300 winners, 150 are expected in the early half. This is seven standard deviations.
    let early_winners: usize = early_winners.sum();
    assert!((105..=195).contains(&early_winners), "{early_winners}");
}

#[test]
fn an_entry_outlives_the_hour_and_can_be_withdrawn_and_made_again() {
    let (server, form) = (gala_with(DRAW, "capacity = 3"), Form::new(GALA));
    let withdrawn = server.queue(&form);
    assert_eq!(withdrawn["draw"]["closes"], "2030-03-01T08:00:00+08:00");
    assert!(withdrawn["place"].is_null());
    server.cancel(&withdrawn).is(200);
    let entry = server.queue(&form.again());
    server.advance_to("07:50");
    assert_eq!(server.status(&entry), "queued");
    assert_eq!(server.offer(GALA)["draw"]["entries"], 1);

    server.advance_to("08:00");
    assert_eq!(statuses(&server, &[withdrawn, entry]), "cancelled held");
    // What the draw leaves is first come, first served.
    server.hold(&Form::new(GALA).for_people(2));
    server.passes_audit();
}

#[test]
fn freed_seats_go_down_the_line_in_draw_order_and_never_to_a_newcomer() {
    let (server, orders) = drawn("capacity = 2", 6);
    assert_eq!(statuses(&server, &orders), "held held waiting waiting waiting waiting");
    assert_eq!([&orders[2]["place"], &orders[5]["place"]], [1, 4]);
    assert_eq!(server.offer(GALA)["classes"][0]["waiting"], 4);
    let mut watch = server.watch(orders[3].id(), Some(SECRET));
    watch.hears("waiting");

    server.pay(&orders[0]);
    server.cancel(&orders[2]).is(200);
    server.cancel(&orders[1]).is(200);
    server.order(&Form::new(GALA)).refused(409, "sold_out");
    while watch.hear().unwrap()["status"] != "held" {}

    let server = server.crash_and_restart();
    let late_payment = server.confirm(&orders[3]);
    server.advance(HOUR + 1);
    server.succeed(&late_payment);
    assert_eq!(statuses(&server, &orders), "paid cancelled cancelled expired held waiting");
    assert_eq!(server.refresh(&orders[3])["refunded"], "100.00");
    server.passes_audit();
}

#[test]
fn a_wave_the_reserve_and_more_capacity_all_serve_the_line() {
    let stock =
        "capacity = 3\nreserve = 1\n[[event.class.wave]]\nsize = 1\nat = '2030-03-01T08:30'";
    let (server, orders) = drawn(stock, 5);
    let is_served = |count: usize| {
        wait_until("the next is served", || server.status(&orders[count - 1]) == "held");
        assert_eq!(server.refresh(&orders[count])["place"], 1);
    };
    is_served(1);
    server.advance_to("08:30");
    is_served(2);
    server.run(&["release", GALA, "standard", "--reserve", "1"]).succeeds();
    is_served(3);
    server.apply(&gala_catalog(DRAW, &stock.replace("capacity = 3", "capacity = 4"))).succeeds();
    is_served(4);
    server.passes_audit();
}

#[test]
fn waiting_ends_when_the_sale_closes() {
    let (server, orders) = drawn("capacity = 1", 2);
    server.pay(&orders[0]);
    server.advance(10 * DAY);
    assert_eq!(server.refresh(&orders[1]).ending(), ["refused", "sold_out"]);
    server.passes_audit();
}

#[test]
fn a_group_wins_all_of_its_places_or_waits() {
    let server = gala_with(DRAW, "capacity = 5");
    let entries = [(); 2].map(|()| server.queue(&Form::new(GALA).for_people(3)));
    server.advance_to("08:00");
    assert_eq!(statuses(&server, &ranked(&server, &entries)), "held waiting");
    assert_eq!(server.counts(GALA).held, 3);
    server.order(&Form::new(GALA)).refused(409, "sold_out");
}

#[test]
fn winners_behind_one_address_are_not_held_to_its_unpaid_cap() {
    let (server, _) = drawn("capacity = 30", 30);
    assert_eq!(server.counts(GALA).held, 30);
}

#[test]
fn a_draw_that_has_been_held_cannot_be_held_again() {
    let (server, _) = drawn("capacity = 1", 2);
    let later = gala_catalog(&DRAW.replace("08:00", "11:00"), "capacity = 1");
    server.apply(&later).fails(&["cannot be opened again"]);
}

#[test]
fn a_pause_holds_the_decision_up_but_not_the_close() {
    let server = gala_with(DRAW, "capacity = 2");
    let entries = enter(&server, 1);
    server.run(&["pause", GALA]).succeeds();
    server.advance_to("10:00");
    server.order(&Form::new(GALA)).refused(409, "not_on_sale");
    assert_eq!(statuses(&server, &entries), "queued");
    server.run(&["resume", GALA]).succeeds();
    assert_eq!(server.decided(&entries[0])["status"], "held");
}

#[test]
fn each_run_of_a_timetable_has_a_draw_of_its_own() {
    let (site, offer) = (Site::new(), "rail~G1~20300303");
    site.write_feed(STOP_TIMES);
    let rail = RAIL.replace("presale_days", "door = 'draw'\ndraw_closes = '+12h'\npresale_days");
    let server = site.selling(&format!("{HEADER}{rail}rows = 1\nlayout = 'A'"));
    // Tomorrow's draw closed yesterday.
    server.hold(&Form::ride(&run("G1"), "A", "B"));
    let entries = [("A", "B"), ("A", "B"), ("B", "D")]
        .map(|(from, to)| server.queue(&Form::ride(offer, from, to)));
    let alone = server.queue(&Form::ride("rail~K3~20300303", "A", "D"));
    server.advance_to("12:00");
    assert_eq!(statuses(&server, &ranked(&server, &entries[..2])), "held waiting");
    assert_eq!(server.decided(&entries[2]).seats(), ["01-1A"]);
    assert_eq!(server.decided(&alone)["draw"]["rank"], json!(1));
    assert_mentions(&server.run(&["verify-draw", "--offer", offer]).succeeds(), &["3 entries"]);
    server.passes_audit();
}
