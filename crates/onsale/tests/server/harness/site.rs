//! A temporary folder with a store, and the settings with which `onsale` runs there.

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::{Arc, LazyLock};

use onsale_testbed::Database;
use tempfile::TempDir;

use super::process::{Finished, Process};
use super::store::{FOLDER, Store};
use super::{Mock, Server, hidden};

pub const ADMIN_TOKEN: &str = "the-administrators-token";

/// Stands in for the default drand relay, so that no test can call the real one.
static NO_RELAY: LazyLock<Mock> = LazyLock::new(|| Mock::answering(404, "no such round"));

#[derive(Clone)]
pub struct Site {
    folder: Arc<TempDir>,
    pub(super) store: Store,
    /// Where the test clock starts, or none for a live server.
    pub now: Option<&'static str>,
    pub key: Option<String>,
    pub admin_token: Option<&'static str>,
    /// An institution's or a clerk's, for `submit`.
    pub api_key: Option<String>,
    /// A program with its arguments, which becomes the server.
    pub wrapper: Vec<String>,
}

impl Site {
    /// On the store that the suite is run for.
    pub fn new() -> Site {
        Site::with_store(Store::chosen())
    }

    pub fn embedded() -> Site {
        Site::with_store(Store::Embedded)
    }

    /// It has no nodes but those that the test starts.
    pub fn on(database: Database) -> Site {
        Site::with_store(Store::on(database))
    }

    fn with_store(store: Store) -> Site {
        let site = Site {
            folder: Arc::new(TempDir::new().unwrap()),
            now: Some("2030-03-01T06:00:00+08:00"),
            key: matches!(store, Store::Postgres { .. }).then(|| "5a".repeat(32)),
            store,
            admin_token: Some(ADMIN_TOKEN),
            api_key: None,
            wrapper: Vec::new(),
        };
        site.with_limits("")
    }

    #[track_caller]
    pub fn database(&self) -> &Database {
        let Store::Postgres { database, .. } = &self.store else { panic!("it has no database") };
        database
    }

    /// The same site, which reaches its database by another way.
    #[track_caller]
    pub fn with_url(&self, other: impl Into<String>) -> Site {
        let mut site = self.clone();
        let Store::Postgres { url, .. } = &mut site.store else { panic!("it has no database") };
        *url = other.into();
        site
    }

    pub fn live(mut self) -> Site {
        self.now = None;
        self
    }

    pub fn with_limits(self, limits: &str) -> Site {
        self.with_config(&format!("[limits]\n{limits}"))
    }

    /// With no limits per network, for a crowd that comes from one address.
    pub fn exempt(self) -> Site {
        self.with_limits("exempt_networks = ['127.0.0.0/8']")
    }

    pub fn with_config(self, config: &str) -> Site {
        let relay = format!("\n[drand]\nurl = '{}'\n", NO_RELAY.url);
        let relay = if config.contains("[drand]") { "" } else { &relay };
        self.write("config.toml", format!("{config}{relay}"));
        self
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// A file of the embedded store.
    pub fn store_file(&self, name: &str) -> PathBuf {
        self.path(FOLDER).join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        String::from_utf8_lossy(&fs::read(self.path(name)).unwrap()).into_owned()
    }

    /// Of the server and of its hidden writer, through all their runs.
    pub fn log(&self) -> String {
        let writer =
            self.store.has_hidden_writer().then(|| self.read(&format!("{}.log", hidden::NAME)));
        self.read("server.log") + &writer.unwrap_or_default()
    }

    /// Output is added to the files `stdout` and `stderr`.
    pub(super) fn spawn(&self, arguments: &[&str], [stdout, stderr]: [&str; 2]) -> Process {
        let wrapper = self.wrapper.iter().map(String::as_str);
        let mut words = wrapper.chain([env!("CARGO_BIN_EXE_onsale")]);
        let mut command = Command::new(words.next().unwrap());
        command.args(words).args(arguments).current_dir(self.path(""));
        command.env("TMPDIR", self.path("")).env_remove("ONSALE_DATABASE");
        for (name, _) in std::env::vars().filter(|(name, _)| name.starts_with("PG")) {
            command.env_remove(name);
        }
        let secrets = [
            ("ONSALE_KEY", self.key.as_deref()),
            ("ONSALE_ADMIN_TOKEN", self.admin_token),
            ("ONSALE_API_KEY", self.api_key.as_deref()),
        ];
        for (name, value) in secrets {
            command.env_remove(name).envs(value.map(|value| (name, value)));
        }
        let open = |name| File::options().create(true).append(true).open(self.path(name)).unwrap();
        command.stdin(Stdio::null()).stdout(open(stdout)).stderr(open(stderr));
        let child =
            command.spawn().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
        Process { child, stderr: self.path(stderr) }
    }

    pub fn run(&self, arguments: &[&str]) -> Finished {
        let outputs = ["command.out", "command.err"];
        outputs.iter().for_each(|name| self.write(name, ""));
        let code = self.spawn(arguments, outputs).exit_code();
        let [stdout, stderr] = outputs.map(|name| self.read(name));
        Finished { code, stdout, stderr }
    }

    pub(super) fn serve_arguments(&self) -> Vec<&str> {
        let mut arguments = vec!["serve", "--listen", "127.0.0.1:0", "--config", "config.toml"];
        arguments.extend(self.store.arguments());
        arguments.extend(self.now.into_iter().flat_map(|now| ["--test-mode", "--now", now]));
        arguments
    }

    pub fn start(&self) -> Server {
        if self.store.has_hidden_writer() {
            Server::start_as_follower(self)
        } else {
            Server::start(self, &self.serve_arguments())
        }
    }

    /// One more node, with a log of its own.
    pub fn node(&self, name: &str, more: &[&str]) -> Server {
        Server::start_named(
            self,
            name,
            &[&self.serve_arguments(), &["--name", name][..], more].concat(),
        )
    }

    pub fn selling(&self, catalog: &str) -> Server {
        let server = self.start();
        server.apply(catalog).succeeds();
        server
    }

    #[track_caller]
    pub fn refuses_to_start(&self, words: &[&str]) {
        self.run(&self.serve_arguments()).fails(words);
    }

    pub fn audit(&self) -> Finished {
        self.run(&[&["audit"], &self.store.arguments()[..]].concat())
    }
}
