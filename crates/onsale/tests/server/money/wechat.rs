//! WeChat Pay's own traps.

use super::wallet_sale::*;
use crate::harness::*;

#[test]
fn an_h5_link_lasts_five_minutes_and_then_the_buyer_gets_another() {
    let sale = WalletSale::of(1, "wechat_h5");
    let order = sale.hold(&Form::new(GALA));
    let first = sale.checkout(&order);
    assert_eq!(sale.checkout(&order)["url"], first["url"]);
    sale.advance(301);
    assert_eq!(sale.wallet.scan(&first.json), Err("expired"));

    let trade = sale.wallet.scan(&sale.checkout(&order).json).unwrap();
    let back = sale.wallet.books().trades[&trade].return_url.clone().unwrap();
    assert!(back.starts_with(&format!("{PUBLIC_URL}/pay/{}_2/", order.id())), "{back}");
    sale.wallet.books().pay(&trade).unwrap();
    sale.tell_of(&trade);
    assert!(sale.is(&order, PAID));
    sale.in_steps_of(5, "the first is closed", || {
        sale.wallet.books().trades.values().any(|trade| trade.is_closed)
    });
}

#[test]
fn a_close_that_is_answered_but_not_done_frees_no_seat() {
    let sale = WalletSale::of(1, "wechat");
    let (_, trade) = sale.in_wallet(&Form::new(GALA));
    sale.wallet.books().faults.insert("close", Fault::Idle);
    sale.advance(HOLD);
    sale.await_call("close", 2);
    sale.await_call("close", 2);
    assert_eq!(sale.counts(GALA).held, 1);

    sale.wallet.books().faults.clear();
    sale.in_steps_of(2, "the seat is free", || sale.counts(GALA).available == 1);
    assert_eq!(sale.wallet.books().pay(&trade), Err("closed"));
}

#[test]
fn a_product_that_the_merchant_lacks_fails_its_checkout_and_keeps_the_hold() {
    let sale = WalletSale::of(1, "wechat_h5");
    sale.wallet.books().faults.insert("open", Fault::Refused("NO_AUTH"));
    let order = sale.hold(&Form::new(GALA));
    assert_eq!(sale.checkout(&order)["status"], "failed");
    assert_eq!(sale.wallet.books().count("open"), 1);
    wait_until("the log has the remedy", || sale.site.log().contains("`methods`"));

    sale.wallet.books().faults.clear();
    assert_eq!(sale.checkout(&order)["status"], "open");
}

/// Gives a cancelled order, whose refund WeChat Pay has ended with `status` and told of.
fn refund_ending_in(status: &'static str) -> (WalletSale, Reply) {
    let sale = WalletSale::of(1, "wechat");
    let (order, _) = sale.bought(&Form::new(GALA));
    sale.cancel(&order).is(200);
    wait_until("it is accepted", || sale.refresh(&order)["refunds"][0]["status"] == "sent");
    assert!(sale.is(&order, ["cancelled", "100.00", "0.00"]));
    sale.tell_of(&sale.end_refunds(status)[0]);
    (sale, order)
}

#[test]
fn a_refund_that_wechat_closes_is_sent_again_under_a_new_id() {
    let (sale, order) = refund_ending_in("CLOSED");
    sale.refunds_until(&order, ["cancelled", "100.00", "100.00"]);
    assert_eq!(sale.refunds(), [(10_000, "CLOSED"), (10_000, "SUCCESS")]);
    sale.passes_audit();
}

#[test]
fn an_abnormal_refund_keeps_its_id_goes_to_staff_and_can_still_arrive() {
    let (sale, order) = refund_ending_in("ABNORMAL");
    sale.in_steps_of(2 * HOUR, "staff have it", || {
        sale.refresh(&order)["refunds"][0]["status"] == "failed"
    });
    assert_eq!(sale.wallet.books().count("refund"), 1);

    let id = text(&sale.refresh(&order)["refunds"][0]["refund"]).to_owned();
    sale.wallet.books().refunds.get_mut(&id).unwrap().status = "SUCCESS";
    sale.tell_of(&id);
    assert!(sale.is(&order, ["cancelled", "100.00", "100.00"]));
}
