//! A new secret through the order's phone or address.

use super::*;

const NEW: &str = "a-brand-new-secret";

fn start(client: &Client, reach: Value) -> Reply {
    client.post("/v1/recoveries", &reach)
}

fn finish(client: &Client, sent: &Reply, code: &Value) -> Reply {
    let answer = json!({"challenge": sent["challenge"], "code": code, "secret": NEW});
    client.post("/v1/recoveries/finish", &answer)
}

fn recovered(client: &Client, reach: Value) -> Vec<String> {
    let sent = start(client, reach).is(200);
    let found = finish(client, &sent, &sent["test_code"]).is(200);
    found.list("orders").iter().map(|order| text(&order["order"]).to_owned()).collect()
}

#[test]
fn the_new_secret_opens_the_phones_orders_and_the_old_one_none() {
    let server = gala(9);
    let form = Form::new(GALA).with("/contact/phone", "+86 139 0000 1234");
    let (first, second) = (server.buy(&form), server.hold(&form.again().for_people(1)));
    let school = server.institution("school");
    let (theirs, stranger) =
        (school.hold(&form.again().for_people(1)), server.buy(&Form::new(GALA)));
    assert_eq!(recovered(&server, json!({"phone": "13900001234"})), [second.id(), first.id()]);

    let server = server.crash_and_restart();
    let owner = server.with_secret(NEW);
    assert_eq!(owner.find("Li Wei", form.document()).is(200)["orders"][0]["order"], first.id());
    assert_eq!(owner.pay(&second)["status"], "paid");
    server.look_up(first.id()).refused(404, "unknown_order");
    server.find("Li Wei", form.document()).refused(404, "unknown_order");
    for other in [theirs, stranger] {
        owner.look_up(other.id()).refused(404, "unknown_order");
        server.look_up(other.id()).is(200);
    }
    owner.cancel(&first).is(200);
    server.order(&form).refused(409, "form_reused");
    server.order(&form.with("/secret", NEW)).refused(409, "form_reused");
    server.passes_audit();
}

#[test]
fn an_order_that_has_left_memory_is_recovered_too() {
    let server = gala(9);
    let form = Form(Form::new(GALA).with("/contact/qq", "10001").dated(server.now()));
    let order = server.buy(&form);
    server.advance(14 * DAY);
    assert_eq!(recovered(&server, json!({"email": "10001@QQ.com"})), [order.id()]);
    server.advance(2 * DAY);
    assert_eq!(server.metric("onsale_orders_in_memory"), 0);
    server.with_secret(NEW).find("Li Wei", form.document()).is(200);
    server.find("Li Wei", form.document()).refused(404, "unknown_order");
    server.order(&form).refused(409, "form_reused");
    server.passes_audit();
}

#[test]
fn a_code_is_mailed_whether_or_not_there_are_orders() {
    let smtp = Smtp::running("none");
    let server = mailing_gala(&smtp);
    let order = server.buy(&Form::new(GALA).with("/contact/email", "li@example.org"));
    for (at, (email, count)) in
        [("Li@example.org", 1), ("no@example.org", 0)].into_iter().enumerate()
    {
        let sent = start(&server, json!({"email": email, "language": "zh"})).is(200);
        assert_eq!(
            sent.json.as_object().unwrap().keys().collect::<Vec<_>>(),
            ["challenge", "expires_at"]
        );
        let mail = &await_mails(&smtp, "验证码", at + 1)[at];
        let code: String = mail.chars().filter(char::is_ascii_digit).take(6).collect();
        assert_eq!(finish(&server, &sent, &json!(code)).is(200).list("orders").len(), count);
    }
    server.with_secret(NEW).look_up(order.id()).is(200);
}

#[test]
fn one_network_that_guesses_does_not_shut_the_owner_out() {
    let server = gala(9);
    let form = Form::new(GALA);
    let (order, phone) = (server.buy(&form), json!({"phone": form.phone()}));
    let guesser = server.at("127.0.1.9");
    let guess = |sent: &Reply| finish(&guesser, sent, &json!("wrong"));
    let sent = [(); 3].map(|()| start(&guesser, phone.clone()).is(200));
    for sent in sent[..2].iter().flat_map(|sent| [sent; 5]) {
        guess(sent).refused(403, "sms_code_wrong");
    }
    guess(&sent[2]).refused(429, "rate_limited");
    let own = start(&server, phone).is(200);
    finish(&server, &own, &own["test_code"]).is(200);
    server.with_secret(NEW).look_up(order.id()).is(200);
}

#[test]
fn guesses_and_codes_are_limited() {
    let server = gala(9);
    let form = Form::new(GALA);
    let (order, phone) = (server.buy(&form), json!({"phone": form.phone()}));
    let verification = server.send_code(form.phone()).is(200);
    finish(&server, &verification, &verification["test_code"]).refused(403, "challenge_invalid");
    for round in 0..6 {
        let guesser = server.at(&format!("127.0.{round}.9"));
        let sent = start(&guesser, phone.clone()).is(200);
        for _ in 0..5 {
            finish(&guesser, &sent, &json!("wrong")).refused(403, "sms_code_wrong");
        }
        finish(&server, &sent, &sent["test_code"]).refused(403, "challenge_invalid");
    }
    let sent = start(&server.at("127.0.7.9"), phone).is(200);
    finish(&server, &sent, &sent["test_code"]).refused(429, "rate_limited");
    server.look_up(order.id()).is(200);

    let mail = |tag| start(&server, json!({"email": format!("li+{tag}@example.org")}));
    let sent = [1, 2, 3].map(|tag| mail(tag).is(200));
    mail(4).refused(429, "rate_limited");
    let short =
        json!({"challenge": sent[0]["challenge"], "code": sent[0]["test_code"], "secret": "short"});
    assert_eq!(
        server.post("/v1/recoveries/finish", &short).refused(422, "invalid_form")["field"],
        "secret"
    );
    server.advance(600);
    finish(&server, &sent[0], &sent[0]["test_code"]).refused(403, "challenge_invalid");
    for bad in [
        json!({}),
        json!({"email": "x"}),
        json!({"phone": "1"}),
        json!({"phone": "13900001234", "email": "a@b.cn"}),
    ] {
        start(&server, bad).refused(422, "invalid_form");
    }
}
