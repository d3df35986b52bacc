//! The product, in its default, fully durable configuration.

use std::io::Read;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use tempfile::TempDir;

use crate::load::exactly;
use crate::process::{Process, output, scratch};

const TOKEN: &str = "benchmark-on-loopback";
const EVENT: &str = r#"
    [[event]]
    id = "bench"
    name = "Bench"
    starts = "2035-01-01T19:30"
    hold = "2h"
    class = [{ id = "standard", price = "553.00", capacity = 100000000 }]
"#;

pub struct Server {
    pub process: Process,
    pub url: String,
    pub folder: TempDir,
    /// The option that names it, and its value.
    pub store: [String; 2],
    client: ureq::Agent,
}

fn onsale(folder: &TempDir) -> Result<Command> {
    let binary = std::env::var_os("ONSALE").context("set ONSALE to the path of the binary")?;
    let mut command = Command::new(std::fs::canonicalize(binary)?);
    command.current_dir(folder).env("ONSALE_ADMIN_TOKEN", TOKEN).env("ONSALE_KEY", "42".repeat(32));
    Ok(command)
}

fn serve(folder: &TempDir, store: &[String; 2]) -> Result<(Process, String)> {
    let options = "serve --listen 127.0.0.1:0 --config config.toml --test-mode";
    let process =
        Process::start(onsale(folder)?.args(options.split(' ')).args(store), "listening on ")?;
    let url = process.ready_line.replace("listening on ", "");
    Ok((process, url))
}

impl Server {
    pub fn start() -> Result<Server> {
        Server::with_config("")
    }

    pub fn with_config(more: &str) -> Result<Server> {
        Server::on(["--data", "store"], more)
    }

    pub fn node(database: &str) -> Result<Server> {
        Server::on(["--database", database], "")
    }

    fn on(store: [&str; 2], more: &str) -> Result<Server> {
        let (folder, store) = (scratch()?, store.map(String::from));
        std::fs::write(
            folder.path().join("config.toml"),
            format!("limits.exempt_networks = ['127.0.0.0/8']\n{more}"),
        )?;
        let (process, url) = serve(&folder, &store)?;
        let client = ureq::Agent::config_builder().proxy(None).build().into();
        Ok(Server { process, url, folder, store, client })
    }

    /// With the one offer of the `hot` workload.
    pub fn with_event() -> Result<Server> {
        Server::start()?.selling()
    }

    pub fn selling(self) -> Result<Server> {
        self.selling_with("")
    }

    /// `terms` are further keys of the event.
    pub fn selling_with(self, terms: &str) -> Result<Server> {
        self.apply(&format!("{EVENT}{terms}"))?;
        Ok(self)
    }

    pub fn address(&self) -> &str {
        self.url.trim_start_matches("http://")
    }

    pub fn run(&self, arguments: &[&str]) -> Result<String> {
        output(onsale(&self.folder)?.args(arguments))
    }

    /// `key` is for the commands that institutions run.
    pub fn run_unread(&self, key: &str, arguments: &[&str]) -> Result<()> {
        let mut command = onsale(&self.folder)?;
        output(command.env("ONSALE_API_KEY", key).args(arguments).stdout(Stdio::null())).map(drop)
    }

    /// Returns how long the command took.
    pub fn apply(&self, listings: &str) -> Result<Duration> {
        let catalog = format!("currency = 'CNY'\ntime_zone = 'Asia/Shanghai'\n{listings}");
        std::fs::write(self.folder.path().join("catalog.toml"), catalog)?;
        let started = Instant::now();
        self.run(&["apply", "catalog.toml", "--url", &self.url])?;
        Ok(started.elapsed())
    }

    /// Kills it, and returns how many seconds it takes to be ready again.
    pub fn crash(&mut self) -> Result<f64> {
        self.process.kill();
        (self.process, self.url) = serve(&self.folder, &self.store)?;
        Ok(self.process.start_time.as_secs_f64())
    }

    pub fn audit(&self) -> Result<()> {
        self.run(&["audit", &self.store[0], &self.store[1]]).map(drop)
    }

    /// Returns when all that fell due is done.
    pub fn advance(&self, seconds: u32) -> Result<()> {
        self.post("/v1/test/clock", &serde_json::json!({"advance_seconds": seconds})).map(drop)
    }

    pub fn get(&self, path: &str) -> Result<String> {
        self.get_as(TOKEN, path)
    }

    pub fn get_as(&self, token: &str, path: &str) -> Result<String> {
        let request = self.client.get(format!("{}{path}", self.url));
        Ok(request
            .header("authorization", format!("Bearer {token}"))
            .call()?
            .body_mut()
            .read_to_string()?)
    }

    /// Reads a long reply and keeps none of it. `goes_on` is asked after each piece.
    pub fn download(&self, path: &str, mut goes_on: impl FnMut() -> Result<bool>) -> Result<()> {
        let request = self.client.get(format!("{}{path}", self.url));
        let reply = request.header("authorization", format!("Bearer {TOKEN}")).call()?;
        let (mut body, mut piece) = (reply.into_body().into_reader(), vec![0; 64 << 10]);
        while body.read(&mut piece)? > 0 && goes_on()? {}
        Ok(())
    }

    pub fn post_as(&self, token: &str, path: &str, body: &str) -> Result<String> {
        let request = self.client.post(format!("{}{path}", self.url));
        let mut reply = request.header("authorization", format!("Bearer {token}")).send(body)?;
        Ok(reply.body_mut().with_config().read_to_string()?)
    }

    pub fn post(&self, path: &str, body: &Value) -> Result<String> {
        self.post_as(TOKEN, path, &body.to_string())
    }

    pub fn issue_key(&self) -> Result<String> {
        let issued: Value =
            serde_json::from_str(&self.post("/v1/keys", &serde_json::json!({"name": "bench"}))?)?;
        Ok(issued["key"].as_str().context("no key")?.to_owned())
    }

    pub fn get_json(&self, path: &str) -> Result<Value> {
        Ok(serde_json::from_str(&self.get(path)?)?)
    }

    /// As the public sees it, from the node's memory.
    pub fn held(&self, offer: &str) -> Result<u64> {
        self.count(offer, "held")
    }

    pub fn count(&self, offer: &str, what: &str) -> Result<u64> {
        let mut reply = self.client.get(format!("{}/v1/offers/{offer}", self.url)).call()?;
        let offer: Value = serde_json::from_str(&reply.body_mut().read_to_string()?)?;
        offer["classes"][0][what].as_u64().context("no count")
    }

    /// What order numbers start with, once `order.lua` has run with the prefix A.
    pub fn seller_code(&self) -> Result<String> {
        let first = self.get_json("/v1/orders/form-A00-3800000002")?;
        Ok(first["order"].as_str().context("no order")?[..3].to_owned())
    }

    /// Orders `count` tickets of `bench` and pays for them. Returns the [`Self::seller_code`].
    pub fn sell_and_pay(&self, count: u32) -> Result<String> {
        exactly(&self.url, count, &["order", "bench", "A"])?;
        self.pay_first(count)
    }

    /// The same for `count` orders that are held already.
    pub fn pay_first(&self, count: u32) -> Result<String> {
        let code = self.seller_code()?;
        exactly(&self.url, count, &["confirm", &code])?;
        exactly(&self.url, count, &["pay", &code])?;
        Ok(code)
    }

    pub fn metric(&self, name: &str) -> Result<f64> {
        let (metrics, name) = (self.get("/metrics")?, format!("onsale_{name}{{"));
        let line =
            metrics.lines().find(|line| line.starts_with(&name)).context("no such metric")?;
        Ok(line.rsplit(' ').next().context("no value")?.parse()?)
    }

    /// Returns how many seconds the tables took to catch up with the journal.
    pub fn wait_for_tables(&self) -> Result<f64> {
        let started = Instant::now();
        while self.metric("journal_folded")? < self.metric("journal_head")? {
            ensure!(started.elapsed() < Duration::from_secs(600), "the tables do not catch up");
            std::thread::sleep(Duration::from_millis(20));
        }
        Ok(started.elapsed().as_secs_f64())
    }

    /// Waits for the tables, and for the index of orders that follows them. A search does that.
    pub fn settle(&self) -> Result<()> {
        self.wait_for_tables()?;
        self.post("/v1/desk/search", &serde_json::json!({"q": "Nobody"})).map(drop)
    }
}
