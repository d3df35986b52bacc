//! A shop that takes the money at its own checkout, and reports it.

use serde_json::{Value, json};

use super::card_sale::*;
use crate::harness::*;

fn taken(reference: &str, amount: &str) -> Value {
    json!({"reference": reference, "amount": amount, "currency": "CNY"})
}

fn look(sale: &Sale, order: &Reply) -> Reply {
    sale.with_key(SHOP_TOKEN).get(&format!("/v1/shop/orders/{}", order.id())).is(200)
}

fn sold(sale: &Sale) -> Reply {
    let order = sale.hold(&Form::new(GALA));
    sale.report_as_shop(&order, "/paid", taken("till-1", "100.00")).is(200)
}

#[test]
fn a_shop_is_told_the_sum_and_the_deadline_and_its_report_counts_once() {
    let sale = Sale::of(1);
    let order = sale.hold(&Form::new(GALA));
    let checkout = sale.visit(&sale.agree_to("shop", &order));
    assert_eq!(checkout["url"], format!("https://shop.example/pay/{}", order.id()));
    let owed = look(&sale, &order);
    assert_eq!((text(&owed["due"]), time(&owed["pay_by"])), ("100.00", time(&order["pay_by"])));
    assert!(!owed.body.contains("Li Wei"));

    for paid in at_once(4, |_| sale.report_as_shop(&order, "/paid", taken("till-1", "100")).is(200))
    {
        assert_eq!((paid.standing(), &paid["due"]), (["paid", "100.00", "0.00"], &Value::Null));
    }
    sale.report_as_shop(&order, "/paid", taken("till-1", "10000")).refused(409, "reference_reused");
    sale.passes_audit();
}

#[test]
fn only_the_shops_token_and_a_proper_report_mark_an_order_paid() {
    let sale = Sale::of(1);
    let order = sale.hold(&Form::new(GALA));
    let path = format!("/v1/shop/orders/{}/paid", order.id());
    for caller in [sale.anonymous(), sale.with_secret(SECRET), sale.with_key(&SHOP_TOKEN[1..])] {
        caller.post(&path, &taken("till-1", "100.00")).refused(401, "unauthorized");
    }
    let long = "x".repeat(101);
    let mistakes = [
        ("reference", ""),
        ("reference", &long),
        ("amount", "0"),
        ("amount", "-100"),
        ("amount", "100.001"),
        ("currency", "yuan"),
    ];
    for (field, value) in mistakes {
        let mut report = taken("till-1", "100.00");
        report[field] = value.into();
        assert_mentions(&sale.report_as_shop(&order, "/paid", report).is(422).body, &[field]);
    }
    sale.report_as_shop(&order, "/refunded", json!({"all": true})).refused(404, "unknown_payment");
    assert_eq!(sale.refresh(&order).standing(), ["held", "0.00", "0.00"]);
}

#[test]
fn late_money_is_seated_if_there_is_room_and_is_otherwise_owed_until_the_shop_pays_it_back() {
    let sale = Sale::of(2);
    let (lucky, unlucky) = (sale.hold(&Form::new(GALA)), sale.hold(&Form::new(GALA)));
    sale.advance(HOLD);
    assert_eq!(look(&sale, &lucky)["due"], Value::Null);
    sale.buy(&Form::new(GALA));
    assert_eq!(
        sale.report_as_shop(&lucky, "/paid", taken("till-1", "100.00")).is(200)["status"],
        "paid"
    );

    let owed = sale.report_as_shop(&unlucky, "/paid", taken("till-2", "100.00")).is(200);
    assert_eq!(
        (owed.standing(), text(&owed["refund_due"])),
        (["expired", "100.00", "0.00"], "100.00")
    );
    let refund = json!({"refund": owed["refunds"][0]["refund"]});
    sale.report_as_shop(&lucky, "/refunded", refund.clone()).is(404);
    for _ in 0..2 {
        let back = sale.report_as_shop(&unlucky, "/refunded", refund.clone()).is(200);
        assert_eq!(back.standing(), ["expired", "100.00", "100.00"]);
    }
    sale.passes_audit();
}

#[test]
fn a_wrong_sum_a_wrong_currency_and_a_second_payment_are_each_owed_back() {
    let sale = Sale::of(1);
    let order = sale.hold(&Form::new(GALA));
    let in_euros = json!({"reference": "b", "amount": "100.00", "currency": "EUR"});
    let reports = [taken("a", "99.00"), in_euros, taken("c", "100.00"), taken("d", "100.00")];
    let answers = reports.map(|report| sale.report_as_shop(&order, "/paid", report).is(200));
    assert_eq!(
        answers.each_ref().map(|answer| text(&answer["status"])),
        ["held", "held", "paid", "paid"]
    );
    let line = |refund: &Value| {
        ["reason", "amount", "currency"].map(|field| text(&refund[field])).join(" ")
    };
    let owed = Vec::from_iter(answers[3].list("refunds").iter().map(line));
    assert_eq!(
        owed,
        ["wrong_amount 99.00 CNY", "wrong_currency 100.00 EUR", "second_payment 100.00 CNY"]
    );
    sale.passes_audit();
}

#[test]
fn a_refund_that_the_shop_starts_cancels_the_tickets_and_one_that_the_buyer_starts_waits_for_it() {
    let sale = Sale::of(2);
    let (by_shop, by_buyer) = (sold(&sale), sold(&sale));
    assert_eq!(sale.cancel(&by_buyer).is(200).standing(), ["cancelled", "100.00", "0.00"]);
    assert_eq!(look(&sale, &by_buyer)["refunds"][0]["status"], "owed");
    for unclear in [json!({}), json!({"refund": null}), json!({"all": false})] {
        sale.report_as_shop(&by_shop, "/refunded", unclear).refused(422, "invalid_form");
    }
    for order in [&by_shop, &by_shop, &by_buyer] {
        let back = sale.report_as_shop(order, "/refunded", json!({"all": true})).is(200);
        assert_eq!(back.standing(), ["cancelled", "100.00", "100.00"]);
    }
    assert_eq!(sale.counts(GALA).available, 2);
    sale.passes_audit();
}

#[test]
fn a_shop_cannot_settle_or_cancel_what_was_paid_by_card() {
    let sale = Sale::of(2);
    let (kept, cancelled) = (sale.bought(), sale.bought());
    sale.report_as_shop(&kept, "/paid", taken("till-1", "100.00")).is(200);
    let back = sale.report_as_shop(&kept, "/refunded", json!({"all": true})).is(200);
    assert_eq!(back.standing(), ["paid", "200.00", "100.00"]);

    sale.stripe.fail("", Fault::Down);
    let refund = json!({"refund": sale.cancel(&cancelled).is(200)["refunds"][0]["refund"]});
    sale.report_as_shop(&cancelled, "/refunded", refund).refused(404, "unknown_payment");
    assert_eq!(sale.refresh(&cancelled)["refund_due"], "100.00");
}
