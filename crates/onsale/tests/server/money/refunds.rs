//! Refunds under a ladder of fees.

mod staff;

use serde_json::json;

use super::refunding::*;
use crate::harness::*;

#[test]
fn the_fee_rises_at_each_step_and_after_the_start_only_staff_refund() {
    let server = Site::new().selling(&gala_catalog(LADDER, "capacity = 5").replace("100.", "553."));
    let order = server.buy(&Form::new(GALA));
    let step = json!({"until": "2030-03-08T19:30:00+08:00", "until_seconds": 172_800, "fee": "5%"});
    assert_eq!(server.offer(GALA)["refund_fees"]["steps"][1], step);
    for (time, expected) in [
        ("02T19:28:00", ["0.00", "553.00"]),
        ("02T19:30:01", ["27.50", "525.50"]),
        ("08T19:28:00", ["27.50", "525.50"]),
        ("08T19:30:01", ["55.50", "497.50"]),
        ("09T19:28:00", ["55.50", "497.50"]),
        ("09T19:30:01", ["110.50", "442.50"]),
        ("10T19:28:00", ["110.50", "442.50"]),
    ] {
        go_to(&server, time);
        assert_eq!(quote(&server, &order), expected, "at {time}");
    }
    go_to(&server, "10T19:30:00");
    call(&server, &order, "cancel/quote", &json!({})).refused(409, "too_late");
    server.cancel(&order).refused(409, "too_late");
    assert_eq!(server.staff().cancel(&order).standing(), ["cancelled", "553.00", "442.50"]);
    server.passes_audit();
}

#[test]
fn nobody_pays_more_than_the_fee_that_they_agreed_to() {
    let server = gala_with(LADDER, "capacity = 5");
    let order = server.buy(&Form::new(GALA));
    let [shown, _] = quote(&server, &order);
    go_to(&server, "03T12:00:00");
    let refusal =
        call(&server, &order, "cancel", &json!({"fee": shown})).refused(409, "costs_more");
    assert_mentions(&refusal.body, &["5.00 CNY"]);
    assert_eq!(server.status(&order), "paid");
    for reply in at_once(4, |_| call(&server, &order, "cancel", &json!({"fee": "6.00"})).is(200)) {
        assert_eq!((&reply["status"], &reply["fees"]), (&json!("cancelled"), &json!("5.00")));
    }
    assert_eq!(server.refresh(&order).standing(), ["cancelled", "100.00", "95.00"]);
    server.passes_audit();
}

#[test]
fn a_ticket_has_the_ladder_that_it_was_sold_under_or_todays_if_that_is_kinder() {
    let flat = |fee| gala_catalog(&format!("refund_fees.steps = [{{ {fee} }}]"), "capacity = 5");
    let server = Site::new().selling(&flat("fee = '10%'"));
    let early = server.buy(&Form::new(GALA));
    server.apply(&flat("until = '30d', fee = '50%'")).succeeds();
    let late = server.buy(&Form::new(GALA));
    assert_eq!(quote(&server, &early), ["10.00", "90.00"]);
    server.cancel(&late).refused(409, "too_late");

    server.apply(&flat("fee = '2.5%'")).succeeds();
    for order in [early, late] {
        assert_eq!(server.cancel(&order).standing(), ["cancelled", "100.00", "97.50"]);
    }
    server.passes_audit();
}

#[test]
fn one_ticket_of_a_group_is_refunded_and_its_seat_goes_to_the_line() {
    let terms = format!("{LADDER}door = 'draw'\ndraw_closes = '2030-03-01T07:00'");
    let server = gala_with(&terms, "rows = 1\nlayout = 'AB'");
    let pairs = [0, 1].map(|_| server.queue(&Form::new(GALA).for_people(2)));
    server.advance_to("07:00");
    let [winner, loser] = match pairs.map(|pair| server.decided(&pair)) {
        [first, second] if first["status"] == "held" => [first, second],
        [first, second] => [second, first],
    };
    let winner = server.pay(&winner);
    go_to(&server, "03T12:00:00");

    let quoted = call(&server, &winner, "cancel/quote", &only(&winner, 2)).is(200);
    let ticket = &winner["tickets"][1]["ticket"];
    assert_eq!(quoted["tickets"], json!([{"ticket": ticket, "fee": "5.00", "refund": "95.00"}]));
    for _ in 0..2 {
        let rest = call(&server, &winner, "cancel", &only(&winner, 2)).is(200);
        assert_eq!(rest.standing(), ["paid", "200.00", "95.00"]);
        assert_eq!(states(&rest), ["valid", "refunded"]);
    }
    assert_eq!(server.status(&loser), "waiting");
    assert!(exported_states(&server).windows(2).any(|rows| rows == ["valid", "refunded"]));
    server.passes_audit();

    let ended = call(&server, &winner, "cancel", &only(&winner, 1)).is(200);
    assert_eq!(ended.standing(), ["cancelled", "200.00", "190.00"]);
    server.order(&Form::new(GALA)).refused(409, "sold_out");
    assert_eq!(server.refresh(&loser).seats(), winner.seats());
    server.passes_audit();
}

#[test]
fn a_refunded_seat_is_sold_again_while_the_rest_of_its_group_keep_theirs() {
    let server = gala_with("", "rows = 1\nlayout = 'ABC'");
    let group = server.buy(&Form::new(GALA).for_people(3));
    call(&server, &group, "cancel", &only(&group, 2)).is(200);
    assert_eq!(server.buy(&Form::new(GALA)).seats(), [group.seats()[1]]);
    assert_eq!(server.cancel(&group).standing(), ["cancelled", "300.00", "300.00"]);
    assert_eq!(server.counts(GALA), Counts { available: 2, held: 0, sold: 1 });
    server.passes_audit();
}

#[test]
fn tickets_that_share_a_discount_come_back_to_what_was_paid_in_any_currency() {
    // Each has its price, the discount, what is paid, and each ticket's fee and refund.
    for (currency, [price, off, paid], each) in [
        (
            "CNY",
            ["100.00", "10.00", "291.00"],
            [["7.25", "89.42"], ["7.25", "89.41"], ["7.25", "89.42"]],
        ),
        ("JPY", ["1200", "100", "3501"], [["88", "1079"], ["87", "1079"], ["88", "1079"]]),
        (
            "KWD",
            ["2.500", "0.100", "8.400"],
            [["0.190", "2.280"], ["0.180", "2.280"], ["0.190", "2.280"]],
        ),
    ] {
        let terms = format!(
            "booking_fee = '1'\ntax = '9%'\nrefund_fees.steps = [{{ fee = '7.5%' }}]\n\
             discounts = [{{ code = 'TEN', off = '{off}' }}]"
        );
        let catalog = gala_catalog(&terms, "capacity = 5").replace("100.00", price);
        let server = Site::new().selling(&catalog.replace("CNY", currency));
        let order = server.buy(&Form::new(GALA).for_people(3).with("/discount_code", "ten"));
        assert_eq!(order["paid"], paid);
        for (ticket, [fee, refund]) in (1..).zip(each) {
            let done = call(&server, &order, "cancel/quote", &only(&order, ticket)).is(200);
            assert_eq!([&done["fee"], &done["refund"]], [fee, refund], "{currency} {ticket}");
            let done = call(&server, &order, "cancel", &only(&order, ticket)).is(200);
            assert_eq!(done["refunds"][ticket - 1]["amount"], refund);
        }
        let order = server.refresh(&order);
        let units = |field| text(&order[field]).replace('.', "").parse::<i64>().unwrap();
        assert_eq!(units("refunded") + units("fees"), units("paid"));
        server.passes_audit();
    }
}

#[test]
fn a_doubtful_request_refunds_nothing() {
    let server = gala(9);
    let (order, other) =
        (server.buy(&Form::new(GALA).for_people(2)), server.hold(&Form::new(GALA)));
    for (body, field) in [
        (json!({"tickets": []}), "tickets"),
        (only(&other, 1), "tickets[0]"),
        (only(&order, 0), "tickets[0]"),
        (only(&order, 3), "tickets[0]"),
        (only(&order, 257), "tickets[0]"),
        (json!({"ticket": order["tickets"][0]["ticket"]}), "ticket"),
        (json!({"fee": "1.005"}), "fee"),
        (json!({"fee": "-1"}), "fee"),
        (json!({"fee": 1}), "fee"),
    ] {
        assert_eq!(
            call(&server, &order, "cancel", &body).refused(422, "invalid_form")["field"],
            field
        );
    }
    call(&server, &other, "cancel", &only(&other, 1)).refused(409, "ticket_not_valid");
    for client in [&*server, &server.clerk()] {
        call(client, &order, "cancel", &json!({"waive_fee": true})).refused(403, "staff_only");
    }
    assert_eq!(server.counts(GALA), Counts { available: 6, held: 1, sold: 2 });
}

#[test]
fn a_quote_is_no_way_to_guess_a_secret() {
    let server = Site::new().with_limits("wrong_secrets_per_minute = 2").selling_gala(5);
    let (order, guesser) = (server.buy(&Form::new(GALA)), server.at("127.0.0.9"));
    let wish = json!({"offer": GALA, "class": "standard"});
    let asks = [("cancel/quote", json!({})), ("change/quote", wish)];
    for (route, body) in &asks {
        call(&guesser.with_secret("wrong-horse"), &order, route, body)
            .refused(404, "unknown_order");
    }
    for (route, body) in &asks {
        call(&guesser, &order, route, body).refused(429, "rate_limited");
        call(&server, &order, route, body).is(200);
    }
}
