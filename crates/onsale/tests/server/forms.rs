//! Deciding a form, and sending it again.

use jiff::ToSpan;
use serde_json::{Value, json};

use crate::harness::*;

#[test]
fn a_form_becomes_a_held_order_with_no_login_or_cookie() {
    let (server, form) = (gala(10), Form::new(GALA).for_people(2));
    let before = server.now();
    let order = server.with_header("prefer", "respond-async").hold(&form);

    assert_eq!(order.standing(), ["held", "0.00", "0.00"]);
    assert_eq!([&order["total"], &order["currency"]], ["200.00", "CNY"]);
    assert!(text(&order["pay_by"]).ends_with("+08:00"));
    assert!((before..=server.now()).contains(&(time(&order["pay_by"]) - 10.minutes())));
    let [first, second] = order.list("tickets") else { panic!("{}", order.body) };
    assert_ne!(text(&first["ticket"]), text(&second["ticket"]));
    assert_eq!((text(&first["name"]), first.get("seat")), ("Li Wei", Some(&Value::Null)));
    assert!(!order.headers.contains_key("set-cookie"));
    assert_eq!(server.refresh(&order).json, order.json);
    assert_eq!(server.look_up(form.id()).json, order.json);
    assert_eq!(server.counts(GALA), Counts { available: 8, held: 2, sold: 0 });
}

#[test]
fn of_three_places_a_second_pair_gets_none_and_a_single_gets_the_last() {
    let server = gala(3);
    server.hold(&Form::new(GALA).for_people(2));
    server.order(&Form::new(GALA).for_people(2)).refused(409, "sold_out");
    server.hold(&Form::new(GALA));
    assert_eq!(server.counts(GALA), Counts { available: 0, held: 3, sold: 0 });
}

#[test]
fn a_crowd_gets_exactly_the_capacity() {
    let server = gala(10);
    let mut statuses = at_once(30, |_| server.order(&Form::new(GALA)).status);
    statuses.sort_unstable();
    assert_eq!(statuses, [[201; 10], [409; 10], [409; 10]].concat());
}

#[test]
fn one_form_sent_ten_times_at_once_makes_one_order() {
    let (server, form) = (gala(1), Form::new(GALA));
    let replies = at_once(10, |_| server.order(&form));
    assert_eq!(replies.iter().filter(|reply| reply.status == 201).count(), 1);
    assert!(replies.iter().all(|reply| reply.id() == replies[0].id()));
}

#[test]
fn sold_out_says_when_stock_may_return_only_while_some_is_held() {
    let server = gala(2);
    let first = server.hold(&Form::new(GALA));
    server.advance(120);
    let second = server.hold(&Form::new(GALA));
    let may_return_at =
        || server.order(&Form::new(GALA)).refused(409, "sold_out")["may_return_at"].clone();

    assert_eq!(may_return_at(), first["pay_by"]);
    server.succeed(&server.confirm(&first));
    assert_eq!(may_return_at(), second["pay_by"]);
    server.succeed(&server.confirm(&second));
    assert_eq!(may_return_at(), Value::Null);
}

#[test]
fn a_resend_gets_its_order_after_a_sell_out_an_hour_and_a_restart() {
    let server = gala(1);
    let form = Form(Form::new(GALA).dated(server.now()));
    let paid = server.buy(&form);
    assert_eq!(server.order(&form).is(200).json, paid.json);
    server.advance(2 * HOUR);
    assert_eq!(server.order(&form).is(200).json, paid.json);

    let server = server.crash_and_restart();
    assert_eq!(server.order(&form).is(200).json, paid.json);
    let redated = form.with("/issued_at", server.now().to_string());
    assert_eq!(server.order(&redated).is(200).json, paid.json);
    server.cancel(&paid).is(200);
    assert_eq!(server.order(&form).is(200)["status"], "cancelled");
    assert_eq!(server.counts(GALA).available, 1);
}

#[test]
fn a_form_id_cannot_be_used_for_anything_else() {
    let (server, form) = (gala(1), Form::new(GALA));
    server.hold(&form);
    for (field, value) in [
        ("/secret", "another-secret"),
        ("/class", "balcony"),
        ("/contact/name", "Tom"),
        ("/contact/phone", "13900139000"),
        ("/contact/email", "li@example.org"),
        ("/attendees/0/name", "Tom"),
        ("/attendees/0/fare", "child"),
        ("/attendees/0/document/number", "X9999999"),
    ] {
        let refusal = server.order(&form.with(field, value)).refused(409, "form_reused");
        assert!(refusal["order"].is_null(), "{field}");
    }
}

#[test]
fn a_refused_form_leaves_no_trace_and_is_decided_afresh() {
    let (server, form) = (gala(1), Form::new(GALA));
    let other = server.hold(&Form::new(GALA));
    server.order(&form).refused(409, "sold_out");
    server.look_up(form.id()).refused(404, "unknown_order");
    server.cancel(&other).is(200);
    server.hold(&form);
}

#[test]
fn a_buyer_whose_clock_is_wrong_is_told_the_time_and_goes_on() {
    let server = gala(10);
    let off_by = |minutes: i64| {
        Form::new(GALA).with("/issued_at", (server.now() + minutes.minutes()).to_string())
    };
    for minutes in [-24 * 60, -63, 63, 24 * 60] {
        let form = off_by(minutes);
        let refusal = server.order(&form).refused(422, "form_expired");
        server.hold(&form.with("/issued_at", text(&refusal["now"])));
    }
    server.hold(&off_by(-57));
    server.hold(&off_by(57));
}

#[test]
fn refusals_come_in_their_stated_order() {
    let server = railway("capacity = 2");
    let mei_on = |train, from, to| Form::ride(&run(train), from, to).for_mei();
    server.buy(&mei_on("G1", "A", "B"));
    server.buy(&mei_on("K4", "D", "A"));
    server.order(&mei_on("K3", "A", "D")).refused(409, "trip_conflict");

    let tom_on_k3 = || Form::ride(&run("K3"), "A", "D").carrying("passport", "TOM12345");
    let with_mei = |form: Form| {
        let both = json!([mei_on("K3", "A", "D").0["attendees"][0], form.0["attendees"][0]]);
        form.with("/attendees", both)
    };
    server.buy(&tom_on_k3());
    server.order(&with_mei(tom_on_k3())).refused(409, "sold_out");
    server.apply(&format!("{HEADER}{RAIL}capacity = 3")).succeeds();
    server.order(&with_mei(tom_on_k3())).refused(409, "person_limit");
    server.advance(DAY + 2 * HOUR);
    server.order(&tom_on_k3().for_people(3)).refused(409, "not_on_sale");
}

#[test]
fn an_event_sells_from_its_opening_until_it_starts() {
    let gala = event(GALA, "sale_opens = '2030-03-02T10:00'", "capacity = 5");
    let server = Site::new().selling(&format!("{HEADER}{gala}"));
    let early = server.order(&Form::new(GALA)).refused(409, "not_on_sale");
    assert_eq!(early["opens_at"], "2030-03-02T10:00:00+08:00");
    server.advance(DAY + 4 * HOUR);
    server.hold(&Form::new(GALA));
    server.advance(8 * DAY + 10 * HOUR);
    server.order(&Form::new(GALA)).refused(409, "not_on_sale");
    server.order(&Form::new("no-such-show")).refused(404, "unknown_offer");
}

#[test]
fn an_order_is_capped_in_people_and_in_money() {
    let capped = event("capped", "max_total = '250.00'", "capacity = 50");
    let server =
        Site::new().selling(&[HEADER, &event(GALA, "", "capacity = 50"), &capped].concat());
    let six = server.order(&Form::new(GALA).for_people(6)).refused(422, "invalid_form");
    assert_eq!(six["field"], "attendees");
    server.hold(&Form::new(GALA).for_people(5));
    server.order(&Form::new("capped").for_people(3)).refused(422, "amount_limit");
    server.hold(&Form::new("capped").for_people(2));
}
