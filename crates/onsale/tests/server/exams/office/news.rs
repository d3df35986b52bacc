//! Messages, receipts and the pay page for applications, the waitlist and changed journeys.

use onsale_testbed::Smtp;

use super::*;

const SHOP_TOKEN: &str = "the-shops-token-0123456789abcdef0123456789";

fn texting(gateway: &Mock) -> Site {
    Site::new().with_config(&format!(
        "language = 'en'\npublic_url = 'https://tickets.example.org'\n\
         [payments.shop]\ntoken = '{SHOP_TOKEN}'\ncheckout_url = 'https://shop.example/{{order}}'\n\
         [sms]\nurl = '{}'\nuse_in_test_mode = true\n\
         [limits]\nexempt_networks = ['127.0.0.0/8']\n",
        gateway.url
    ))
}

/// The text of the latest message of this kind about an order.
#[track_caller]
fn told(gateway: &Mock, order: &Reply, kind: &str) -> String {
    let find = || {
        let mut all = gateway.calls().into_iter().map(|call| call.body);
        all.rfind(|body| body["order"] == order.id() && body["kind"] == kind)
    };
    wait_until(&format!("{kind} is told"), || find().is_some());
    text(&find().unwrap()["text"]).to_owned()
}

fn kinds(gateway: &Mock, order: &Reply) -> Vec<Value> {
    let all = gateway.calls().into_iter().filter(|call| call.body["order"] == order.id());
    all.map(|call| call.body["kind"].clone()).collect()
}

#[test]
fn an_applicant_hears_of_each_stage() {
    let gateway = Mock::answering(200, "");
    let site = texting(&gateway);
    site.write("rooms.csv", "id,name,site,desks\nb,Room B,第一中学,1\n");
    let server = examining(&site, &format!("{REVIEW}{ROOMS}"));
    let [order, idle] = [application("tax"), application("tax").with("/language", "zh")]
        .map(|form| server.order(&form).is(201));
    assert_mentions(&told(&gateway, &order, "submitted"), &["Tax officer", "by 2030-03-08 06:00"]);
    review(&server, &idle, json!({"verdict": "return", "reason": "Blurred"})).is(200);
    assert_mentions(&told(&gateway, &idle, "returned"), &["在2030-03-06 06:00前修改"]);
    approve(&server, &order);
    assert_mentions(&told(&gateway, &order, "approved"), &["Pay 60.00 CNY by 2030-03-10 06:00"]);
    server.pay(&order);
    server.run(&["exam", "assign", "civil"]).succeeds();
    assert_mentions(&told(&gateway, &order, "desk_assigned"), &["第一中学, Room B, desk 1"]);
    assert_eq!(kinds(&gateway, &order), ["submitted", "approved", "registered", "desk_assigned"]);
    server.cancel(&order).is(200);
    told(&gateway, &order, "withdrawn");
    server.advance(6 * DAY);
    told(&gateway, &idle, "not_corrected");
    server.passes_audit();
}

#[test]
fn a_mail_gives_the_reviewers_reason() {
    let smtp = Smtp::running("none");
    let config = format!("language = 'en'\n{}use_in_test_mode = true\n", smtp.config());
    let server = examining(&Site::new().with_config(&config), REVIEW);
    let order = server.order(&application("tax").with("/contact/email", "li@example.org")).is(201);
    review(&server, &order, json!({"verdict": "reject", "reason": "Over the age limit"})).is(200);
    let rejection = || smtp.mails().into_iter().find(|mail| mail.subject().contains("rejected"));
    wait_until("the rejection is mailed", || rejection().is_some());
    assert_mentions(&rejection().unwrap().text, &["Reason: Over the age limit", "- Tax officer"]);
    server.passes_audit();
}

#[test]
fn a_prepayment_is_told_shown_and_receipted_as_what_it_bought() {
    let gateway = Mock::answering(200, "");
    let classes = "capacity = 1\n[[event.class]]\nid = 'cheap'\nprice = '70.00'\ncapacity = 1";
    let server = texting(&gateway).selling(&gala_catalog("", classes));
    let cheap = server.buy(&Form::new(GALA).with("/class", "cheap"));
    server.buy(&Form::new(GALA));
    let wish = json!({"method": "shop", "until": "2030-03-03T06:00:00+08:00",
        "options": [{"offer": GALA, "class": "cheap"}]});
    let report = |order: &Reply, what: &str, body: Value| {
        server
            .with_key(SHOP_TOKEN)
            .post(&format!("/v1/shop/orders/{}/{what}", order.id()), &body)
            .is(200)
    };
    let [(lucky, lucky_page), (unlucky, unlucky_page), (leaver, _)] = [(); 3].map(|()| {
        let order = server.order(&Form::new(GALA).with("/waitlist", wish.clone()));
        let agreed = server
            .post(&format!("/v1/orders/{}/confirm", order.id()), &json!({"method": "shop"}))
            .is(200);
        report(
            &order,
            "paid",
            json!({"reference": order.id(), "amount": "100.00", "currency": "CNY"}),
        );
        let address = text(&agreed["pay_url"]);
        let path = format!("{}?language=en", &address[address.find("/pay/").unwrap()..]);
        (order, path)
    });
    let page = |path: &str| server.get(path).is(200).body;
    assert_mentions(&page(&lucky_page), &["you are on the waitlist", "no tickets yet"]);
    assert_mentions(
        &told(&gateway, &lucky, "prepaid"),
        &["prepaid 100.00 CNY", "2030-03-03 06:00"],
    );

    server.cancel(&cheap).is(200);
    let filled = told(&gateway, &lucky, "waitlist_filled");
    assert_mentions(&filled, &["total is 70.00 CNY", "other 30.00 CNY"]);
    assert_mentions(&page(&lucky_page), &["cost less than you prepaid"]);
    report(&lucky, "refunded", json!({"refund": server.refresh(&lucky)["refunds"][0]["refund"]}));
    told(&gateway, &lucky, "refunded");
    assert_eq!(kinds(&gateway, &lucky), ["prepaid", "waitlist_filled", "refunded"]);
    let path = format!("/v1/orders/{}/receipts", lucky.id());
    let receipt = &server.get(&path).is(200)["receipts"][0];
    let sums = ["/total", "/lines/0/amount", "/prepayment/amount", "/prepayment/difference/amount"];
    assert_eq!(
        sums.map(|at| text(receipt.pointer(at).unwrap())),
        ["70.00", "70.00", "100.00", "30.00"]
    );
    assert_eq!(receipt["refunds"], json!([]));
    let printed = server.with_header("accept", "text/html").get(&format!("{path}?language=en"));
    assert_mentions(&printed.body, &["Prepaid on the waitlist", "Difference, returned on"]);

    server.cancel(&leaver).is(200);
    assert_mentions(&told(&gateway, &leaver, "waitlist_left"), &["100.00 CNY that you prepaid"]);
    server.advance(3 * DAY);
    assert_mentions(
        &told(&gateway, &unlucky, "waitlist_unfilled"),
        &["100.00 CNY that you prepaid"],
    );
    assert_mentions(&page(&unlucky_page), &["ended without tickets"]);
    assert_mentions(&server.run(&["export", "ledger"]).succeeds(), &["prepaid"]);
    server.passes_audit();
}

#[test]
fn a_return_journey_is_told_of_each_ride_and_of_the_one_that_is_retimed() {
    let gateway = Mock::answering(200, "");
    let site = texting(&gateway);
    site.write_feed(STOP_TIMES);
    let catalog = format!("{HEADER}{RAIL}capacity = 5");
    let server = site.selling(&catalog);
    let back = json!([{"offer": run("K4").replace("0302", "0303"),
        "class": "standard", "from": "D", "to": "A"}]);
    let order = server.buy(&Form::ride(&run("K3"), "A", "D").for_people(2).with("/onward", back));
    let rides = "K3 Anyang - Dezhou 2030-03-02 07:30; K4 Dezhou - Anyang 2030-03-03 11:00, order";
    assert_mentions(&told(&gateway, &order, "paid"), &[rides]);
    let receipts = server.get(&format!("/v1/orders/{}/receipts", order.id())).is(200);
    let lines = receipts["receipts"][0]["lines"].as_array().unwrap().iter();
    let lines = lines.map(|line| format!("{} {}", text(&line["train"]), text(&line["name"])));
    assert_eq!(Vec::from_iter(lines), ["K3 Li Wei", "K3 Li Wei", "K4 Li Wei", "K4 Li Wei"]);

    site.write_feed(&STOP_TIMES.replace("07:30:00", "07:50:00"));
    server.apply(&catalog).succeeds();
    let retimed = told(&gateway, &order, "retimed");
    assert_mentions(
        &retimed,
        &["Dezhou 2030-03-02 07:50, order", "Until 2030-03-02 07:50 you can"],
    );
    server.passes_audit();
}

#[test]
fn holders_hear_of_a_suspension_a_new_seat_and_a_lost_one() {
    let gateway = Mock::answering(200, "");
    let site = texting(&gateway);
    let seats = |more: &str| gala_catalog(more, "rows = 1\nlayout = 'ABC'");
    let server = site.selling(&seats(""));
    let [first, second] =
        ["1A", "1B"].map(|seat| server.buy(&Form::new(GALA).with("/attendees/0/seat", seat)));
    for (step, kind) in [("suspend", "suspended"), ("reinstate", "reinstated")] {
        server.staff().post(&format!("/v1/offers/{GALA}/{step}"), &json!({})).is(200);
        assert_mentions(&told(&gateway, &first, kind), &["The gala 2030-03-10 19:30"]);
    }
    site.write("catalog.toml", seats("blocked = ['1A', '1B']"));
    server.run(&["apply", "catalog.toml", "--rebook"]).succeeds();
    assert_mentions(&told(&gateway, &first, "reseated"), &["seat 1C", "without a fee"]);
    told(&gateway, &second, "place_withdrawn");
    server.passes_audit();
}

#[test]
fn goods_are_told_as_shipped() {
    let gateway = Mock::answering(200, "");
    let server = texting(&gateway).selling(&gala_catalog("delivery = true", "capacity = 1"));
    let order = server.buy(&Form::new(GALA).with("/address", "1 Nanjing Road, Shanghai"));
    server.staff().post(&format!("/v1/orders/{}/ship", order.id()), &json!({})).is(200);
    assert!(!told(&gateway, &order, "shipped").contains("Nanjing"));
    server.passes_audit();
}

#[test]
fn an_import_tells_nobody_and_its_money_is_not_reconciled() {
    let gateway = Mock::answering(200, "");
    let server = texting(&gateway).selling_gala(2);
    let sold =
        "order,price,name,document_type,document,phone\n1,80,Li,passport,P12345,13800138000\n";
    server.site.write("sold.csv", sold);
    server.run(&["import", "sold.csv", "--offer", GALA, "--class", "standard"]).succeeds();
    let later = server.hold(&Form::new(GALA));
    told(&gateway, &later, "held");
    assert_eq!(gateway.calls().len(), 1);
    assert_mentions(&server.run(&["export", "payments"]).succeeds(), &["imported", "80.00"]);
    server.run(&["reconcile", "--from", "2030-02-28", "--to", "2030-03-02"]).succeeds();
    server.passes_audit();
}
