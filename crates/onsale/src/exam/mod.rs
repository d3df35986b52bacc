//! `onsale exam`.

use anyhow::Result;
use clap::Subcommand;

#[derive(Subcommand)]
pub enum ExamCommand {}

pub fn run(command: ExamCommand) -> Result<()> {
    match command {}
}
