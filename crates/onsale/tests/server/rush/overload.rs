//! More requests than the server can serve, clients that stall, and stopping.

use std::io::Write;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use rustix::process::Signal;
use serde_json::{Value, json};

use crate::harness::*;

/// Adds refreshers until some are refused, and gives the count of refusals. They go on until the
/// server ends.
fn flood(server: &Server) -> Arc<AtomicU64> {
    let refused = Arc::new(AtomicU64::new(0));
    // A connection that is refused has to rest, so the impatient open a new one each time.
    let impatient = server.anonymous().impatient().with_header("connection", "close");
    for _ in 0..30 {
        for _ in 0..30 {
            let (client, refused) = (impatient.clone(), refused.clone());
            std::thread::spawn(move || {
                while let Some(reply) = client.try_get("/v1/listings?q=gala") {
                    if reply.status != 200 {
                        reply.refused(503, "overloaded");
                        refused.fetch_add(1, Relaxed);
                    }
                }
            });
        }
        std::thread::sleep(Duration::from_millis(300));
        if refused.load(Relaxed) > 0 {
            break;
        }
    }
    refused
}

/// Sends a whole request, and hangs up without its reply.
fn lose_reply(client: &Client, path: &str, body: &Value) {
    let body = body.to_string();
    let headers = format!("Authorization: Bearer {SECRET}\r\nContent-Length: {}", body.len());
    client.begin(&format!("POST {path}"), &headers).write_all(body.as_bytes()).unwrap();
}

fn find_and_pay(client: &Client, form: &Form, loses_replies: bool) {
    let order = client.order(form).is(200);
    if loses_replies {
        lose_reply(
            client,
            &format!("/v1/orders/{}/confirm", order.id()),
            &json!({"method": "test"}),
        );
    }
    let payment = client.confirm(&order);
    if loses_replies {
        lose_reply(client, &format!("/v1/test/payments/{payment}/succeed"), &json!({}));
    }
    client.succeed(&payment);
    assert_eq!(client.look_up(form.id()).is(200).standing(), ["paid", "100.00", "0.00"]);
}

#[test]
fn in_a_flood_of_refreshes_100_holders_pay_and_no_health_probe_fails() {
    // A long catalog makes each refresh dear, so that one machine can send too many.
    let events: String =
        (0..3000).map(|n| event(&format!("show-{n}"), "", "capacity = 1")).collect();
    let server = Site::new().exempt().selling(&(gala_catalog("", "capacity = 100") + &events));
    let forms = [(); 100].map(|()| Form::new(GALA));
    forms.iter().for_each(|form| lose_reply(&server, "/v1/orders", &form.dated(server.now())));
    wait_until("all hold", || server.staff().counts(GALA).held == 100);

    let refused = flood(&server);
    // Each has connections of its own, apart from those of the flood.
    let [holder, balancer] = [(); 2].map(|()| server.at("127.0.0.1").impatient());
    std::thread::scope(|scope| {
        let holders = scope.spawn(|| {
            for group in forms.chunks(20) {
                let before = refused.load(Relaxed);
                wait_until("more refreshes are shed", || refused.load(Relaxed) > before);
                at_once(20, |index| find_and_pay(&holder, &group[index], index % 3 == 0));
            }
        });
        while !holders.is_finished() {
            balancer.get("/healthz").is(200);
            std::thread::sleep(Duration::from_millis(100));
        }
    });
    let seen = refused.load(Relaxed);
    assert!(holder.metric("onsale_turned_away_total{traffic=\"read\",status=\"503\"}") >= seen);
    assert_eq!(holder.staff().counts(GALA), Counts { available: 0, held: 0, sold: 100 });
    server.kill().audit().succeeds();
}

#[test]
fn while_it_drains_the_server_fails_its_health_check_and_still_sells() {
    let server = Site::new().with_config("drain_seconds = 600").selling_gala(5);
    server.signal(Signal::TERM);
    wait_until("it says that it will stop", || server.get("/healthz").status == 503);
    assert_eq!(server.buy(&Form::new(GALA))["status"], "paid");
}

#[test]
fn once_it_has_drained_the_server_ends_though_connections_are_idle() {
    let server = Site::new().with_config("drain_seconds = 1").selling_gala(5);
    let (order, _idle) = (server.hold(&Form::new(GALA)), server.connect());
    let server = server.stop().start();
    assert_eq!(server.status(&order), "held");
}

#[test]
fn clients_that_stall_in_the_head_stay_idle_or_give_no_secret_are_cut_off() {
    let server = gala(5);
    let mut silent = server.watch(server.hold(&Form::new(GALA)).id(), None);
    let requests =
        ["", "GET /v1/time HTTP/1.1\r\nHo", "GET /v1/time HTTP/1.1\r\nHost: onsale\r\n\r\n"];
    // Each returns only once the server has closed.
    let answers = at_once(3, |index| Client::finish(server.connect(), requests[index]));
    assert_eq!(
        answers.iter().map(|answer| answer.contains("200 OK")).collect::<Vec<_>>(),
        [false, false, true]
    );
    assert_eq!(silent.hear().unwrap()["code"], "unknown_order");
}

#[test]
fn an_endless_head_is_refused() {
    let server = gala(5);
    let stream = server.begin("GET /v1/time", &format!("Cookie: {}", "c".repeat(40_000)));
    assert_mentions(&Client::finish(stream, ""), &["HTTP/1.1 431"]);
}

#[test]
fn when_connections_run_out_holders_and_probes_are_still_answered() {
    let server = Site::new().with_limits("connections = 5").selling_gala(5);
    let (order, _idle) = (server.hold(&Form::new(GALA)), [(); 10].map(|()| server.connect()));
    let newcomer = server.at("127.0.0.1");
    assert_eq!(newcomer.get("/healthz").is(200).headers["connection"], "close");
    assert_eq!(newcomer.pay(&order)["status"], "paid");
}
