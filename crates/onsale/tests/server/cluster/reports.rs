//! Exports and audits read from a standby.

use super::*;

#[test]
fn an_export_waits_for_the_standby_to_have_all_that_was_acknowledged() {
    let Pair { primary: _primary, standby, site } = Pair::start();
    let copy = standby.copy_of(site.database());
    let ([a], b) = (gala_nodes(&site, 5), site.node("b", &["--standby", &copy.url()]));
    a.hold(&Form::new(GALA));
    assert_eq!(b.export().len(), 1);

    standby.sql("SELECT pg_wal_replay_pause()");
    wait_until("it pauses", || standby.sql("SELECT pg_get_wal_replay_pause_state()") == "paused");
    let order = a.buy(&Form::new(GALA));
    let readers = "SELECT count(*) FROM pg_stat_activity WHERE usename = 'onsale'";
    wait_until("the first export has left", || standby.sql(readers) == "0");
    std::thread::scope(|scope| {
        let export = scope.spawn(|| b.export());
        wait_until("the export asks the standby", || standby.sql(readers) != "0");
        assert_eq!(copy.sql("SELECT count(*) FROM orders"), "1");
        standby.sql("SELECT pg_wal_replay_resume()");
        let last = export.join().unwrap().pop().unwrap();
        assert_eq!([&last["order"], &last["status"]], [order.id(), "paid"]);
    });
    let own_query = "SELECT number, (SELECT count(*) FROM tickets) FROM orders
                     WHERE id IN (SELECT order_id FROM ledger)";
    assert_eq!(copy.sql(own_query), format!("{}|2", order.id()));
    site.with_url(copy.url()).audit().succeeds();
}

#[test]
fn a_standby_that_cannot_be_reached_stops_reports_and_no_sale() {
    let Pair { primary: _primary, standby, site } = Pair::start();
    let relay = Relay::to(standby.port());
    relay.refuse();
    let node = site.node("a", &["--standby", &site.database().url_through(&[relay.port()])]);
    node.apply(&gala_catalog("", "capacity = 5")).succeeds();
    node.buy(&Form::new(GALA));
    let audit = || node.staff().post("/v1/audit", &json!({}));
    node.staff().get("/v1/export/tickets").is(503);
    audit().is(503);
    node.buy(&Form::new(GALA));
    assert_eq!(node.get("/healthz").is(200)["status"], "ok");

    relay.resume();
    assert_eq!(node.export().len(), 2);
    let audited = audit().is(200);
    assert_eq!((&audited["passed"], &audited["sellers"][0]["orders"]), (&json!(true), &json!(2)));
}

#[test]
fn a_standby_of_another_store_is_not_taken_for_this_ones() {
    let (site, other) = (site(), site());
    let [_stranger] = gala_nodes(&other, 5);
    let node = site.node("a", &["--standby", &other.database().url()]);
    node.apply(&gala_catalog("", "capacity = 5")).succeeds();
    node.run(&["export", "tickets"]).fails(&["another store"]);
    node.staff().post("/v1/audit", &json!({})).is(503);
}
