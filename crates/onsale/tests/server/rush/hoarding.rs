//! Holding tickets without paying: the cap per network, and strikes.
#![cfg(target_os = "linux")]

use crate::harness::*;

const TWO_STRIKES: &str = "[event.limits]\nstrikes = 2\ncool_down = '3h'";

fn walk_away(client: &Client, form: &Form) {
    client.cancel(&client.hold(&form.again())).is(200);
}

#[test]
fn a_script_holds_unpaid_at_most_20_tickets_or_a_twentieth_of_the_class() {
    for (capacity, most) in [(100, 20), (1000, 50)] {
        let server = gala(capacity);
        let five = || Form::new(GALA).for_people(5);
        let mut holds = at_once(15, |_| server.order(&five()));
        holds.retain(|reply| reply.status == 201);
        assert_eq!(server.counts(GALA).held, most);
        let server = server.crash_and_restart();
        server.order(&Form::new(GALA)).limited("unpaid_per_network");
        server.at("127.0.0.2").hold(&five());

        server.pay(&holds[0]);
        server.hold(&five());
        server.order(&Form::new(GALA)).limited("unpaid_per_network");
        server.advance(HOUR);
        server.hold(&five());
        server.passes_audit();
    }
}

#[test]
fn a_campus_behind_one_address_buys_under_the_defaults() {
    let server = gala(300);
    at_once(20, |_| {
        for _ in 0..15 {
            server.offer(GALA);
            assert_eq!(server.buy(&Form::new(GALA))["status"], "paid");
        }
    });
    assert_eq!(server.counts(GALA).sold, 300);
    server.passes_audit();
}

#[test]
fn pausing_is_no_way_round_the_cap() {
    let server = gala(100);
    server.run(&["pause", GALA]).succeeds();
    let stored = [(); 5].map(|()| server.order(&Form::new(GALA).for_people(5)));
    server.run(&["resume", GALA]).succeeds();
    stored.iter().filter(|reply| reply.status == 202).for_each(|order| drop(server.decided(order)));
    assert_eq!(server.counts(GALA).held, 20);
}

#[test]
fn cancelled_and_lapsed_holds_in_a_row_earn_a_wait_that_spares_the_neighbours() {
    let (server, form) = (gala_with(TWO_STRIKES, "capacity = 9"), Form::new(GALA));
    walk_away(&server, &form);
    server.hold(&form.again());
    server.advance(HOUR);
    let server = server.crash_and_restart();
    let refused = server.order(&form.again().for_people(1)).limited("cooling_down");
    server.hold(&Form::new(GALA));
    server.advance(refused.retry_seconds());
    server.hold(&form.again());
    server.passes_audit();
}

#[test]
fn paying_wipes_the_slate() {
    let (server, form) = (gala_with(TWO_STRIKES, "capacity = 9"), Form::new(GALA));
    walk_away(&server, &form);
    server.buy(&form.again().for_people(1));
    walk_away(&server, &form);
    server.hold(&form.again());
}

#[test]
fn a_stranger_cannot_get_a_document_or_a_phone_banned() {
    let (server, form) = (gala(9), Form::new(GALA).for_mei());
    let stranger = server.at("127.0.0.2");
    (0..5).for_each(|_| walk_away(&stranger, &form));
    stranger.order(&form.again()).limited("cooling_down");
    assert_eq!(server.buy(&form)["status"], "paid");
}

#[test]
fn a_verified_phone_takes_its_strikes_to_any_network() {
    let server = gala_with(&format!("verify = ['phone']\n{TWO_STRIKES}"), "capacity = 9");
    let form = server.with_verified_phone(&Form::new(GALA));
    walk_away(&server.at("127.0.0.2"), &form);
    walk_away(&server.at("127.0.0.3"), &form);
    server.order(&form).limited("cooling_down");
}

#[test]
fn an_exempt_network_has_no_cap_and_earns_no_strikes() {
    let server = Site::new().exempt().selling(&gala_catalog(TWO_STRIKES, "capacity = 100"));
    let form = Form::new(GALA);
    (0..4).for_each(|_| walk_away(&server, &form));
    (0..20).for_each(|_| drop(server.hold(&Form::new(GALA).for_people(5))));
}
