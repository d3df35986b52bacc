//! What an operator can see: metrics, the log, alerts, and the check before a sale.

mod alerts;
mod audits;
mod check;
mod embedded;
mod log;
mod metrics;

use serde_json::{Value, json};

use crate::harness::*;

const DRAW: &str = "door = 'draw'\ndraw_closes = '2030-03-01T07:00'";

/// The node that raises an alert. Every node raises the others, each for itself.
fn raiser<'a>(server: &'a Server, name: &str) -> &'a Server {
    let is_writers = matches!(
        name,
        "late_payments"
            | "wrong_payments"
            | "tasks"
            | "stalled_outbox"
            | "stalled_journal"
            | "stalled_folding"
    );
    if is_writers { server.writer() } else { server }
}

/// Its detail, if it is firing.
fn firing(server: &Server, name: &str) -> Option<String> {
    let alerts = raiser(server, name).staff().get("/v1/alerts").is(200);
    let alert = alerts.list("alerts").iter().find(|alert| alert["name"] == name)?;
    Some(text(&alert["detail"]).to_owned())
}

fn alert_metric(server: &Server, name: &str) -> u64 {
    raiser(server, name).metric(&format!("onsale_alert{{name=\"{name}\"}}"))
}

#[track_caller]
fn fires(server: &Server, name: &str, words: &[&str]) {
    wait_until(&format!("{name} fires"), || firing(server, name).is_some());
    assert_mentions(&firing(server, name).unwrap(), words);
    assert_eq!(alert_metric(server, name), 1);
}

/// Moves the clock, since an alert outlasts its cause.
#[track_caller]
fn clears(server: &Server, name: &str) {
    wait_until(&format!("{name} clears"), || {
        server.advance(10);
        firing(server, name).is_none()
    });
    assert_eq!(alert_metric(server, name), 0);
}

#[track_caller]
fn logs(server: &Server, words: &str) {
    wait_until(&format!("the log has {words}"), || server.site.log().contains(words));
}

/// Runs the server by a shell script, in which `"$@"` is its command.
fn in_shell(mut site: Site, script: &str) -> Server {
    site.wrapper = ["sh", "-c", script, "sh"].map(String::from).into();
    let mut server = site.start();
    server.site.wrapper.clear();
    server
}
