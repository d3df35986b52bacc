//! Refunds to a card that do not go through at once.

use serde_json::json;

use super::card_sale::*;
use crate::harness::*;

const REFUND: &str = "POST /v1/refunds";
const BACK: [&str; 3] = ["cancelled", "100.00", "100.00"];

fn refund_status(sale: &Sale, order: &Reply) -> String {
    text(&sale.refresh(order)["refunds"][0]["status"]).to_owned()
}

/// An order that was cancelled while refunds meet `fault`. The first try has been made.
fn cancelled_under(fault: Fault) -> (Sale, Reply) {
    let sale = Sale::of(1);
    let order = sale.bought();
    sale.stripe.fail(REFUND, fault);
    assert_eq!(sale.cancel(&order).is(200)["refund_due"], "100.00");
    wait_until("it is tried", || !sale.stripe.requests(REFUND).is_empty());
    (sale, order)
}

#[test]
fn a_refund_that_keeps_failing_is_tried_six_times_and_then_waits_for_staff() {
    let (sale, order) = cancelled_under(Fault::Refuse("balance_insufficient"));
    sale.advance_until(HOUR, "it is given up", || refund_status(&sale, &order) == "failed");
    assert_eq!(sale.stripe.requests(REFUND).len(), 6);
    assert_eq!(sale.refresh(&order)["refund_due"], "100.00");
    sale.passes_audit();

    let tasks = sale.staff().get("/v1/tasks").is(200);
    let [task] = tasks.list("tasks") else { panic!("{}", tasks.body) };
    assert_eq!(task["kind"], "failed_refund");
    assert_mentions(text(&task["cause"]), &["balance_insufficient"]);
    sale.stripe.recover();
    let path = format!("/v1/tasks/{}", text(&task["task"]));
    sale.staff().post(&path, &json!({"decision": "refund"})).is(200);
    sale.advance_until(5, "it is back", || sale.refresh(&order).standing() == BACK);
    assert_eq!(sale.refunds_at_stripe(), ["10000 cny succeeded"]);
}

#[test]
fn a_500_that_stripe_replays_neither_blocks_a_refund_nor_doubles_it() {
    for is_carried_out in [false, true] {
        let (sale, order) = cancelled_under(Fault::Crash { is_carried_out });
        let start = sale.now();
        sale.stripe.recover();
        sale.advance_until(60, "it is back", || sale.refresh(&order).standing() == BACK);
        assert!(
            sale.now().as_second() - start.as_second() < DAY.into(),
            "the key has only run out"
        );
        assert_eq!(sale.refunds_at_stripe(), ["10000 cny succeeded"]);
    }
}

#[test]
fn a_refund_that_was_under_way_in_a_crash_is_made_once() {
    let (sale, order) = cancelled_under(Fault::LostAnswer);
    let sale = sale.crash(Stripe::recover);
    sale.comes_to(&order, BACK);
    assert_eq!(sale.refunds_at_stripe(), ["10000 cny succeeded"]);
}

#[test]
fn a_pending_refund_is_not_counted_as_back_and_is_asked_about() {
    let sale = Sale::of(1);
    let order = sale.bought();
    sale.stripe.start_refunds_as("pending");
    sale.cancel(&order).is(200);
    wait_until("Stripe has it", || refund_status(&sale, &order) == "sent");
    assert_eq!(sale.refresh(&order).standing(), ["cancelled", "100.00", "0.00"]);
    sale.stripe.settle_refund("succeeded");
    sale.advance_until(60, "it is back", || sale.refresh(&order).standing() == BACK);
    assert_eq!(sale.stripe.requests(REFUND).len(), 1);
}

#[test]
fn a_refund_that_bounces_after_succeeding_is_owed_again_whatever_notice_comes_last() {
    let sale = Sale::of(1);
    let order = sale.bought();
    sale.cancel(&order).is(200);
    sale.comes_to(&order, BACK);
    let [succeeded, failed] =
        ["succeeded", "failed"].map(|status| sale.stripe.settle_refund(status));
    for event in [&failed, &succeeded] {
        sale.notify(event);
        let order = sale.refresh(&order);
        assert_eq!([&order["refunded"], &order["refund_due"]], [&json!("0.00"), &json!("100.00")]);
    }
    sale.advance_until(60, "it is back", || sale.refresh(&order).standing() == BACK);
    sale.notify(&failed);
    assert_eq!(sale.refresh(&order).standing(), BACK);
    assert_eq!(sale.refunds_at_stripe(), ["10000 cny failed", "10000 cny succeeded"]);
    sale.passes_audit();
}

#[test]
fn a_refund_made_in_the_dashboard_cancels_no_ticket_and_reconciling_finds_it() {
    let sale = Sale::of(1);
    let order = sale.bought();
    let reconcile = || {
        sale.run(&[
            "reconcile",
            "--provider",
            "stripe",
            "--from",
            "2030-02-28",
            "--to",
            "2030-02-28",
        ])
    };
    sale.advance(DAY);
    assert_eq!(reconcile().succeeds().lines().count(), 1);

    sale.stripe.clock.advance(-i64::from(DAY));
    sale.notify(&sale.stripe.refund_by_hand());
    assert_eq!(sale.refresh(&order).standing(), ["paid", "100.00", "0.00"]);
    let found = reconcile();
    assert_mentions(found.printed(), &[text(&sale.stripe.refunds()[0]["id"]), "100.00"]);
    found.fails(&["differences: 1"]);
}
