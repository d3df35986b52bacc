//! Prometheus and its rules.

use std::collections::BTreeSet;
use std::process::Command;

use onsale_testbed::{Prometheus, Template, deploy_file, wait_until};

use crate::buyer::Buyer;
use crate::cluster::{ADMIN_TOKEN, Cluster, output_of};

#[test]
fn the_rules_are_valid_and_fire_for_lasting_faults_only() {
    for arguments in [["check", "rules", "rules.yml"], ["test", "rules", "rules.test.yml"]] {
        output_of(Command::new("promtool").args(arguments).current_dir(deploy_file("prometheus")));
    }
}

#[test]
fn prometheus_finds_every_metric_and_alert_that_a_rule_names() {
    let cluster = Cluster::start();
    let nodes = cluster.nodes.each_ref().map(|node| node.port);
    let prometheus = Prometheus::start(nodes, ADMIN_TOKEN, &cluster.patroni);
    // A counter with labels is missing until it has counted.
    let guesser = Buyer::at("127.0.0.2", &cluster.nginx);
    wait_until("a request is turned away", || {
        let guess = guesser.get("/v1/orders/form-that-nobody-sent").bearer_auth("a-wrong-secret");
        guess.send().unwrap().status() == 429
    });
    wait_until("all six are scraped", || prometheus.query("up == 1").len() == 6);

    let rules = Template::of("prometheus/rules.yml");
    let words = rules.text().split(|letter: char| !letter.is_alphanumeric() && letter != '_');
    let metrics = words.filter(|word| word.starts_with("onsale_") || word.starts_with("patroni_"));
    let alerts = rules
        .text()
        .split("~\"")
        .skip(1)
        .flat_map(|rest| rest.split('"').next().unwrap().split('|'));
    let alerts = alerts.map(|name| format!("onsale_alert{{name='{name}'}}"));
    let named: BTreeSet<_> = metrics.map(str::to_owned).chain(alerts).collect();
    assert!(named.contains("onsale_writer") && named.contains("onsale_alert{name='no_writer'}"));
    for series in named {
        wait_until(&format!("Prometheus has {series}"), || !prometheus.query(&series).is_empty());
    }
    wait_until("one node writes", || prometheus.query("onsale_writer == 1").len() == 1);
}
