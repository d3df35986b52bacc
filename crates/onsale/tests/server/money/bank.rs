//! Paying by debit: who may, and what each of the bank's answers does to an order.

use serde_json::json;

use super::banking::*;
use super::refunding::tasks;
use crate::harness::*;

#[test]
fn debits_are_off_unless_the_catalog_allows_them() {
    let server = gala(1);
    let order = server.hold(&Form::new(GALA));
    server.agree_to_debit(&order).refused(409, "bank_not_offered");
    assert_eq!(server.run(&["bank", "debits"]).succeeds(), "No debits wait for a batch.\n");
    server.advance(HOUR);
    assert_eq!(server.status(&order), "expired");
}

#[test]
fn only_so_many_tickets_wait_for_the_bank_of_one_person_and_of_one_offer() {
    let terms = "bank = { cut_off = '48h', per_person = 1, per_offer = 2 }";
    let events = [GALA, "opera"].map(|id| event(id, terms, "capacity = 9"));
    let server = Site::new().selling(&format!("{HEADER}{}", events.concat()));
    server.order_by_debit(&Form::new(GALA).for_mei());
    let opera = server.hold(&Form::new("opera").for_mei());
    assert_mentions(
        &server.agree_to_debit(&opera).refused(409, "bank_limit").body,
        &["one person"],
    );
    let pair = server.hold(&Form::new(GALA).for_people(2));
    assert_mentions(&server.agree_to_debit(&pair).refused(409, "bank_limit").body, &["this offer"]);

    let debits = server.send_batch("debits");
    server.agree_to_debit(&opera).refused(409, "bank_limit");
    server.bank_answers(&[(&debits[0], "paid")]);
    server.agree_to_debit(&opera).is(200);
    server.agree_to_debit(&pair).is(200);
    server.passes_audit();
}

#[test]
fn a_place_waits_for_the_bank_until_the_cut_off_and_no_longer() {
    let server = gala_by_bank(2);
    let sent = server.order_by_debit(&Form::new(GALA));
    server.send_batch("debits");
    let unsent = server.order_by_debit(&Form::new(GALA));
    assert_eq!(server.refresh(&sent)["pay_by"], "2030-03-08T19:30:00+08:00");
    server.advance(7 * DAY);
    assert_eq!(server.counts(GALA).held, 2);

    server.advance(DAY);
    assert_eq!([server.status(&sent), server.status(&unsent)], ["expired", "expired"]);
    server.staff().post("/v1/bank/batches", &json!({"kind": "debits"})).is(204);
    server.agree_to_debit(&server.hold(&Form::new(GALA))).refused(409, "bank_too_late");
    server.passes_audit();
}

#[test]
fn an_answer_settles_or_releases_each_debit_and_a_second_import_changes_nothing() {
    let server = gala_by_bank(3);
    let orders = [(); 3].map(|()| server.order_by_debit(&Form::new(GALA)));
    let debits = server.send_batch("debits");
    let answer = [(&*debits[0], "paid"), (&debits[1], "failed"), (&debits[2], "pending")];
    assert_eq!(server.import("dry_run=true", answer_file(&answer)).effects(), "1 pending, 2 new");
    assert_eq!(server.counts(GALA).held, 3);

    assert_eq!(server.bank_answers(&answer), "1 settled, 1 released, 1 pending");
    let server = server.crash_and_restart();
    assert_eq!(server.bank_answers(&answer), "2 repeated, 1 pending");
    assert_eq!(server.refresh(&orders[0]).standing(), ["paid", "100.00", "0.00"]);
    assert_eq!(server.refresh(&orders[1]).ending(), ["expired", "payment_declined"]);
    assert_eq!(server.counts(GALA), Counts { available: 1, held: 1, sold: 1 });
    let left = server.run(&["bank", "unanswered", "1"]).succeeds();
    assert_eq!(left, answer_file(&[(&debits[2], "")]));
    server.passes_audit();

    let log = server.site.log();
    assert_mentions(&log, &["POST /v1/bank/batches", "VIEW /v1/bank/batches", "/v1/bank/answers"]);
    assert!(!log.contains(ACCOUNT) && !log.contains("Li Wei"), "{log}");
}

#[test]
fn money_after_the_cut_off_gets_a_free_place_or_goes_back() {
    let server = gala_by_bank(2);
    let [first, second] = [(); 2].map(|()| server.order_by_debit(&Form::new(GALA)));
    let debits = server.send_batch("debits");
    server.advance(PAST_THE_CUT_OFF);
    let newcomer = server.buy(&Form::new(GALA));

    let effects = server.bank_answers(&[(&debits[0], "paid"), (&debits[1], "paid")]);
    assert_eq!(effects, "1 settled, 1 unwanted");
    assert_eq!([server.status(&first), server.status(&newcomer)], ["paid", "paid"]);
    let refunds = server.send_batch("refunds");
    assert_eq!(server.bank_answers(&[(&refunds[0], "paid")]), "1 refunded");
    assert_eq!(server.refresh(&second).standing(), ["expired", "100.00", "100.00"]);
    server.passes_audit();
}

#[test]
fn paying_another_way_keeps_a_debit_out_of_the_batch_or_gets_it_refunded() {
    let server = gala_by_bank(2);
    let [early, late] = [(); 2].map(|()| server.order_by_debit(&Form::new(GALA)));
    server.pay(&early);
    let [debit] = &server.send_batch("debits")[..] else { panic!("only one is still unpaid") };
    server.pay(&late);

    assert_eq!(server.bank_answers(&[(debit, "paid")]), "1 unwanted");
    assert_eq!(server.refresh(&late)["flags"], json!(["second_payment"]));
    let refunds = server.send_batch("refunds");
    server.bank_answers(&[(&refunds[0], "paid")]);
    assert_eq!(server.refresh(&late).standing(), ["paid", "200.00", "100.00"]);
    server.passes_audit();
}

#[test]
fn a_failed_debit_takes_nothing_from_a_buyer_who_has_paid() {
    let server = gala_by_bank(2);
    let (by_bank, settled) = server.buy_by_debit();
    let otherwise = server.order_by_debit(&Form::new(GALA));
    let debits = server.send_batch("debits");
    server.pay(&otherwise);

    let summary = server.import("", answer_file(&[(&debits[0], "failed"), (&settled, "failed")]));
    assert_eq!(
        summary["remarks"],
        json!([{"line": 3, "reference": settled, "effect": "overruled"}])
    );
    assert_eq!([server.status(&by_bank), server.status(&otherwise)], ["paid", "paid"]);
    server.passes_audit();
}

#[test]
fn a_return_voids_the_tickets_in_whichever_order_the_files_come() {
    for (statuses, effects) in [
        (["paid", "returned", "paid"], ["1 settled", "1 reversed", "1 overruled"]),
        (["returned", "paid", "returned"], ["1 released", "1 overruled", "1 repeated"]),
    ] {
        let server = gala_by_bank(1);
        let order = server.order_by_debit(&Form::new(GALA));
        let debit = &server.send_batch("debits")[0];
        assert_eq!(statuses.map(|status| server.bank_answers(&[(debit, status)])), effects);
        assert_eq!(server.counts(GALA), Counts { available: 1, held: 0, sold: 0 });
        assert_eq!(server.refresh(&order)["refund_due"], "0.00");
        assert_eq!(tasks(&server).len(), 0);
        server.passes_audit();
    }
}

#[test]
fn a_return_before_the_refund_has_gone_out_takes_its_place() {
    let server = gala_by_bank(1);
    let (order, debit) = server.buy_by_debit();
    assert_eq!(server.cancel(&order).is(200)["refund_due"], "100.00");
    assert_eq!(server.bank_answers(&[(&debit, "returned")]), "1 reversed");
    assert_eq!(server.run(&["bank", "refunds"]).succeeds(), "No refunds wait for a batch.\n");
    assert_eq!(server.refresh(&order).standing(), ["cancelled", "100.00", "100.00"]);
    server.passes_audit();
}

#[test]
fn a_return_after_the_refund_has_gone_out_is_a_task_for_staff() {
    let server = gala_by_bank(1);
    let (order, debit) = server.buy_by_debit();
    server.cancel(&order).is(200);
    let refund = &server.send_batch("refunds")[0];
    let effects = server.bank_answers(&[(&debit, "returned"), (refund, "paid")]);
    assert_eq!(effects, "1 reversed_for_staff, 1 refunded");
    assert_mentions(&server.site.audit().succeeds(), &["CNY: receivable 100.00"]);
    assert_eq!(tasks(&server).len(), 1);
    server.passes_audit();
}

#[test]
fn a_return_reaches_an_order_that_has_left_memory() {
    let server = gala_by_bank(1);
    let (order, debit) = server.buy_by_debit();
    server.advance(30 * DAY);
    assert_eq!(server.bank_answers(&[(&debit, "paid")]), "1 repeated");
    let returned = answer_file(&[(&debit, "returned")]);
    assert_eq!(server.import("dry_run=true", &*returned).effects(), "1 revised");
    assert_eq!(server.metric("onsale_orders_in_memory"), 0);

    assert_eq!(server.import("", returned).effects(), "1 reversed_for_staff");
    assert_eq!(server.refresh(&order).ending(), ["cancelled", "payment_returned"]);
    server.passes_audit();
}

#[test]
fn a_refund_that_the_bank_does_not_pay_or_that_comes_back_is_a_task_for_staff() {
    let server = gala_by_bank(2);
    let orders = [(); 2].map(|()| server.cancel(&server.buy_by_debit().0).is(200));
    let refunds = server.send_batch("refunds");
    let answer = [(&*refunds[0], "paid"), (&refunds[1], "failed")];
    assert_eq!(server.bank_answers(&answer), "1 refunded, 1 refund_failed");
    assert_eq!(server.bank_answers(&answer), "2 repeated");
    assert_eq!(
        server.bank_answers(&[(&refunds[0], "failed"), (&refunds[1], "paid")]),
        "2 overruled"
    );
    let owed = || orders.each_ref().map(|order| server.refresh(order)["refund_due"].clone());
    assert_eq!((owed(), tasks(&server).len()), ([json!("0.00"), json!("100.00")], 1));

    assert_eq!(server.bank_answers(&[(&refunds[0], "returned")]), "1 refund_failed");
    assert_eq!((owed(), tasks(&server).len()), ([json!("100.00"), json!("100.00")], 2));
    server.staff().post("/v1/bank/batches", &json!({"kind": "refunds"})).is(204);

    let task = format!("/v1/tasks/{}", text(&tasks(&server)[1]["task"]));
    server.staff().post(&task, &json!({"decision": "refund"})).is(200);
    let again = &server.send_batch("refunds")[0];
    assert!(!refunds.contains(again));
    assert_eq!(server.bank_answers(&answer), "1 overruled, 1 repeated");
    assert_eq!(server.bank_answers(&[(again, "paid")]), "1 refunded");
    assert_eq!(tasks(&server).len(), 1);
    server.passes_audit();
}

#[test]
fn an_order_is_paid_later_by_its_number_on_another_device_or_at_a_counter() {
    let server = gala_by_bank(2);
    let [online, counter] = [(); 2].map(|()| server.order_by_debit(&Form::new(GALA)));
    server.advance(DAY);

    let other_device = server.at("127.0.0.2");
    let found = other_device.look_up(&online.id().to_lowercase()).is(200);
    assert_eq!(other_device.pay(&found).standing(), ["paid", "100.00", "0.00"]);

    let confirm = format!("/v1/orders/{}/confirm", counter.id());
    server.clerk().post(&confirm, &json!({"method": "cash"})).is(200);
    assert_eq!(server.refresh(&counter).standing(), ["paid", "100.00", "0.00"]);
    server.staff().post("/v1/bank/batches", &json!({"kind": "debits"})).is(204);
    server.passes_audit();
}

#[test]
fn a_restored_store_takes_the_answers_to_later_batches_and_sends_nothing_twice() {
    let server = Site::embedded().selling(&gala_catalog(BANK, "capacity = 3"));
    server.cancel(&server.buy_by_debit().0).is(200);
    let orders = [(); 2].map(|()| server.order_by_debit(&Form::new(GALA)));
    server.site.run(&["backup", "--data", "store", "backup"]).succeeds();
    let (debits, refunds) = (server.send_batch("debits"), server.send_batch("refunds"));

    let site = server.stop();
    std::fs::rename(site.path("store"), site.path("old")).unwrap();
    let said = site.run(&["restore", "backup", "--data", "store"]).succeeds();
    assert_mentions(&said, &["import its answers"]);
    std::fs::copy(site.path("old/onsale.key"), site.store_file("onsale.key")).unwrap();
    let server = site.start();
    let answer = [(&*debits[0], "paid"), (&debits[1], "failed"), (&refunds[0], "paid")];
    assert_eq!(server.bank_answers(&answer), "1 settled, 1 released, 1 refunded");
    assert_eq!(orders.map(|order| server.status(&order)), ["paid", "expired"]);
    for kind in ["debits", "refunds"] {
        server.staff().post("/v1/bank/batches", &json!({"kind": kind})).is(204);
    }
    server.passes_audit();
}
