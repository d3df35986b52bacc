//! Buying without JavaScript.

use super::tab::{Page, Tab};
use super::*;

const REVIEW: &str = "/plain/review";
const PLACE: &str = "/plain/place";
const FORM: &str = "/plain/buy?offer=gala";
const MEI: [(&str, &str); 5] = [
    ("class", "standard"),
    ("attendees[0].name", "Chen Mei"),
    ("attendees[0].document.type", "passport"),
    ("attendees[0].document.number", "E12345678"),
    ("contact.phone", "13800138000"),
];

impl Tab {
    fn review(&self, changes: &[(&str, &str)]) -> Page {
        self.submit(&self.open(FORM), REVIEW, &[&MEI, changes].concat())
    }

    fn place(&self, review: &Page) -> Page {
        self.submit(review, PLACE, &[])
    }

    fn hold(&self) -> Page {
        self.place(&self.review(&[])).says(200, &["Held for you"])
    }

    fn pay(&self, order: &Page) -> Page {
        let checkout = self.submit(order, &order.step("/pay"), &[("method", "test")]);
        self.submit(&checkout, &checkout.address, &[]).says(200, &["Show tickets"])
    }
}

#[test]
fn the_form_can_be_cached_and_only_the_review_has_an_id_a_secret_and_a_time() {
    let server = gala(5);
    let tab = Tab::on(&server);
    for address in ["/plain", FORM, "/plain/find"] {
        let page = tab.open(address).says(200, &[]);
        assert_eq!(
            [page.header("cache-control"), page.header("set-cookie")],
            ["public, max-age=10", ""]
        );
        assert_eq!(page.reply.body, Tab::on(&server).open(address).reply.body);
    }
    let review = tab.review(&[]).says(200, &["Chen Mei", "¥100.00"]);
    let secret = &review.hidden()["secret"];
    assert_ne!(secret, &Tab::on(&server).review(&[]).hidden()["secret"]);
    assert_eq!(server.counts(GALA).held, 0);

    let order = tab.place(&review).says(200, &["Held for you", secret]);
    assert!(!order.address.contains(secret));
    assert_eq!(order.header("refresh"), "20");
    let paid = tab.pay(&order);
    assert_eq!(paid.header("refresh"), "");
    let tickets = tab.open(&order.step("/tickets")).says(200, &["data:image/svg+xml"]);
    for page in [&review, &order, &tickets] {
        assert_eq!(page.header("cache-control"), "no-store");
    }
    let same = server.with_secret(secret).look_up(&review.hidden()["form_id"]).is(200);
    assert_eq!(same.standing(), ["paid", "100.00", "0.00"]);
}

#[test]
fn going_back_makes_no_second_order_unless_the_buyer_asks_for_one() {
    let server = gala_with("per_person = 9", "capacity = 9");
    let tab = Tab::on(&server);
    let review = tab.review(&[]);
    let order = tab.place(&review);
    assert_eq!(tab.place(&review).address, order.address);
    assert_eq!(tab.hold().address, order.address);
    let in_chinese = tab.submit(&review, "/plain/place?language=zh", &[]).says(200, &["待支付"]);
    assert_eq!(in_chinese.step(""), order.step(""));

    tab.pay(&order);
    let told = tab.place(&tab.review(&[])).says(200, &["sent this form before"]);
    assert_eq!(server.counts(GALA).available, 8);
    for _ in 0..2 {
        let again = tab.submit(&told, REVIEW, &[("do", "again")]);
        assert_ne!(tab.place(&again).says(200, &["Held for you"]).address, order.address);
    }
    assert_eq!(server.counts(GALA).available, 7);
}

#[test]
fn the_same_details_after_a_recovery_are_told_of_their_order() {
    let server = gala_with("per_person = 9", "capacity = 9");
    let tab = Tab::on(&server);
    let order = tab.hold();
    let sent = server.post("/v1/recoveries", &serde_json::json!({"phone": "13800138000"})).is(200);
    let answer = serde_json::json!({
        "challenge": sent["challenge"], "code": sent["test_code"], "secret": "a-brand-new-secret",
    });
    server.post("/v1/recoveries/finish", &answer).is(200);

    let told = tab.place(&tab.review(&[])).says(200, &["ordered already", "secret has changed"]);
    tab.open("/plain/find").says(200, &["Lost the secret?", "href=\"/#find\""]);
    let again = tab.submit(&told, REVIEW, &[("do", "again")]);
    assert_ne!(tab.place(&again).says(200, &["Held for you"]).address, order.address);
}

#[test]
fn a_refusal_stands_beside_its_field_and_nothing_is_typed_again() {
    let server = gala_with("discounts = [{ code = 'HALF', off = '50%' }]", "capacity = 1");
    let tab = Tab::on(&server);
    let kept = ["value=\"Chen Mei\"", "value=\"13800138000\""];
    let slip = tab.review(&[("attendees[0].document.number", "<1>")]).says(422, &kept);
    slip.says(422, &["id=\"attendees[0].document.number-error\"", "value=\"&#60;1&#62;\""]);
    tab.review(&[("attendees[0].name", "")]).says(422, &["id=\"attendees[0].name-error\""]);
    tab.review(&[("do", "add")]).says(200, &kept).says(200, &["attendees[1].name"]);
    let guess = tab.place(&tab.review(&[("discount_code", "FREE")])).says(403, &kept);
    guess.says(403, &["id=\"discount_code-error\">This discount code is not valid."]);

    let review = tab.review(&[]);
    server.hold(&Form::new(GALA));
    tab.place(&review)
        .says(409, &kept)
        .says(409, &["id=\"class-error\"", "Unpaid ones may return"]);
}

#[test]
fn a_review_from_before_the_sale_or_an_hour_ago_can_be_sent_again() {
    let server = gala_with("sale_opens = '2030-03-01T09:00'", "capacity = 1");
    let tab = Tab::on(&server);
    let early = tab.place(&tab.review(&[])).says(409, &["It opens: Fri 1 Mar 2030 09:00"]);
    server.advance(4 * HOUR);
    let stale = tab.place(&early).says(422, &["over an hour old"]);
    assert_eq!(stale.hidden()["secret"], early.hidden()["secret"]);
    tab.place(&stale).says(200, &["Held for you"]);
}

#[test]
fn the_terms_have_to_be_ticked_and_again_once_they_change() {
    let server = shop();
    let tab = Tab::on(&server);
    let version = || text(&server.offer(GALA)["shop"]["consent"]).to_owned();
    let link = format!("{FORM}&consent={}", version());
    let form = tab.open(&link).says(200, &["Star &#60;Tickets&#62;", "Call 400-1", "\" required>"]);
    assert!(!form.reply.body.contains("required checked"));
    tab.place(&tab.review(&[])).says(403, &["id=\"consent-error\""]);
    let review = tab.review(&[("consent", &version())]);
    change_terms(&server);
    let asked = tab.place(&review).says(403, &["The terms have changed"]);
    assert!(!asked.reply.body.contains("required checked"));
    tab.place(&tab.review(&[("consent", &version())])).says(200, &["Agreed to on"]);
}

#[test]
fn cancelling_takes_no_higher_fee_than_it_showed() {
    let fees = "refund_fees = { steps = [{ until = '8d', fee = '5%' }, { fee = '20%' }] }";
    let server = gala_with(fees, "capacity = 1");
    let tab = Tab::on(&server);
    let order = tab.pay(&tab.hold());
    let address = order.step("/cancel");
    let quote = tab.open(&address).says(200, &["¥5.00", "¥95.00"]);
    // Another site can make the browser post, but cannot know the secret.
    tab.submit(&quote, &address, &[("secret", "")]).says(404, &["No order matches"]);
    server.advance(3 * DAY);
    let dearer = tab.submit(&quote, &address, &[]).says(409, &["The fee has risen", "¥20.00"]);
    tab.submit(&dearer, &address, &[]).says(200, &["Cancelled", "¥80.00"]);
}

#[test]
fn another_browser_opens_an_order_only_with_its_secret() {
    let server = gala(5);
    let order = server.hold(&Form::new(GALA).for_mei());
    let tab = Tab::on(&server);
    let asked =
        tab.open(&format!("/plain/order/{}", order.id())).says(200, &["Find my order</h1>"]);
    let find = |typed: &[_]| tab.submit(&asked, "/plain/find", typed);
    for secret in ["wrong-secret", ADMIN_TOKEN] {
        find(&[("order", order.id()), ("secret", secret)]).says(404, &["No order matches"]);
    }
    find(&[("secret", SECRET)]).says(422, &["id=\"order-error\""]);
    find(&[("order", order.id()), ("secret", SECRET)]).says(200, &["Held for you"]);

    let form = Form::new(GALA);
    let number = server.hold(&form);
    let person = [
        ("secret", SECRET),
        ("name", text(&form.0["attendees"][0]["name"])),
        ("document.type", text(&form.document()["type"])),
        ("document.number", text(&form.document()["number"])),
    ];
    find(&person).says(200, &["Held for you", number.id()]);
}

#[test]
fn the_limits_of_the_json_routes_hold_and_their_refusals_keep_the_form() {
    let terms = "per_person = 9\n[event.limits]\nnetwork = { interval = '1h' }";
    let server = Site::new()
        .with_limits("requests_per_second = 2")
        .selling(&gala_catalog(terms, "capacity = 9"));
    let tab = Tab::on(&server);
    server.hold(&Form::new(GALA));
    let paced = tab.place(&tab.review(&[])).says(429, &["Too many requests", "Try again"]);
    assert!(paced.header("retry-after").parse::<u32>().unwrap() > 60);

    let flooded = (0..200).map(|_| tab.open("/plain")).find(|page| page.reply.status == 429);
    assert_ne!(flooded.unwrap().says(429, &["tries again by itself"]).header("refresh"), "");
    let flooded =
        (0..200).map(|_| tab.submit(&paced, REVIEW, &[])).find(|page| page.reply.status == 429);
    assert_eq!(flooded.unwrap().hidden(), paced.hidden());
    server.advance(HOUR - 30);
    let retried = tab.place(&paced).says(429, &[]);
    server.advance(60);
    tab.place(&retried).says(200, &["Held for you"]);
}

#[test]
fn a_queued_order_refreshes_itself_and_doors_that_need_scripts_are_named() {
    let server = gala_with("door = 'draw'\ndraw_closes = '2030-03-01T06:30'", "capacity = 1");
    let tab = Tab::on(&server);
    let entry = tab.place(&tab.review(&[])).says(200, &["In the draw", "06:30"]);
    assert_eq!(entry.header("refresh"), "30");
    server.advance(HOUR / 2 + 60);
    tab.open(&entry.address).says(200, &["Held for you"]);

    server.apply(&format!("{HEADER}{}", event("tour", "door = 'room'", "capacity = 1"))).succeeds();
    tab.open("/plain/buy?offer=tour").says(200, &["has a waiting room", "/#buy/tour"]);
    tab.open("/offline?offer=tour").says(409, &["has a waiting room", "A saved form cannot"]);
    tab.open("/plain/buy?offer=none").says(404, &["not on sale here"]);
}

#[test]
fn goods_need_an_address_and_long_lists_come_in_pages() {
    let events: String =
        (10..60).map(|n| event(&format!("show-{n}"), "", "capacity = 1")).collect();
    let server = Site::new().selling(&(gala_catalog("delivery = true", "capacity = 1") + &events));
    let tab = Tab::on(&server);
    tab.open("/plain").says(200, &["show-28", "page=2"]);
    tab.open("/plain?page=3").says(200, &["show-59", "page=2"]);
    tab.place(&tab.review(&[])).says(422, &["id=\"address-error\""]);
    tab.place(&tab.review(&[("address", "1 Bell Street")]))
        .says(200, &["1 Bell Street", "Not shipped"]);
}

#[test]
fn a_search_leads_to_a_ride_or_to_similar_stations() {
    let server = railway("capacity = 5");
    let tab = Tab::on(&server);
    let search = |from| tab.open(&format!("/plain/trains?from={from}&to=Dezhou&date={TOMORROW}"));
    search("Anyong").says(404, &["id=\"from-error\"", "Similar: Anyang"]);
    search("Anyang").says(200, &["G2", "K3", "5 left", "date=2030-03-03"]);
    let form = tab.open(&format!("/plain/buy?offer={}&from=A&to=C&train=G2", run("G1")));
    let review =
        tab.submit(&form, REVIEW, &[&MEI[..], &[("attendees[0].fare", "student")]].concat());
    let sum = ["G2", "Cangzhou", "Student", "¥78.75"];
    tab.place(&review.says(200, &sum)).says(200, &sum);
}
