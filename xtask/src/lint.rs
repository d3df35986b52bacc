//! `cargo xtask lint`: format and lints, for every language in the repository.

use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::install::{self, Tool};
use crate::python::PEERS;
use crate::{Result, api, browser, command};

const WORKSPACES: [&str; 2] = ["Cargo.toml", "bench/Cargo.toml"];
const SCRIPT_FOLDERS: [&str; 4] = [".ci", "bench", "crates/testbed", "deploy"];

pub fn run() -> Result {
    for manifest in WORKSPACES {
        let cargo = |job, options: &[&str]| {
            command::run(command::cargo().args([job, "--manifest-path", manifest]).args(options))
        };
        cargo("fmt", &["--all", "--check"])?;
        cargo("clippy", &["--workspace", "--all-targets", "--", "-D", "warnings"])?;
    }
    // Its targets are only built by `cargo xtask fuzz`.
    command::run(command::cargo().args(["fmt", "--manifest-path", "fuzz/Cargo.toml", "--check"]))?;

    install::ensure(&[
        Tool { program: "shellcheck", package: "shellcheck" },
        Tool { program: "luacheck", package: "lua-check" },
    ])?;
    command::run(command::new("luacheck").args([
        "--quiet",
        "--config",
        "bench/.luacheckrc",
        "bench",
    ]))?;
    let mut scripts = Vec::new();
    for folder in SCRIPT_FOLDERS {
        find_scripts(&command::repository().join(folder), &mut scripts)
            .map_err(|error| format!("cannot read {folder}: {error}"))?;
    }
    command::run(command::new("shellcheck").arg("--external-sources").args(scripts))?;

    PEERS.prepare()?;
    let folders = [PEERS.folder, api::TESTER.folder];
    command::run(PEERS.program("ruff").args(["format", "--check"]).args(folders))?;
    command::run(PEERS.program("ruff").arg("check").args(folders))?;

    browser::prepare()?;
    command::run(browser::npm().args(["run", "lint"]))
}

fn find_scripts(folder: &Path, scripts: &mut Vec<PathBuf>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() && !path.ends_with("target") {
            find_scripts(&path, scripts)?;
        } else if is_shell_script(&path) {
            scripts.push(path);
        }
    }
    Ok(())
}

fn is_shell_script(path: &Path) -> bool {
    let names_a_shell = |line: &str| line.starts_with("#!") && line.ends_with("sh");
    path.extension().is_some_and(|extension| extension == "sh")
        || fs::read_to_string(path).is_ok_and(|text| text.lines().next().is_some_and(names_a_shell))
}
