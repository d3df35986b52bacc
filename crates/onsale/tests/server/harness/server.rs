//! A running server, and the commands that call it.

use std::collections::BTreeMap;
use std::ops::Deref;

use rustix::process::{Pid, Signal, kill_process};

use super::site::Process;
use super::{Client, Finished, Site, wait_until};

pub struct Server {
    // First, so that it ends before its folder is removed.
    process: Process,
    client: Client,
    pub site: Site,
}

impl Server {
    pub fn start(site: &Site, arguments: &[&str]) -> Server {
        site.write("server.out", "");
        let mut process = site.spawn(arguments, ["server.out", "server.log"]);
        wait_until("the server listens", || {
            let ended = process.0.try_wait().unwrap();
            assert!(ended.is_none(), "the server ended: {}", site.read("server.log"));
            site.read("server.out").ends_with('\n')
        });
        let said = site.read("server.out");
        let address = said.trim().strip_prefix("listening on http://").expect(&said);
        Server { process, client: Client::new(address), site: site.clone() }
    }

    pub fn pid(&self) -> Pid {
        Pid::from_child(&self.process.0)
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(self.pid(), signal).unwrap();
    }

    pub fn kill(mut self) -> Site {
        self.process.kill();
        self.site
    }

    pub fn crash_and_restart(self) -> Server {
        self.kill().start()
    }

    #[track_caller]
    pub fn stop(self) -> Site {
        self.signal(Signal::TERM);
        self.ends_cleanly()
    }

    #[track_caller]
    pub fn ends_cleanly(mut self) -> Site {
        assert_eq!(self.process.exit_code(), Some(0), "{}", self.site.read("server.log"));
        self.site
    }

    pub fn run(&self, arguments: &[&str]) -> Finished {
        self.site.run(&[arguments, &["--url", &self.url("")]].concat())
    }

    pub fn apply(&self, catalog: &str) -> Finished {
        self.site.write("catalog.toml", catalog);
        self.run(&["apply", "catalog.toml"])
    }

    pub fn dry_run(&self, catalog: &str) -> Finished {
        self.site.write("catalog.toml", catalog);
        self.run(&["apply", "catalog.toml", "--dry-run"])
    }

    /// A row for each ticket, by column name.
    pub fn export(&self) -> Vec<BTreeMap<String, String>> {
        let csv = self.run(&["export", "tickets"]).succeeds();
        csv::Reader::from_reader(csv.as_bytes()).deserialize().map(Result::unwrap).collect()
    }
}

impl Deref for Server {
    type Target = Client;
    fn deref(&self) -> &Client {
        &self.client
    }
}
