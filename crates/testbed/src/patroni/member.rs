//! One database machine: Patroni, and the PostgreSQL server that it runs.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::daemon::Daemon;
use crate::postgres::{PASSWORD, Postmaster, Session, psql};
use crate::process::try_run;
use crate::scratch::{Scratch, postgres_programs};
use crate::template::{Template, loopback};
use crate::{certificates, free_port};

const CONFIG: &str = "config.yml";

pub struct Member {
    pub name: String,
    pub port: u16,
    pub api_port: u16,
    pub patroni: Daemon,
    is_frozen: AtomicBool,
}

impl Member {
    pub fn new(number: usize, config: Template, authority: &Scratch) -> Member {
        let (name, port, api_port) = (format!("db{}", number + 1), free_port(), free_port());
        let patroni = Daemon::new("patroni");
        let scratch = &patroni.scratch;
        let config = config
            .with("name: db1", format!("name: {name}"))
            .with("10.0.1.11:8008", loopback(api_port))
            .with("10.0.1.11:5432", loopback(port))
            .with("/usr/lib/postgresql/15/bin", postgres_programs())
            .with("/var/lib/postgresql/onsale.pgpass", scratch.file("pgpass"))
            .with("/var/lib/postgresql/onsale", scratch.file("data"))
            .with("/var/run/postgresql", scratch.path())
            .with("/dev/watchdog", scratch.file("no-watchdog"))
            .with("/etc/patroni", scratch.path());
        scratch.write(CONFIG, config.text());
        scratch.write("onsale.sql", Template::of("patroni/onsale.sql").text());
        certificates::copy(authority, scratch);
        Member { name, port, api_port, patroni, is_frozen: AtomicBool::new(false) }
    }

    pub fn start(&self) {
        let secrets = Template::of("patroni/patroni_env.conf");
        let secrets = secrets.with("PASSWORD=", format!("PASSWORD={PASSWORD}"));
        self.patroni.start(self.patroni.command().arg(CONFIG).envs(secrets.variables()));
    }

    pub fn kill(&self) {
        // Patroni first, or it would tell the others.
        self.patroni.kill();
        self.postmaster().kill();
        self.is_frozen.store(false, Relaxed);
    }

    pub fn freeze(&self) {
        self.is_frozen.store(true, Relaxed);
        self.patroni.freeze();
        self.postmaster().freeze();
    }

    pub fn thaw(&self) {
        self.postmaster().thaw();
        self.patroni.thaw();
        self.is_frozen.store(false, Relaxed);
    }

    pub fn is_awake(&self) -> bool {
        self.patroni.is_running() && !self.is_frozen.load(Relaxed)
    }

    /// Whether Patroni's health check of that name passes.
    pub fn is(&self, role: &str) -> bool {
        let url = format!("https://{}/{role}", loopback(self.api_port));
        let options = ["--fail", "--silent", "--max-time", "2", "--cacert", "ca.crt", &url];
        self.is_awake() && try_run(self.patroni.scratch.command("curl").args(options)).is_ok()
    }

    pub fn session(&self) -> Session {
        Session::open(psql(&self.patroni.scratch, self.port, "onsale"))
    }

    pub fn patronictl(&self, arguments: &[&str]) -> Result<String, String> {
        try_run(self.patroni.scratch.command("patronictl").args(["-c", CONFIG]).args(arguments))
    }

    fn postmaster(&self) -> Postmaster<'_> {
        Postmaster(&self.patroni.scratch)
    }
}

impl Drop for Member {
    fn drop(&mut self) {
        self.kill();
    }
}
