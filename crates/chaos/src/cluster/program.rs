//! Runs `onsale` in the run's folder.

use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

pub const ADMIN_TOKEN: &str = "the-administrators-token";

#[derive(Clone)]
pub struct Program {
    pub binary: PathBuf,
    pub folder: PathBuf,
}

impl Program {
    /// `variables` are like `NAME=value`. Its process dies with the thread that starts it.
    pub fn command(&self, variables: &[&str]) -> Command {
        let mut command = Command::new("setpriv");
        command.current_dir(&self.folder).stdin(Stdio::null()).env_clear();
        command.envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
        command.env("ONSALE_KEY", "5a".repeat(32)).env("ONSALE_ADMIN_TOKEN", ADMIN_TOKEN);
        command.args(["--pdeathsig", "KILL", "env"]).args(variables).arg(&self.binary);
        command
    }

    /// Gives what it printed.
    pub fn run(&self, arguments: &[&str]) -> Result<String> {
        let output = self.command(&[]).args(arguments).output().context("cannot run setpriv")?;
        let complaint = String::from_utf8_lossy(&output.stderr);
        ensure!(output.status.success(), "onsale {}: {}", arguments[0], complaint.trim());
        Ok(String::from_utf8(output.stdout)?)
    }
}
