//! The database cluster of `deploy/`.

mod psql;

use onsale_testbed::{HaProxy, Patroni, wait_until};
use psql::psql;

#[test]
fn the_cluster_keeps_its_commits_through_the_loss_of_any_machine() {
    let cluster = Patroni::start();
    let (_haproxy, ports) = HaProxy::for_database(&cluster);
    let [primary, standby] =
        [ports.primary, ports.standby].map(|port| cluster.url_through(&[port]));
    let says = |url: &str, sql: &str| String::from_utf8(psql(url, &[sql]).stdout).unwrap();
    let sell = |seat: u32| {
        let sql = format!("INSERT INTO seats VALUES ({seat}) ON CONFLICT DO NOTHING");
        wait_until("a seat is sold", || psql(&primary, &[&sql]).status.success());
    };

    assert_eq!(says(&primary, "SHOW is_superuser"), "off\n");
    assert_eq!(says(&primary, "SHOW data_checksums"), "on\n");
    assert_eq!(says(&standby, "SELECT pg_is_in_recovery()"), "t\n");
    assert_eq!(says(&primary.replace("verify-full", "disable"), "SELECT 1"), "");
    assert_eq!(says(&primary.replace("-password", "-guess"), "SELECT 1"), "");
    says(&primary, "CREATE TABLE seats (number int PRIMARY KEY)");
    sell(1);

    let first = cluster.primary();
    cluster.kill(first);
    sell(2);
    cluster.start_member(first);
    cluster.wait_until_healthy();
    assert_ne!(cluster.primary(), first);
    assert!(cluster.log(first).contains("pg_rewind exit code=0"));

    let frozen = cluster.sync_standby();
    cluster.freeze(frozen);
    sell(3);
    cluster.thaw(frozen);
    cluster.switchover();
    sell(4);

    cluster.wait_until_healthy();
    let last = cluster.primary();
    let before = cluster.log(last).len();
    cluster.kill_etcd();
    wait_until("the primary goes on alone", || {
        cluster.log(last)[before..].contains("failsafe mode is enabled")
    });
    sell(5);
    assert_eq!(says(&primary, "SELECT number FROM seats ORDER BY 1"), "1\n2\n3\n4\n5\n");
}
