//! HAProxy, from the files in `deploy/haproxy`.

use std::io::{Read, Write};
use std::os::unix::net::UnixStream;

use crate::daemon::Daemon;
use crate::template::{Template, loopback};
use crate::{Patroni, free_port};

pub struct HaProxy(Daemon);

/// The ports of 127.0.0.1 that lead to a Patroni cluster's members by their roles.
pub struct DatabasePorts {
    pub primary: u16,
    pub standby: u16,
}

impl HaProxy {
    /// In front of the nodes at these ports, which need not be running yet.
    pub fn start(nodes: [u16; 3]) -> HaProxy {
        let haproxy = Daemon::new("haproxy");
        haproxy.scratch.write("no-answer.http", Template::of("haproxy/no-answer.http").text());
        let config = Template::of("haproxy/front.cfg")
            .with_machines("10.0.2", 8080, &nodes)
            .with(" group www-data", "")
            .with("/etc/haproxy", haproxy.scratch.path());
        HaProxy::run(haproxy, config)
    }

    /// The ports lead to the right members when this returns.
    pub fn for_database(cluster: &Patroni) -> (HaProxy, DatabasePorts) {
        let ports = DatabasePorts { primary: free_port(), standby: free_port() };
        let mut config = Template::of("haproxy/database.cfg")
            .with("127.0.0.1:5000", loopback(ports.primary))
            .with("127.0.0.1:5001", loopback(ports.standby))
            .with("/etc/onsale/ca.crt", cluster.ca_file())
            .with_machines("10.0.1", 5432, &cluster.ports());
        for (port, api_port) in cluster.ports().into_iter().zip(cluster.api_ports()) {
            config = config.with(&format!(":{port} port 8008"), format!(":{port} port {api_port}"));
        }
        let haproxy = HaProxy::run(Daemon::new("haproxy"), config);
        haproxy.wait_until_up("primary", 1);
        haproxy.wait_until_up("standby", 2);
        (haproxy, ports)
    }

    fn run(haproxy: Daemon, config: Template) -> HaProxy {
        let config = config
            .with("    user haproxy\n    group haproxy\n", "")
            .with("/run/haproxy", haproxy.scratch.path());
        let config = haproxy.scratch.write("haproxy.cfg", config.text());
        haproxy.start(haproxy.command().args(["-db", "-f", &config]));
        let haproxy = HaProxy(haproxy);
        haproxy.0.wait_until("HAProxy answers", || haproxy.statistics().is_ok());
        haproxy
    }

    pub(crate) fn socket(&self) -> String {
        self.0.scratch.file("onsale.sock")
    }

    /// Waits until just so many servers of `backend` take requests, and each has passed a check.
    pub fn wait_until_up(&self, backend: &str, count: usize) {
        self.0.wait_until(&format!("{count} of `{backend}` are up"), || {
            let (states, checks) =
                (self.column(backend, "status"), self.column(backend, "check_status"));
            let up: Vec<_> =
                states.iter().zip(checks).filter(|(state, _)| state.starts_with("UP")).collect();
            up.len() == count && up.iter().all(|(_, check)| check.ends_with("L7OK"))
        });
    }

    /// One of HAProxy's statistics, for each server of `backend`.
    pub fn column(&self, backend: &str, name: &str) -> Vec<String> {
        let table = self.statistics().expect("HAProxy answers");
        let mut rows = table.lines().map(|line| line.split(',').collect::<Vec<_>>());
        let column = rows.next().and_then(|head| head.iter().position(|title| *title == name));
        rows.filter(|row| row[0] == backend && !matches!(row[1], "FRONTEND" | "BACKEND"))
            .map(|row| row[column.expect("HAProxy has that statistic")].to_owned())
            .collect()
    }

    fn statistics(&self) -> std::io::Result<String> {
        let mut socket = UnixStream::connect(self.0.scratch.file("admin.sock"))?;
        socket.write_all(b"show stat\n")?;
        let mut table = String::new();
        socket.read_to_string(&mut table)?;
        Ok(table)
    }

    pub fn log(&self) -> String {
        self.0.log()
    }
}
