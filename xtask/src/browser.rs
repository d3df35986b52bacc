//! The npm project in `browser/`, which tests and lints the buyer's page.

use std::fs;
use std::process::Command;

use crate::install::{self, Tool};
use crate::{Result, command};

/// Installs Node.js, and the project's packages unless they are newer than its lock file.
pub fn prepare() -> Result {
    install::ensure(&[
        Tool { program: "node", package: "nodejs" },
        Tool { program: "npm", package: "npm" },
    ])?;
    let modified = |file| {
        let path = command::repository().join("browser").join(file);
        fs::metadata(path).and_then(|metadata| metadata.modified()).ok()
    };
    if modified("node_modules/.package-lock.json") >= modified("package-lock.json") {
        return Ok(());
    }
    command::run(npm().args(["ci", "--no-audit", "--no-fund"]))
}

pub fn npm() -> Command {
    let mut npm = command::new("npm");
    npm.current_dir(command::repository().join("browser"));
    npm
}
