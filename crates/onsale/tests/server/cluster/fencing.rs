//! A writer that dies, hangs or is cut off is replaced, and can do no harm afterwards.

use super::*;

#[test]
fn a_killed_writers_orders_and_stock_are_the_next_ones() {
    let ([a, b], form) = (gala_nodes(&site(), 2), Form::new(GALA));
    let order = a.hold(&form);
    a.kill();
    b.await_writer("b");
    assert_eq!(b.order(&form).is(200).id(), order.id());
    assert_eq!(b.pay(&order)["status"], "paid");
    b.hold(&Form::new(GALA));
    b.order(&Form::new(GALA)).refused(409, "sold_out");
    b.passes_audit();
}

/// Whatever the old writer was asked, the one seat is the winner's, and it now follows.
fn only_the_winner_has_it(old: &Server, new: &Server, winner: &Reply) {
    old.await_writer("b");
    old.await_health("ok");
    assert_eq!(old.metric("onsale_writer{"), 0);
    assert_eq!(old.pay(winner)["status"], "paid");
    let holders = new.export().into_iter().filter(|row| row["status"] != "refused");
    assert_eq!(holders.map(|row| row["order"].clone()).collect::<Vec<_>>(), [winner.id()]);
    new.passes_audit();
}

#[test]
fn a_frozen_writer_that_wakes_with_forms_in_its_sockets_sells_nothing_and_follows() {
    let [a, b] = gala_nodes(&site(), 1);
    a.signal(Signal::STOP);
    let requests = [(); 5].map(|()| a.leave(&Form::new(GALA).dated(b.now())));
    b.await_writer("b");
    let winner = b.hold(&Form::new(GALA));

    a.signal(Signal::CONT);
    for status in requests.map(answer_to) {
        assert!(matches!(status, 409 | 503), "{status}");
    }
    only_the_winner_has_it(&a, &b, &winner);
}

#[test]
fn a_commit_that_arrives_after_the_takeover_is_turned_away() {
    let site = site();
    let (cut_off, relay) = relayed(&site);
    let ([a], b) = (gala_nodes(&cut_off, 1), site.node("b", &[]));
    relay.stall();
    let request = a.leave(&Form::new(GALA).dated(b.now()));
    b.await_writer("b");
    let winner = b.hold(&Form::new(GALA));

    relay.resume();
    assert!(matches!(answer_to(request), 409 | 503));
    only_the_winner_has_it(&a, &b, &winner);
}

#[test]
fn a_frozen_writer_that_wakes_does_not_show_an_order_as_it_was() {
    let [a, b] = gala_nodes(&site(), 1);
    let order = a.hold(&Form::new(GALA));
    a.signal(Signal::STOP);
    let look = format!("GET /v1/orders/{}", order.id());
    b.await_writer("b");
    b.cancel(&order).is(200);
    let request = a.begin(&look, &format!("Authorization: Bearer {SECRET}"));

    a.signal(Signal::CONT);
    let answer = Client::finish(request, "");
    assert!(answer.contains("\"cancelled\"") || answer.starts_with("HTTP/1.1 503"), "{answer}");
}

#[test]
fn forms_are_stored_while_a_writer_hangs() {
    let ([a, b], form) = (gala_nodes(&site(), 1), Form::new(GALA));
    a.signal(Signal::STOP);
    let reply = b.impatient().order(&form);
    assert!(matches!(reply.status, 201 | 202), "{}", reply.body);
    assert_eq!(b.verdict(&form)["status"], "held");
}

#[test]
fn a_frozen_transaction_that_holds_the_lease_is_ended() {
    let site = site();
    let [a, b] = gala_nodes(&site, 1);
    let mut frozen = site.database().session();
    frozen.sql(&format!("\\connect {}", site.database().url()));
    frozen.sql("BEGIN; UPDATE leases SET renewed_at = clock_timestamp()");
    a.signal(Signal::STOP);

    b.await_writer("b");
    b.hold(&Form::new(GALA));
    assert!(frozen.try_sql("COMMIT").is_err());
}

#[test]
fn a_commit_whose_connection_breaks_gets_503_and_its_resend_makes_no_second_order() {
    let (site, form) = (site(), Form::new(GALA));
    let (cut_off, relay) = relayed(&site);
    let ([a], b) = (gala_nodes(&cut_off, 5), site.node("b", &[]));
    let mut gate = Gate::on(&site, "journal");
    let request = a.leave(&form.dated(a.now()));
    gate.await_arrival();
    relay.cut();
    gate.open();
    assert_eq!(answer_to(request), 503);

    let order = a.insist(&form);
    assert_eq!(b.insist(&form).is(200).id(), order.id());
    assert_eq!(b.export().len(), 1);
    b.passes_audit();
}

#[test]
fn a_node_that_is_slow_to_load_a_seller_again_fails_its_health_check() {
    let site = site();
    let (cut_off, relay) = relayed(&site);
    let ([a], b) = (gala_nodes(&cut_off, 5), site.node("b", &[]));
    let (mut gate, mut in_the_way) = (Gate::on(&site, "journal"), site.database().session());
    in_the_way.sql("BEGIN; LOCK live_orders");
    let _request = a.leave(&Form::new(GALA).dated(a.now()));
    gate.await_arrival();
    relay.cut();
    gate.open();
    wait_until("it is unhealthy", || a.impatient().get("/healthz").status == 503);
    b.await_writer("b");
    let order = b.hold(&Form::new(GALA));

    drop(in_the_way);
    a.await_health("ok");
    assert_eq!(a.status(&order), "held");
}
