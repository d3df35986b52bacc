//! Each alert fires for its real cause, and clears again.

use super::*;

fn hooked(hook: &Mock) -> Site {
    Site::new().with_config(&format!("[alerts]\nurl = '{}'\n", hook.url))
}

/// Whether each call on an alert said that it was firing.
fn told(hook: &Mock, name: &str) -> Vec<bool> {
    let calls = hook.calls().into_iter().filter(|call| call.body["name"] == name);
    calls.map(|call| call.body["firing"] == true).collect()
}

fn pay_late(server: &Server) {
    let payment = server.confirm(&server.hold(&Form::new(GALA)));
    server.advance(HOUR);
    server.succeed(&payment);
}

#[test]
fn a_late_payment_reaches_the_log_the_metrics_the_list_and_the_hook() {
    let hook = Mock::answering(200, json!({}));
    let server = hooked(&hook).selling_gala(5);
    server.buy(&Form::new(GALA));
    assert_eq!(firing(&server, "late_payments"), None);

    pay_late(&server);
    fires(&server, "late_payments", &["1 in all", "`hold`"]);
    logs(&server, "an alert is firing alert=\"late_payments\"");
    wait_until("the hook is told", || told(&hook, "late_payments") == [true]);

    clears(&server, "late_payments");
    logs(&server, "an alert has cleared alert=\"late_payments\"");
    wait_until("the hook is told again", || told(&hook, "late_payments") == [true, false]);
}

#[test]
fn a_hook_that_is_down_delays_nothing_and_learns_later_what_it_missed() {
    let hook = Mock::stalling();
    let server = hooked(&hook).selling_gala(5);
    pay_late(&server);
    wait_until("the hook is called", || !told(&hook, "late_payments").is_empty());
    server.buy(&Form::new(GALA));
    clears(&server, "late_payments");

    hook.answer(500, json!({}));
    logs(&server, "the alert hook has not been told yet alert=\"late_payments\"");
    hook.answer(200, json!({}));
    wait_until("it has caught up", || told(&hook, "late_payments").ends_with(&[true, true, false]));
}

#[test]
fn a_hook_without_a_proper_address_stops_the_start() {
    Site::new().with_config("[alerts]\nurl = 'pager'").refuses_to_start(&["[alerts]", "`url`"]);
}

#[test]
fn a_full_queue_is_saturation() {
    let server = Site::new().with_limits("queued_forms = 1").selling_gala(5);
    server.run(&["pause", GALA]).succeeds();
    server.queue(&Form::new(GALA));
    let is_named = || firing(&server, "saturation").is_some_and(|d| d.contains("`queued_forms`"));
    wait_until("the queue is named", is_named);
    server.run(&["resume", GALA]).succeeds();
    clears(&server, "saturation");
}

#[test]
fn too_many_connections_are_saturation() {
    let server = Site::new().with_limits("connections = 8").selling_gala(5);
    let mut idle = Vec::new();
    wait_until("the connections are named", || {
        // The server closes those that stay silent.
        idle = (0..10).map(|_| server.connect()).chain(idle.drain(..)).take(100).collect();
        firing(&server, "saturation").is_some_and(|detail| detail.contains("`connections`"))
    });
    drop(idle);
    clears(&server, "saturation");
}

#[test]
fn a_commit_that_fails_is_a_stalled_journal() {
    let mut server = gala(5);
    server.allow_takeover();
    server.site.wear_out("journal");
    // A follower can still store the form.
    let status = server.order(&Form::new(GALA)).status;
    assert!(status == 503 || status == 202 && server.is_follower(), "{status}");
    fires(&server, "stalled_journal", &["Seller default", server.site.home_of("journal"), "worn"]);
    // The check has only the alerts of the node that it asks.
    if !server.is_follower() {
        server.run(&["check", GALA]).fails(&["stalled_journal"]);
    }

    server.site.mend("journal");
    wait_until("the server is healthy", || server.get("/healthz").status == 200);
    server.buy(&Form::new(GALA));
    clears(&server, "stalled_journal");
}

#[test]
fn tables_that_cannot_be_written_are_stalled_folding_and_the_sale_goes_on() {
    let server = gala(5);
    server.site.wear_out("orders");
    server.buy(&Form::new(GALA));
    fires(&server, "stalled_folding", &[server.site.home_of("orders"), "worn"]);
    let no_lag = "onsale_folding_lag_seconds{seller=\"default\"} 0.0\n";
    let lags = || !server.staff().get("/metrics").body.contains(no_lag);
    wait_until("the lag shows", lags);
    server.buy(&Form::new(GALA));

    server.site.mend("orders");
    clears(&server, "stalled_folding");
    wait_until("the lag has gone", || !lags());
}

#[test]
fn an_identity_service_that_is_down_is_a_stalled_outbox() {
    let service = Mock::answering(500, json!({}));
    let config = format!("[identity]\nurl = '{}'\nuse_in_test_mode = true", service.url);
    let catalog = gala_catalog("check_identity = true", "capacity = 5");
    let server = Site::new().with_config(&config).selling(&catalog);
    server.buy(&Form::new(GALA));
    wait_until("it has waited too long", || {
        server.advance(10);
        firing(&server, "stalled_outbox").is_some()
    });
    fires(&server, "stalled_outbox", &["identity", "1 wait"]);
    let waiting = "onsale_outbox_messages{seller=\"default\",destination=\"identity\"}";
    assert_eq!(server.metric(waiting), 1);

    service.answer(200, json!({"result": "match"}));
    clears(&server, "stalled_outbox");
    assert_eq!(server.metric(waiting), 0);
}

#[test]
fn a_draw_without_its_drand_round_is_overdue() {
    let relay = Mock::answering(502, json!({}));
    let mut site = Site::new().with_config(&format!("[drand]\nurl = '{}'", relay.url));
    site.now = Some("2023-08-23T14:00:00Z");
    let terms = "door = 'draw'\ndraw_randomness = 'drand'\ndraw_closes = '2023-08-23T15:14:33Z'";
    let server = site.selling(&gala_catalog(terms, "capacity = 5"));
    server.queue(&Form::new(GALA));
    let closes = time(&server.get("/v1/draws/gala")["closes"]);
    server.advance((closes.as_second() - server.now().as_second()) as u32);
    assert_eq!(firing(&server, "overdue_draw"), None);
    server.advance(90);
    fires(&server, "overdue_draw", &[GALA, "round 123", "[drand]"]);

    // As quicknet published it.
    let signature = "b75c69d0b72a5d906e854e808ba7e2accb1542ac355ae486\
                     d591aa9d43765482e26cd02df835d3546d23c4b13e0dfc92";
    relay.answer(200, json!({"round": 123, "signature": signature}));
    clears(&server, "overdue_draw");
}
