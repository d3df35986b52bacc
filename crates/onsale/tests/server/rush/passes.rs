//! What a pass from the waiting room is good for.

use serde_json::{Value, json};

use super::room::room;
use crate::harness::*;

fn admitted(server: &Server) -> Form {
    let form = Form::new(GALA);
    form.with_pass(&server.join(&form))
}

#[test]
fn a_used_pass_serves_an_exact_retry_and_nothing_else() {
    let server = room(10, "per_person = 5", 100);
    server.apply(&format!("{HEADER}{}", event("fair", "door = 'room'", "capacity = 9"))).succeeds();
    let form = admitted(&server);
    let order = server.buy(&form);

    let server = server.crash_and_restart();
    server.order(&form.again()).refused(403, "pass_used");
    server.order(&form.again().for_mei()).refused(403, "pass_used");
    server.order(&form.again().with("/offer", "fair")).refused(403, "pass_invalid");
    assert_eq!(server.order(&form).is(200).id(), order.id());
    for _ in 0..2 {
        server.advance(HOUR);
        server.order(&form.again()).is(403);
        assert_eq!(server.order(&form).is(200).id(), order.id());
    }
    assert_eq!(server.counts(GALA).available, 99);
    server.passes_audit();
}

#[test]
fn forms_that_race_on_one_pass_make_one_order() {
    let server = room(10, "per_person = 50", 100);
    let form = admitted(&server);
    let mut statuses = at_once(8, |_| server.order(&form.again()).status);
    statuses.sort_unstable();
    assert_eq!(statuses, [201, 403, 403, 403, 403, 403, 403, 403]);
}

#[test]
fn a_pass_cannot_be_skipped_forged_or_handed_on_and_a_refusal_does_not_use_it() {
    let server = room(1, "", 2);
    let (form, behind) = (admitted(&server), Form::new(GALA));
    let ticket = server.join(&behind)["ticket"].clone();
    server.order(&behind).refused(403, "pass_required");
    for pass in [json!("let-me-in"), ticket, form.0["pass"].clone()] {
        server.order(&behind.with("/pass", pass)).refused(403, "pass_invalid");
    }
    server.post("/v1/rooms/gala/turn", &json!({"ticket": "mine"})).refused(403, "ticket_invalid");

    let group =
        |people| form.for_people(people).with("/attendees/1/document", form.document().clone());
    server.order(&group(3)).refused(409, "sold_out");
    server.hold(&group(2));
}

#[test]
fn a_pass_lasts_15_minutes_and_its_holder_can_join_again() {
    let server = room(10, "", 100);
    let [prompt, slow] = [(); 2].map(|()| admitted(&server));
    server.advance(13 * 60);
    server.hold(&prompt);
    server.advance(2 * 60);
    server.order(&slow).refused(403, "pass_expired");
    let turn = server.join(&slow);
    server.order(&slow).refused(403, "pass_expired");
    server.hold(&slow.with_pass(&turn));
}

#[test]
fn the_quiz_is_chained_to_the_pass() {
    let server = room(10, "[[event.quiz]]\nquestion = 'Who drums?'\nanswer = 'Mei'", 100);
    server.question(&Value::Null).refused(403, "pass_required");
    let [own, other] = [(); 2].map(|()| admitted(&server));
    let question = server.question(&own.0["pass"]).is(200);
    server.order(&own).refused(403, "quiz_required");
    server.order(&other.answering(&question, "Mei")).refused(403, "quiz_invalid");
    server.order(&own.answering(&question, "Tom")).refused(403, "quiz_wrong");
    server.hold(&own.answering(&question, "Mei"));
    server.question(&own.0["pass"]).refused(403, "pass_used");
}

#[test]
fn where_phones_are_verified_the_place_is_the_phones() {
    let server = room(10, "verify = ['phone']", 100);
    let join = |body| server.post("/v1/rooms/gala/join", &body);
    let [own, other] = [(); 2].map(|()| server.with_verified_phone(&Form::new(GALA)));
    join(json!({"document": own.document()})).refused(403, "phone_unverified");
    let turn = join(json!({"phone_token": own.0["phone_token"]})).is(200);
    server.order(&other.with_pass(&turn)).refused(403, "pass_invalid");
    server.hold(&own.for_mei().with_pass(&turn));
}

#[test]
fn a_trains_room_gives_passes_for_that_run_alone() {
    let site = Site::new();
    site.write_feed(STOP_TIMES);
    let rail = RAIL.replace("presale_days", "door = 'room'\npresale_days");
    let server = site.selling(&format!("{HEADER}{rail}capacity = 5"));
    let form = Form::ride(&run("G1"), "A", "D");
    let joining = json!({"document": form.document()});
    let form = form.with_pass(&server.post(&format!("/v1/rooms/{}/join", run("G1")), &joining));
    server.order(&form.with("/offer", run("K3"))).refused(403, "pass_invalid");
    server.hold(&form);
    server.passes_audit();
}
