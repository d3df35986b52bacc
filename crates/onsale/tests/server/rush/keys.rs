//! The keys of institutions and clerks, and what each opens.

use serde_json::json;

use crate::harness::*;

#[test]
fn keys_are_issued_listed_replaced_and_revoked() {
    let server = gala(9);
    let first = server.issue_key(&["school"]);
    server.clerk();
    let order = server.with_key(&first).hold(&Form::new(GALA));
    let server = server.crash_and_restart();
    let listed = server.run(&["key", "list"]).succeeds();
    assert_mentions(&listed, &["institution\tschool", "clerk\twindow-1"]);
    assert!(!listed.contains(&first) && !server.site.log().contains(&first));
    server.with_key(&first).refresh(&order);

    let second = server.institution("school");
    server.with_key(&first).order(&Form::new(GALA)).refused(401, "unauthorized");
    second.refresh(&order);

    server.run(&["key", "revoke", "school"]).succeeds();
    second.order(&Form::new(GALA)).refused(401, "unauthorized");
    assert_ne!(second.look_up(order.id()).status, 200);
    assert_eq!(server.status(&order), "held");
    server.run(&["key", "revoke", "school"]).fails(&["no key"]);
    server.run(&["key", "issue", "a school"]).fails(&["name"]);
    server.passes_audit();
}

#[test]
fn an_institution_opens_only_its_own_orders_and_a_clerk_all_of_the_sellers() {
    let server = gala(9);
    let (school, agency, clerk) =
        (server.institution("school"), server.institution("agency"), server.clerk());
    let (own, public) = (school.hold(&Form::new(GALA)), server.hold(&Form::new(GALA)));
    for order in [&own, &public] {
        agency.look_up(order.id()).refused(404, "unknown_order");
        agency.cancel(order).refused(404, "unknown_order");
        clerk.refresh(order);
    }
    assert_eq!(school.pay(&own)["status"], "paid");
}

#[test]
fn a_key_is_not_the_administrators_token() {
    let server = gala(9);
    for holder in [server.institution("school"), server.clerk()] {
        holder.post("/v1/keys", &json!({"name": "more"})).refused(401, "unauthorized");
        holder.post("/v1/offers/gala/pause", &json!({})).refused(401, "unauthorized");
        holder.get("/v1/export/tickets").refused(401, "unauthorized");
    }
}

#[test]
fn a_key_is_worth_nothing_with_another_seller() {
    let server = gala(9);
    let clerk = server.clerk();
    let fair = event("fair", "", "capacity = 9");
    server.apply(&format!("seller = 'rival'\n{HEADER}{fair}")).succeeds();
    clerk.order(&Form::new("fair").with("/pay", "cash")).refused(403, "other_seller");
    let form = Form::new("fair");
    let order = server.hold(&form);
    for id in [order.id(), form.id()] {
        clerk.look_up(id).refused(404, "unknown_order");
    }
    server.run(&["key", "issue", "school"]).fails(&["default", "rival"]);
    server.with_key(&server.issue_key(&["school", "--seller", "rival"])).hold(&Form::new("fair"));
}

#[test]
fn a_clerk_sells_for_cash_and_hands_it_back() {
    let server = gala(9);
    let (clerk, cash) = (server.clerk(), Form::new(GALA).with("/pay", "cash"));
    server.order(&cash).refused(403, "clerks_only");
    server.institution("school").order(&cash).refused(403, "clerks_only");
    let order = clerk.hold(&cash);
    assert_eq!(order.standing(), ["paid", "100.00", "0.00"]);
    assert_eq!(clerk.order(&cash).is(200).standing(), order.standing());

    let cancelled = server.cancel(&order).is(200);
    assert_eq!(cancelled.standing(), ["cancelled", "100.00", "0.00"]);
    assert_eq!(cancelled["refund_due"], "100.00");
    assert_eq!(clerk.cancel(&order).is(200)["refund_due"], "100.00");
    let other = clerk.hold(&Form::new(GALA).with("/pay", "cash"));
    assert_eq!(clerk.cancel(&other).is(200).standing(), ["cancelled", "100.00", "100.00"]);
    server.passes_audit();
}

#[test]
fn a_buyer_pays_an_online_hold_in_cash_at_the_window_and_only_there() {
    let server = gala(9);
    let order = server.hold(&Form::new(GALA));
    let (confirm, cash) = (format!("/v1/orders/{}/confirm", order.id()), json!({"method": "cash"}));
    server.post(&confirm, &cash).refused(403, "clerks_only");
    let clerk = server.clerk();
    clerk.post(&confirm, &cash).is(200);
    clerk.post(&confirm, &cash);
    assert_eq!(server.refresh(&order).standing(), ["paid", "100.00", "0.00"]);
    server.passes_audit();
}

#[test]
fn a_key_skips_the_room_the_quiz_and_verification() {
    let terms = "door = 'room'\nverify = ['phone', 'identity']\n\
                 [[event.quiz]]\nquestion = 'Who?'\nanswer = 'Mei'";
    let server = gala_with(terms, "capacity = 9");
    assert_eq!(
        server.offer(GALA)["needs"],
        json!(["pass", "quiz", "phone_token", "identity_token"])
    );
    server.order(&Form::new(GALA)).refused(403, "pass_required");
    server.institution("school").hold(&Form::new(GALA));
    server.clerk().hold(&Form::new(GALA));
}
