//! Alipay's own traps.

use serde_json::json;

use super::wallet_sale::*;
use crate::harness::*;

#[test]
fn a_link_that_alipay_has_not_heard_of_keeps_its_seat_until_it_is_past_paying() {
    let sale = WalletSale::of(1, "alipay");
    let order = sale.hold(&Form::new(GALA));
    let checkout = sale.checkout(&order);
    sale.advance(HOLD - 20);
    sale.in_steps_of(1, "the seat is free", || sale.counts(GALA).available == 1);

    let waited = sale.now().as_second() - time(&checkout["pay_by"]).as_second();
    assert!((10..120).contains(&waited), "{waited}");
    assert!(sale.wallet.books().count("close") > 0);
    assert_eq!(sale.wallet.scan(&checkout.json), Err("INVALID_PARAMETER"));
}

#[test]
fn the_link_of_a_cancelled_order_is_watched_and_what_it_takes_goes_back() {
    let sale = WalletSale::of(1, "alipay_mobile");
    let order = sale.hold(&Form::new(GALA));
    let checkout = sale.checkout(&order);
    sale.cancel(&order).is(200);
    sale.await_call("close", 5);

    sale.wallet.books().faults.insert("close", Fault::Refused("ACQ.SYSTEM_ERROR"));
    let trade = sale.wallet.scan(&checkout.json).unwrap();
    sale.wallet.books().pay(&trade).unwrap();
    sale.refunds_until(&order, ["cancelled", "100.00", "100.00"]);
    assert_eq!(sale.counts(GALA).available, 1);
    sale.passes_audit();
}

#[test]
fn a_finished_trade_is_paid_and_a_smaller_sum_buys_nothing() {
    let sale = WalletSale::of(2, "alipay");
    let cases = [("100.00", PAID), ("1.00", ["held", "1.00", "0.00"])];
    for (sum, standing) in cases {
        let (order, trade) = sale.in_wallet(&Form::new(GALA));
        let changes = json!({"trade_status": "TRADE_FINISHED", "total_amount": sum});
        sale.deliver(&sale.wallet.notice_with(&trade, &changes, &PROVIDER_KEY)).is(200);
        assert_eq!(sale.refresh(&order).standing(), standing);
    }
}

#[test]
fn a_live_server_refuses_a_sandbox_and_no_mistake_in_a_key_is_quoted() {
    let config =
        format!("public_url = '{PUBLIC_URL}'\n[payments.alipay]\n{}", Alipay::start().config());
    Site::new().live().with_config(&config).refuses_to_start(&["alipay", "sandbox"]);

    let key = format!("'{}'", MERCHANT_KEY.private());
    for wrong in [format!("[{key}, 1]"), format!("{{ file = {key} }}"), key.replace('A', "!")] {
        let site = Site::new().with_config(&config.replace(&key, &wrong));
        site.refuses_to_start(&["private_key"]);
        assert!(!site.read("command.err").contains(&wrong[200..230]));
    }
}
