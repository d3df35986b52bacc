//! What a node needs to join a cluster.

use onsale_testbed::PASSWORD;

use super::*;

#[test]
fn nodes_that_start_together_on_an_empty_database_make_one_cluster() {
    let site = site();
    let all = at_once(3, |index| site.node(["a", "b", "c"][index], &[]));
    all[0].apply(&gala_catalog("", "capacity = 1")).succeeds();
    let order = all[1].hold(&Form::new(GALA));
    assert_eq!(all[2].refresh(&order)["tickets"][0]["name"], "Li Wei");
}

#[test]
fn a_node_needs_the_clusters_key_and_its_mode() {
    let site = site();
    let [_running] = gala_nodes(&site, 1);
    let with_key = |key| {
        let mut other = site.clone();
        other.key = key;
        other
    };
    with_key(None).refuses_to_start(&["ONSALE_KEY", "the same on every node"]);
    with_key(Some("e7".repeat(32))).refuses_to_start(&["ONSALE_KEY", "not the one"]);
    site.clone().live().refuses_to_start(&["made in test mode"]);

    let live = self::site();
    live.clone().live().node("live", &[]).stop();
    live.refuses_to_start(&["this store is live"]);
}

#[test]
fn the_database_and_its_password_can_come_from_the_environment() {
    let mut site = site();
    let url = site.database().url().replace(&format!(":{PASSWORD}"), "");
    site.with_url(url.clone()).refuses_to_start(&["password"]);
    site.wrapper =
        vec!["env".into(), format!("ONSALE_DATABASE={url}"), format!("PGPASSWORD={PASSWORD}")];
    let arguments = ["serve", "--test-mode", "--listen", "127.0.0.1:0", "--config", "config.toml"];
    let _node = Server::start(&site, &arguments);
    assert_eq!(site.database().sql("SELECT count(*) FROM nodes"), "1");
}

#[test]
fn every_connection_is_encrypted_and_a_strange_certificate_is_refused() {
    let (postgres, authority) = Postgres::with_tls();
    let site = Site::on(postgres.create_database());
    let url = format!("{}?sslmode=verify-full&connect_timeout=60", site.database().url());
    site.with_url(url.clone()).refuses_to_start(&["certificate"]);

    let trusting = site.with_url(format!("{url}&sslrootcert={}", authority.display()));
    let [a, b] = gala_nodes(&trusting, 1);
    b.buy(&Form::new(GALA));
    let encrypted = "SELECT bool_and(ssl) FROM pg_stat_ssl JOIN pg_stat_activity USING (pid)
                     WHERE usename = 'onsale'";
    assert_eq!(postgres.sql(encrypted), "t");
    a.passes_audit();
}
