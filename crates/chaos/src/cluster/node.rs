//! One application machine: its process, its wall clock and its links to the databases.

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::{Child, ExitStatus};

use anyhow::{Context, Result, bail, ensure};
use onsale_testbed::{Patroni, Relay};
use rustix::process::{Pid, Signal, kill_process};

use super::{Addresses, CONFIG, Program};
use crate::wait::keep_trying;

/// The loader fills in `$LIB`.
const FAKETIME: [&str; 4] = [
    "LD_PRELOAD=/usr/$LIB/faketime/libfaketimeMT.so.1",
    "FAKETIME_DONT_FAKE_MONOTONIC=1",
    "FAKETIME_FORCE_MONOTONIC_FIX=0",
    "FAKETIME_CACHE_DURATION=1",
];

pub struct Node {
    pub name: String,
    /// One for each member of the database's cluster.
    pub relays: [Relay; 3],
    number: usize,
    database: String,
    program: Program,
    addresses: Addresses,
    process: Option<Child>,
}

impl Node {
    pub fn new(number: usize, to: &Patroni, program: Program, addresses: Addresses) -> Node {
        let relays = to.ports().map(Relay::to);
        let database = to.url_through(&relays.each_ref().map(Relay::port));
        let name = format!("node{number}");
        Node { name, relays, number, database, program, addresses, process: None }
    }

    pub fn url(&self) -> Result<String> {
        self.addresses.of(self.number).with_context(|| format!("{} is down", self.name))
    }

    /// It lasts through restarts, and a running node sees it within two seconds.
    pub fn set_clock(&self, hours_ahead: i64) -> Result<()> {
        let [draft, file] = ["draft", "clock"].map(|kind| self.file(kind));
        fs::write(&draft, format!("{hours_ahead:+}h\n"))?;
        Ok(fs::rename(draft, file)?)
    }

    /// Like a service manager it tries again, since the database may be away.
    pub fn start(&mut self) -> Result<()> {
        let url = keep_trying(|| {
            if self.ending()?.is_some() || self.process.is_none() {
                self.spawn()?;
            }
            let said = fs::read_to_string(self.file("out"))?;
            let url = said.strip_prefix("listening on ").and_then(|url| url.strip_suffix('\n'));
            url.map(str::to_owned).with_context(|| format!("{} does not listen", self.name))
        })?;
        self.addresses.set(self.number, Some(url));
        Ok(())
    }

    fn spawn(&mut self) -> Result<()> {
        let clock = format!("FAKETIME_TIMESTAMP_FILE={}", self.file("clock").display());
        let mut serve = self.program.command(&[&FAKETIME[..], &[&clock]].concat());
        serve.args(["serve", "--test-mode", "--listen", "127.0.0.1:0", "--config", CONFIG]);
        serve.args(["--name", &self.name, "--database", &self.database]);
        serve.stdout(File::create(self.file("out"))?);
        serve.stderr(File::options().create(true).append(true).open(self.file("log"))?);
        self.process = Some(serve.spawn().context("cannot run setpriv")?);
        Ok(())
    }

    pub fn signal(&self, signal: Signal) -> Result<()> {
        let process = self.process.as_ref().with_context(|| format!("{} is down", self.name))?;
        Ok(kill_process(Pid::from_child(process), signal)?)
    }

    pub fn kill(&mut self) -> Result<()> {
        self.check_alive()?;
        self.end_with(Signal::KILL).map(drop)
    }

    pub fn stop(&mut self) -> Result<()> {
        let ending = self.end_with(Signal::TERM)?;
        ensure!(ending.success(), "after SIGTERM, {} ended with {ending}", self.name);
        Ok(())
    }

    pub fn check_alive(&mut self) -> Result<()> {
        match self.ending()? {
            Some(ending) => bail!("{} ended by itself, with {ending}", self.name),
            None => Ok(()),
        }
    }

    fn end_with(&mut self, signal: Signal) -> Result<ExitStatus> {
        self.signal(signal)?;
        keep_trying(|| self.ending()?.with_context(|| format!("{} does not end", self.name)))
    }

    /// Tells once how its process has ended.
    fn ending(&mut self) -> Result<Option<ExitStatus>> {
        let Some(process) = &mut self.process else { return Ok(None) };
        let (id, ending) = (process.id(), process.try_wait()?);
        if ending.is_some() {
            self.process = None;
            self.addresses.set(self.number, None);
            // libfaketime leaves these behind when it is killed.
            for kind in ["faketime_shm", "sem.faketime_sem"] {
                let _ = fs::remove_file(format!("/dev/shm/{kind}_{id}"));
            }
        }
        Ok(ending)
    }

    fn file(&self, kind: &str) -> PathBuf {
        self.program.folder.join(format!("{}.{kind}", self.name))
    }
}

impl Drop for Node {
    fn drop(&mut self) {
        let _ = self.kill();
    }
}
