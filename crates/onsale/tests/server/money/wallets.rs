//! What holds for each of the five ways to pay with Alipay and WeChat Pay.

use serde_json::json;

use super::wallet_sale::*;
use crate::harness::*;

const FLOWS: [&str; 5] = ["alipay", "alipay_mobile", "wechat", "wechat_h5", "wechat_jsapi"];
const PROVIDERS: [&str; 2] = ["alipay", "wechat"];

#[test]
fn a_notice_pays_an_order_once_and_without_one_a_poll_does() {
    for method in FLOWS {
        let sale = WalletSale::of(2, method);
        sale.wallet.books().faults.insert("query", Fault::Refused("SYSTEM_ERROR"));
        let (told, trade) = sale.bought(&Form::new(GALA));
        assert_eq!(told.standing(), PAID, "{method}");
        sale.tell_of(&trade);
        assert!(sale.is(&told, PAID));

        sale.wallet.books().faults.clear();
        let (untold, trade) = sale.in_wallet(&Form::new(GALA));
        sale.wallet.books().pay(&trade).unwrap();
        sale.in_steps_of(10, "a poll finds it", || sale.is(&untold, PAID));
        assert_eq!(sale.counts(GALA), Counts { available: 0, held: 0, sold: 2 });
        sale.passes_audit();
        sale.has_kept_its_secrets();
    }
}

/// The hold of the only seat is over, and closing fails. The provider's clock is minutes behind.
fn while_closing_fails(method: &'static str) -> (WalletSale, Reply, String) {
    let sale = WalletSale::of(1, method);
    let (order, trade) = sale.in_wallet(&Form::new(GALA));
    let pay_by = time(&sale.refresh(&order)["pay_by"]).as_second();
    let until = sale.wallet.books().trades[&trade].until;
    assert!((pay_by - 60..=pay_by).contains(&until), "{method}: {until} for {pay_by}");

    for call in ["query", "close"] {
        sale.wallet.books().faults.insert(call, Fault::Refused("SYSTEM_ERROR"));
    }
    (*sale).advance((pay_by - sale.now().as_second()).try_into().unwrap());
    wait_until("closing is tried", || sale.wallet.books().count("close") > 0);
    assert_eq!(sale.order(&Form::new(GALA)).status, 409);
    (sale, order, trade)
}

#[test]
fn a_seat_is_resold_only_once_its_trade_is_closed_at_the_provider() {
    for method in FLOWS {
        let (sale, order, trade) = while_closing_fails(method);
        sale.wallet.books().faults.clear();
        sale.in_steps_of(2, "the seat is free", || sale.counts(GALA).available == 1);
        assert_eq!(sale.wallet.books().pay(&trade), Err("closed"), "{method}");
        assert!(sale.is(&order, ["expired", "0.00", "0.00"]));
        sale.hold(&Form::new(GALA));
    }
}

#[test]
fn a_buyer_who_pays_at_the_last_moment_keeps_the_seat_without_a_notice() {
    for method in FLOWS {
        let (sale, order, trade) = while_closing_fails(method);
        sale.wallet.books().pay(&trade).unwrap();
        sale.wallet.books().faults.clear();
        sale.in_steps_of(2, "closing finds the money", || {
            assert_eq!(sale.counts(GALA).available, 0, "{method}");
            sale.is(&order, PAID)
        });
        sale.passes_audit();
        sale.has_kept_its_secrets();
    }
}

#[test]
fn a_forged_notice_and_one_for_another_merchant_or_store_buy_nothing() {
    let strangers = [("alipay", "app_id"), ("alipay", "seller_id"), ("wechat", "mchid")];
    for (method, field) in strangers {
        let sale = WalletSale::of(1, method);
        sale.wallet.books().faults.insert("query", Fault::Refused("SYSTEM_ERROR"));
        let (order, trade) = sale.in_wallet(&Form::new(GALA));
        sale.wallet.books().pay(&trade).unwrap();
        let send = |changes, key| sale.deliver(&sale.wallet.notice_with(&trade, &changes, key));

        send(json!({}), &MERCHANT_KEY).refused(400, "invalid_notice");
        let foreign = send(json!({field: "2088999"}), &PROVIDER_KEY).refused(400, "invalid_notice");
        assert_mentions(&foreign.body, &[field]);
        let other_mark = if trade.ends_with('0') { '1' } else { '0' };
        for id in [format!("{}{other_mark}", &trade[..trade.len() - 1]), "web-shop-77".into()] {
            send(json!({"out_trade_no": id}), &PROVIDER_KEY).is(200);
        }
        assert!(sale.is(&order, UNPAID));

        sale.tell_of(&trade);
        assert!(sale.is(&order, PAID));
    }
}

#[test]
fn tickets_that_are_given_back_one_by_one_are_refunded_one_by_one() {
    for method in PROVIDERS {
        let sale = WalletSale::of(3, method);
        let (order, trade) = sale.bought(&Form::new(GALA).for_people(3));
        for ticket in &order.list("tickets")[..2] {
            let path = format!("/v1/orders/{}/cancel", order.id());
            sale.post(&path, &json!({"tickets": [ticket["ticket"]]})).is(200);
        }
        sale.refunds_until(&order, ["paid", "300.00", "200.00"]);
        sale.cancel(&order).is(200);
        sale.refunds_until(&order, ["cancelled", "300.00", "300.00"]);
        assert_eq!(sale.refunds(), [(10_000, "SUCCESS"); 3]);

        // Alipay now calls the trade closed.
        sale.tell_of(&trade);
        assert!(sale.is(&order, ["cancelled", "300.00", "300.00"]));
        sale.passes_audit();
    }
}

#[test]
fn a_refund_that_fails_is_tried_again_and_paid_once() {
    let cases = [
        ("alipay", Fault::Refused("ACQ.SELLER_BALANCE_NOT_ENOUGH")),
        ("wechat", Fault::Refused("NOT_ENOUGH")),
        ("alipay", Fault::LostReply),
        ("wechat", Fault::LostReply),
    ];
    for (method, fault) in cases {
        let sale = WalletSale::of(2, method);
        let (order, _) = sale.bought(&Form::new(GALA).for_people(2));
        sale.wallet.books().faults.insert("refund", fault);
        let one = json!({"tickets": [order["tickets"][0]["ticket"]]});
        sale.post(&format!("/v1/orders/{}/cancel", order.id()), &one).is(200);
        wait_until("it fails", || sale.site.log().contains("a call to a provider has failed"));
        assert_eq!(sale.refresh(&order)["refund_due"], "100.00");

        sale.wallet.books().faults.clear();
        sale.refunds_until(&order, ["paid", "200.00", "100.00"]);
        assert_eq!(sale.refunds(), [(10_000, "SUCCESS")], "{method} {fault:?}");
        sale.passes_audit();
        sale.has_kept_its_secrets();
    }
}
