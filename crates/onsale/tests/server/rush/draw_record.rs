//! A draw's public record, and `onsale verify-draw`.

use reqwest::Method;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::draw::{DRAW, enter, ranked};
use crate::harness::*;

const RECORD: &str = "/v1/draws/gala/record";

pub fn verify(site: &Site, record: &Value, more: &[&str]) -> Finished {
    site.write("record.json", record.to_string());
    site.run(&[&["verify-draw", "record.json"], more].concat())
}

#[test]
fn an_entrant_checks_the_draw_and_finds_their_entry_with_the_record_alone() {
    let (server, form) = (gala_with(DRAW, "capacity = 3"), Form::new(GALA).for_mei());
    let announced = server.get("/v1/draws/gala").is(200);
    assert_eq!([&announced["stage"], &announced["source"]], ["open", "seed"]);
    let mut entries = enter(&server, 7);
    entries.push(server.queue(&form));
    assert!(server.get("/v1/draws/gala")["randomness"].is_null());
    server.get(RECORD).refused(409, "not_sealed");

    let server = server.crash_and_restart();
    server.advance_to("08:00");
    let (orders, own) = (ranked(&server, &entries), server.refresh(&entries[7]));
    let record = server.anonymous().get(RECORD).is(200);
    for personal in ["Mei", "MEI12345", "Li Wei", &text(form.phone())[3..], form.id(), own.id()] {
        assert!(!record.body.contains(personal), "{personal} is in {}", record.body);
    }

    let site = server.kill();
    let check = |more: &[&str]| verify(&site, &record.json, more);
    let rank = format!("drawn as number {},", own["draw"]["rank"]);
    let noted = ["--form-id", form.id(), "--commitment", text(&announced["commitment"])];
    assert_mentions(&check(&noted).succeeds(), &["8 entries", "3 of the first 3", &rank]);
    assert_mentions(&check(&["--entry", text(&own["draw"]["entry"])]).succeeds(), &[&rank]);
    let drawn: Vec<_> = orders.iter().map(|order| text(&order["draw"]["entry"])).collect();
    assert_eq!(check(&["--order"]).succeeds().lines().collect::<Vec<_>>(), drawn);
    check(&["--form-id", "a-form-that-was-never-sent"]).fails(&["not on the list"]);
}

#[test]
fn a_tampered_record_is_found_out() {
    let server = gala_with(DRAW, "capacity = 3");
    enter(&server, 8);
    server.advance_to("08:00");
    let record = server.get(RECORD).is(200);
    let ([entries, order], friend) = (["entries", "order"].map(|l| record.list(l)), "f".repeat(32));
    let reversed: Vec<_> = order.iter().rev().collect();
    for (pointer, value, cause) in [
        ("/entries/0", json!(friend), "hash was published"),
        ("/entries", json!(entries[1..]), "hash was published"),
        ("/draw/offer", json!("fair"), "hash was published"),
        ("/draw/randomness", json!(friend.repeat(2)), "committed to"),
        ("/order", json!(reversed), "order that the randomness gives"),
        ("/winners/0", order[7].clone(), "winners"),
        ("/winners/2", json!(friend), "winners"),
        ("/draw", json!("torn off"), "not a draw's record"),
    ] {
        let mut tampered = record.json.clone();
        *tampered.pointer_mut(pointer).unwrap() = value;
        verify(&server.site, &tampered, &[]).fails(&[cause]);
    }
    for option in ["--commitment", "--entries-hash"] {
        verify(&server.site, &record.json, &[option, &friend.repeat(2)]).fails(&["you noted"]);
    }
}

#[test]
fn a_draw_that_is_killed_midway_ends_as_its_record_says() {
    const ENTRIES: usize = 12_000;
    let mut server = gala_with(DRAW, "capacity = 500");
    let forms: String = (0..ENTRIES).map(|_| format!("{}\n", Form::new(GALA).0)).collect();
    server.institution("school").send(Method::POST, "/v1/orders/bulk", forms).is(200);
    let draw = |server: &Server| server.staff().get("/v1/draws/gala").is(200);
    let (opened, staff) = (draw(&server), server.staff());
    let closing = std::thread::spawn(move || {
        staff.try_post("/v1/test/clock", &json!({"advance_seconds": 2 * HOUR}))
    });
    wait_until("the list is sealed", || !draw(&server)["entries_hash"].is_null());
    let sealed = draw(&server);
    server = server.crash_and_restart();
    closing.join().unwrap();

    wait_until("it is decided", || draw(&server)["stage"] == "decided");
    let [commitment, hash] = [text(&opened["commitment"]), text(&sealed["entries_hash"])];
    let noted =
        ["verify-draw", "--offer", GALA, "--commitment", commitment, "--entries-hash", hash];
    assert_mentions(&server.run(&noted).succeeds(), &["12000 entries", "500 of the first 500"]);
    let class = &server.offer(GALA)["classes"][0];
    assert_eq!([&class["held"], &class["waiting"]], [500, ENTRIES - 500]);
    server.passes_audit();
}

#[test]
fn the_record_outlives_the_event() {
    let server = gala_with(DRAW, "capacity = 1");
    enter(&server, 3);
    server.advance_to("08:00");
    let record = server.get(RECORD).is(200);
    (0..3).for_each(|_| server.advance(10 * DAY));
    let server = server.crash_and_restart();
    assert_eq!(server.get(RECORD).is(200)["order"], record["order"]);
    server.run(&["verify-draw", "--offer", GALA]).succeeds();
}

#[test]
fn the_record_can_be_checked_with_nothing_but_sha_256() {
    let hash = |text: &str| hex::encode(Sha256::digest(text));
    let (server, form) = (gala_with(DRAW, "capacity = 3"), Form::new(GALA));
    server.queue(&form);
    enter(&server, 9);
    server.advance_to("08:00");
    let record = server.get(RECORD).is(200);
    let [mut entries, order] =
        ["entries", "order"].map(|list| record.list(list).iter().map(text).collect::<Vec<_>>());
    let [listed, seed] = ["entries_hash", "randomness"].map(|field| text(&record["draw"][field]));
    assert_eq!(entries[0], &hash(form.id())[..32]);
    assert_eq!(listed, hash(&format!("{GALA}\n{}\n", entries.join("\n"))));
    assert_eq!(record["draw"]["commitment"], hash(seed));
    let mix = hash(&format!("{listed}{seed}"));
    entries.sort_by_key(|entry| hash(&format!("{mix}{entry}")));
    assert_eq!(entries, order);
}
