//! Notices that are lost, repeated or out of order, and money that is not what was asked for.

use serde_json::json;

use super::card_sale::*;
use crate::harness::*;

const PAID: [&str; 3] = ["paid", "100.00", "0.00"];

#[test]
fn money_taken_while_the_server_is_down_buys_the_ticket_whether_or_not_its_notice_is_resent() {
    let sale = Sale::of(2);
    let (told, untold) = (sale.at_checkout(), sale.at_checkout());
    let mut event = None;
    let sale = sale.crash(|stripe| {
        event = stripe.pay(&told.link);
        stripe.pay(&untold.link).unwrap();
    });
    sale.notify(&event.unwrap());
    assert_eq!(sale.refresh(&told.order).standing(), PAID);
    sale.advance(30);
    sale.comes_to(&untold.order, PAID);
    assert!(sale.stripe.requests("/expire").is_empty());
    sale.passes_audit();
}

#[test]
fn one_payment_under_two_event_ids_counts_once() {
    let sale = Sale::of(5);
    let Buyer { order, link } = sale.at_checkout();
    let event = sale.stripe.pay(&link).unwrap();
    at_once(4, |_| sale.notify(&sale.stripe.repeat(&event)));
    let first = sale.refresh(&order);
    sale.notify(&event);
    assert_eq!((first.standing(), &first.json), (PAID, &sale.refresh(&order).json));
    assert_eq!(sale.counts(GALA), Counts { available: 4, held: 0, sold: 1 });
    // Messages and webhooks are sent from these.
    let feed = sale.staff().get("/v1/events").is(200);
    assert_eq!(feed.list("events").iter().filter(|event| event["type"] == "order.paid").count(), 1);
    let ledger = sale.staff().get("/v1/export/ledger").is(200).body;
    assert_eq!(ledger.lines().filter(|entry| entry.contains(",stripe,")).count(), 1, "{ledger}");
    sale.passes_audit();
}

#[test]
fn a_first_attempts_failure_that_is_delivered_last_leaves_the_order_paid() {
    let sale = Sale::of(1);
    let Buyer { order, link } = sale.at_checkout();
    let (first, failure) = (sale.agree_to("stripe", &order), sale.stripe.expire(&link));
    sale.advance(30);
    wait_until("a poll finds it closed", || sale.visit(&first)["status"] == "closed");
    sale.pay_at(&sale.card_link(&order));
    sale.notify(&failure);
    sale.advance(HOUR);
    assert_eq!(sale.refresh(&order).standing(), PAID);
}

#[test]
fn of_two_payments_through_two_providers_the_second_goes_back() {
    let sale = Sale::of(1);
    let Buyer { order, link } = sale.at_checkout();
    let event = sale.stripe.pay(&link).unwrap();
    let taken = json!({"reference": "till-7", "amount": "100.00", "currency": "CNY"});
    assert_eq!(sale.report_as_shop(&order, "/paid", taken).is(200)["status"], "paid");
    sale.notify(&event);
    let order = sale.comes_to(&order, ["paid", "200.00", "100.00"]);
    assert_eq!(order["flags"], json!(["second_payment"]));
    assert_eq!(sale.refunds_at_stripe(), ["10000 cny succeeded"]);
    sale.passes_audit();
}

#[test]
fn a_cancelled_payment_can_be_tried_again_and_an_abandoned_one_frees_its_seat() {
    let sale = Sale::of(2);
    let (mei, leaver) = (sale.at_checkout(), sale.at_checkout());
    sale.notify(&sale.stripe.expire(&mei.link));
    assert_eq!(sale.status(&mei.order), "held");
    sale.pay_at(&sale.card_link(&mei.order));
    assert_eq!(sale.refresh(&mei.order).standing(), PAID);

    sale.advance(HOLD + 60);
    sale.comes_to(&leaver.order, ["expired", "0.00", "0.00"]);
    assert_eq!(sale.stripe.pay(&leaver.link), None);
    assert_eq!(sale.counts(GALA), Counts { available: 1, held: 0, sold: 1 });
}

#[test]
fn a_sum_that_is_too_small_buys_no_ticket_and_is_on_record() {
    let sale = Sale::of(1);
    let Buyer { order, link } = sale.at_checkout();
    sale.stripe.reprice(&link, 9999, "cny");
    sale.pay_at(&link);
    assert_eq!(sale.comes_to(&order, ["held", "99.99", "99.99"])["flags"], json!(["wrong_amount"]));
    assert_eq!(sale.refunds_at_stripe(), ["9999 cny succeeded"]);
    wait_until("staff are told", || sale.alert("wrong_payments").is_some());

    sale.pay_at(&sale.card_link(&order));
    assert_eq!(sale.refresh(&order).standing(), ["paid", "199.99", "99.99"]);
    sale.passes_audit();
}

#[test]
fn the_right_number_in_another_currency_buys_no_ticket_and_goes_back_in_that_currency() {
    let sale = Sale::of(1);
    let Buyer { order, link } = sale.at_checkout();
    sale.stripe.reprice(&link, 10_000, "jpy");
    sale.pay_at(&link);
    wait_until("it is back", || sale.refresh(&order)["refunds"][0]["status"] == "returned");
    let order = sale.refresh(&order);
    assert_eq!(
        (order.standing(), &order["flags"]),
        (["held", "0.00", "0.00"], &json!(["wrong_currency"]))
    );
    assert_eq!(
        ["amount", "currency"].map(|field| text(&order["refunds"][0][field])),
        ["10000", "JPY"]
    );
    assert_eq!(sale.refunds_at_stripe(), ["10000 jpy succeeded"]);
    sale.passes_audit();
}
