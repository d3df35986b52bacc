//! Signed receipts.

use super::*;

#[test]
fn a_receipt_is_checked_without_the_server_and_shows_any_change() {
    let server = examining(&Site::new(), REVIEW);
    let order = server.order(&application("tax").with("/attendees/0/name", "李薇")).is(201);
    let path = format!("/v1/orders/{}/proof", order.id());
    server.with_secret("somebody-else").get(&path).refused(404, "unknown_order");
    let proof = server.get(&path).is(200).body;
    server.cancel(&order).is(200);
    let server = server.crash_and_restart();
    assert_eq!(server.get(&path).is(200).body, proof);
    let key_of =
        |server: &Server| text(&server.anonymous().get("/v1/proof-key").is(200)["key"]).to_owned();
    let (key, other) = (key_of(&server), gala(1));
    other.get(&format!("/v1/orders/{}/proof", other.buy(&Form::new(GALA)).id())).is(409);
    server.passes_audit();

    let site = server.stop();
    let verify = |proof: &str, key: &str| {
        site.write("proof.json", proof);
        site.run(&["exam", "verify", "proof.json", "--key", key])
    };
    let said = verify(&proof, &key).succeeds();
    let received = text(&order["application"]["received_at"]);
    let deadline = "2030-03-04T06:00:00+08:00";
    assert_mentions(
        &said,
        &[order.id(), "李薇", "civil.tax", received, deadline, "in time", "test mode"],
    );
    verify(&proof.replace("李薇", "李伟"), &key).fails(&["signature is wrong"]);
    verify(&proof, &"ab".repeat(32)).fails(&["signature is wrong"]);
    verify(&proof, "abc").fails(&["64 hexadecimal"]);
    verify("<html>", &key).fails(&["not a signed receipt"]);
}

#[test]
fn whoever_chooses_again_after_a_cancelled_post_is_in_time_for_that() {
    let server =
        examining(&Site::new(), &format!("{REVIEW}rechoosing_closes = '2030-03-05T06:00'"));
    let form = application("port");
    let first = server.order(&form).is(201);
    server.advance(3 * DAY + HOUR);
    server.staff().post("/v1/offers/civil.port/call-off", &json!({})).is(200);
    wait_until("it is cancelled", || server.status(&first) == "cancelled");
    let second =
        server.order(&form.again().with("/offer", "civil.tax").with("/replaces", first.id()));
    let proof = server.get(&format!("/v1/orders/{}/proof", second.is(201).id())).is(200);
    assert_mentions(text(&proof["statement"]), &[r#""deadline":"2030-03-05T06:00:00+08:00""#]);
    server.passes_audit();
}
