//! What a script or a stranger could do with details that are not theirs.

use serde_json::json;

use super::draw::DRAW;
use super::room::room;
use crate::harness::*;

fn join_with(server: &Server, form: &Form, field: &str, value: &serde_json::Value) -> Reply {
    server.post("/v1/rooms/gala/join", &json!({"document": form.document(), field: value}))
}

#[test]
fn a_code_opens_a_room_only_as_often_as_it_can_still_be_used() {
    let server = room(10, "presale = { codes = ['FAN-ONE', 'FAN-TWO'] }", 100);
    let join = |form: &Form, code: &str| join_with(&server, form, "presale_code", &json!(code));
    let fan = Form::new(GALA).with("/presale_code", "FAN-ONE");
    let turn = join(&fan, "FAN-ONE").is(200);
    join(&Form::new(GALA), "FAN-ONE").refused(403, "code_used");
    server.buy(&fan.with_pass(&turn));
    join(&Form::new(GALA), "FAN-ONE").refused(403, "code_used");
    assert_eq!(join(&Form::new(GALA), "FAN-TWO")["status"], "admitted");
}

#[test]
fn a_room_that_needs_verified_identities_asks_for_them_at_its_door() {
    let (server, form) = (room(10, "verify = ['identity']", 100), Form::new(GALA));
    join_with(&server, &form, "identity_token", &json!(null)).refused(403, "identity_unverified");
    let token = &server.verify_identity(&form, None)["identity_token"];
    join_with(&server, &Form::new(GALA), "identity_token", token)
        .refused(403, "identity_unverified");
    assert_eq!(join_with(&server, &form, "identity_token", token)["status"], "admitted");
}

#[test]
fn holds_under_a_strangers_phone_stop_neither_its_verified_owner_nor_their_draw_entry() {
    let draw = format!(
        "[[event]]\nid = 'final'\nname = 'Final'\nstarts = '2035-01-01T19:30'\n{DRAW}\nclass = [{{ id = 'standard', price = '9.00', capacity = 1 }}]"
    );
    let catalog = format!("{}\n{draw}", gala_catalog("hold = '5h'", "capacity = 100"));
    let (server, owner) = (Site::new().exempt().selling(&catalog), Form::new(GALA));
    let under_their_phone = |offer| Form::new(offer).with("/contact/phone", owner.phone().clone());
    (0..20).for_each(|_| drop(server.hold(&under_their_phone(GALA))));
    server.order(&owner).refused(409, "unpaid_limit");

    server.hold(&server.with_verified_phone(&owner));
    let entry = server.queue(&under_their_phone("final"));
    server.advance_to("08:00");
    assert_eq!(server.status(&entry), "held");
}

#[test]
fn one_network_cannot_hold_all_of_a_small_first_wave() {
    let server = gala_with("", "capacity = 2000\nwave = [{ size = 1900 }]");
    (0..4).for_each(|_| drop(server.hold(&Form::new(GALA).for_people(5))));
    server.order(&Form::new(GALA)).limited("unpaid_per_network");
}

#[test]
fn a_clerk_who_sells_again_is_not_shown_the_cancelled_order_as_a_sale() {
    let server = gala(10);
    let clerk = server.clerk();
    let mut form = json!({"offer": GALA, "class": "standard", "pay": "cash", "contact": {"name": "Mei"},
        "attendees": [{"name": "Mei", "document": Form::new(GALA).document()}]});
    clerk.cancel(&clerk.post("/v1/orders", &form).is(201)).is(200);
    clerk.post("/v1/orders", &form).refused(409, "order_ended");
    form["reference"] = json!("again");
    assert_eq!(clerk.post("/v1/orders", &form).is(201)["status"], "paid");
}
