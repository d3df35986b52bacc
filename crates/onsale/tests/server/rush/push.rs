//! Changes to an order, pushed over a WebSocket.

use serde_json::json;

use crate::harness::*;

const POLICY_VIOLATION: u16 = 1008;
const RESTARTING: u16 = 1012;

#[test]
fn a_purchase_takes_three_requests_with_push() {
    let server = gala(5);
    let form = Form::new(GALA).with("/pay", "test").with("/issued_at", "2030-02-28T22:00:00Z");
    let order = server.post("/v1/orders", &form.0).is(201);
    let mut watch = server.watch(order.id(), Some(SECRET));
    assert_eq!(watch.hears("held")["pay_url"], text(&order["pay_url"]));
    server.succeed(text(&order["payment"]));
    assert_eq!(watch.hears("paid")["paid"], "100.00");
}

#[test]
fn every_change_reaches_each_window_however_it_gave_the_secret() {
    let (server, form) = (gala(5), Form::new(GALA));
    server.run(&["pause", GALA]).succeeds();
    let order = server.queue(&form);
    let mut windows = [server.watch(order.id(), Some(SECRET)), server.watch(form.id(), None)];
    windows[1].say(json!({"secret": SECRET}));
    let mut both_hear = |status| windows.iter_mut().for_each(|watch| drop(watch.hears(status)));
    both_hear("queued");
    server.run(&["resume", GALA]).succeeds();
    both_hear("held");
    server.advance(HOUR);
    both_hear("expired");
}

#[test]
fn a_wrong_secret_and_an_unknown_order_look_the_same() {
    let server = gala(5);
    let order = server.hold(&Form::new(GALA));
    let mut by_message = server.watch(order.id(), None);
    by_message.say(json!({"secret": "a-wrong-guess"}));
    let by_header = server.watch(order.id(), Some("a-wrong-guess"));
    let unknown = server.watch("no-such-form-was-sent", Some(SECRET));
    let problem = server.look_up("no-such-form-was-sent").refused(404, "unknown_order");
    for mut watch in [by_message, by_header, unknown] {
        assert_eq!([watch.hear(), watch.hear()], [Ok(problem.json.clone()), Err(POLICY_VIOLATION)]);
    }
}

#[test]
fn a_secret_in_the_url_opens_nothing_and_a_garbled_one_is_not_repeated() {
    let server = gala(5);
    let order = server.hold(&Form::new(GALA));
    server.anonymous().look_up(&format!("{}?secret={SECRET}", order.id())).is(404);
    server.look_up(&format!("{}/watch", order.id())).refused(400, "not_a_websocket");
    let mut watch = server.watch(order.id(), None);
    watch.say(SECRET);
    let problem = watch.hear().unwrap();
    assert_eq!(problem["code"], "invalid_form");
    assert!(!problem.to_string().contains(SECRET), "{problem}");
}

#[test]
fn guessing_over_sockets_is_throttled_too() {
    let server = Site::new().with_limits("wrong_secrets_per_minute = 1").selling_gala(5);
    let order = server.hold(&Form::new(GALA));
    let guess = || server.watch(order.id(), Some("a-wrong-guess")).hear().unwrap()["code"].clone();
    assert_eq!([guess(), guess()], ["unknown_order", "rate_limited"]);
}

#[test]
fn a_stopping_server_tells_watchers_to_come_back() {
    let server = gala(5);
    let order = server.hold(&Form::new(GALA));
    let mut watch = server.watch(order.id(), Some(SECRET));
    watch.hears("held");
    let site = server.stop();
    assert_eq!(watch.hear(), Err(RESTARTING));
    let server = site.start();
    server.watch(order.id(), Some(SECRET)).hears("held");
}

#[test]
fn entrants_hear_of_the_draw_and_of_being_displaced() {
    let server = gala_with(super::draw::DRAW, "capacity = 5");
    let [mut lucky, mut borrower] = [Form::new(GALA), Form::new(GALA).for_mei()].map(|form| {
        let mut watch = server.watch(server.queue(&form).id(), Some(SECRET));
        watch.hears("queued");
        watch
    });
    server.run(&["displace", "passport", "MEI12345"]).succeeds();
    assert_eq!(borrower.hears("refused")["code"], "displaced");
    server.advance_to("08:00");
    assert_eq!(lucky.hears("held")["draw"]["rank"], 1);
}
