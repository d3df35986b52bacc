//! A change gets nobody past a door or a limit that a form would meet.

use super::*;

#[test]
fn a_change_passes_no_door() {
    let server = tour("");
    let order = server.buy(&Form::new(GALA).for_people(2));
    for (terms, status, code) in [
        ("door = 'room'", 409, "change_not_open"),
        ("quiz = [{ question = 'Why?', answer = 'So' }]", 409, "change_not_open"),
        ("presale.codes = ['FAN-1234']", 409, "change_not_open"),
        ("verify = ['phone']", 409, "change_not_open"),
        ("verify = ['identity']", 409, "change_not_open"),
        ("per_phone = 1", 409, "change_not_open"),
        ("sale_opens = '2030-03-05T10:00'", 409, "not_on_sale"),
        ("max_attendees = 1", 422, "invalid_form"),
        ("max_total = '199.00'", 422, "amount_limit"),
        ("door = 'draw'\ndraw_closes = '2030-03-05T10:00'", 409, "change_not_open"),
    ] {
        server.apply(&tour_catalog("", terms)).succeeds();
        for route in ["change/quote", "change"] {
            let reply = call(&server, &order, route, &to(ENCORE, "standard"));
            assert_eq!((reply.status, text(&reply["code"])), (status, code), "{terms}");
        }
    }
    server.run(&["pause", GALA]).succeeds();
    change(&server, &order, &to(GALA, "box")).refused(409, "change_not_open");
    assert_eq!(server.refresh(&order).json, order.json);
}

#[test]
fn a_group_cannot_pass_the_limit_on_an_order_one_ticket_at_a_time() {
    let server = Site::new().selling(&tour_catalog("", "max_attendees = 1"));
    let order = server.buy(&Form::new(GALA).for_people(2));
    let of = |ticket| with(to(ENCORE, "standard"), only(&order, ticket));
    change(&server, &order, &of(1)).is(200);
    change(&server, &order, &of(2)).refused(422, "invalid_form");
}

#[test]
fn a_change_needs_a_place_for_everyone_and_an_offer_of_the_same_group() {
    let catalog = tour_catalog("", "") + &event("other", "", "capacity = 5");
    let server = Site::new().selling(&catalog);
    let (order, held) = (server.buy(&Form::new(GALA).for_people(2)), server.hold(&Form::new(GALA)));
    server.buy(&Form::new(ENCORE).for_people(4));
    change(&server, &order, &to(ENCORE, "standard")).refused(409, "sold_out");
    change(&server, &order, &to("other", "standard")).refused(409, "not_interchangeable");
    change(&server, &order, &to("nothing", "standard")).refused(404, "unknown_offer");
    change(&server, &held, &to(ENCORE, "box")).refused(409, "ticket_not_valid");
    assert_eq!(server.refresh(&order).json, order.json);
}

#[test]
fn only_so_many_changes_can_be_made_or_begun() {
    let server = tour("");
    let [once, dithering] = [0, 1].map(|_| server.buy(&Form::new(GALA)));
    change(&server, &once, &to(ENCORE, "standard")).is(200);
    change(&server, &once, &to(GALA, "standard")).refused(409, "change_limit");
    for offer in [GALA, ENCORE].repeat(5) {
        assert_eq!(
            states(&change(&server, &dithering, &to(offer, "box")).is(200)),
            ["valid", "held"]
        );
    }
    change(&server, &dithering, &to(GALA, "box")).refused(409, "change_limit");
    assert_eq!(states(&server.pay(&dithering)), ["changed", "valid"]);

    server.apply(&tour_catalog("changes = 0", "")).succeeds();
    assert_eq!(server.offer(GALA)["changes"], 0);
    change(&server, &server.buy(&Form::new(GALA)), &to(GALA, "box")).refused(409, "change_limit");
    server.passes_audit();
}

#[test]
fn a_change_is_no_way_to_ask_who_has_a_ticket() {
    let site = Site::new().with_limits("personal_refusals_per_minute = 2");
    let server = site.selling(&tour_catalog("", ""));
    server.buy(&Form::new(ENCORE).for_mei());
    let (order, prober) = (server.buy(&Form::new(GALA).for_mei()), server.at("127.0.0.9"));
    let wish = to(ENCORE, "standard");
    call(&prober, &order, "change/quote", &wish).is(200);
    for _ in 0..2 {
        change(&prober, &order, &wish).refused(409, "person_limit");
    }
    // One that would go through is answered in the same way, and so is a form.
    change(&prober, &order, &wish).refused(429, "rate_limited");
    change(&prober, &order, &to(GALA, "box")).refused(429, "rate_limited");
    prober.order(&Form::new(GALA)).refused(429, "rate_limited");
    change(&server, &order, &to(GALA, "box")).is(200);
    server.passes_audit();
}

#[test]
fn nobody_changes_onto_a_train_while_they_are_on_another_sellers() {
    let server = railway("capacity = 5");
    let east = format!("seller = 'east'\n{HEADER}{RAIL}capacity = 5").replace("'rail'", "'east'");
    server.apply(&east).succeeds();
    let other = server.buy(&Form::ride("east~K3~20300303", "A", "D").for_mei());
    let order = server.buy(&Form::ride(&run("G1"), "A", "D").for_mei());
    let wish = with(to("rail~G1~20300303", "standard"), json!({"from": "A", "to": "D"}));
    change(&server, &order, &wish).refused(409, "trip_conflict");
    server.cancel(&other).is(200);
    assert_eq!(states(&change(&server, &order, &wish).is(200)), ["changed", "valid"]);
    server.passes_audit();
}
