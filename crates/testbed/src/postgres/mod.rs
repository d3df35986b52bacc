//! A PostgreSQL server of the test's own.

mod database;
mod postmaster;
mod psql;

use std::path::PathBuf;
use std::process::Child;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, LazyLock, Mutex};

pub use database::Database;
pub(crate) use database::url_of;
pub(crate) use postmaster::Postmaster;
pub use psql::Session;
pub(crate) use psql::psql;

use crate::process::run;
use crate::scratch::Scratch;
use crate::{certificates, free_port, wait_until};

/// Of every role.
pub const PASSWORD: &str = "testbed-password";

/// The superuser is only reached through the private folder. MD5 spares each of thousands of
/// connections the stretching that SCRAM does.
const ACCESS: &str =
    "local all all trust\nlocal replication all trust\nhost all all 127.0.0.1/32 md5\n";
const SETTINGS: [(&str, &str); 6] = [
    ("listen_addresses", "127.0.0.1"),
    ("max_connections", "300"),
    ("password_encryption", "md5"),
    // In the data folder, so that a killed server leaves nothing elsewhere.
    ("dynamic_shared_memory_type", "mmap"),
    // A checkpoint syncs some 300 files for each new database.
    ("checkpoint_timeout", "1h"),
    ("max_wal_size", "4GB"),
];

pub struct Postgres(Arc<Server>);

struct Server {
    scratch: Scratch,
    port: u16,
    process: Mutex<Option<Child>>,
}

impl Postgres {
    /// `settings` go into postgresql.conf.
    pub fn start(settings: &[(&str, &str)]) -> Postgres {
        Postgres::create(Scratch::new(), settings)
    }

    /// One for all the tests of a binary, which must leave its settings and processes alone.
    pub fn shared() -> &'static Postgres {
        static SHARED: LazyLock<Postgres> = LazyLock::new(|| Postgres::start(&[]));
        &SHARED
    }

    /// It offers TLS as 127.0.0.1 and localhost. The file holds the authority that signed for it.
    pub fn with_tls() -> (Postgres, PathBuf) {
        let scratch = Scratch::new();
        certificates::issue(&scratch);
        let [authority, certificate, key] =
            ["ca.crt", "server.crt", "server.key"].map(|name| scratch.file(name));
        let settings = [("ssl", "on"), ("ssl_cert_file", &certificate), ("ssl_key_file", &key)];
        (Postgres::create(scratch, &settings), authority.into())
    }

    fn create(scratch: Scratch, settings: &[(&str, &str)]) -> Postgres {
        let options = ["--no-sync", "--auth=trust", "--encoding=UTF8", "--locale=C"];
        run(scratch.command("initdb").args(options).args(["-U", "postgres", "-D", "data"]));
        let settings = SETTINGS.iter().chain(settings);
        let lines = settings.map(|(name, value)| format!("{name} = {}\n", quoted(value)));
        scratch.write("data/postgresql.conf", lines.collect::<String>());
        scratch.write("data/pg_hba.conf", ACCESS);
        let postgres = Postgres::launch(scratch);
        postgres.administer(&format!("CREATE ROLE onsale LOGIN PASSWORD '{PASSWORD}'"));
        postgres
    }

    fn launch(scratch: Scratch) -> Postgres {
        let postgres =
            Postgres(Arc::new(Server { scratch, port: free_port(), process: Mutex::default() }));
        postgres.restart();
        postgres
    }

    pub fn create_database(&self) -> Database {
        static MADE: AtomicU32 = AtomicU32::new(0);
        let name = format!("sale_{}", MADE.fetch_add(1, Ordering::Relaxed));
        self.administer(&format!("CREATE DATABASE {name} OWNER onsale TEMPLATE template0"));
        Database { server: self.0.clone(), name }
    }

    /// This server's copy of a database that was made on its primary.
    pub fn copy_of(&self, database: &Database) -> Database {
        Database { server: self.0.clone(), name: database.name.clone() }
    }

    pub fn port(&self) -> u16 {
        self.0.port
    }

    pub fn log(&self) -> String {
        self.0.scratch.read("postgres.log")
    }

    /// As the superuser, in the database `postgres`.
    pub fn sql(&self, sql: &str) -> String {
        Database { server: self.0.clone(), name: "postgres".to_owned() }.sql(sql)
    }

    /// Does not wait for a synchronous standby, which the test may have taken away.
    fn administer(&self, sql: &str) -> String {
        self.sql(&format!("SET synchronous_commit = local; {sql}"))
    }

    /// New connections have the value when this returns, unless it takes a restart.
    pub fn set(&self, name: &str, value: &str) {
        let loaded_at = || self.sql("SELECT pg_conf_load_time()");
        let before = loaded_at();
        self.sql(&format!("ALTER SYSTEM SET {name} = {}; SELECT pg_reload_conf()", quoted(value)));
        wait_until("PostgreSQL has read its settings", || loaded_at() != before);
    }

    /// A clean shutdown.
    pub fn stop(&self) {
        Postmaster(&self.0.scratch).stop();
        self.0.reap();
    }

    pub fn kill(&self) {
        Postmaster(&self.0.scratch).kill();
        self.0.reap();
    }

    /// Starts it on the same port, after stopping it if it runs.
    pub fn restart(&self) {
        self.stop();
        let scratch = &self.0.scratch;
        let options = ["-D", "data", "-k", scratch.path(), "-p", &self.port().to_string()];
        let mut process = scratch.spawn("postgres", scratch.command("postgres").args(options));
        wait_until("PostgreSQL is ready", || {
            assert!(matches!(process.try_wait(), Ok(None)), "PostgreSQL ended:\n{}", self.log());
            Postmaster(scratch).is_ready()
        });
        *self.0.process.lock().unwrap() = Some(process);
    }

    pub fn freeze(&self) {
        Postmaster(&self.0.scratch).freeze();
    }

    pub fn thaw(&self) {
        Postmaster(&self.0.scratch).thaw();
    }

    /// It is streaming when this returns, and synchronous once `synchronous_standby_names` has `name`.
    pub fn add_standby(&self, name: &str) -> Postgres {
        let scratch = Scratch::new();
        let (folder, port) = (self.0.scratch.path(), self.port());
        let source = format!("host={folder} port={port} user=postgres application_name={name}");
        let options = ["--no-sync", "--checkpoint=fast", "--write-recovery-conf", "-D", "data"];
        run(scratch.command("pg_basebackup").args(options).args(["-d", &source]));
        let standby = Postgres::launch(scratch);
        let state =
            format!("SELECT state FROM pg_stat_replication WHERE application_name = '{name}'");
        wait_until("the standby streams", || self.sql(&state) == "streaming");
        standby
    }

    pub fn promote(&self) {
        assert_eq!(self.sql("SELECT pg_promote()"), "t", "no promotion:\n{}", self.log());
    }
}

impl Server {
    fn reap(&self) {
        if let Some(mut process) = self.process.lock().unwrap().take() {
            let _ = process.wait();
        }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        Postmaster(&self.scratch).kill();
        self.reap();
    }
}

fn quoted(value: &str) -> String {
    format!("'{}'", value.replace('\'', "''"))
}
