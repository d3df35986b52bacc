//! The files of `deploy/`, moved onto loopback.

use std::fmt::Display;
use std::path::{Path, PathBuf};

/// What a test must never reach: the example's machines, and this machine's own services.
const FOREIGN: [&str; 4] = ["10.0.", "/etc/", "/run/", "/var/"];

pub fn deploy_file(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../deploy").join(name)
}

#[derive(Clone)]
pub struct Template {
    name: String,
    text: String,
}

impl Template {
    /// Comments are left out, so that no replacement can match one of those alone.
    pub fn of(name: &str) -> Template {
        let text = std::fs::read_to_string(deploy_file(name))
            .unwrap_or_else(|error| panic!("cannot read deploy/{name}: {error}"));
        let is_comment = |line: &str| line.trim_start().starts_with('#') || line.starts_with("-- ");
        let text = text.split_inclusive('\n').filter(|line| !is_comment(line)).collect();
        Template { name: name.to_owned(), text }
    }

    /// Replaces it everywhere, and panics if it is nowhere.
    pub fn with(mut self, old: &str, new: impl Display) -> Template {
        assert!(self.text.contains(old), "deploy/{} no longer has `{old}`", self.name);
        self.text = self.text.replace(old, &new.to_string());
        self
    }

    /// Moves the machines `NETWORK.11`, `.12` and so on from `port` to `ports` of 127.0.0.1.
    pub fn with_machines(self, network: &str, port: u16, ports: &[u16]) -> Template {
        (11..).zip(ports).fold(self, |template, (host, new)| {
            template.with(&format!("{network}.{host}:{port}"), loopback(*new))
        })
    }

    /// Panics if an address or a path of the example is left.
    pub fn text(&self) -> &str {
        let temporary = std::env::temp_dir().join("");
        for line in self.text.lines() {
            let rest = line.replace(&*temporary.to_string_lossy(), "");
            let is_foreign = FOREIGN.iter().any(|foreign| rest.contains(foreign));
            assert!(!is_foreign, "the tests must replace `{line}` in deploy/{}", self.name);
        }
        &self.text
    }

    /// Of a file that systemd would read as an environment.
    pub fn variables(&self) -> impl Iterator<Item = (&str, &str)> {
        self.text().lines().filter_map(|line| line.split_once('='))
    }
}

pub fn loopback(port: u16) -> String {
    format!("127.0.0.1:{port}")
}
