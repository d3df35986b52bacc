//! The ledger's entries, their export, and the audit's sums.

use serde_json::json;

use super::accounting::*;
use super::refunding::settle;
use crate::harness::*;

#[test]
fn a_sale_and_a_refund_are_booked_with_their_fees_and_tax() {
    let server = gala_with(TAXED, "capacity = 5");
    let order = server.hold(&Form::new(GALA).for_people(2));
    assert!(server.exported(&["ledger"]).is_empty());
    server.pay(&order);
    assert_eq!(
        server.balances("CNY"),
        [
            "booking_fees -377",
            "fee_tax -23",
            "provider 20400",
            "ticket_tax -1652",
            "tickets -18348"
        ]
    );

    server.hand_in(&order, 0);
    assert_eq!(
        server.balances("CNY"),
        [
            "booking_fees -377",
            "fee_tax -80",
            "provider 11400",
            "refund_fees -943",
            "ticket_tax -826",
            "tickets -9174"
        ]
    );
    assert_eq!(
        shown(&server.exported(&["ledger"]), &["debit", "credit", "amount"])[4..],
        [
            "tickets refunds_owed 91.74",
            "ticket_tax refunds_owed 8.26",
            "refunds_owed refund_fees 9.43",
            "refunds_owed fee_tax 0.57",
            "refunds_owed provider 90.00"
        ]
    );
    let sums =
        "CNY: received 204.00 = tickets 100.00 + fees 14.00 + refunds 90.00 + refunds owed 0.00";
    assert_mentions(&server.site.audit().succeeds(), &[sums]);

    let trade_id = server.receipts(&order)["receipts"][0]["trade_id"].clone();
    for entry in server.exported(&["ledger"]) {
        let is_providers = entry["debit"] == "provider" || entry["credit"] == "provider";
        let expected = if is_providers { ["test", text(&trade_id), "1"] } else { [""; 3] };
        assert_eq!(["provider", "trade_id", "receipt"].map(|column| &*entry[column]), expected);
    }
}

#[test]
fn currencies_with_no_two_and_three_decimals_are_kept_apart_and_exact() {
    let server = Site::new().start();
    let terms = "tax = '10%'\nrefund_fees = { steps = [{ fee = '10%' }] }";
    for (currency, price) in [("JPY", "1000"), ("EUR", "10.05"), ("KWD", "10.005")] {
        let catalog = format!("{HEADER}{}", event(currency, terms, "capacity = 5"));
        server.apply(&catalog.replace("CNY", currency).replace("100.00", price)).succeeds();
        server.hand_in(&server.buy(&Form::new(currency).for_people(2)), 1);
    }
    assert_eq!(
        server.balances("JPY"),
        ["provider 1100", "refund_fees -100", "ticket_tax -91", "tickets -909"]
    );
    assert_eq!(
        server.balances("EUR"),
        ["provider 1106", "refund_fees -101", "ticket_tax -91", "tickets -914"]
    );
    assert_eq!(
        server.balances("KWD"),
        ["provider 11005", "refund_fees -1000", "ticket_tax -910", "tickets -9095"]
    );
    assert_mentions(
        &server.site.audit().succeeds(),
        &[
            "JPY: received 2000 = tickets 1000 + fees 100 + refunds 900 + refunds owed 0\n",
            "EUR: received 20.10 = tickets 10.05 + fees 1.01 + refunds 9.04 + refunds owed 0.00\n",
            "KWD: received 20.010 = tickets 10.005 + fees 1.000 + refunds 9.005 + refunds owed 0.000\n",
        ],
    );
}

#[test]
fn cash_is_owed_until_it_has_crossed_the_counter() {
    let server = gala(5);
    let clerk = server.clerk();
    let form = Form::new(GALA).with("/pay", "cash").dated(server.now());
    let order = clerk.post("/v1/orders", &form).is(201);
    server.cancel(&order).is(200);
    assert_eq!(server.balances("CNY"), ["provider 10000", "refunds_owed -10000"]);
    let audit = server.staff().post("/v1/audit", &json!({})).is(200);
    let sums = json!([{"currency": "CNY", "received": "100.00", "tickets": "0.00", "fees": "0.00",
        "refunds": "0.00", "refunds_owed": "100.00", "prepaid": "0.00", "receivable": "0.00"}]);
    assert_eq!(audit["sellers"][0]["money"], sums);

    settle(&clerk, &server.refresh(&order)["refunds"][0]["refund"], "paid_by_hand").is(200);
    assert_eq!(server.balances("CNY"), [""; 0]);
    let moved = shown(&server.exported(&["payments"]), &["provider", "type", "amount"]);
    assert_eq!(moved, ["cash payment 100.00", "cash refund 100.00"]);

    server.site.tamper("UPDATE ledger SET provider = 'bank' WHERE provider = 'cash'");
    server.site.audit().fails(&["table `ledger` disagrees"]);
}

#[test]
fn exports_count_days_by_the_local_calendar_and_keep_orders_that_have_retired() {
    let server = gala(5);
    let early = server.buy(&Form::new(GALA));
    server.advance_to("23:50");
    let late = server.hold(&Form::new(GALA));
    server.advance(5 * 60);
    server.pay(&late);
    server.advance(10 * 60);
    server.cancel(&early).is(200);
    server.advance(14 * DAY);
    assert_eq!(server.metric("onsale_orders_in_memory"), 0);

    let on = |table, day| server.exported(&[table, "--from", day, "--to", day]);
    assert_eq!(shown(&on("ledger", "2030-03-01"), &["order"]), [early.id(), late.id()]);
    assert_eq!(
        shown(&on("ledger", "2030-03-02"), &["debit", "credit"]),
        ["tickets refunds_owed", "refunds_owed provider"]
    );
    assert_eq!(
        shown(&on("payments", "2030-03-02"), &["order", "type"]),
        [format!("{} refund", early.id())]
    );
    assert!(server.exported(&["ledger", "--to", "2030-02-28"]).is_empty());
    assert_eq!(server.receipts(&late)["receipts"][0]["number"], 2);

    server.run(&["export", "ledger", "--from", "1/3/2030"]).fails(&["from", "like 2030-03-01"]);
    server
        .run(&["export", "ledger", "--from", "2030-03-02", "--to", "2030-03-01"])
        .fails(&["before"]);
}

#[test]
fn a_currency_can_change_only_until_a_ticket_is_out() {
    let (server, catalog) = (gala(5), gala_catalog("", "capacity = 5"));
    server.apply(&catalog.replace("CNY", "USD")).succeeds();
    server.hold(&Form::new(GALA));
    server.apply(&catalog).fails(&["its currency would change"]);
}
