//! `cargo xtask release [--debug]`: installs onsale as users will, and buys a ticket from each copy.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{self, Command, Stdio};
use std::{env, fs};

use crate::install::{self, Tool};
use crate::{Result, command};

/// What `onsale` needs from this workspace, without the prefix `onsale-`.
const LIBRARIES: [&str; 7] = ["catalog", "engine", "node", "providers", "rehearse", "store", "web"];
const VERSION: &str = env!("CARGO_PKG_VERSION");
const SECRET: &str = "correct-horse";

struct Trial {
    /// Outside the checkout, where neither its workspace nor its `.cargo` applies.
    scratch: PathBuf,
    /// It is kept between runs. The usual one would get other binaries and another SQLite.
    target: PathBuf,
    is_debug: bool,
}

pub fn run(is_debug: bool) -> Result {
    install::ensure(&[Tool { program: "curl", package: "curl" }])?;
    let trial = Trial {
        scratch: env::temp_dir().join(format!("onsale-release-{}", process::id())),
        target: command::target_folder().join("installed"),
        is_debug,
    };
    fs::create_dir(&trial.scratch).map_err(about(&trial.scratch))?;

    // This takes the last commit, and the packages take the files as they are.
    let url = format!("file://{}", command::repository().display());
    trial.install_and_buy("git", trial.cargo().args(["install", "--git", &url, "onsale"]))?;
    let package = trial.unpack()?;
    trial.install_and_buy("packages", trial.cargo().args(["install", "--path"]).arg(package))?;
    fs::remove_dir_all(&trial.scratch).map_err(about(&trial.scratch))
}

fn about(path: &Path) -> impl Fn(std::io::Error) -> String {
    move |error| format!("{}: {error}", path.display())
}

impl Trial {
    fn cargo(&self) -> Command {
        let mut cargo = command::cargo();
        // This program has it from the checkout's `.cargo`.
        cargo.env_remove("LIBSQLITE3_FLAGS");
        cargo.current_dir(&self.scratch).env("CARGO_TARGET_DIR", &self.target);
        cargo
    }

    /// Gives the folder of the package `onsale`, which then finds the others in place of a registry.
    fn unpack(&self) -> Result<PathBuf> {
        let package = ["package", "--workspace", "--no-verify", "--allow-dirty"];
        command::run(self.cargo().args(package).current_dir(command::repository()))?;
        let unpack = |name: &str| {
            let archive = self.target.join(format!("package/{name}-{VERSION}.crate"));
            command::run(command::new("tar").arg("-xzf").arg(archive).arg("-C").arg(&self.scratch))
        };
        unpack("onsale")?;
        let mut config = self.debug_profile()? + "\n[patch.crates-io]\n";
        for name in LIBRARIES.map(|library| format!("onsale-{library}")) {
            unpack(&name)?;
            config += &format!("{name}.path = '{name}-{VERSION}'\n");
        }
        let folder = self.scratch.join(".cargo");
        let written = fs::create_dir(&folder).and(fs::write(folder.join("config.toml"), config));
        written.map_err(about(&folder))?;

        let package = self.scratch.join(format!("onsale-{VERSION}"));
        // It puts the patches into the lock file, and leaves the other versions alone.
        command::run(self.cargo().args(["update", "--workspace"]).current_dir(&package))?;
        Ok(package)
    }

    /// The workspace's own, so that both debug installs share their dependencies.
    fn debug_profile(&self) -> Result<String> {
        let manifest = command::repository().join("Cargo.toml");
        let text = fs::read_to_string(&manifest).map_err(about(&manifest))?;
        let start = text.find("[profile.dev]").ok_or("Cargo.toml has no [profile.dev]")?;
        let own =
            LIBRARIES.map(|name| format!("[profile.dev.package.onsale-{name}]\nopt-level = 0\n"));
        Ok(text[start..].to_owned() + &own.concat())
    }

    fn install_and_buy(&self, source: &str, install: &mut Command) -> Result {
        let root = self.scratch.join(source);
        let profile = self.is_debug.then_some("--debug");
        command::run(install.args(profile).args(["--locked", "--root"]).arg(&root))?;

        let onsale = root.join("bin/onsale");
        let mut demo = command::new(&onsale);
        demo.args(["demo", "--listen", "127.0.0.1:0"]).current_dir(&root).env("TMPDIR", &root);
        let mut demo = demo.stdout(Stdio::piped()).spawn().map_err(about(&onsale))?;
        let said = BufReader::new(demo.stdout.take().expect("it is piped")).lines().next();
        let said = said.and_then(|line| line.ok()).unwrap_or_default();
        let url = said.strip_prefix("listening on ").ok_or("the demo did not start".to_owned());
        let bought = url.and_then(buy);
        demo.kill().and(demo.wait()).map_err(about(&onsale))?;
        println!("Installed from {source}: the demo sold ticket {}.", bought?);
        Ok(())
    }
}

/// Gives the paid ticket's number.
fn buy(url: &str) -> Result<String> {
    let call = |path: &str, body: Option<&str>| {
        let mut curl = command::new("curl");
        curl.args(["--silent", "--show-error", "--fail-with-body", "--max-time", "60"]);
        curl.args(["--noproxy", "*", "--oauth2-bearer", SECRET, &format!("{url}{path}")]);
        curl.args(body.into_iter().flat_map(|body| ["--json", body]));
        let output = curl.output().map_err(|error| format!("cannot start curl: {error}"))?;
        let [reply, fault] =
            [output.stdout, output.stderr].map(|it| String::from_utf8_lossy(&it).into_owned());
        if output.status.success() { Ok(reply) } else { Err(format!("{path}: {fault}{reply}")) }
    };
    for page in ["/", "/console/"] {
        call(page, None)?;
    }
    let now = field(&call("/v1/time", None)?, "now")?;
    let form = format!(
        r#"{{"form_id": "a-form-of-the-release", "issued_at": "{now}", "secret": "{SECRET}",
            "contact": {{"name": "Li Wei", "phone": "+8613800138000"}},
            "offer": "concert", "class": "stalls",
            "attendees": [{{"name": "Li Wei", "document": {{"type": "passport", "number": "E12345678"}}}}]}}"#
    );
    let order = format!("/v1/orders/{}", field(&call("/v1/orders", Some(&form))?, "order")?);
    let confirmed = call(&format!("{order}/confirm"), Some(r#"{"method": "test"}"#))?;
    call(&format!("/v1/test/payments/{}/succeed", field(&confirmed, "payment")?), Some("{}"))?;
    let order = call(&order, None)?;
    match &*field(&order, "status")? {
        "paid" => field(&order, "ticket"),
        _ => Err(format!("the order is not paid: {order}")),
    }
}

/// The first text of that name in the server's compact JSON.
fn field(json: &str, name: &str) -> Result<String> {
    let value = json.split_once(&format!(r#""{name}":""#)).and_then(|(_, it)| it.split('"').next());
    value.map(str::to_owned).ok_or_else(|| format!("no `{name}` in {json}"))
}
