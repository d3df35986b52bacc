//! Presale codes.

use serde_json::json;

use super::room::{OPENS, room};
use crate::harness::*;

const CODES: &str = "[event.presale]\ncodes = ['FAN-7K2M', 'FAN-3TWB']";

fn with_code(code: &str) -> Form {
    Form::new(GALA).with("/presale_code", code)
}

#[test]
fn a_code_opens_the_sale_early_and_is_not_needed_afterwards() {
    let server = gala_with(&format!("{OPENS}\n{CODES}\nopens = '-1h'"), "capacity = 9");
    assert_eq!(server.offer(GALA)["presale_opens"], "2030-03-01T07:00:00+08:00");
    server.order(&with_code("FAN-7K2M")).refused(409, "not_on_sale");

    server.advance_to("07:00");
    assert_ne!(server.order(&Form::new(GALA)).status, 201);
    server.order(&with_code("FAN-0000")).refused(403, "code_invalid");
    server.buy(&with_code(" fan ７k2m"));
    let server = server.crash_and_restart();
    server.order(&with_code("FAN-7K2M")).refused(403, "code_used");
    assert!(!server.offer(GALA).body.contains("FAN"));

    server.advance_to("08:00");
    server.hold(&Form::new(GALA));
    server.hold(&with_code("FAN-7K2M"));
    server.passes_audit();
}

#[test]
fn a_code_comes_back_when_its_order_ends_and_a_late_payer_does_not_double_it() {
    let server = gala_with(CODES, "capacity = 3");
    assert_eq!(server.offer(GALA)["needs"], json!(["presale_code"]));
    server.order(&Form::new(GALA)).refused(403, "code_required");
    server.order(&with_code("FAN-7K2M").for_people(4)).refused(409, "sold_out");
    let slow = server.hold(&with_code("FAN-7K2M"));
    let payment = server.confirm(&slow);
    server.advance(HOUR);
    server.buy(&with_code("FAN-7K2M"));
    server.succeed(&payment);
    assert_eq!(server.refresh(&slow).standing(), ["expired", "100.00", "100.00"]);
    server.passes_audit();
}

#[test]
fn a_code_has_its_uses_and_no_more_in_a_race() {
    let server = gala_with(&format!("{CODES}\nuses = 3"), "capacity = 20");
    let mut statuses = at_once(6, |_| server.order(&with_code("FAN-7K2M")).status);
    statuses.sort_unstable();
    assert_eq!(statuses, [201, 201, 201, 403, 403, 403]);
}

#[test]
fn guessing_codes_is_throttled() {
    let server = gala_with(CODES, "capacity = 9");
    assert!((0..200).any(|n| server.order(&with_code(&format!("FAN-{n:04}"))).status == 429));
}

#[test]
fn a_code_takes_its_holder_through_the_room_early() {
    let server = room(5, &format!("{OPENS}\n{CODES}\nopens = '-1h'"), 9);
    server.advance_to("07:00");
    assert_eq!(server.join(&Form::new(GALA))["status"], "waiting");
    let form = with_code("FAN-7K2M");
    let join = |code| {
        let joining = json!({"document": form.document(), "presale_code": code});
        server.post("/v1/rooms/gala/join", &joining)
    };
    join("FAN-0000").refused(403, "code_invalid");
    server.hold(&form.with_pass(&join("FAN-7K2M")));
}
