//! Webhooks: their signatures, their failures, and replays.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use onsale_testbed::ask_peer;
use onsale_testbed::fakes::{Mock, Request, Response, serve};
use serde_json::{Value, json};

use super::delivering::*;
use crate::harness::{Form, GALA, HEADER, HOUR, Server, Site};
use crate::harness::{assert_mentions, at_once, event, gala_catalog, wait_until};

const OLD_SECRET: &str = "whsec_ICEiIyQlJicoKSorLC0uLzAxMjM0NTY3";

fn selling(config: &str) -> Server {
    let exempt = "[limits]\nexempt_networks = ['127.0.0.0/8']\n";
    Site::new()
        .with_config(&format!("{exempt}{config}"))
        .selling(&gala_catalog("", "capacity = 1000").replace("2030-03-10", "2035-03-10"))
}

fn number(request: &Request) -> u64 {
    request.json()["data"]["number"].as_u64().unwrap()
}

fn numbers(receiver: &Mock) -> Vec<u64> {
    receiver.requests().iter().map(number).collect()
}

fn accepted(secret: &str, requests: &[Request]) -> Value {
    let delivery = |request: &Request| {
        let names = ["webhook-id", "webhook-timestamp", "webhook-signature"];
        let headers = Value::from_iter(names.map(|name| (name, request.header(name))));
        json!({"headers": headers, "body": request.body})
    };
    let deliveries = Value::from_iter(requests.iter().map(delivery));
    ask_peer("webhook_signatures.py", &json!({"secret": secret, "deliveries": deliveries}))
}

#[test]
fn a_webhook_gets_the_events_of_the_feed_signed_with_each_of_its_secrets() {
    let receiver = Mock::answering(204, "");
    let server =
        selling(&format!("{}old_secrets = ['{OLD_SECRET}']", webhook("erp", &receiver.url)));
    server.buy(&Form::new(GALA));
    server.await_delivery("erp");

    let mut requests = receiver.requests();
    assert_eq!(requests.iter().map(Request::json).collect::<Vec<_>>(), server.events(""));
    assert_eq!(requests[1].json()["id"], requests[1].header("webhook-id").unwrap());
    assert_eq!(requests[1].header("content-type"), Some("application/json"));
    assert_eq!(accepted(OLD_SECRET, &requests), json!([true, true]));
    assert_eq!(accepted(&OLD_SECRET.replace("ICE", "ICF"), &requests), json!([false, false]));
    requests[0].body = requests[0].body.replace("held", "paid");
    assert_eq!(accepted(HOOK_SECRET, &requests), json!([false, true]));
}

#[test]
fn a_webhook_that_never_answers_during_1000_orders_holds_up_nothing_and_gets_them_later() {
    let (dead, alive) = (Mock::stalling(), Mock::answering(200, ""));
    let hooks = webhook("alive", &alive.url) + &webhook("dead", &dead.url);
    let server = selling(&format!("{hooks}timeout_seconds = 1"));
    let now = server.now();
    at_once(10, |_| {
        (0..100).for_each(|_| drop(server.post("/v1/orders", &Form::new(GALA).dated(now)).is(201)))
    });
    server.await_delivery("alive");
    assert_eq!(numbers(&alive).len(), 1000);

    assert_mentions(&server.await_delivery_alert(), &["webhook:dead", "did not answer"]);
    let backlog = "onsale_event_backlog{seller=\"default\",destination=\"webhook:dead\"}";
    assert!(server.metric(backlog) >= 1000);
    wait_until("the failure shows", || server.destination("dead")["state"] == "failing");
    assert!(dead.requests().len() < 100);

    dead.answer(200, "");
    let unanswered = dead.requests().len();
    wait_until("the backlog is delivered", || {
        server.advance(5);
        server.destination("dead")["backlog"] == 0
    });
    let later: BTreeSet<_> =
        numbers(&dead).into_iter().skip(unanswered.saturating_sub(2)).collect();
    assert!((1..=1000).all(|number| later.contains(&number)));
    assert_eq!(server.destination("dead")["state"], "working");
}

#[test]
fn a_new_webhook_gets_no_history_and_a_restart_neither_loses_nor_repeats() {
    let server = selling("");
    server.hold(&Form::new(GALA));
    let receiver = Mock::answering(200, "");
    let server = server.stop().with_config(&webhook("erp", &receiver.url)).start();
    server.hold(&Form::new(GALA));
    server.await_delivery("erp");
    assert_eq!(numbers(&receiver), [2]);

    receiver.answer(500, "");
    server.hold(&Form::new(GALA));
    wait_until("it is to be tried again", || server.destination("erp")["retrying"] == json!([3]));
    server.hold(&Form::new(GALA));
    let site = server.kill();
    receiver.answer(200, "");
    let server = site.start();
    server.await_delivery("erp");
    assert_eq!(numbers(&receiver).iter().filter(|&&number| number < 3).count(), 1);
    assert_eq!(server.deliveries("webhook:erp", "sent"), 2);
}

#[test]
fn a_replay_sends_the_same_events_under_the_same_ids() {
    let receiver = Mock::answering(200, "");
    let server = selling(&webhook("erp", &receiver.url));
    server.cancel(&server.buy(&Form::new(GALA))).is(200);
    server.await_delivery("erp");
    let said = server.run(&["webhook", "replay", "erp", "--after", "3"]).succeeds();
    assert_mentions(&said, &["erp, seller default: working"]);
    server.await_delivery("erp");
    assert_eq!(numbers(&receiver), [1, 2, 3, 4, 5, 4, 5]);
    assert_eq!(receiver.requests()[3].body, receiver.requests()[5].body);

    let listed = server.run(&["webhook", "list"]).succeeds();
    assert_eq!(listed, "erp, seller default: working, after event 5, 0 to go\n");
    server.run(&["webhook", "replay", "erp", "--after", "6"]).fails(&["the last event is 5"]);
    server.run(&["webhook", "replay", "mail"]).fails(&["no such webhook"]);
    assert_mentions(&server.log(), &["staff have acted", "replay"]);
}

#[test]
fn a_redirect_is_a_failure_and_410_turns_a_webhook_off_until_staff_turn_it_on() {
    let (receiver, elsewhere) = (Mock::stalling(), Mock::answering(200, ""));
    receiver.respond(Response::new(307, "").header("location", &elsewhere.url));
    let server = selling(&webhook("erp", &format!("{}/private-path", receiver.url)));
    server.hold(&Form::new(GALA));
    wait_until("it fails", || server.destination("erp")["state"] == "failing");
    assert_mentions(&server.run(&["webhook", "list"]).succeeds(), &["307", "redirects"]);

    receiver.answer(410, "");
    wait_until("it is off", || server.destination("erp")["state"] == "off");
    let (server, calls) = (server.crash_and_restart(), receiver.requests().len());
    receiver.answer(200, "");
    server.hold(&Form::new(GALA));
    assert_mentions(&server.await_delivery_alert(), &["410", "onsale webhook replay"]);
    assert_eq!((receiver.requests().len(), elsewhere.requests().len()), (calls, 0));

    server.run(&["webhook", "replay", "erp"]).succeeds();
    server.await_delivery("erp");
    assert_eq!(BTreeSet::from_iter(&numbers(&receiver)[calls..]), BTreeSet::from([&1, &2]));
    assert!(!server.site.log().contains("private-path"));
}

#[test]
fn a_receiver_that_asks_for_an_hour_gets_it() {
    let (busy, witness) = (Mock::stalling(), Mock::answering(200, ""));
    busy.respond(Response::new(503, "").header("retry-after", HOUR));
    let server = selling(&(webhook("busy", &busy.url) + &webhook("witness", &witness.url)));
    server.hold(&Form::new(GALA));
    wait_until("it has asked", || server.destination("busy")["state"] == "failing");
    busy.answer(200, "");
    server.advance(HOUR - 300);
    server.await_delivery("witness");
    assert_eq!(numbers(&busy), [1]);
    server.advance(300);
    server.await_delivery("busy");
    assert_eq!(numbers(&busy), [1, 1, 2]);
}

#[test]
fn an_event_that_always_fails_holds_up_no_other_and_is_given_up_aloud() {
    let tried = Arc::<Mutex<Vec<u64>>>::default();
    let seen = tried.clone();
    let url = serve(move |request| {
        seen.lock().unwrap().push(number(&request));
        Response::new(if number(&request) == 1 { 500 } else { 200 }, "")
    });
    let server = selling(&format!("{}types = ['order.held']", webhook("erp", &url)));
    let others = || tried.lock().unwrap().iter().filter(|&&number| number > 1).count();
    server.hold(&Form::new(GALA));
    wait_until("the first event is given up", || {
        let before = others();
        server.advance(27 * HOUR);
        server.hold(&Form::new(GALA));
        wait_until("the next is taken", || others() > before);
        server.site.log().contains("an event is given up")
    });
    assert!(tried.lock().unwrap().iter().filter(|&&number| number == 1).count() >= 10);
    server.await_delivery("erp");
    assert_mentions(&server.run(&["webhook", "list"]).succeeds(), &["1 given up", "event 1"]);
    assert_eq!(server.deliveries("webhook:erp", "given_up"), 1);
}

#[test]
fn a_webhook_gets_only_its_seller_and_its_types_and_nothing_in_test_mode_unless_it_asks() {
    let (west, live_only) = (Mock::answering(200, ""), Mock::answering(200, ""));
    let config =
        webhook("live", &live_only.url).replace("true", "false") + &webhook("west", &west.url);
    let server = selling(&format!("{config}seller = 'west'\ntypes = ['order.paid']"));
    let opera = event("opera", "", "capacity = 1");
    server.apply(&format!("seller = 'west'\n{HEADER}{opera}")).succeeds();
    server.buy(&Form::new(GALA));
    let order = server.buy(&Form::new("opera"));
    server.await_delivery("west");
    let [request] = &west.requests()[..] else { panic!("{:?}", west.requests()) };
    assert_eq!(request.json()["data"]["order"], order.id());
    assert_eq!(server.run(&["webhook", "list"]).succeeds().lines().count(), 1);
    assert!(live_only.requests().is_empty());
}

#[test]
fn a_webhook_that_could_not_work_stops_the_start() {
    let hook = webhook("erp", &Mock::stalling().url);
    for (config, cause) in [
        (hook.replace("whsec_", ""), "whsec_ and then 24 to 64"),
        (hook.replace(HOOK_SECRET, "whsec_c2hvcnQ="), "whsec_ and then 24 to 64"),
        (hook.replace("'erp'", "'e/p'"), "`name` has"),
        (format!("{hook}types = ['order.payed']"), "order.paid"),
        (hook.repeat(2), "a `name` of its own"),
    ] {
        Site::embedded().with_config(&config).refuses_to_start(&["[webhooks]", cause]);
    }
}
