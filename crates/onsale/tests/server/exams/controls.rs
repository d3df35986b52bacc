//! Staff's controls, given the id of a whole exam.

use super::*;

#[test]
fn an_exam_is_paused_and_suspended_with_all_its_posts() {
    let server = examining(&Site::new(), "");
    let paid = server.buy(&application("tax"));
    server.run(&["pause", "civil"]).succeeds();
    let queued = ["tax", "port"].map(|post| server.queue(&application(post)));
    server.run(&["resume", "civil"]).succeeds();
    queued.iter().for_each(|order| assert_eq!(server.decided(order)["status"], "held"));

    server.run(&["suspend", "civil"]).succeeds();
    server.order(&application("aide")).refused(409, "not_on_sale");
    assert_mentions(&server.refresh(&paid).body, &["suspended"]);
    server.run(&["reinstate", "civil"]).succeeds();
    server.order(&application("aide")).is(201);
    server.passes_audit();
}

#[test]
fn a_check_and_a_call_off_ask_for_one_post() {
    let server = examining(&Site::new(), "");
    for command in [&["check", "civil"][..], &["call-off", "civil", "--yes"]] {
        server.run(command).fails(&["name one post, like `civil.tax`"]);
    }
    server.order(&application("tax").with("/offer", "civil")).refused(404, "unknown_offer");
    server.get("/v1/offers/civil").refused(404, "unknown_offer");
}
