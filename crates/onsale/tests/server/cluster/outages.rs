//! While the database is away, searches go on and forms are refused.

use super::*;

fn rail_and_gala(site: &Site) -> [Server; 2] {
    site.write_feed(STOP_TIMES);
    nodes(site, &format!("{HEADER}{RAIL}capacity = 5\n{}", event(GALA, "", "capacity = 5")))
}

fn rides_out(all: &[Server; 2], begin: impl FnOnce(), end: impl FnOnce()) {
    let (order, form) = (all[1].hold(&Form::new(GALA)), Form::new(GALA));
    all.iter().for_each(|node| await_held(node, 1));

    begin();
    at_once(2, |index| {
        let node = &all[index];
        node.impatient().order(&form).refused(503, "overloaded");
        node.await_health("shedding");
        node.await_alert("database_away", &["Searches go on"]);
        assert_eq!(node.get("/healthz").is(200)["cause"], "the database is away");
        assert_eq!(node.metric("onsale_database_up{"), 0);
        assert_eq!(node.journeys("A", "D", TOMORROW).len(), 3);
        assert_eq!(node.counts(GALA), Counts { available: 4, held: 1, sold: 0 });
        node.impatient().order(&form).refused(503, "overloaded");
        node.impatient().look_up(order.id()).refused(503, "overloaded");
        node.impatient().try_confirm(&order).refused(503, "overloaded");
    });

    end();
    let resent = all.each_ref().map(|node| node.insist(&form));
    assert_eq!(resent[0].id(), resent[1].id());
    for node in all {
        node.await_health("ok");
        node.await_clearing("database_away");
        assert_eq!(node.metric("onsale_database_up{"), 1);
        let log = node.log();
        assert!(
            !log.contains(onsale_testbed::PASSWORD) && !log.contains("stalled_journal"),
            "{log}"
        );
    }
    assert_eq!(all[1].pay(&order)["status"], "paid");
    assert_eq!(all[0].export().len(), 2);
    all[0].passes_audit();
}

#[test]
fn a_cluster_rides_out_a_database_that_crashes() {
    let postgres = Postgres::start(&[]);
    let all = rail_and_gala(&Site::on(postgres.create_database()));
    rides_out(&all, || postgres.kill(), || postgres.restart());
}

#[test]
fn a_cluster_rides_out_a_database_that_falls_silent() {
    let (site, relay) = relayed(&site());
    rides_out(&rail_and_gala(&site), || relay.stall(), || relay.resume());
}

#[test]
fn a_node_that_cannot_give_its_lease_back_still_stops() {
    let (site, relay) = relayed(&site());
    let [node] = gala_nodes(&site, 1);
    let mut gate = Gate::on(&site, "journal");
    let request = node.leave(&Form::new(GALA).dated(node.now()));
    gate.await_arrival();
    relay.refuse();
    assert_eq!(answer_to(request), 503);
    node.stop();
}

#[test]
fn a_node_stops_on_a_signal_while_its_database_is_away() {
    let (site, relay) = relayed(&site());
    let [a, b] = gala_nodes(&site, 1);
    relay.refuse();
    b.await_health("shedding");
    a.stop();
    b.stop();
}
