//! `cargo xtask chaos [OPTION...]`: breaks a cluster under load, and checks every reply.

use std::env;

use crate::{Result, command, servers};

pub fn run(options: &[&str]) -> Result {
    servers::ensure_for_chaos()?;
    let build = ["build", "--workspace", "--exclude", "xtask", "--bins", "--examples"];
    command::run(command::cargo().args(build))?;
    // Wherever the target folder is, both programs land beside this one.
    let xtask = env::current_exe().map_err(|error| format!("cannot find the build: {error}"))?;
    let onsale = env::var_os("ONSALE").unwrap_or_else(|| xtask.with_file_name("onsale").into());
    let chaos = xtask.with_file_name("examples").join("chaos");
    command::run(command::new(chaos).args(options).env("ONSALE", onsale))
}
