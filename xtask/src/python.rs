//! The virtual environment for `crates/testbed/peers`.

use std::fs;
use std::process::Command;

use crate::install::{self, Tool};
use crate::{Result, command};

pub const PEERS: &str = "crates/testbed/peers";
/// `onsale_testbed::python` looks here too.
const HOME: &str = "target/python";

/// Installs the pinned packages, unless that has been done.
pub fn prepare() -> Result {
    let wanted = command::repository().join(PEERS).join("requirements.txt");
    let installed = command::repository().join(HOME).join("requirements.txt");
    if fs::read(&wanted).ok() == fs::read(&installed).ok() {
        return Ok(());
    }
    install::ensure(&[Tool { program: "python3", package: "python3-venv" }])?;
    // Debian's Python comes without it.
    if command::run(command::new("python3").args(["-c", "import ensurepip"])).is_err() {
        install::packages(&["python3-venv"])?;
    }
    command::run(command::new("python3").args(["-m", "venv", HOME]))?;
    command::run(program("pip").args(["install", "--quiet", "--requirement"]).arg(&wanted))?;
    fs::copy(wanted, installed).map(drop).map_err(|error| format!("cannot write {HOME}: {error}"))
}

pub fn program(name: &str) -> Command {
    command::new(command::repository().join(HOME).join("bin").join(name))
}
