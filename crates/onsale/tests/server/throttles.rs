//! Limits per network. Only Linux answers on every loopback address without set-up.
#![cfg(target_os = "linux")]

use rustix::process::Signal;

use crate::harness::*;

/// One of each a minute, so that no budget refills during a test.
fn strict(limits: &str) -> Server {
    let strict = "personal_refusals_per_minute = 1\nwrong_secrets_per_minute = 1";
    let server = Site::new().with_limits(&format!("{strict}\n{limits}")).selling_gala(50);
    server.buy(&Form::new(GALA).for_mei());
    server
}

/// Asks, by way of an order, whether Mei has a ticket.
fn probe(client: &Client) -> u16 {
    client.order(&Form::new(GALA).for_mei()).status
}

fn probe_twice(client: &Client) -> [u16; 2] {
    [probe(client), probe(client)]
}

fn guess(client: &Client, order: &Reply) -> Reply {
    client.with_secret("a-wrong-guess").look_up(order.id())
}

#[test]
fn probing_and_guessing_are_throttled_by_default() {
    let server = gala(5);
    let order = server.buy(&Form::new(GALA).for_mei());
    assert!((0..200).any(|_| probe(&server) == 429));
    assert!((0..200).any(|_| guess(&server, &order).status == 429));
}

#[test]
fn a_probing_network_gets_no_decisions_but_still_gets_its_resends() {
    let server = strict("");
    let (prober, earlier) = (server.at("127.0.0.2"), Form::new(GALA));
    let order = prober.hold(&earlier);
    assert_eq!(probe_twice(&prober), [409, 429]);
    prober.order(&Form::new(GALA)).refused(429, "rate_limited");
    assert_eq!(prober.order(&earlier).is(200).id(), order.id());
    prober.succeed(&prober.confirm(&order));

    server.at("127.0.0.3").hold(&Form::new(GALA));
    server.advance(60);
    prober.hold(&Form::new(GALA));
}

#[test]
fn being_told_sold_out_costs_a_network_nothing() {
    let server = Site::new().with_limits("personal_refusals_per_minute = 1").selling_gala(1);
    for _ in 0..5 {
        server.order(&Form::new(GALA).for_people(2)).refused(409, "sold_out");
    }
    server.hold(&Form::new(GALA));
}

#[test]
fn a_guesser_learns_nothing_more_and_the_owner_is_not_locked_out() {
    let (server, form) = (strict(""), Form::new(GALA));
    let (order, guesser) = (server.hold(&form), server.at("127.0.0.2"));
    guess(&guesser, &order).refused(404, "unknown_order");
    guess(&guesser, &order).refused(429, "rate_limited");

    // Even a lucky guess fails, by every way in.
    guesser.look_up(order.id()).refused(429, "rate_limited");
    guesser.look_up(form.id()).refused(429, "rate_limited");
    guesser.cancel(&order).refused(429, "rate_limited");
    guesser.try_confirm(&order).refused(429, "rate_limited");
    guesser.find("Li Wei", form.document()).refused(429, "rate_limited");

    assert_eq!(server.refresh(&order)["status"], "held");
    server.at("127.0.0.3").refresh(&order);
    server.advance(60);
    guesser.refresh(&order);
}

#[test]
fn guesses_that_arrive_together_share_the_same_budget() {
    let server = strict("");
    let look = format!("GET /v1/orders/{}", server.hold(&Form::new(GALA)).id());
    server.signal(Signal::STOP);
    let guesses: Vec<_> = (0..12)
        .map(|n| server.begin(&look, &format!("Authorization: Bearer guess-{n:04}")))
        .collect();
    server.signal(Signal::CONT);
    let answers = guesses.into_iter().map(|guess| Client::finish(guess, ""));
    assert_eq!(answers.filter(|answer| !answer.starts_with("HTTP/1.1 429")).count(), 1);
}

#[test]
fn right_secrets_that_arrive_together_are_not_taken_for_guesses() {
    let server = strict("");
    let (order, elsewhere) = (server.hold(&Form::new(GALA)), server.at("127.0.0.2"));
    assert_eq!(at_once(20, |_| elsewhere.look_up(order.id()).status), [200; 20]);
}

#[test]
fn an_owner_who_shares_a_network_with_a_guesser_can_still_pay() {
    let server = strict("");
    let order = server.hold(&Form::new(GALA));
    guess(&server, &order).is(404);
    guess(&server, &order).is(429);
    server.succeed(&server.confirm(&order));
    assert_eq!(server.refresh(&order)["status"], "paid");
}

#[test]
fn an_exempt_network_is_never_throttled_but_what_it_forwards_is() {
    let server = strict("exempt_networks = ['127.0.0.0/29']");
    let order = server.hold(&Form::new(GALA));
    assert_eq!(probe_twice(&server), [409, 409]);
    assert_eq!([guess(&server, &order).status, guess(&server, &order).status], [404, 404]);
    assert_eq!(probe_twice(&server.at("127.0.0.9")), [409, 429]);
    for (proxy, header, value) in [
        ("127.0.0.2", "x-forwarded-for", "127.0.0.1"),
        ("127.0.0.3", "forwarded", "for=203.0.113.9"),
        ("127.0.0.4", "x-real-ip", "203.0.113.9"),
    ] {
        let proxy = server.at(proxy);
        assert_eq!(probe_twice(&proxy.with_header(header, value)), [409, 429], "{header}");
        assert_eq!(probe(&proxy), 409);
    }
}

#[test]
fn only_a_trusted_proxy_can_say_who_the_client_is() {
    let server = strict("trusted_proxies = ['127.0.0.2']");
    let via = |proxy, clients| probe(&server.at(proxy).with_header("x-forwarded-for", clients));
    assert_eq!(via("127.0.0.2", "203.0.113.1"), 409);
    assert_eq!(via("127.0.0.2", "203.0.113.2"), 409);
    assert_eq!(via("127.0.0.2", "198.51.100.7, 203.0.113.1"), 429);
    assert_eq!(via("127.0.0.2", "2001:db8::1"), 409);
    assert_eq!(via("127.0.0.2", "2001:db8::2"), 429);
    assert_eq!(via("127.0.0.3", "203.0.113.3"), 409);
    assert_eq!(via("127.0.0.3", "203.0.113.4"), 429);
}

#[test]
fn hanging_up_does_not_make_a_probe_free() {
    let server = strict("");
    let form = Form::new(GALA).for_mei().dated(server.now()).to_string();
    server.signal(Signal::STOP);
    let mut probe = server.begin_form(&format!("Content-Length: {}", form.len()));
    std::io::Write::write_all(&mut probe, form.as_bytes()).unwrap();
    drop(probe);
    server.signal(Signal::CONT);
    wait_until("the network is throttled", || server.order(&Form::new(GALA)).status == 429);
}
