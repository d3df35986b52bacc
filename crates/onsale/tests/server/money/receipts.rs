//! Numbered receipts.

use std::collections::BTreeSet;
use std::sync::Mutex;

use rustix::process::Signal;
use serde_json::{Value, json};

use super::accounting::*;
use crate::harness::*;

const TWO_CLASSES: &str =
    "capacity = 5\n[[event.class]]\nid = 'box'\nprice = '150.00'\ncapacity = 5";

fn lines(receipt: &Value) -> Vec<String> {
    let line =
        |line: &Value| ["item", "amount", "tax_rate"].map(|field| text(&line[field])).join(" ");
    receipt["lines"].as_array().unwrap().iter().map(line).collect()
}

fn without_refunds(receipt: &Value) -> Value {
    let mut receipt = receipt.clone();
    receipt["refunds"].take();
    receipt
}

#[test]
fn a_receipt_stays_as_it_was_issued_through_a_change_refunds_and_new_prices() {
    let terms = format!("{TAXED}\ndiscounts = [{{ code = 'TEN', off = '10.00' }}]");
    let server = gala_with(&terms, TWO_CLASSES);
    let order = server.hold(&Form::new(GALA).for_people(2).with("/discount_code", "TEN"));
    assert_eq!(server.receipts(&order)["receipts"], json!([]));
    server.pay(&order);
    let first = server.receipts(&order)["receipts"][0].clone();
    assert_eq!(lines(&first), ["ticket 95.00 9", "ticket 95.00 9", "booking_fee 4.00 6"]);
    assert_eq!(
        [&first["total"], &first["method"], &first["lines"][0]["discount"]],
        ["194.00", "test", "5.00"]
    );
    assert_eq!(
        first["taxes"],
        json!([{"rate": "6", "net": "3.77", "tax": "0.23"}, {"rate": "9", "net": "174.32", "tax": "15.68"}])
    );

    server.buy(&Form::new(GALA));
    let path = format!("/v1/orders/{}/change", order.id());
    for index in [0, 1] {
        let wish =
            json!({"tickets": [order["tickets"][index]["ticket"]], "offer": GALA, "class": "box"});
        server.post(&path, &wish).is(200);
    }
    // The first change has lapsed, and only the second is paid for.
    let changed = server.pay(&order);
    let second = server.receipts(&order)["receipts"][1].clone();
    assert_eq!(lines(&second), ["ticket 145.00 9", "handed_in -95.00 9"]);
    assert_eq!(second["taxes"], json!([{"rate": "9", "net": "45.87", "tax": "4.13"}]));
    assert_eq!([&first["number"], &second["number"]], [1, 3]);

    let dearer = gala_catalog(&terms.replace("9%", "13%"), TWO_CLASSES).replace("100.00", "120.00");
    server.apply(&dearer).succeeds();
    server.hand_in(&changed, 0);
    server.cancel(&order).is(200);
    let now = server.receipts(&order);
    let issued = [first, second].map(|receipt| without_refunds(&receipt));
    assert_eq!(now.list("receipts").iter().map(without_refunds).collect::<Vec<_>>(), issued);
    let refunds = now.list("receipts").iter().flat_map(|one| one["refunds"].as_array().unwrap());
    assert_eq!(
        refunds.map(|refund| text(&refund["amount"])).collect::<Vec<_>>(),
        ["35.50", "130.50", "50.00"]
    );
    server.passes_audit();
}

#[test]
fn only_money_that_bought_tickets_has_a_receipt_and_only_its_buyer_sees_it() {
    let server = gala(5);
    let order = server.hold(&Form::new(GALA));
    let payments = [(); 2].map(|()| server.confirm(&order));
    payments.iter().for_each(|payment| server.succeed(payment));
    assert_eq!(server.receipts(&order).list("receipts").len(), 1);
    assert_eq!(server.receipts(&server.buy(&Form::new(GALA)))["receipts"][0]["number"], 2);

    let stranger = server.with_secret("a-wrong-guess");
    stranger.get(&format!("/v1/orders/{}/receipts", order.id())).refused(404, "unknown_order");
}

#[test]
fn the_printed_receipt_is_in_the_buyers_language_and_a_name_stays_text() {
    let server = gala_with(TAXED, "capacity = 5");
    let form = Form::new(GALA).with("/attendees/0/name", "<b>李</b>").with("/language", "zh-CN");
    let order = server.buy(&form);
    server.cancel(&order).is(200);
    let printer = server.with_header("accept", "text/html,*/*;q=0.8");
    let page = printer.receipts(&order);
    assert_eq!(page.headers["content-type"], "text/html; charset=utf-8");
    assert_mentions(
        &page.body,
        &["收据编号 1", "测试模式", "服务费", "103.00", "8.26", "已退回", "90.00", "李"],
    );
    assert!(!page.body.contains("<b>"));

    let english = printer.get(&format!("/v1/orders/{}/receipts?language=en", order.id())).body;
    assert_mentions(&english, &["Receipt no. 1", "Booking fee", "The gala", "2030-03-10 19:30"]);
    let unpaid = server.hold(&Form::new(GALA));
    assert_mentions(
        &printer.with_header("accept-language", "zh,en;q=0.5").receipts(&unpaid).body,
        &["没有收据"],
    );
}

#[test]
fn receipts_have_no_gaps_and_keep_their_numbers_across_kills() {
    const BUYERS: usize = 4;
    let mut server = Site::new().exempt().selling_gala(10_000);
    let told = Mutex::new(Vec::new());
    for round in 1..=3 {
        let now = server.now();
        let buy = || {
            let order =
                server.try_post("/v1/orders", &Form::new(GALA).with("/pay", "test").dated(now))?;
            server.try_post(
                &format!("/v1/test/payments/{}/succeed", order["payment"].as_str()?),
                &json!({}),
            )?;
            let receipts = server.try_get(&format!("/v1/orders/{}/receipts", order.id()))?;
            Some(format!("{} {}", order.id(), receipts["receipts"][0]["number"].as_u64()?))
        };
        at_once(BUYERS + 1, |buyer| {
            if buyer == BUYERS {
                wait_until("some have bought", || told.lock().unwrap().len() >= round * 15);
                return server.signal(Signal::KILL);
            }
            std::iter::from_fn(buy).for_each(|receipt| told.lock().unwrap().push(receipt));
        });
        server = server.crash_and_restart();
    }
    server.buy(&Form::new(GALA));

    let entries = server.exported(&["ledger"]);
    let mut numbers: Vec<usize> =
        entries.iter().map(|row| row["receipt"].parse().unwrap()).collect();
    numbers.sort_unstable();
    assert_eq!(numbers, Vec::from_iter(1..=entries.len()));
    let kept = BTreeSet::from_iter(shown(&entries, &["order", "receipt"]));
    assert!(told.into_inner().unwrap().iter().all(|receipt| kept.contains(receipt)));
    server.passes_audit();
}
