//! Moving an application to another post.

use super::*;

fn instead_of(old: &Reply, post: &str) -> Form {
    application(post).for_mei().with("/replaces", old.id())
}

#[test]
fn a_switch_gives_up_the_old_post_only_if_it_gets_the_new_one() {
    let server = examining(&Site::new(), "");
    let old = server.buy(&application("tax").for_mei());
    let rival = server.hold(&application("port"));
    server.order(&instead_of(&old, "port")).refused(409, "sold_out");
    server.cancel(&rival).is(200);
    let strangers = [
        instead_of(&old, "port").with("/secret", "another-secret"),
        instead_of(&old, "port").for_people(1),
    ];
    for form in strangers {
        server.order(&form).refused(409, "not_replaceable");
    }
    assert_invalid(server.order(&application("port").with("/replaces", "mine")), "replaces");
    assert_eq!(server.status(&old), "paid");

    let form = instead_of(&old, "port");
    let new = server.hold(&form);
    assert_eq!(new["application"]["replaces"], old.id());
    assert_eq!(server.order(&form).is(200).id(), new.id());
    wait_until("the old fee is back", || server.refresh(&old)["refunded"] == "60.00");
    assert_eq!(server.refresh(&old).ending(), ["cancelled", "switched"]);
    assert_eq!(server.pay(&new).standing(), ["paid", "80.00", "0.00"]);
    assert_eq!([tally(&server, "tax"), tally(&server, "port")], [[0, 0, 0], [1, 1, 1]]);

    server.advance(3 * DAY);
    server.order(&instead_of(&new, "tax")).refused(409, "not_on_sale");
    server.passes_audit();
}

#[test]
fn those_whose_post_is_called_off_choose_again_once_after_applications_close() {
    let server = examining(&Site::new(), &format!("{PHOTO}rechoosing_closes = '2030-03-12T06:00'"));
    let file = png(300, 420, "face");
    let send = |form: Form| {
        server.order(&form.with("/photo", upload(&server, &file).is(201)["photo"].clone()))
    };
    let old = server.pay(&send(application("tax").for_mei()).is(201));
    let late = send(application("tax")).is(201);
    server.pay(&late);
    server.advance(5 * DAY);
    upload(&server, &file).refused(409, "not_on_sale");
    server.run(&["call-off", "civil.tax", "--yes"]).succeeds();
    assert_eq!(server.refresh(&old).standing(), ["cancelled", "60.00", "60.00"]);

    send(application("port").for_mei()).refused(409, "not_on_sale");
    let new = send(instead_of(&old, "port")).is(201);
    assert_eq!(server.pay(&new)["status"], "paid");
    send(instead_of(&old, "aide")).refused(409, "not_replaceable");

    server.advance(6 * DAY);
    upload(&server, &file).refused(409, "not_on_sale");
    server.order(&instead_of(&late, "aide")).refused(409, "not_on_sale");
    server.passes_audit();
}

#[test]
fn a_second_choice_can_be_completed_after_the_review_and_payment_have_closed() {
    let server = examining(&Site::new(), &format!("{REVIEW}unreviewed = 'reject'"));
    let approve = |order: &Reply| {
        let path = format!("/v1/orders/{}/review", order.id());
        server.staff().post(&path, &json!({"verdict": "approve"})).is(200)
    };
    let old = server.pay(&approve(&server.order(&application("tax").for_mei()).is(201)));
    server.advance(10 * DAY);
    server.run(&["call-off", "civil.tax", "--yes"]).succeeds();
    let new = server.order(&instead_of(&old, "port")).is(201);
    server.advance(60);
    assert_eq!(server.status(&new), "submitted");
    assert_eq!(server.pay(&approve(&new)).standing(), ["paid", "80.00", "0.00"]);
    server.passes_audit();
}

fn judge(server: &Server, order: &Reply, verdict: Value) -> Reply {
    server.staff().post(&format!("/v1/orders/{}/review", order.id()), &verdict)
}

#[test]
fn a_second_choice_keeps_its_waiver_and_can_be_corrected_until_the_review_ends() {
    let terms = format!("{REVIEW}{PHOTO}rechoosing_closes = '2030-03-07T00:00'");
    let server = examining(&Site::new(), &terms);
    let photo = |mark| upload(&server, &png(300, 420, mark)).is(201)["photo"].clone();
    let old = server.order(&application("tax").for_mei().with("/photo", photo("a"))).is(201);
    let other = server.order(&application("aide").with("/photo", photo("b"))).is(201);
    judge(&server, &old, json!({"verdict": "approve", "waive_fee": true})).is(200);
    server.advance(5 * DAY + 3600);
    server.run(&["call-off", "civil.tax", "--yes"]).succeeds();
    let new = server.order(&instead_of(&old, "port").with("/photo", photo("c"))).is(201);

    server.advance(DAY);
    let blurred = || json!({"verdict": "return", "reason": "Blurred"});
    judge(&server, &other, blurred()).refused(409, "too_late");
    judge(&server, &new, blurred()).is(200);
    assert_eq!(correct(&server, &new, json!({"photo": photo("d")})).is(200)["status"], "submitted");
    let approved = judge(&server, &new, json!({"verdict": "approve"})).is(200);
    assert_eq!(approved.standing(), ["paid", "0.00", "0.00"]);
    server.advance(DAY);
    upload(&server, &png(300, 420, "e")).refused(409, "not_on_sale");
    server.passes_audit();
}

#[test]
fn who_loses_their_place_to_a_smaller_post_chooses_again() {
    let server = examining(&Site::new(), PHOTO);
    let photo = || upload(&server, &png(300, 420, "face")).is(201)["photo"].clone();
    let old = server.buy(&application("port").for_mei().with("/photo", photo()));
    server.advance(5 * DAY);
    server.site.write("posts.csv", POSTS.replace(",1,80", ",0,80"));
    server.site.write("smaller.toml", catalog(PHOTO));
    server.run(&["apply", "smaller.toml", "--rebook"]).succeeds();
    assert_eq!(server.refresh(&old).ending(), ["cancelled", "place_withdrawn"]);
    server.buy(&instead_of(&old, "tax").with("/photo", photo()));
    server.order(&instead_of(&old, "aide").with("/photo", photo())).refused(409, "not_replaceable");
    server.passes_audit();
}
