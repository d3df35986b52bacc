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
