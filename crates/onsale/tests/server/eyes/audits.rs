//! A failed audit is an alert, whoever ran it.

use super::*;

const ALERT: &str = "failed_audit";

/// A server with one order, which is folded.
fn selling(config: &str) -> Server {
    let server = Site::new().with_config(config).selling_gala(5);
    server.buy(&Form::new(GALA));
    server.export();
    server
}

fn change_ledger(site: &Site, by: i32) {
    site.tamper(&format!("UPDATE ledger SET amount = amount + {by}"));
}

fn audit(server: &Server) -> Reply {
    server.staff().post("/v1/audit", &json!({})).is(200)
}

#[test]
fn a_failure_outlasts_a_restart_and_ends_when_an_audit_passes() {
    let server = selling("");
    let money = json!({"currency": "CNY", "received": "100.00", "tickets": "100.00", "fees": "0.00",
        "refunds": "0.00", "refunds_owed": "0.00", "prepaid": "0.00", "receivable": "0.00"});
    let seller = json!({"seller": "default", "orders": 1, "live_tickets": 1, "money": [money],
        "faults": 0, "findings": []});
    for reply in at_once(3, |_| audit(&server)) {
        assert_eq!(reply.json, json!({"passed": true, "sellers": [seller]}));
    }

    change_ledger(&server.site, 1);
    let failed = audit(&server);
    assert_eq!(failed["passed"], false);
    assert_mentions(text(&failed["sellers"][0]["findings"][0]), &["`ledger` disagrees"]);
    fires(&server, ALERT, &["`ledger` disagrees", "onsale audit"]);

    let server = server.crash_and_restart();
    change_ledger(&server.site, -1);
    assert!(firing(&server, ALERT).is_some());
    assert_eq!(audit(&server)["passed"], true);
    clears(&server, ALERT);
}

#[test]
fn the_server_learns_of_an_audit_beside_it() {
    let server = selling("audit_hours = 0");
    change_ledger(&server.site, 1);
    server.site.audit().fails(&["`ledger` disagrees"]);
    fires(&server, ALERT, &["`ledger` disagrees"]);
    change_ledger(&server.site, -1);
    server.site.audit().succeeds();
    clears(&server, ALERT);
}

#[test]
fn a_store_that_cannot_be_read_fails_its_audit() {
    let server = selling("");
    server.site.tamper("UPDATE orders SET personal = record");
    assert_mentions(&server.staff().post("/v1/audit", &json!({})).is(503).body, &["checksum"]);
    fires(&server, ALERT, &["checksum"]);
}

#[test]
fn the_server_audits_itself() {
    let server = selling("audit_hours = 2");
    change_ledger(&server.site, 1);
    server.advance(3 * HOUR);
    fires(&server, ALERT, &["`ledger` disagrees"]);
}
