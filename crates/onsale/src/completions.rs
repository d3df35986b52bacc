//! The `completions` command.

use std::io::Write;

use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;

use crate::cli::Command;

pub fn run(shell: Shell) -> Result<()> {
    // The generator would panic if stdout failed.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Command::command(), "onsale", &mut script);
    Ok(std::io::stdout().write_all(&script)?)
}
