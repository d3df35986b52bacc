//! A draw that takes its randomness from a drand relay, here a mock with a recorded round.

use serde_json::json;

use super::draw::{enter, ranked};
use super::draw_record::verify;
use crate::harness::*;

/// Quicknet's round 123, which was due at 15:15:33 UTC on 23 August 2023. Published by the League
/// of Entropy, and recorded in the documentation of `drand-verify` 0.6.2.
const ROUND_123: &str = "b75c69d0b72a5d906e854e808ba7e2accb1542ac355ae486\
                         d591aa9d43765482e26cd02df835d3546d23c4b13e0dfc92";
const TERMS: &str =
    "door = 'draw'\ndraw_randomness = 'drand'\ndraw_closes = '2023-08-23T15:14:33Z'";

fn site_with(relay: &Mock) -> Site {
    let mut site = Site::new().with_config(&format!("[drand]\nurl = '{}'", relay.url));
    site.now = Some("2023-08-23T14:00:00Z");
    site
}

/// Four have entered for two places, and the draw has just closed.
fn closed(relay: &Mock) -> (Server, Vec<Reply>) {
    let server = site_with(relay).selling(&gala_catalog(TERMS, "capacity = 2"));
    let entries = enter(&server, 4);
    let draw = server.get("/v1/draws/gala").is(200);
    assert_eq!((text(&draw["source"]), &draw["announced_round"]), ("drand", &json!(123)));
    server.advance((time(&draw["closes"]).as_second() - server.now().as_second()) as u32);
    (server, entries)
}

#[test]
fn the_list_is_published_before_its_round_and_the_round_decides() {
    let relay = Mock::answering(425, json!("too early"));
    let (server, entries) = closed(&relay);
    let sealed = server.get("/v1/draws/gala/record").is(200);
    assert_eq!(sealed["draw"]["stage"], "sealed");
    assert!(sealed["draw"]["randomness"].is_null() && sealed.list("order").is_empty());
    verify(&server.site, &sealed.json, &[]).fails(&["not decided yet"]);
    server.order(&Form::new(GALA)).refused(409, "not_on_sale");

    let server = server.crash_and_restart();
    relay.answer(200, json!({"round": 123, "signature": ROUND_123}));
    server.advance(60);
    let orders = ranked(&server, &entries);
    assert_eq!([&orders[1]["status"], &orders[2]["status"]], ["held", "waiting"]);
    assert_mentions(&relay.calls()[0].head, &["/public/123 "]);

    let mut record = server.get("/v1/draws/gala/record").is(200).json;
    let noted = ["--entries-hash", text(&sealed["draw"]["entries_hash"])];
    assert_mentions(&verify(&server.site, &record, &noted).succeeds(), &["signed round 123"]);
    record["draw"]["sealed_at"] = json!("2023-08-23T15:15:33Z");
    verify(&server.site, &record, &[]).fails(&["sealed after"]);
    record["draw"]["round"] = json!(124);
    verify(&server.site, &record, &[]).fails(&["not drand's"]);
    server.passes_audit();
}

#[test]
fn a_relay_that_forges_a_round_only_delays_the_draw() {
    let relay =
        Mock::answering(200, json!({"round": 123, "signature": ROUND_123.replacen('b', "9", 1)}));
    let (server, entries) = closed(&relay);
    server.advance(60);
    wait_until("it asks again", || relay.calls().len() > 1);
    assert_eq!(server.status(&entries[0]), "queued");
    relay.answer(200, json!({"round": 123, "signature": ROUND_123}));
    ranked(&server, &entries);
    assert_eq!(server.get("/v1/draws/gala")["randomness"], ROUND_123);
}

#[test]
fn after_an_outage_a_round_that_is_already_public_is_not_used() {
    let relay = Mock::answering(200, json!({"round": 123, "signature": ROUND_123}));
    let mut site = site_with(&relay);
    let entries = enter(&site.selling(&gala_catalog(TERMS, "capacity = 2")), 2);
    site.now = Some("2023-08-23T16:00:00Z");
    let server = site.start();
    wait_until("the list is sealed", || server.get("/v1/draws/gala")["stage"] == "sealed");
    let round = server.get("/v1/draws/gala")["round"].as_u64().unwrap();
    assert!(round > 1000, "{round}");
    server.advance(120);
    relay.await_call();
    assert_mentions(&relay.calls()[0].head, &[&format!("/public/{round} ")]);
    assert_eq!(server.status(&entries[0]), "queued");
}
