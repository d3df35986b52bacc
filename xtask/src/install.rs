//! Installs missing programs from the system's packages.

use std::env;
use std::process::Command;

use crate::{Result, command};

pub struct Tool {
    pub program: &'static str,
    /// The Debian package that has it.
    pub package: &'static str,
}

/// Makes sure that every tool is on the `PATH`.
pub fn ensure(tools: &[Tool]) -> Result {
    let missing = tools.iter().filter(|tool| !on_path(tool.program));
    let packages: Vec<&str> = missing.map(|tool| tool.package).collect();
    if packages.is_empty() {
        return Ok(());
    }
    let advice = |cause| format!("{cause}; install {} and run this again", packages.join(", "));
    install(&packages).map_err(advice)
}

fn install(packages: &[&str]) -> Result {
    if !on_path("apt-get") {
        return Err("this system has no apt-get".to_owned());
    }
    // One unreachable source fails the update, although the others may have what we need.
    if let Err(message) = command::run(apt_get().arg("update")) {
        eprintln!("{message}; trying with the package lists at hand");
    }
    command::run(apt_get().args(["install", "--yes", "--no-install-recommends"]).args(packages))
}

fn apt_get() -> Command {
    let is_root = Command::new("id").arg("-u").output().is_ok_and(|id| id.stdout == b"0\n");
    let mut command = command::new(if is_root { "env" } else { "sudo" });
    command.args(["DEBIAN_FRONTEND=noninteractive", "apt-get", "-o", "DPkg::Lock::Timeout=300"]);
    command
}

fn on_path(program: &str) -> bool {
    let path = env::var_os("PATH").unwrap_or_default();
    env::split_paths(&path).any(|folder| folder.join(program).is_file())
}
