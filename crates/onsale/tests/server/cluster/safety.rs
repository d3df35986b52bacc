//! Nothing is sold on a database that could lose a commit.

use super::*;

fn stops_selling(node: &Server, cause: &str) {
    node.site.refuses_to_start(&["could lose a commit", cause]);
    node.await_alert("database_away", &[cause]);
    wait_until("it is away", || node.metric("onsale_database_up{") == 0);
    node.impatient().order(&Form::new(GALA)).refused(503, "overloaded");
    assert_eq!(node.get("/healthz").is(200)["status"], "shedding");
    node.offer(GALA);
}

#[test]
fn fsync_must_be_on() {
    let postgres = Postgres::start(&[]);
    let [node] = gala_nodes(&Site::on(postgres.create_database()), 1);
    postgres.set("fsync", "off");
    stops_selling(&node, "`fsync` is off");
    postgres.set("fsync", "on");
    assert_eq!(outcome(&node.insist(&Form::new(GALA))), "held");
}

#[test]
fn one_of_the_standbys_must_be_synchronous() {
    let primary = Postgres::start(&[]);
    let [node] = gala_nodes(&Site::on(primary.create_database()), 1);
    let _standby = primary.add_standby("twin");
    stops_selling(&node, "none is synchronous");
    primary.set("synchronous_standby_names", "twin");
    assert_eq!(outcome(&node.insist(&Form::new(GALA))), "held");
}

/// Each commit that waits for a standby keeps a connection, even after its node has hung up.
fn refuses_a_crowd_with_few_connections(primary: &Postgres, all: &[Server; 2]) {
    at_once(40, |index| {
        for _ in 0..25 {
            all[index % 2].impatient().order(&Form::new(GALA)).refused(503, "overloaded");
        }
    });
    let open = primary.sql("SELECT count(*) FROM pg_stat_activity WHERE usename = 'onsale'");
    assert!(open.parse::<u32>().unwrap() <= 20, "{open} connections");
}

#[test]
fn without_its_standby_a_primary_takes_no_forms_and_no_pile_of_connections() {
    let Pair { primary, standby, site } = Pair::start();
    let all = gala_nodes(&site.exempt(), 5000);
    standby.stop();
    refuses_a_crowd_with_few_connections(&primary, &all);
    stops_selling(&all[1], "start a standby");

    standby.restart();
    assert_eq!(outcome(&all[1].insist(&Form::new(GALA))), "held");
    all[0].passes_audit();
}

#[test]
fn a_standby_that_hangs_is_no_better() {
    let Pair { primary, standby, site } = Pair::start();
    let all = gala_nodes(&site.with_url(site.database().url()).exempt(), 5000);
    standby.freeze();
    at_once(2, |index| all[index].await_alert("database_away", &[]));
    refuses_a_crowd_with_few_connections(&primary, &all);

    standby.thaw();
    assert_eq!(outcome(&all[1].insist(&Form::new(GALA))), "held");
    all[0].passes_audit();
}
