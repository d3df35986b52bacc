//! Forms that are stored while a sale is paused.

use crate::harness::*;

fn paused(capacity: u32) -> Server {
    let server = gala(capacity);
    server.run(&["pause", GALA]).succeeds();
    server
}

fn resume(server: &Server) {
    server.run(&["resume", GALA]).succeeds();
}

#[test]
fn a_paused_sale_stores_forms_and_decides_them_in_order_before_any_newcomer() {
    let server = paused(2);
    assert_eq!(server.offer(GALA)["paused"], true);
    let orders = [(); 3].map(|()| server.queue(&Form::new(GALA)));
    assert_eq!(orders.each_ref().map(|order| order["place"].clone()), [1, 2, 3]);
    assert!(orders[0]["pay_by"].is_null());
    server.try_confirm(&orders[0]).refused(409, "not_payable");
    assert_eq!(server.counts(GALA), Counts { available: 2, held: 0, sold: 0 });

    resume(&server);
    assert_ne!(server.order(&Form::new(GALA)).status, 201);
    assert_eq!(server.decided(&orders[2]).ending(), ["refused", "sold_out"]);
    assert_eq!(server.status(&orders[1]), "held");
    assert_eq!(server.pay(&orders[0])["status"], "paid");
    server.passes_audit();
}

#[test]
fn clerks_go_before_institutions_and_those_before_the_public() {
    let server = paused(2);
    let callers = [(*server).clone(), server.institution("school"), server.clerk()];
    let orders = callers.map(|caller| caller.queue(&Form::new(GALA)));
    assert_eq!(orders.each_ref().map(|order| server.refresh(order)["place"].clone()), [3, 2, 1]);
    resume(&server);
    let decided = orders.map(|order| server.decided(&order)["status"].clone());
    assert_eq!(decided, ["refused", "held", "held"]);
}

#[test]
fn the_queue_and_the_pause_survive_being_killed() {
    let (server, forms) = (paused(1), [Form::new(GALA), Form::new(GALA)]);
    let [first, second] = forms.each_ref().map(|form| server.queue(form));
    let server = server.crash_and_restart();
    assert_eq!(server.look_up(forms[1].id()).is(200)["place"], 2);
    assert_eq!(server.queue(&forms[0]).id(), first.id());
    assert_eq!(server.queue(&Form::new(GALA))["place"], 3);

    resume(&server);
    let server = server.crash_and_restart();
    assert_eq!(server.decided(&first)["tickets"][0]["name"], "Li Wei");
    assert_eq!(server.order(&forms[0]).is(200)["status"], "held");
    server.decided(&second);
    assert_eq!(server.order(&forms[1]).is(200).ending(), ["refused", "sold_out"]);
    server.passes_audit();
}

#[test]
fn a_stored_form_lapses_after_an_hour_and_uses_up_nothing() {
    let (server, form) = (paused(5), Form::new(GALA));
    let order = server.queue(&form);
    server.order(&form.again()).refused(409, "person_limit");
    server.advance(HOUR / 2);
    let later = server.queue(&Form::new(GALA));
    assert_eq!(server.status(&order), "queued");

    server.advance(HOUR / 2 + 1);
    let lapsed = server.refresh(&order);
    assert_eq!(lapsed.ending(), ["refused", "form_expired"]);
    assert!(!lapsed.body.contains("Li Wei"));
    assert_eq!(server.refresh(&later)["place"], 1);
    resume(&server);
    assert_eq!(server.decided(&later)["status"], "held");
    server.hold(&form.again());
    server.passes_audit();
}

#[test]
fn those_behind_move_up_when_someone_leaves() {
    let server = paused(1);
    let [first, second] = [(); 2].map(|()| server.queue(&Form::new(GALA)));
    assert_eq!(server.cancel(&first).is(200)["status"], "cancelled");
    assert_eq!(server.refresh(&second)["place"], 1);
    resume(&server);
    assert_eq!(server.decided(&second)["status"], "held");
}

#[test]
fn a_poller_is_told_when_to_ask_again_until_nothing_can_change() {
    let server = paused(1);
    let order = server.queue(&Form::new(GALA));
    for reply in [&order, &server.refresh(&order)] {
        let pause_ms = reply["retry_after_ms"].as_u64().unwrap();
        assert!(pause_ms >= 500 && u64::from(reply.retry_seconds()) == pause_ms.div_ceil(1000));
    }
    resume(&server);
    assert!(server.decided(&order).retry_seconds() > 0);
    assert!(!server.pay(&order).headers.contains_key("retry-after"));
}

#[test]
fn during_a_pause_holders_pay_and_faulty_forms_are_refused_at_once() {
    let server = gala(5);
    let order = server.hold(&Form::new(GALA));
    server.run(&["pause", GALA]).succeeds();
    assert_eq!(server.pay(&order)["status"], "paid");
    server.order(&Form::new(GALA).with("/class", "balcony")).refused(422, "invalid_form");
    server.run(&["pause", "nothing"]).fails(&["no such offer"]);
}

#[test]
fn a_stored_form_keeps_its_price() {
    let server = paused(5);
    let order = server.queue(&Form::new(GALA));
    server.apply(&gala_catalog("", "capacity = 5").replace("100.00", "900.00")).succeeds();
    resume(&server);
    assert_eq!(server.decided(&order)["total"], "100.00");
    assert_eq!(server.hold(&Form::new(GALA))["total"], "900.00");
}

#[test]
fn a_full_queue_answers_503_until_there_is_room() {
    let server = Site::new().with_limits("queued_forms = 1").selling_gala(5);
    server.run(&["pause", GALA]).succeeds();
    let (first, second) = (Form::new(GALA), Form::new(GALA));
    let order = server.queue(&first);
    server.order(&second).refused(503, "overloaded");
    server.queue(&first);
    server.cancel(&order).is(200);
    server.queue(&second);
}

#[test]
fn pausing_a_timetable_pauses_each_of_its_runs() {
    let server = railway("rows = 1\nlayout = 'AB'");
    server.run(&["pause", "rail"]).succeeds();
    let order = server.queue(&Form::ride(&run("G1"), "A", "C"));
    assert_mentions(&server.run(&["resume", &run("G1")]).succeeds(), &["still paused"]);
    server.run(&["resume", "rail"]).succeeds();
    assert_eq!(server.decided(&order).seats(), ["01-1A"]);
    server.passes_audit();
}
