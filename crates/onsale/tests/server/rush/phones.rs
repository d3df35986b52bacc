//! Phones that are verified by a one-time code.

use serde_json::{Value, json};

use super::draw::DRAW;
use super::room::OPENS;
use crate::harness::*;

const VERIFIED: &str = "verify = ['phone']";

fn live_with(gateway: &Mock, more: &str) -> Server {
    let config = format!("[sms]\nurl = '{}'\n{more}", gateway.url);
    Site::new().live().with_config(&config).selling(&free_gala_catalog(VERIFIED))
}

fn phone(last: u32) -> Value {
    json!(format!("1390000{last:04}"))
}

#[test]
fn a_phone_is_verified_before_the_sale_and_buys_once() {
    let server = gala_with(&format!("{VERIFIED}\n{OPENS}"), "capacity = 9");
    let form = server.with_verified_phone(&Form::new(GALA));
    let server = server.crash_and_restart();
    server.advance_to("08:00");
    let unsent = server.send_code(form.phone()).is(200);
    for token in [Value::Null, json!("trust-me"), unsent["challenge"].clone()] {
        server.order(&form.with("/phone_token", token)).refused(403, "phone_unverified");
    }
    server.order(&form.with("/contact/phone", phone(1))).refused(403, "phone_unverified");

    let order = server.hold(&form);
    let invented = form.again().for_people(1);
    server.order(&invented).refused(409, "phone_limit");
    server.cancel(&order).is(200);
    server.hold(&invented);
    server.passes_audit();
}

#[test]
fn invented_passports_give_one_phone_no_second_entry() {
    let server = gala_with(&format!("{VERIFIED}\n{DRAW}\nper_phone = 3"), "capacity = 9");
    let form = server.with_verified_phone(&Form::new(GALA));
    server.queue(&form);
    server.order(&form.again().for_people(1)).refused(409, "phone_limit");
}

#[test]
fn a_code_takes_five_tries_and_lasts_ten_minutes() {
    let server = gala(1);
    let [guessed, kept] = [1, 2].map(|last| server.send_code(&phone(last)).is(200));
    (0..5).for_each(|_| {
        drop(server.enter_code(&guessed, &json!("x")).refused(403, "sms_code_wrong"))
    });
    server.enter_code(&guessed, &guessed["test_code"]).refused(403, "challenge_invalid");
    server.advance(10 * 60);
    server.enter_code(&kept, &kept["test_code"]).refused(403, "challenge_invalid");
}

#[test]
fn on_a_live_server_only_the_phone_learns_the_code() {
    let (gateway, form) = (Mock::answering(200, json!({})), Form::new(GALA));
    let server = live_with(&gateway, "text = 'Gala: {code}'");
    let sent = server.send_code(form.phone()).is(200);
    let message = gateway.calls().remove(0).body;
    assert_eq!(&message["to"], form.phone());
    assert_eq!(message["text"], format!("Gala: {}", text(&message["code"])));
    assert!(sent["test_code"].is_null() && !sent.body.contains(text(&message["code"])));

    let verified = server.enter_code(&sent, &message["code"]).is(200);
    server.hold(&form.with("/phone_token", verified["phone_token"].clone()));
    gateway.answer(500, json!({}));
    assert_eq!(server.send_code(form.phone()).status / 100, 5);
    assert!(!server.site.log().contains(&text(form.phone())[3..]));
}

#[test]
fn sending_is_capped_by_country_phone_and_day() {
    let gateway = Mock::answering(200, json!({}));
    let server = live_with(&gateway, "per_day = 5");
    server.send_code(&json!("+447700900123")).refused(422, "invalid_form");
    server.send_code(&json!("call me")).refused(422, "invalid_form");
    (0..3).for_each(|_| drop(server.send_code(&phone(1)).is(200)));
    server.send_code(&json!("+86 139 0000 0001")).limited("codes");
    (2..4).for_each(|last| drop(server.send_code(&phone(last)).is(200)));
    server.send_code(&phone(4)).limited("codes_per_day");
    assert_eq!(gateway.calls().len(), 5);
}

#[test]
#[cfg(target_os = "linux")]
fn a_network_can_neither_send_without_end_nor_use_up_a_strangers_codes() {
    let server = Site::new().with_limits("verifications_per_hour = 4").start();
    let pest = server.at("127.0.0.2");
    let statuses = [1, 1, 1, 1, 2].map(|last| pest.send_code(&phone(last)).status);
    assert_eq!(statuses, [200, 200, 200, 429, 200]);
    pest.send_code(&phone(3)).limited("verifications");
    server.send_code(&phone(1)).is(200);
}

#[test]
fn codes_that_the_gateway_refused_are_not_held_against_the_phone() {
    let gateway = Mock::answering(500, json!({}));
    let server = live_with(&gateway, "");
    (0..5).for_each(|_| drop(server.send_code(&phone(1)).is(503)));
    gateway.answer(200, json!({}));
    server.send_code(&phone(1)).is(200);
}

#[test]
fn test_mode_sends_no_message() {
    let gateway = Mock::answering(200, json!({}));
    let server = Site::new().with_config(&format!("[sms]\nurl = '{}'", gateway.url)).start();
    server.with_verified_phone(&Form::new(GALA));
    assert!(gateway.calls().is_empty());
}
