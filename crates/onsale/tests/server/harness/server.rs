//! A running server, and the commands that call it.

use std::collections::BTreeMap;
use std::ops::Deref;

use rustix::process::{Pid, Signal, kill_process};

use super::hidden::HiddenWriter;
use super::process::Process;
use super::{Client, Finished, Site, wait_until};

pub struct Server {
    // First, so that it ends before its folder is removed.
    process: Process,
    hidden_writer: Option<Box<HiddenWriter>>,
    client: Client,
    log: String,
    pub site: Site,
}

impl Server {
    pub fn start(site: &Site, arguments: &[&str]) -> Server {
        Server::start_named(site, "server", arguments)
    }

    pub(super) fn start_as_follower(site: &Site) -> Server {
        let writer = HiddenWriter::start(site);
        let follower = site.node("server", &["--roles", "buy,payments,console"]);
        Server { hidden_writer: Some(Box::new(writer)), ..follower }
    }

    pub(super) fn start_named(site: &Site, name: &str, arguments: &[&str]) -> Server {
        let [out, log] = ["out", "log"].map(|ending| format!("{name}.{ending}"));
        site.write(&out, "");
        let mut process = site.spawn(arguments, [&out, &log]);
        wait_until("the server listens", || {
            let ended = process.child.try_wait().unwrap();
            assert!(ended.is_none(), "the server ended: {}", site.read(&log));
            site.read(&out).ends_with('\n')
        });
        let said = site.read(&out);
        let address =
            said.lines().next().unwrap().strip_prefix("listening on http://").expect(&said);
        let client = Client::new(address);
        Server { process, hidden_writer: None, client, log, site: site.clone() }
    }

    /// It includes earlier runs under the same name.
    pub fn log(&self) -> String {
        self.site.read(&self.log)
    }

    /// The node that decides, and so has the metrics that only a writer keeps.
    pub fn writer(&self) -> &Server {
        self.hidden_writer.as_ref().map_or(self, |hidden| &hidden.server)
    }

    pub fn is_follower(&self) -> bool {
        self.hidden_writer.is_some()
    }

    /// For a test that makes the writer fail.
    pub fn allow_takeover(&mut self) {
        self.hidden_writer.iter_mut().for_each(|hidden| hidden.may_be_replaced = true);
    }

    pub fn pid(&self) -> Pid {
        Pid::from_child(&self.process.child)
    }

    /// A hidden writer shares only its death.
    pub fn signal(&self, signal: Signal) {
        kill_process(self.pid(), signal).unwrap();
        if let (Some(hidden), Signal::KILL) = (&self.hidden_writer, signal) {
            hidden.server.signal(signal);
        }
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
        self.await_clean_end();
        if let Some(hidden) = &mut self.hidden_writer {
            hidden.server.signal(Signal::TERM);
            hidden.server.await_clean_end();
        }
        self.site
    }

    #[track_caller]
    fn await_clean_end(&mut self) {
        assert_eq!(self.process.exit_code(), Some(0), "{}", self.log());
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
