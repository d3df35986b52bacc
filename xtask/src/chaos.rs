//! `cargo xtask chaos [OPTION...]`: breaks a cluster under load, and checks every reply.

use std::env;

use crate::{Result, command, servers};

pub fn run(options: &[&str]) -> Result {
    servers::ensure_for_chaos()?;
    command::run(command::cargo().args(["build", "--workspace", "--exclude", "xtask"]))?;
    // Wherever the target folder is, both programs land beside this one.
    let xtask = env::current_exe().map_err(|error| format!("cannot find the build: {error}"))?;
    let onsale = env::var_os("ONSALE").unwrap_or_else(|| xtask.with_file_name("onsale").into());
    command::run(command::new(xtask.with_file_name("chaos")).args(options).env("ONSALE", onsale))
}
