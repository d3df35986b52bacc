//! Identities that are verified beforehand, and documents that someone else has borrowed.

use reqwest::Method;
use serde_json::json;

use super::draw::DRAW;
use crate::harness::*;

const OWNER: Option<&str> = Some("test-owner");

fn borrowed(offer: &str) -> Form {
    Form::new(offer).for_mei().with("/secret", "the-touts-secret")
}

fn displace(client: &Client, verified: &Reply) -> Reply {
    client.post("/v1/identities/displace", &json!({"identity_token": verified["identity_token"]}))
}

#[test]
fn each_attendee_needs_a_token_for_their_own_name_and_document() {
    let (server, mei) =
        (gala_with("verify = ['identity']", "capacity = 9"), Form::new(GALA).for_mei());
    server.order(&mei).refused(403, "identity_unverified");
    server
        .verify_identity(&mei.carrying("passport", "FAKE12345"), None)
        .refused(403, "identity_mismatch");
    let token = server.verify_identity(&mei, None).is(200)["identity_token"].clone();
    let verified = |form: Form| form.with("/attendees/0/identity_token", token.clone());
    for form in [
        mei.with("/attendees/0/name", "Tom"),
        mei.carrying("passport", "TOM12345"),
        mei.for_people(2).for_mei(),
    ] {
        server.order(&verified(form)).refused(403, "identity_unverified");
    }
    server.hold(&verified(mei));
}

#[test]
fn a_live_server_asks_the_hook_and_takes_no_failure_for_a_verdict() {
    let (hook, mei) = (Mock::answering(503, json!({})), Form::new(GALA).for_mei());
    let site = Site::new().live().with_config(&format!("[identity]\nurl = '{}'", hook.url));
    let server = site.selling(&free_gala_catalog("verify = ['identity']"));
    assert_eq!(server.verify_identity(&mei, None).status / 100, 5);
    hook.answer(200, json!({"result": "match"}));
    let verified = server.verify_identity(&mei, OWNER).is(200);
    assert_eq!(verified["owner"], false);
    assert_eq!(hook.calls()[1].body["evidence"], "test-owner");
    server.hold(&mei.with("/attendees/0/identity_token", verified["identity_token"].clone()));
}

#[test]
fn an_owner_displaces_a_touts_hold_and_its_payment_comes_too_late() {
    let (server, mei) = (gala(9), Form::new(GALA).for_mei());
    let (tout, held) = (server.with_secret("the-touts-secret"), server.hold(&borrowed(GALA)));
    let payment = tout.confirm(&held);
    server.order(&mei).refused(409, "person_limit");
    displace(&server, &server.verify_identity(&mei, None)).refused(403, "not_owner");
    let by_number = json!({"document": mei.document()});
    server.post("/v1/identities/displace", &by_number).refused(401, "unauthorized");

    let owner = server.verify_identity(&mei, OWNER).is(200);
    assert_eq!(displace(&server, &owner).is(200)["displaced"], 1);
    server.succeed(&payment);
    let lost = tout.refresh(&held);
    assert_eq!((lost.ending(), text(&lost["refunded"])), (["cancelled", "displaced"], "100.00"));

    let own = server.hold(&mei);
    assert_eq!(displace(&server, &owner).is(200)["displaced"], 0);
    assert_eq!(server.pay(&own)["status"], "paid");
    server.passes_audit();
}

#[test]
fn staff_clear_a_documents_entries_and_holds_but_no_paid_order() {
    let events = [(GALA, DRAW), ("fair", ""), ("play", "")];
    let events = events.map(|(id, terms)| event(id, terms, "capacity = 9")).concat();
    let server = Site::new().selling(&format!("{HEADER}{events}"));
    let tout = server.with_secret("the-touts-secret");
    let (entry, held, paid) =
        (tout.queue(&borrowed(GALA)), tout.hold(&borrowed("fair")), tout.buy(&borrowed("play")));

    let displace =
        |more: &[&str]| server.run(&[&["displace", "passport", "mei12345"], more].concat());
    assert_mentions(&displace(&["--offer", GALA]).succeeds(), &["ended: 1."]);
    assert_eq!(tout.refresh(&entry).ending(), ["refused", "displaced"]);
    assert_eq!(tout.status(&held), "held");
    displace(&[]).succeeds();
    assert_eq!([tout.status(&held), tout.status(&paid)], ["cancelled", "paid"]);

    let own = server.queue(&Form::new(GALA).for_mei());
    server.advance_to("08:00");
    assert_eq!(server.get("/v1/draws/gala/record")["entries"], json!([own["draw"]["entry"]]));
    server.passes_audit();
}

#[test]
fn a_buyer_cannot_change_a_tickets_name() {
    let (server, form) = (gala(9), Form::new(GALA).for_mei());
    let order = server.hold(&form);
    let renamed = form.with("/attendees/0/name", "Tom");
    server.order(&renamed).refused(409, "form_reused");
    let path = format!("/v1/orders/{}", order.id());
    for method in [Method::PUT, Method::PATCH, Method::POST] {
        server.send(method, &path, renamed.0.to_string()).refused(405, "wrong_method");
    }
    let confirmation = json!({"method": "test", "attendees": renamed.0["attendees"]});
    server.post(&format!("{path}/confirm"), &confirmation).refused(422, "invalid_form");
    assert_eq!(server.pay(&order)["tickets"][0]["name"], "Mei");
}
