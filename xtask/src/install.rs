//! Installs missing programs from the system's packages.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use crate::{Result, command};

pub struct Tool {
    pub program: &'static str,
    /// The Debian package that has it.
    pub package: &'static str,
}

/// Packages that start a service on its default port, and that service.
const SERVICES: [(&str, &str); 6] = [
    ("etcd-server", "etcd"),
    ("haproxy", "haproxy"),
    ("nginx", "nginx"),
    ("patroni", "patroni"),
    ("postgresql", "postgresql"),
    ("prometheus", "prometheus"),
];

/// Packages with another that they need and do not depend on. Patroni cannot reach etcd without it.
const UNDECLARED: [(&str, &str); 1] = [("patroni", "python3-idna")];

/// Makes sure that every tool is on the `PATH`, or where Debian keeps its servers.
pub fn ensure(tools: &[Tool]) -> Result {
    let missing = tools.iter().filter(|tool| !is_installed(tool.program));
    packages(&missing.map(|tool| tool.package).collect::<Vec<_>>())
}

pub fn packages(packages: &[&str]) -> Result {
    if packages.is_empty() {
        return Ok(());
    }
    let advice = |cause| format!("{cause}; install {} and run this again", packages.join(", "));
    install(packages).map_err(advice)
}

fn install(packages: &[&str]) -> Result {
    if !is_installed("apt-get") {
        return Err("this system has no apt-get".to_owned());
    }
    // One unreachable source fails the update, although the others may have what we need.
    if let Err(message) = command::run(apt_get().arg("update")) {
        eprintln!("{message}; trying with the package lists at hand");
    }
    let undeclared = UNDECLARED.iter().filter(|(package, _)| packages.contains(package));
    let all = packages.iter().chain(undeclared.map(|(_, needed)| needed));
    command::run(apt_get().args(["install", "--yes", "--no-install-recommends"]).args(all))?;
    disable_services_of(packages)
}

/// The tests start servers of their own. These packages are new, so nothing else needs them yet.
fn disable_services_of(packages: &[&str]) -> Result {
    let new = SERVICES.iter().filter(|(package, _)| packages.contains(package));
    let services: Vec<&str> = new.map(|(_, service)| *service).collect();
    if services.is_empty() || !Path::new("/run/systemd/system").exists() {
        return Ok(());
    }
    command::run(as_root().args(["systemctl", "disable", "--now"]).args(services))
}

fn apt_get() -> Command {
    let mut command = as_root();
    command.args(["DEBIAN_FRONTEND=noninteractive", "apt-get", "-o", "DPkg::Lock::Timeout=300"]);
    command
}

fn as_root() -> Command {
    let is_root = Command::new("id").arg("-u").output().is_ok_and(|id| id.stdout == b"0\n");
    command::new(if is_root { "env" } else { "sudo" })
}

fn is_installed(program: &str) -> bool {
    let path = env::var_os("PATH").unwrap_or_default();
    let postgres = fs::read_dir("/usr/lib/postgresql").into_iter().flatten().flatten();
    let servers =
        postgres.map(|version| version.path().join("bin")).chain([PathBuf::from("/usr/sbin")]);
    env::split_paths(&path).chain(servers).any(|folder| folder.join(program).is_file())
}
