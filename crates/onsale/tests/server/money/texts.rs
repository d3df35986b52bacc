//! Messages by SMS, and the caps that they share with one-time codes.

use onsale_testbed::Smtp;
use serde_json::{Value, json};

use super::delivering::*;
use crate::harness::*;

fn sms(gateway: &Mock, more: &str) -> String {
    format!("[sms]\nurl = '{}'\nuse_in_test_mode = true\n{more}\n", gateway.url)
}

fn selling(gateway: &Mock, more: &str) -> Server {
    let exempt = "[limits]\nexempt_networks = ['127.0.0.0/8']";
    Site::new().with_config(&(sms(gateway, more) + exempt)).selling_gala(99)
}

/// Once nothing more is on its way.
fn sent(server: &Server, gateway: &Mock, field: &str) -> Vec<Value> {
    server.await_delivery("sms");
    gateway.calls().iter().map(|call| call.body[field].clone()).collect()
}

#[test]
fn a_text_is_in_the_buyers_language_and_comes_with_its_parts() {
    let gateway = Mock::answering(200, "");
    let site = Site::new().with_config(&sms(&gateway, ""));
    site.write_feed(STOP_TIMES);
    let server = site.selling(&format!("{HEADER}{RAIL}capacity = 5"));
    let ride = || Form::ride(&run("K3"), "A", "D").with("/contact/phone", "138 0013 8000");
    let order = server.hold(&ride());
    let (id, pay_by) = (order.id(), text(&order["pay_by"])[..16].replace('T', " "));
    let trip = "K3 Anyang - Dezhou 2030-03-02 07:30";
    let held = format!(
        "[测试] 已为您留票：{trip}，订单{id}。请在{pay_by}前支付155.00 CNY，逾期不再保留。"
    );
    assert_eq!(sent(&server, &gateway, "text"), [held.as_str()]);
    let parts = json!({"to": "+8613800138000", "id": server.events("")[0]["id"], "kind": "held",
        "language": "zh", "text": held, "order": id, "offer": trip, "amount": "155.00 CNY",
        "deadline": pay_by});
    assert_eq!(gateway.calls()[0].body, parts);

    server.hold(&ride().with("/language", "fr"));
    assert_mentions(text(&sent(&server, &gateway, "text")[1]), &["Your tickets are held: K3"]);
}

#[test]
fn texts_go_to_those_who_get_no_mail_and_only_to_the_countries_listed() {
    let smtp = Smtp::running("none");
    let (home, hong_kong) = ("+8613800138000", "+85291234567");
    for (more, phones) in [
        ("", &[][..]),
        ("calling_codes = [86, 852]", &[hong_kong]),
        ("messages = 'always'", &[home]),
    ] {
        let gateway = Mock::answering(200, "");
        let server =
            Site::new().with_config(&(mailing(&smtp) + &sms(&gateway, more))).selling_gala(2);
        server.hold(&mailed_to("li@example.org").with("/contact/phone", home));
        server.hold(&Form::new(GALA).with("/contact/phone", hong_kong));
        assert_eq!(sent(&server, &gateway, "to"), phones);
    }
    let server = selling(&Mock::stalling(), "messages = 'never'");
    assert_mentions(&server.run(&["webhook", "list"]).succeeds(), &["Nothing is sent"]);
}

#[test]
fn one_phone_gets_four_texts_a_day_about_unpaid_orders() {
    let gateway = Mock::answering(200, "");
    let server = selling(&gateway, "");
    for spelling in ["13800138000", "+86 138 0013 8000", "0086 13800138000"].repeat(4) {
        server.hold(&Form::new(GALA).with("/contact/phone", spelling));
    }
    server.advance(420);
    assert_eq!(sent(&server, &gateway, "to"), ["+8613800138000"; 4]);
    assert_eq!(server.deliveries("sms", "over_budget"), 20);
}

#[test]
fn unpaid_orders_leave_texts_to_paid_ones_and_all_leave_half_of_the_day_to_codes() {
    let gateway = Mock::answering(200, "");
    let server = selling(&gateway, "per_day = 12");
    let orders = [(); 8].map(|()| server.hold(&Form::new(GALA)));
    assert_eq!(sent(&server, &gateway, "kind"), ["held"; 3]);
    assert_mentions(&server.await_delivery_alert(), &["sms drops messages", "`per_day`"]);
    orders.iter().for_each(|order| drop(server.pay(order)));
    wait_until("the share is used up", || server.destination("sms")["state"] == "failing");
    wait_until("three purchases are told", || gateway.calls().len() == 6);

    (0..6).for_each(|_| drop(server.send_code(Form::new(GALA).phone()).is(200)));
    server.send_code(Form::new(GALA).phone()).refused(429, "rate_limited");

    wait_until("the other purchases are told later", || {
        server.advance(HOUR);
        gateway.calls().iter().filter(|call| call.body["kind"] == "paid").count() == 8
    });
}

#[test]
fn a_gateway_that_fails_uses_up_no_budget_and_one_that_refuses_a_number_is_not_asked_again() {
    let gateway = Mock::answering(503, "");
    let server = selling(&gateway, "");
    server.buy(&Form::new(GALA));
    server.hold(&Form::new(GALA));
    wait_until("it has been tried often", || {
        server.advance(1);
        gateway.calls().len() > 11
    });
    gateway.answer(200, "");
    server.advance(60);
    server.await_delivery("sms");
    assert_eq!(server.deliveries("sms", "sent"), 2);

    gateway.answer(422, "");
    server.hold(&Form::new(GALA));
    server.await_delivery("sms");
    assert_eq!(server.deliveries("sms", "bad_recipient"), 1);
}
