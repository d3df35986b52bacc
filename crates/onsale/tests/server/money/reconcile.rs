//! `onsale reconcile` against Stripe's records, and what it says of money that it cannot check.

use serde_json::{Value, json};

use super::accounting::*;
use super::card_sale::*;
use crate::harness::*;

#[test]
fn every_difference_from_stripes_records_is_listed_also_for_orders_that_have_retired() {
    let sale = Sale::of(9);
    let orders = [(); 5].map(|()| sale.bought());
    sale.cancel(&orders[0]).is(200);
    sale.comes_to(&orders[0], ["cancelled", "100.00", "100.00"]);
    sale.advance(14 * DAY);
    assert_eq!(sale.metric("onsale_orders_in_memory"), 0);
    // Stripe's days are those of UTC.
    let day = ["--from", "2030-02-28", "--to", "2030-02-28"];
    assert_mentions(&sale.reconciled(&day, true).summary, &["matched 6,"]);

    sale.stripe.change_records(|charges, refunds| {
        let copy = |of: &Value, id: &str, metadata: &Value| {
            let mut copy = of.clone();
            (copy["id"], copy["metadata"]) = (id.into(), metadata.clone());
            copy
        };
        charges[1]["amount_captured"] = 9900.into();
        charges[2]["currency"] = "hkd".into();
        charges.push(copy(&charges[3], "ch_again", &charges[3]["metadata"]));
        charges[4] = copy(&charges[4], "ch_coffee", &json!({}));
        refunds[0] = copy(&refunds[0], "re_by_staff", &json!({}));
    });
    let Verdict { differences, .. } = sale.reconciled(&day, false);
    assert_eq!(
        shown(&differences, &FOUND),
        [
            "only_in_ledger refund 100.00",
            "only_in_ledger payment 100.00",
            "other_amount payment 99.00 100.00",
            "other_currency payment 100.00 100.00",
            "twice_at_provider payment 100.00 100.00",
            "unknown_refund refund 100.00",
            "foreign_trade payment 100.00",
        ]
    );
    assert_eq!(shown(&differences, &["provider_currency", "ledger_currency"])[3], "HKD CNY");
    assert_eq!(shown(&differences, &["id"])[5..], ["re_by_staff", "ch_coffee"]);
}

#[test]
fn a_refund_that_is_confirmed_days_after_it_was_sent_is_no_difference_before_or_after() {
    let with_refund_under_way = || {
        let sale = Sale::of(9);
        let order = sale.bought();
        sale.stripe.start_refunds_as("pending");
        sale.cancel(&order).is(200);
        wait_until("it is sent", || sale.refresh(&order)["refunds"][0]["status"] == "sent");
        sale
    };
    let sale = with_refund_under_way();
    sale.stripe.settle_refund("succeeded");
    let summary = sale.reconciled(&["--from", "2030-02-28"], true).summary;
    assert_mentions(&summary, &["matched 1, refunds under way 1,"]);

    let sale = with_refund_under_way();
    sale.advance(3 * DAY);
    sale.notify(&sale.stripe.settle_refund("succeeded"));
    sale.advance(DAY);
    assert_mentions(&sale.reconciled(&[], true).summary, &["2030-03-03: matched 1,"]);
}

#[test]
fn money_that_has_no_statement_fails_the_run_unless_it_is_left_out_by_name() {
    let sale = Sale::of(9);
    sale.buy(&Form::new(GALA));
    let days = ["--from", "2030-02-28", "--to", "2030-03-01"];
    assert_mentions(
        &sale.reconciled(&days, true).summary,
        &["test, 2030-02-28 to 2030-03-01: not checked"],
    );

    let order = sale.hold(&Form::new(GALA));
    sale.report_as_shop(
        &order,
        "/paid",
        json!({"reference": "1", "amount": "100", "currency": "CNY"}),
    )
    .is(200);
    assert_mentions(
        &sale.reconciled(&days, false).summary,
        &["--provider shop --file", "not checked: test, shop"],
    );
    sale.reconciled(&[&days[..], &["--provider", "stripe"]].concat(), true);
    assert_mentions(
        &sale.reconciled(&["--provider", "stripe,alipay"], false).summary,
        &["not checked: alipay"],
    );

    sale.run(&["reconcile", "--provider", "paypal"]).fails(&["provider", "stripe, shop, bank"]);
    sale.run(&["reconcile", "--from", "2028-01-01"]).fails(&["366 days"]);
}

#[test]
fn a_sellers_own_account_is_compared_only_with_its_own_orders() {
    let [shared, own] = ["theatre", "opera"].map(Stripe::live);
    let site = with_stripe(
        Site::new(),
        &shared,
        &format!("[payments.sellers.opera.stripe]\n{}", own.config()),
    );
    let sale = Sale::on(site.selling_gala(9), shared);
    sale.apply(&format!("seller = 'opera'\n{HEADER}{}", event("aida", "", "capacity = 9")))
        .succeeds();
    own.clock.set(sale.now().as_second());
    sale.bought();
    let paid = own.pay(&sale.card_link(&sale.hold(&Form::new("aida")))).unwrap();
    assert_eq!(own.deliver(&paid, &sale.url("/v1/notices/stripe/opera")), Some(200));
    let summary = sale.reconciled(&["--from", "2030-02-28"], true).summary;
    let days = "2030-02-28 to 2030-02-28: matched 1,";
    assert_mentions(
        &summary,
        &[&format!("stripe, {days}"), &format!("stripe of seller opera, {days}")],
    );

    own.change_records(|from, _| sale.stripe.change_records(|to, _| to.append(from)));
    let Verdict { differences, .. } = sale.reconciled(&["--from", "2030-02-28"], false);
    assert_eq!(shown(&differences, &["difference"]), ["only_in_ledger", "foreign_trade"]);
}
