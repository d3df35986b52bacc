//! Who gets a place that comes free.

use serde_json::json;

use super::steps::*;
use crate::harness::*;

fn three_holders(terms: &str) -> (Server, [Reply; 3]) {
    let server = gala_with(terms, "capacity = 3");
    let holders = [(); 3].map(|()| server.buy(&Form::new(GALA)));
    (server, holders)
}

#[test]
fn who_waited_in_the_first_wave_is_first_and_pays_its_price() {
    let wave = "[[event.class.wave]]\nsize = 1\nat = '2030-03-01T08:00'\nprice = '150.00'";
    let server = gala_with("", &format!("capacity = 2\n{wave}"));
    let holder = server.buy(&Form::new(GALA));
    let [lucky, a] = [(); 2].map(|()| wait_for(&server, &Form::new(GALA)));
    let price_from = || server.get("/v1/listings")["events"][0]["price_from"].clone();
    assert_eq!(price_from(), "100.00");
    server.advance_to("08:00");
    assert_eq!(price_from(), "150.00");
    assert_eq!(server.refresh(&lucky).standing(), ["paid", "100.00", "0.00"]);

    let b = wait_for(&server, &Form::new(GALA));
    server.cancel(&holder).is(200);
    let a = server.refresh(&a);
    assert_eq!((a.standing(), text(&a["total"])), (["paid", "100.00", "0.00"], "100.00"));
    assert_eq!(server.refresh(&b).standing(), ["waiting", "150.00", "0.00"]);
    server.passes_audit();
}

#[test]
fn places_gather_for_a_family_at_the_head() {
    let (server, holders) = three_holders("");
    let family = wait_for(&server, &Form::new(GALA).for_people(3));
    let single = wait_for(&server, &Form::new(GALA));
    for holder in &holders[..2] {
        server.cancel(holder).is(200);
        assert_eq!(statuses(&server, [&family, &single]), ["waiting", "waiting"]);
        server.order(&Form::new(GALA)).refused(409, "sold_out");
    }
    let server = server.crash_and_restart();
    server.passes_audit();
    server.cancel(&holders[2]).is(200);
    assert_eq!(statuses(&server, [&family, &single]), ["paid", "waiting"]);
    assert_eq!(server.counts(GALA).sold, 3);
    server.passes_audit();
}

#[test]
fn what_gathered_for_a_family_that_leaves_goes_to_the_next() {
    let (server, holders) = three_holders("");
    let family = wait_for(&server, &Form::new(GALA).for_people(3));
    let single = wait_for(&server, &Form::new(GALA));
    holders[..2].iter().for_each(|holder| drop(server.cancel(holder).is(200)));
    assert_eq!(server.cancel(&family).standing(), ["cancelled", "300.00", "300.00"]);
    assert_eq!(server.status(&single), "paid");
    server.hold(&Form::new(GALA));
}

#[test]
fn in_the_last_stretch_whoever_fits_passes_the_family() {
    let (server, holders) =
        three_holders("sale_closes = '2030-03-01T12:00'\nwaitlist_passing = '2h'");
    let family = wait_for(&server, &Form::new(GALA).for_people(3));
    let single = wait_for(&server, &Form::new(GALA));
    server.cancel(&holders[0]).is(200);
    server.advance_to("09:55");
    assert_eq!(server.status(&single), "waiting");
    server.advance_to("10:00");
    assert_eq!(statuses(&server, [&family, &single]), ["waiting", "paid"]);
    server.passes_audit();
    server.advance_to("12:00");
    assert_eq!(server.refresh(&family).standing(), ["expired", "300.00", "300.00"]);
    server.passes_audit();
}

#[test]
fn a_hold_that_runs_out_goes_to_the_line_and_not_to_its_late_payer() {
    let server = gala_with("hold = '10m'", "capacity = 2");
    let [late, given_up] = [(); 2].map(|()| server.hold(&Form::new(GALA)));
    let payment = server.confirm(&late);
    let [first, second] = [(); 2].map(|()| wait_for(&server, &Form::new(GALA)));
    server.cancel(&given_up).is(200);
    assert_eq!(statuses(&server, [&first, &second]), ["paid", "waiting"]);
    server.advance(HOUR);
    assert_eq!(server.status(&second), "paid");
    server.succeed(&payment);
    assert_eq!(server.refresh(&late).standing(), ["expired", "100.00", "100.00"]);
    server.passes_audit();
}

#[test]
fn a_late_payer_takes_nothing_that_has_gathered() {
    let server = gala_with("hold = '10m'", "capacity = 2");
    let (late, _holder) = (server.hold(&Form::new(GALA)), server.buy(&Form::new(GALA)));
    let payment = server.confirm(&late);
    wait_for(&server, &Form::new(GALA).for_people(2));
    server.advance(HOUR);
    server.succeed(&payment);
    assert_eq!(server.refresh(&late).standing(), ["expired", "100.00", "100.00"]);
    server.passes_audit();
}

#[test]
fn a_part_refund_and_a_change_free_places_for_the_line() {
    let server = gala_with("", &format!("capacity = 2{}", class("box", "100.00", "capacity = 1")));
    let pair = server.buy(&Form::new(GALA).for_people(2));
    let [first, second] = [(); 2].map(|()| wait_for(&server, &Form::new(GALA)));
    let call = |what: &str, body| server.post(&format!("/v1/orders/{}/{what}", pair.id()), &body);
    call("cancel", json!({"tickets": [pair["tickets"][0]["ticket"]]})).is(200);
    assert_eq!(statuses(&server, [&first, &second]), ["paid", "waiting"]);
    call("change", json!({"offer": GALA, "class": "box"})).is(200);
    assert_eq!(server.status(&second), "paid");
    server.passes_audit();
}

#[test]
fn a_paused_sale_keeps_its_line_before_its_queue() {
    let server = gala(1);
    let holder = server.buy(&Form::new(GALA));
    let entry = wait_for(&server, &Form::new(GALA));
    server.run(&["pause", GALA]).succeeds();
    server.cancel(&holder).is(200);
    let newcomer = server.queue(&Form::new(GALA));
    let willing = server.queue(&willing(&Form::new(GALA)));
    server.run(&["resume", GALA]).succeeds();
    let willing = server.decided(&willing);
    assert_eq!(statuses(&server, [&entry, &newcomer, &willing]), ["paid", "refused", "waiting"]);
    server.succeed(text(&willing["payment"]));
    assert_eq!(server.refresh(&willing)["place"], 1);
    server.passes_audit();
}

#[test]
fn on_a_train_only_shared_legs_make_rivals() {
    let server = railway(ONE_SEAT);
    let holders = [("A", "B"), ("B", "C"), ("C", "D")].map(|(a, b)| server.buy(&ride(a, b)));
    let [long, short, other] =
        [("A", "C"), ("A", "B"), ("C", "D")].map(|(a, b)| wait_for(&server, &ride(a, b)));
    server.cancel(&holders[0]).is(200);
    server.cancel(&holders[2]).is(200);
    assert_eq!(statuses(&server, [&long, &short, &other]), ["waiting", "waiting", "paid"]);
    server.cancel(&holders[1]).is(200);
    assert_eq!(statuses(&server, [&long, &short]), ["paid", "waiting"]);
    server.passes_audit();
}

#[test]
fn an_entry_whose_traveller_has_taken_another_train_is_refunded() {
    let server = railway(ONE_SEAT);
    let holder = server.buy(&ride("A", "D"));
    let mei = wait_for(&server, &ride("A", "D").for_mei());
    let next = wait_for(&server, &ride("A", "D"));
    server.buy(&Form::ride(&run("K3"), "A", "D").for_mei());
    server.cancel(&holder).is(200);
    let mei = server.refresh(&mei);
    assert_eq!([&mei["code"], &mei["refunded"]], ["trip_conflict", "155.00"]);
    assert_eq!(server.status(&next), "paid");
    server.passes_audit();
}
