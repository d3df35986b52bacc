//! An entry's money, options and end. No test waits for a refund: it is back when its cause answers.

use serde_json::json;

use super::steps::*;
use crate::harness::*;

fn sold_out_gala(terms: &str, more: &str) -> (Server, Reply) {
    let server = gala_with(terms, &format!("capacity = 1\n{more}"));
    let holder = server.buy(&Form::new(GALA));
    (server, holder)
}

#[test]
fn an_entry_joins_when_it_is_paid_and_turns_paid_when_filled() {
    let (server, holder) = sold_out_gala("", "");
    let form = willing(&Form::new(GALA));
    let (slow, quick) = (server.hold(&form), wait_for(&server, &Form::new(GALA)));
    assert_eq!(slow.standing(), ["waiting", "0.00", "0.00"]);
    assert_eq!(slow["waitlist"]["in_line"], false);
    assert_eq!(server.order(&form)["payment"], slow["payment"]);
    server.succeed(text(&slow["payment"]));
    assert_eq!([&quick["place"], &server.refresh(&slow)["place"]], [1, 2]);
    assert_eq!(server.offer(GALA)["classes"][0]["waiting"], 2);

    let server = server.crash_and_restart();
    server.passes_audit();
    server.cancel(&holder).is(200);
    let filled = server.refresh(&quick);
    assert_eq!(filled.standing(), ["paid", "100.00", "0.00"]);
    assert_eq!(filled["tickets"][0]["state"], "valid");
    assert_eq!(server.refresh(&slow)["place"], 1);
    assert_eq!(server.cancel(&slow).standing(), ["cancelled", "100.00", "100.00"]);
    assert_eq!(server.counts(GALA), Counts { available: 0, held: 0, sold: 1 });
    server.passes_audit();
}

#[test]
fn a_form_that_finds_stock_gets_an_ordinary_hold() {
    let server = gala(1);
    let order = server.hold(&willing(&Form::new(GALA)));
    assert_eq!(order["status"], "held");
    assert_eq!(server.pay(&order).standing(), ["paid", "100.00", "0.00"]);
}

#[test]
fn an_entry_that_is_not_prepaid_gets_nothing_and_its_late_money_goes_back() {
    let (server, holder) = sold_out_gala("hold = '10m'", "");
    let entry = server.hold(&willing(&Form::new(GALA)));
    server.cancel(&holder).is(200);
    server.buy(&Form::new(GALA));
    server.advance(HOUR);
    assert_eq!(server.status(&entry), "expired");
    server.succeed(text(&entry["payment"]));
    assert_eq!(server.refresh(&entry).standing(), ["expired", "100.00", "100.00"]);
    server.passes_audit();
}

#[test]
fn stock_that_came_free_during_the_prepayment_fills_it_at_once() {
    let (server, holder) = sold_out_gala("", "");
    let entry = server.hold(&willing(&Form::new(GALA)));
    server.cancel(&holder).is(200);
    server.succeed(text(&entry["payment"]));
    assert_eq!(server.refresh(&entry).standing(), ["paid", "100.00", "0.00"]);
    server.passes_audit();
}

/// It waits for the box at 300.00 or, failing that, for a standard place at 100.00.
fn waiting_for_either(more: &str) -> (Server, Reply, Reply) {
    let (server, holder) =
        sold_out_gala("", &format!("{more}{}", class("box", "300.00", "capacity = 1")));
    let form = || Form::new(GALA).with("/class", "box");
    server.buy(&form());
    let either = willing(&form()).with("/waitlist/options", json!([{"class": "standard"}]));
    let entry = enter(&server, &either);
    assert_eq!(entry.standing(), ["waiting", "300.00", "0.00"]);
    (server, holder, entry)
}

#[track_caller]
fn got_the_cheaper(server: &Server, entry: &Reply) {
    let filled = server.refresh(entry);
    assert_eq!(filled.standing(), ["paid", "300.00", "200.00"]);
    assert_eq!([&filled["total"], &filled["tickets"][0]["class"]], ["100.00", "standard"]);
    server.passes_audit();
}

#[test]
fn the_difference_is_back_when_the_cancel_that_filled_it_answers() {
    let (server, holder, entry) = waiting_for_either("");
    let options = entry["waitlist"]["options"].as_array().unwrap();
    assert_eq!(column(options, "total"), json!(["300.00", "100.00"]));
    assert_eq!(column(options, "place"), json!([1, 1]));
    server.cancel(&holder).is(200);
    got_the_cheaper(&server, &entry);
    assert_eq!(server.offer(GALA)["classes"][1]["waiting"], 0);
    assert_eq!(server.cancel(&entry).standing(), ["cancelled", "300.00", "300.00"]);
    server.passes_audit();
}

#[test]
fn more_capacity_goes_to_the_line() {
    let (server, _, entry) = waiting_for_either("");
    let stock = format!("capacity = 2{}", class("box", "300.00", "capacity = 1"));
    server.apply(&gala_catalog("", &stock)).succeeds();
    got_the_cheaper(&server, &entry);
}

#[test]
fn the_reserve_and_waves_go_to_the_line() {
    let stock = "capacity = 4\nreserve = 1\n[[event.class.wave]]\nid = 'last'\nsize = 1\n\
                 [[event.class.wave]]\nsize = 1\nat = '2030-03-01T08:00'";
    let server = gala_with("", &format!("{stock}{}", class("box", "300.00", "capacity = 1")));
    let in_box = || Form::new(GALA).with("/class", "box");
    drop([server.buy(&Form::new(GALA)), server.buy(&in_box())]);
    let either = || willing(&in_box()).with("/waitlist/options", json!([{"class": "standard"}]));
    let entries = [(); 3].map(|()| enter(&server, &either()));
    let releases =
        [json!({"class": "standard", "reserve": 1}), json!({"class": "standard", "wave": "last"})];
    for (release, at) in releases.iter().zip(0..) {
        server.staff().post("/v1/offers/gala/release", release).is(200);
        got_the_cheaper(&server, &entries[at]);
        assert_eq!(server.refresh(&entries[at + 1])["place"], 1);
    }
    server.advance_to("08:00");
    got_the_cheaper(&server, &entries[2]);
}

#[test]
fn a_stored_form_joins_no_line_after_its_cut_off() {
    let (server, _) = sold_out_gala("", "");
    server.run(&["pause", GALA]).succeeds();
    let form = willing(&Form::new(GALA)).with("/waitlist/until", "2030-03-01T06:15:00+08:00");
    let stored = server.queue(&form);
    server.advance_to("06:30");
    server.run(&["resume", GALA]).succeeds();
    assert_eq!(server.decided(&stored).ending(), ["refused", "sold_out"]);
    server.passes_audit();
}

#[test]
fn the_buyers_cut_off_and_the_close_of_the_sale_give_everything_back() {
    let (server, _) = sold_out_gala("sale_closes = '2030-03-02T12:00'", "");
    let until = |time: &str| willing(&Form::new(GALA)).with("/waitlist/until", time);
    is_invalid(&server, &until("2030-03-01T05:00:00+08:00"), "waitlist.until");
    let early = enter(&server, &until("2030-03-01T09:00:00+08:00"));
    let patient = wait_for(&server, &Form::new(GALA));
    assert_eq!(early["lapses_at"], "2030-03-01T09:00:00+08:00");
    assert_eq!(patient["lapses_at"], "2030-03-02T12:00:00+08:00");

    server.advance_to("09:00");
    assert_eq!(server.refresh(&early).standing(), ["expired", "100.00", "100.00"]);
    assert_eq!(server.refresh(&patient)["place"], 1);
    server.advance(2 * DAY);
    let ended = server.refresh(&patient);
    assert_eq!(ended.standing(), ["expired", "100.00", "100.00"]);
    assert_eq!(ended["code"], "sold_out");
    server.passes_audit();
}

#[test]
fn calling_off_ends_the_line() {
    let (server, _) = sold_out_gala("", "");
    let entry = wait_for(&server, &Form::new(GALA));
    server.staff().post("/v1/offers/gala/call-off", &json!({})).is(200);
    server.advance(1);
    let ended = server.refresh(&entry);
    assert_eq!([&ended["code"], &ended["refunded"]], ["called_off", "100.00"]);
    server.passes_audit();
}

#[test]
fn one_person_waits_once_and_not_beside_a_ticket_of_their_own() {
    let server = gala(1);
    let holder = server.buy(&Form::new(GALA).for_mei());
    server.order(&willing(&Form::new(GALA).for_mei())).refused(409, "person_limit");
    let form = Form::new(GALA);
    wait_for(&server, &form);
    server.order(&willing(&form.again())).refused(409, "person_limit");
    server.order(&willing(&Form::new(GALA).for_people(2))).refused(409, "sold_out");
    server.cancel(&holder).is(200);
    server.passes_audit();
}

#[test]
fn an_entry_takes_another_train_and_leaves_its_other_lines() {
    let server = railway(ONE_SEAT);
    let slow = || Form::ride(&run("K3"), "A", "D");
    let holders = [server.buy(&ride("A", "D")), server.buy(&slow())];
    let either = willing(&ride("A", "D")).with("/waitlist/options", json!([{"offer": run("K3")}]));
    let (entry, behind) = (enter(&server, &either), wait_for(&server, &ride("A", "D")));
    assert_eq!(behind["place"], 2);
    let unknown = willing(&slow()).with("/waitlist/options", json!([{"class": "first"}]));
    assert_mentions(text(&server.order(&unknown)["field"]), &["waitlist.options[0]"]);

    let server = server.crash_and_restart();
    server.cancel(&holders[1]).is(200);
    let filled = server.refresh(&entry);
    assert_eq!([&filled["status"], &filled["tickets"][0]["train"]], ["paid", "K3"]);
    assert_eq!((filled.seats(), &server.refresh(&behind)["place"]), (vec!["01-1A"], &json!(1)));
    server.passes_audit();
}

#[test]
fn a_seller_can_do_without_a_waitlist() {
    let (server, _) = sold_out_gala("waitlist = false", "");
    assert_eq!(server.offer(GALA)["waitlist"], false);
    is_invalid(&server, &willing(&Form::new(GALA)), "waitlist");
}
