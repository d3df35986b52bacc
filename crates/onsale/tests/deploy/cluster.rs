//! The whole deployment on loopback: nginx, HAProxy, three nodes and Patroni.

use std::collections::HashMap;
use std::fs::{self, File};
use std::process::{Child, Command};

use onsale_testbed::{
    HaProxy, Nginx, PASSWORD, Patroni, Template, free_port, loopback, wait_until,
};
use parking_lot::{Mutex, MutexGuard};
use rustix::process::{Pid, Signal, kill_process};
use tempfile::TempDir;

pub const ADMIN_TOKEN: &str = "the-administrators-token";
pub const ONSALE: &str = env!("CARGO_BIN_EXE_onsale");
const CATALOG: &str = "
currency = 'CNY'
time_zone = 'Asia/Shanghai'
[[event]]
id = 'gala'
name = 'The gala'
starts = '2999-03-10T19:30'
[[event.class]]
id = 'standard'
price = '100.00'
capacity = 1000000
";

pub struct Cluster {
    pub nginx: Nginx,
    pub haproxy: HaProxy,
    pub nodes: [Node; 3],
    pub standby_url: String,
    _database_proxy: HaProxy,
    pub patroni: Patroni,
    _turn: MutexGuard<'static, ()>,
}

impl Cluster {
    /// With the event `gala` on sale.
    pub fn start() -> Cluster {
        // Two at once can starve a small machine into a failover.
        static TURNS: Mutex<()> = Mutex::new(());
        let turn = TURNS.lock();
        let patroni = Patroni::start();
        let (database_proxy, ports) = HaProxy::for_database(&patroni);
        let standby_url = patroni.url_through(&[ports.standby]);
        let environment = Template::of("onsale/onsale.env")
            .with_machines("10.0.1", 5432, &patroni.ports())
            .with("127.0.0.1:5001", loopback(ports.standby))
            .with("/etc/onsale/ca.crt", patroni.ca_file())
            .with("OPTIONS=", "OPTIONS=--test-mode")
            .with("ONSALE_KEY=", format!("ONSALE_KEY={}", "5a".repeat(32)))
            .with("ONSALE_ADMIN_TOKEN=", format!("ONSALE_ADMIN_TOKEN={ADMIN_TOKEN}"))
            .with("PGPASSWORD=", format!("PGPASSWORD={PASSWORD}"));
        let nodes = [(); 3].map(|()| Node::start(environment.clone()));
        let haproxy = HaProxy::start(nodes.each_ref().map(|node| node.port));
        let nginx = Nginx::start(&haproxy);
        haproxy.wait_until_up("nodes", 3);
        let cluster = Cluster {
            nginx,
            haproxy,
            nodes,
            standby_url,
            _database_proxy: database_proxy,
            patroni,
            _turn: turn,
        };
        cluster.apply(CATALOG);
        cluster
    }

    /// A staff command, through nginx. Gives what it printed.
    pub fn run(&self, arguments: &[&str]) -> String {
        let mut command = Command::new(ONSALE);
        command.args(arguments).args(["--url", &self.nginx.url("")]).env_clear();
        command.env("ONSALE_ADMIN_TOKEN", ADMIN_TOKEN).env("SSL_CERT_FILE", self.nginx.ca_file());
        output_of(&mut command)
    }

    fn apply(&self, catalog: &str) {
        let file = self.nodes[0].folder.path().join("catalog.toml");
        // Far more than a form may have.
        fs::write(&file, format!("{catalog}{}", "# A line of notes.\n".repeat(100_000))).unwrap();
        self.run(&["apply", file.to_str().unwrap()]);
    }
}

#[track_caller]
pub fn output_of(command: &mut Command) -> String {
    let output = command.output().unwrap();
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(output.status.success(), "{stdout}{stderr}");
    stdout
}

pub struct Node {
    pub port: u16,
    command: Command,
    process: Child,
    folder: TempDir,
}

impl Node {
    /// Runs the unit's command line, as systemd would.
    fn start(environment: Template) -> Node {
        let (port, folder) = (free_port(), TempDir::new().unwrap());
        let config = Template::of("onsale/onsale.toml")
            .with(r#""10.0.3.11/32", "10.0.3.12/32""#, r#""127.0.0.1/32""#);
        fs::write(folder.path().join("onsale.toml"), config.text()).unwrap();
        let unit = Template::of("onsale/onsale.service").with("/etc/onsale/", "").with("%d/", "");
        let unit: HashMap<_, _> = unit.variables().collect();
        let environment = environment.with("10.0.2.11:8080", loopback(port));
        let environment: HashMap<_, _> = environment.variables().collect();
        let arguments =
            unit["ExecStart"].split(' ').skip(1).map(|word| match word.strip_prefix('$') {
                Some(variable) => environment[variable.trim_matches(['{', '}'])],
                None => word,
            });

        let log = File::create(folder.path().join("log")).unwrap();
        let mut command = Command::new(ONSALE);
        command.args(arguments).env_clear().envs(&environment).current_dir(&folder);
        command.stdout(log.try_clone().unwrap()).stderr(log);
        Node { port, process: command.spawn().unwrap(), command, folder }
    }

    /// What `systemctl restart` does.
    pub fn restart(&mut self) {
        kill_process(Pid::from_child(&self.process), Signal::TERM).unwrap();
        wait_until("the node stops", || self.process.try_wait().unwrap().is_some());
        assert!(self.process.wait().unwrap().success());
        self.process = self.command.spawn().unwrap();
    }
}

impl Drop for Node {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
        if std::thread::panicking() {
            let log = fs::read_to_string(self.folder.path().join("log")).unwrap_or_default();
            eprintln!("--- the log of the node at {}\n{log}", self.port);
        }
    }
}
