//! Virtual environments for Python.

use std::fs;
use std::process::Command;

use crate::install::{self, Tool};
use crate::{Result, command};

pub struct Environment {
    /// It has the scripts, and their `requirements.txt`.
    pub folder: &'static str,
    pub home: &'static str,
}

/// `onsale_testbed::python` looks in its home too.
pub const PEERS: Environment =
    Environment { folder: "crates/testbed/peers", home: "target/python" };

impl Environment {
    /// Installs the pinned packages, unless that has been done.
    pub fn prepare(&self) -> Result {
        let home = self.home;
        let wanted = command::repository().join(self.folder).join("requirements.txt");
        let installed = command::repository().join(home).join("requirements.txt");
        if fs::read(&wanted).ok() == fs::read(&installed).ok() {
            return Ok(());
        }
        install::ensure(&[Tool { program: "python3", package: "python3-venv" }])?;
        // Debian's Python comes without it.
        if command::run(command::new("python3").args(["-c", "import ensurepip"])).is_err() {
            install::packages(&["python3-venv"])?;
        }
        command::run(command::new("python3").args(["-m", "venv", home]))?;
        command::run(
            self.program("pip").args(["install", "--quiet", "--requirement"]).arg(&wanted),
        )?;
        fs::copy(wanted, installed)
            .map(drop)
            .map_err(|error| format!("cannot write {home}: {error}"))
    }

    pub fn program(&self, name: &str) -> Command {
        command::new(command::repository().join(self.home).join("bin").join(name))
    }
}
