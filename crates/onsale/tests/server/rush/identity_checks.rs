//! The identity service, asked behind the sale.

use serde_json::json;

use crate::harness::*;

const CHECKED: &str = "check_identity = true";

fn checked(client: &Client, order: &Reply) -> Reply {
    wait_until("the check is done", || client.refresh(order)["identity"] != "pending");
    client.refresh(order)
}

fn config(hook: &Mock, more: &str) -> String {
    format!("[identity]\nurl = '{}'\ntoken = 'hook-token'\n{more}", hook.url)
}

fn live_with(hook: &Mock, more: &str) -> Server {
    Site::new().live().with_config(&config(hook, more)).selling(&free_gala_catalog(CHECKED))
}

#[test]
fn one_invented_person_releases_the_whole_order() {
    let server = gala_with(CHECKED, "capacity = 3");
    let invented = Form::new(GALA).for_people(2).with("/attendees/1/document/number", "FAKE12345");
    let [real, invented] = [Form::new(GALA), invented].map(|form| server.hold(&form));
    assert_eq!(invented["identity"], "pending");
    assert_eq!(checked(&server, &real)["identity"], "passed");
    assert_eq!(checked(&server, &invented).ending(), ["cancelled", "identity_failed"]);
    assert_eq!(server.counts(GALA), Counts { available: 2, held: 1, sold: 0 });
    server.passes_audit();
}

#[test]
fn money_that_was_paid_before_a_failed_check_or_after_it_goes_back() {
    let hook = Mock::stalling();
    let site = Site::new().with_config(&config(&hook, "use_in_test_mode = true"));
    let server = site.selling(&gala_catalog(CHECKED, "capacity = 3"));
    let (early, late) = (server.buy(&Form::new(GALA)), server.hold(&Form::new(GALA)));
    let payment = server.confirm(&late);
    hook.answer(200, json!({"result": "mismatch"}));
    checked(&server, &late);
    server.succeed(&payment);
    for order in [early, late] {
        let is_refunded = || server.refresh(&order).standing() == ["cancelled", "100.00", "100.00"];
        wait_until("it is refunded", is_refunded);
    }
    assert_eq!(server.counts(GALA).available, 3);
    server.passes_audit();
}

#[test]
fn a_slow_service_holds_no_buyer_up_and_is_asked_again_after_a_crash() {
    let (hook, form) = (Mock::stalling(), Form::new(GALA).for_mei());
    let server = live_with(&hook, "timeout_seconds = 60");
    let order = server.hold(&form);
    wait_until("the service is called", || !hook.calls().is_empty());
    server.hold(&Form::new(GALA));
    assert_eq!(server.refresh(&order)["identity"], "pending");

    let site = server.kill();
    hook.answer(200, json!({"result": "match"}));
    let server = site.start();
    assert_eq!(checked(&server, &order)["identity"], "passed");
    let calls: Vec<_> = hook.calls().into_iter().filter(|c| c.body["name"] == "Mei").collect();
    assert_eq!((&calls[0].body["document"], &calls[0].body), (form.document(), &calls[1].body));
    assert_mentions(&calls[0].head, &["Bearer hook-token"]);
    server.passes_audit();
}

#[test]
fn a_service_that_times_out_fails_or_babbles_costs_nobody_their_order() {
    let hook = Mock::stalling();
    let server = live_with(&hook, "timeout_seconds = 1");
    let order = server.hold(&Form::new(GALA).for_mei());
    wait_until("it is called again", || hook.calls().len() > 1);
    for (status, result) in [(503, "mismatch"), (200, "maybe")] {
        hook.answer(status, json!({"result": result}));
        hook.await_call();
    }
    hook.answer(200, json!({"result": "match"}));
    let passed = checked(&server, &order);
    assert_eq!([&passed["identity"], &passed["status"]], [&json!("passed"), &order["status"]]);
    let log = server.site.log();
    assert!(["MEI12345", "hook-token"].iter().all(|secret| !log.contains(secret)), "{log}");
}

#[test]
fn a_mismatch_on_a_live_server_takes_a_free_ticket_back() {
    let server = live_with(&Mock::answering(200, json!({"result": "mismatch"})), "");
    let order = server.hold(&Form::new(GALA));
    assert_eq!(checked(&server, &order).ending(), ["cancelled", "identity_failed"]);
    assert_eq!(server.counts(GALA).available, 5);
    server.passes_audit();
}

#[test]
fn a_live_server_refuses_a_catalog_that_needs_a_service_it_lacks() {
    let server = Site::new().live().start();
    for (terms, table) in [
        (CHECKED, "[identity]"),
        ("verify = ['identity']", "[identity]"),
        ("verify = ['phone']", "[sms]"),
    ] {
        server.apply(&free_gala_catalog(terms)).fails(&[table]);
    }
}

#[test]
fn an_invented_entrant_leaves_the_draw() {
    let terms = format!("{CHECKED}\ndoor = 'draw'\ndraw_closes = '2030-03-01T08:00'");
    let server = gala_with(&terms, "capacity = 3");
    let entry = server.queue(&Form::new(GALA).carrying("passport", "FAKE12345"));
    assert_eq!(server.decided(&entry).ending(), ["refused", "identity_failed"]);
    assert_eq!(server.offer(GALA)["draw"]["entries"], 0);
}
