//! Sellers in databases of their own.

use super::rivals::{east_ride, open_two_railways};
use super::*;

fn placing(site: &Site, seller: &str, url: &str) -> Site {
    site.clone().with_config(&format!("[sellers.{seller}]\ndatabase = '{url}'"))
}

fn another() -> Database {
    Postgres::shared().create_database()
}

/// The seller `east` is in the second database, which is behind the relay.
fn two_databases(first: &Site) -> ([Server; 2], Database, Relay) {
    let (second, relay) = (another(), Relay::to(Postgres::shared().port()));
    let site = placing(first, "east", &second.url_through(&[relay.port()]));
    let all = ["a", "b"].map(|name| site.node(name, &[]));
    open_two_railways(&all[0]);
    wait_until("both are known", || all[1].journeys("A", "D", TOMORROW).len() == 6);
    (all, second, relay)
}

fn home_ride() -> Form {
    Form::ride(&run("G1"), "A", "D")
}

#[test]
fn search_and_exports_span_both_and_each_is_audited_by_itself() {
    let site = site();
    let ([a, b], second, _relay) = two_databases(&site);
    let orders = [a.insist(&home_ride()), b.insist(&east_ride("G1"))];
    orders.iter().for_each(|order| assert_eq!(b.pay(order)["status"], "paid"));
    assert_eq!(a.export().len(), 2);
    wait_until("each node has one", || matches!(&a.writers()[..], [one, two] if one != two));
    for (database, seller) in [(site.database(), "default"), (&second, "east")] {
        assert_eq!(database.sql("SELECT seller FROM orders"), seller);
        assert_mentions(&site.with_url(database.url()).audit().succeeds(), &[seller]);
    }
}

#[test]
fn an_outage_of_the_second_spares_the_sellers_of_the_first() {
    let ([a, b], _second, relay) = two_databases(&site());
    relay.refuse();
    for node in [&a, &b] {
        node.await_alert("database_away", &[]);
        assert_eq!(node.metric("onsale_database_up{database=\"east\"}"), 0);
        node.impatient().order(&east_ride("G1")).refused(503, "overloaded");
        let form = home_ride();
        assert_eq!(node.pay(&node.insist(&form))["status"], "paid");
        node.look_up(form.id()).is(200);
        node.find("Li Wei", form.document()).is(200);
        node.impatient().find("Li Wei", home_ride().document()).refused(503, "overloaded");
        assert_eq!(node.journeys("A", "D", TOMORROW).len(), 6);
        node.run(&["check", "rail"]).succeeds();
        node.run(&["status"]).fails(&["nothing is decided for east"]);
    }
    relay.resume();
    assert_eq!(outcome(&b.insist(&east_ride("G1"))), "held");
}

#[test]
fn an_outage_of_the_first_spares_the_sellers_of_the_second() {
    let (site, relay) = relayed(&site());
    let ([a, b], _second, _relay) = two_databases(&site);
    relay.stall();
    for node in [&a, &b] {
        node.await_alert("database_away", &[]);
        node.impatient().order(&home_ride()).refused(503, "overloaded");
        assert_eq!(node.pay(&node.insist(&east_ride("G1")))["status"], "paid");
    }
}

#[test]
fn a_journey_sold_while_the_other_database_was_away_is_flagged_afterwards() {
    let ([a, b], _second, relay) = two_databases(&site());
    a.insist(&east_ride("K3").for_mei());
    relay.refuse();
    b.await_health("shedding");
    let told = outcome(&b.insist(&home_ride().for_mei()));
    assert_eq!(told, "held");
    relay.resume();
    b.await_health("ok");
    super::rivals::await_both_flagged(&b);
}

#[test]
fn a_node_that_lacks_a_sellers_database_or_has_it_wrong_does_not_start() {
    let site = site();
    let (_running, second, _relay) = two_databases(&site);
    let (strangers, url) = (self::site(), second.url());
    strangers.node("stranger", &[]).stop();

    site.clone().with_config("").refuses_to_start(&["`east`", "[sellers.east]"]);
    placing(&site, "east", &another().url()).refuses_to_start(&["`east`", "[sellers.east]"]);
    placing(&site, "east", &site.database().url()).refuses_to_start(&["`east`", "[sellers.east]"]);
    placing(&site, "east", &strangers.database().url()).refuses_to_start(&["another cluster"]);
    let moved =
        format!("[sellers.east]\ndatabase = '{url}'\n[sellers.default]\ndatabase = '{url}'");
    site.clone().with_config(&moved).refuses_to_start(&["`default`", "another database"]);
    site.clone().with_config("").with_url(url.clone()).refuses_to_start(&["cluster's first"]);
    placing(&Site::embedded(), "east", &url).refuses_to_start(&["need --database"]);
    placing(&site, "east", &url).node("c", &[]).offer(&run("G1"));
}

#[test]
fn a_seller_is_made_only_once_and_only_when_every_live_node_has_its_database() {
    let site = site();
    let unaware = site.node("unaware", &[]);
    let aware = placing(&site, "east", &another().url()).node("aware", &[]);
    aware.apply(&catalog_of("east", "fair")).fails(&["node unaware", "[sellers.east]"]);

    unaware.signal(Signal::STOP);
    wait_until("it counts as gone", || {
        aware.staff().get("/v1/cluster")["nodes"] == json!(["aware"])
    });
    aware.apply(&catalog_of("east", "fair")).succeeds();
    unaware.signal(Signal::CONT);
    unaware.await_health("ok");
    unaware.apply(&catalog_of("east", "fair")).fails(&["[sellers.east]"]);
}
