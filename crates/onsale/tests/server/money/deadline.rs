//! One deadline: no seat is resold while its checkout can still be paid, but for a bounded grace.

use onsale_engine::GRACE_SECONDS;
use serde_json::json;

use super::card_sale::*;
use crate::harness::*;

const EXPIRE: &str = "/expire";
const UNPAID: [&str; 3] = ["expired", "0.00", "0.00"];

fn seconds_to_pay(sale: &Sale, order: &Reply) -> i64 {
    time(&sale.refresh(order)["pay_by"]).as_second() - sale.now().as_second()
}

/// The hold is over, and Stripe has been asked in vain to close the checkout.
fn closing_in_vain(sale: &Sale, fault: Fault) -> Buyer {
    let buyer = sale.at_checkout();
    sale.stripe.fail("", fault);
    sale.advance(seconds_to_pay(sale, &buyer.order) as u32);
    wait_until("Stripe is asked to close it", || !sale.stripe.requests(EXPIRE).is_empty());
    buyer
}

#[test]
fn the_providers_deadline_is_the_holds_and_a_very_long_hold_gets_another_checkout() {
    let sale = Sale::with("hold = '45m'", "capacity = 1");
    let Buyer { order, link } = sale.at_checkout();
    let checkout = sale.visit(&sale.agree_to("stripe", &order));
    assert_eq!(sale.stripe.session(&link)["expires_at"], time(&checkout["pay_by"]).as_second());
    let margin =
        time(&sale.refresh(&order)["pay_by"]).as_second() - time(&checkout["pay_by"]).as_second();
    assert!((0..60).contains(&margin), "{margin}");

    let sale = Sale::with("hold = '5h'", "capacity = 1");
    let Buyer { order, link } = sale.at_checkout();
    sale.advance(2 * HOUR);
    assert_eq!(sale.stripe.pay(&link), None);
    sale.pay_at(&sale.card_link(&order));
    assert_eq!(sale.status(&order), "paid");
}

#[test]
fn a_seat_is_resold_only_once_its_checkout_is_closed() {
    let sale = Sale::of(1);
    let Buyer { order, link } = closing_in_vain(&sale, Fault::Down);
    assert_eq!(sale.status(&order), "held");
    sale.order(&Form::new(GALA)).is(409);
    sale.try_confirm(&order).refused(409, "not_payable");

    sale.stripe.recover();
    sale.comes_to(&order, UNPAID);
    assert_eq!(sale.stripe.pay(&link), None);
    sale.hold(&Form::new(GALA));
}

#[test]
fn a_buyer_who_pays_as_the_hold_ends_keeps_the_seat_though_no_notice_comes() {
    let sale = Sale::of(1);
    let Buyer { order, link } = closing_in_vain(&sale, Fault::Down);
    sale.stripe.pay(&link).unwrap();
    sale.stripe.recover();
    assert_eq!(sale.comes_to(&order, ["paid", "100.00", "0.00"])["flags"], json!([]));
    sale.advance(HOUR);
    sale.order(&Form::new(GALA)).refused(409, "sold_out");
}

#[test]
fn a_silent_provider_keeps_a_seat_only_for_the_grace_and_its_late_money_goes_back() {
    let sale = Sale::of(1);
    let Buyer { order, link } = closing_in_vain(&sale, Fault::Silence);
    sale.advance(GRACE_SECONDS / 2);
    assert_eq!(sale.status(&order), "held");
    sale.advance(GRACE_SECONDS / 2);
    assert_eq!(sale.refresh(&order).standing(), UNPAID);
    let next = sale.buy(&Form::new(GALA));

    sale.stripe.recover();
    sale.pay_at(&link);
    assert_eq!(
        sale.comes_to(&order, ["expired", "100.00", "100.00"])["flags"],
        json!(["late_payment"])
    );
    assert_eq!(sale.status(&next), "paid");
    wait_until("staff are told", || sale.alert("late_payments").is_some());
    sale.passes_audit();
}

#[test]
fn money_that_is_found_after_the_grace_takes_a_place_from_the_reserve() {
    let sale = Sale::with("", "capacity = 2\nreserve = 1");
    let Buyer { order, link } = closing_in_vain(&sale, Fault::Down);
    sale.advance(GRACE_SECONDS);
    sale.buy(&Form::new(GALA));
    sale.stripe.pay(&link).unwrap();
    sale.stripe.recover();
    sale.advance_until(30, "the money is found", || sale.status(&order) == "paid");
    assert_eq!(sale.counts(GALA), Counts { available: 0, held: 0, sold: 2 });
    sale.passes_audit();
}

#[test]
fn a_hold_that_ended_while_the_server_was_down_waits_for_the_providers_word() {
    let sale = Sale::of(2);
    let (payer, leaver) = (sale.at_checkout(), sale.at_checkout());
    let Sale { server, stripe } = sale;
    let mut site = server.kill();
    stripe.pay(&payer.link).unwrap();
    site.now = Some("2030-03-01T06:20:00+08:00");
    let sale = Sale::on(site.start(), stripe);
    wait_until("both are decided", || sale.counts(GALA).held == 0);
    assert_eq!(sale.comes_to(&payer.order, ["paid", "100.00", "0.00"])["flags"], json!([]));
    assert_eq!(
        (sale.refresh(&leaver.order).standing(), sale.stripe.pay(&leaver.link)),
        (UNPAID, None)
    );
    assert_eq!(sale.alert("late_payments"), None);
}

#[test]
fn a_hold_stands_still_while_its_buyer_waits_for_a_checkout() {
    let sale = Sale::of(2);
    let (waiting, idle) = (sale.hold(&Form::new(GALA)), sale.hold(&Form::new(GALA)));
    sale.agree_to("stripe", &idle);
    sale.advance(HOLD / 2);
    sale.stripe.fail(CREATE, Fault::Throttle);
    let payment = sale.agree_to("stripe", &waiting);
    assert_eq!(sale.visit(&payment)["status"], "waiting");

    sale.advance(3 * HOLD);
    assert_eq!([sale.status(&waiting), sale.status(&idle)], ["held", "expired"]);
    let tries = sale.stripe.requests(CREATE).len();
    wait_until("it is tried at the new time", || sale.stripe.requests(CREATE).len() > tries + 1);
    sale.stripe.recover();
    let checkout = sale.wait_in_line(&payment);
    let left = seconds_to_pay(&sale, &waiting);
    assert!((HOLD / 4..=HOLD / 2).contains(&(left as u32)), "{left}");
    sale.pay_at(text(&checkout["url"]));
    assert_eq!(sale.status(&waiting), "paid");
    sale.passes_audit();
}

#[test]
fn even_a_buyer_who_waits_keeps_a_seat_for_two_more_hours_at_most() {
    let sale = Sale::of(1);
    sale.stripe.fail(CREATE, Fault::Throttle);
    let order = sale.hold(&Form::new(GALA));
    let payment = sale.agree_to("stripe", &order);
    assert_eq!(sale.visit(&payment)["status"], "waiting");
    sale.advance(HOUR);
    assert_eq!(sale.status(&order), "held");
    sale.advance(HOUR + HOLD);
    assert_eq!(sale.refresh(&order).standing(), UNPAID);
    // It has `failed` if its turn came when too little time was left.
    assert!(["closed", "failed"].contains(&text(&sale.visit(&payment)["status"])));
}

#[test]
fn a_buyer_who_comes_at_the_last_moment_is_given_time_to_pay() {
    let sale = Sale::of(1);
    let order = sale.hold(&Form::new(GALA));
    sale.advance(HOLD - 45);
    sale.card_link(&order);
    let left = seconds_to_pay(&sale, &order);
    assert!((46..=90).contains(&left), "{left}");
}

#[test]
fn a_checkout_is_closed_once_its_order_is_cancelled_or_paid_another_way() {
    let sale = Sale::of(2);
    let buyers = [sale.at_checkout(), sale.at_checkout()];
    sale.cancel(&buyers[0].order).is(200);
    sale.pay(&buyers[1].order);
    for Buyer { link, .. } in buyers {
        wait_until("it is closed", || sale.stripe.session(&link)["status"] == "expired");
    }
}
