//! How often a network, a document and a phone may ask. Only Linux answers on every loopback
//! address without set-up.
#![cfg(target_os = "linux")]

use crate::harness::*;

const ONE_AN_HOUR: &str = "{ interval = '1h' }";

fn paced(limits: &str, whose: &str, pace: &str) -> Server {
    let terms = format!("per_person = 9\n[event.limits]\n{whose} = {pace}");
    Site::new().with_limits(limits).selling(&gala_catalog(&terms, "capacity = 99"))
}

#[test]
fn a_network_that_sends_forms_too_fast_waits_but_still_resends_and_pays() {
    let (server, form) = (paced("", "network", "{ per_minute = 1 }"), Form::new(GALA));
    let order = server.hold(&form);
    let (refused, later) = (server.order(&Form::new(GALA)).limited("network"), Form::new(GALA));
    server.at("127.0.0.2").hold(&Form::new(GALA));
    server.advance(refused.retry_seconds());
    server.hold(&later);
    assert_eq!(server.order(&form).is(200).id(), order.id());
    assert_eq!(server.pay(&order)["status"], "paid");
}

#[test]
fn an_interval_holds_until_the_catalog_lifts_it() {
    let server = paced("", "network", ONE_AN_HOUR);
    server.hold(&Form::new(GALA));
    server.advance(HOUR / 2);
    let refused = server.order(&Form::new(GALA)).limited("network");
    assert!((60..=HOUR / 2).contains(&refused.retry_seconds()));
    server.institution("school").hold(&Form::new(GALA));
    server.apply(&gala_catalog("", "capacity = 99")).succeeds();
    server.hold(&Form::new(GALA));
}

#[test]
fn a_pace_for_documents_or_phones_counts_across_networks_even_exempt_ones() {
    let first = Form::new(GALA).for_mei();
    let same_phone = Form::new(GALA).with("/contact/phone", first.phone().clone());
    for (whose, second) in [("document", Form::new(GALA).for_mei()), ("phone", same_phone)] {
        let server = paced("exempt_networks = ['127.0.0.2']", whose, ONE_AN_HOUR);
        server.hold(&first);
        server.at("127.0.0.2").order(&second).limited(whose);
        server.hold(&Form::new(GALA));
        server.advance(HOUR);
        server.hold(&second);
    }
}

#[test]
fn by_default_a_stranger_cannot_use_up_a_documents_pace() {
    let server = gala_with("per_person = 1000", "capacity = 100000");
    let (stranger, now) = (server.at("127.0.0.2"), server.now());
    let mut replies =
        (0..999).map(|_| stranger.post("/v1/orders", &Form::new(GALA).for_mei().dated(now)));
    replies.find(|reply| reply.status != 201).unwrap().limited("document");
    server.hold(&Form::new(GALA).for_mei());
}

#[test]
fn ipv6_counts_by_prefix_and_only_a_trusted_proxy_is_believed() {
    let limits = "trusted_proxies = ['127.0.0.2']\nipv6_prefix = 48";
    let server = paced(limits, "network", ONE_AN_HOUR);
    for (proxy, client, status) in [
        ("127.0.0.2", "2001:db8:1:1::1", 201),
        ("127.0.0.2", "2001:db8:1:2::2", 429),
        ("127.0.0.2", "2001:db8:2::1", 201),
        ("127.0.0.2", "203.0.113.1", 201),
        ("127.0.0.2", "::ffff:203.0.113.1", 429),
        ("127.0.0.2", "203.0.113.2, 203.0.113.1", 429),
        ("127.0.0.3", "203.0.113.3", 201),
        ("127.0.0.3", "203.0.113.4", 429),
    ] {
        let caller = server.at(proxy).with_header("x-forwarded-for", client);
        assert_eq!(caller.order(&Form::new(GALA)).status, status, "{client} by way of {proxy}");
    }
}

#[test]
fn a_neighbours_refreshing_is_refused_and_counted_and_keeps_nobody_from_buying() {
    let server = Site::new().with_limits("requests_per_second = 1").selling_gala(5);
    let refusal = (0..500).map(|_| server.get("/v1/offers/gala")).find(|reply| reply.status != 200);
    refusal.unwrap().limited("requests");
    assert_eq!(server.buy(&Form::new(GALA))["status"], "paid");
    (0..30).for_each(|_| drop(server.get("/healthz").is(200)));
    server.at("127.0.0.2").offer(GALA);
    assert_eq!(server.metric("onsale_turned_away_total{traffic=\"read\",status=\"429\"}"), 1);
}

#[test]
fn a_network_has_only_so_many_connections() {
    let server = Site::new().with_limits("connections_per_network = 2").start();
    let open = [server.connect(), server.connect()];
    // The server hangs up on a refused client that is slow to ask.
    (0..20).find_map(|_| server.try_get("/v1/time")).unwrap().limited("connections");
    assert_eq!(server.at("127.0.0.2").get("/healthz").is(200)["status"], "ok");
    drop(open);
    wait_until("there is room again", || {
        server.try_get("/v1/time").is_some_and(|r| r.status == 200)
    });
}
