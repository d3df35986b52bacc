//! Prometheus, from the files in `deploy/prometheus`.

use crate::daemon::Daemon;
use crate::template::{Template, loopback};
use crate::{Patroni, free_port};

pub struct Prometheus {
    daemon: Daemon,
    port: u16,
}

impl Prometheus {
    /// It scrapes the nodes at these ports, and the members of `cluster`.
    pub fn start(nodes: [u16; 3], admin_token: &str, cluster: &Patroni) -> Prometheus {
        let (daemon, port) = (Daemon::new("prometheus"), free_port());
        let config = Template::of("prometheus/prometheus.yml")
            .with_machines("10.0.2", 8080, &nodes)
            .with_machines("10.0.1", 8008, &cluster.api_ports())
            .with("/etc/prometheus/onsale.token", daemon.scratch.write("token", admin_token))
            .with("/etc/prometheus/ca.crt", cluster.ca_file());
        daemon.scratch.write("rules.yml", Template::of("prometheus/rules.yml").text());
        daemon.start(daemon.command().args([
            format!("--config.file={}", daemon.scratch.write("prometheus.yml", config.text())),
            format!("--storage.tsdb.path={}", daemon.scratch.file("data")),
            format!("--web.listen-address={}", loopback(port)),
        ]));
        daemon.wait_until("Prometheus is ready", || daemon.log().contains("Server is ready"));
        Prometheus { daemon, port }
    }

    /// A line for each series that `query` finds now.
    pub fn query(&self, query: &str) -> Vec<String> {
        let arguments = ["query", "instant", &format!("http://{}", loopback(self.port)), query];
        let series = crate::process::run(self.daemon.scratch.command("promtool").args(arguments));
        series.lines().map(str::to_owned).collect()
    }
}
