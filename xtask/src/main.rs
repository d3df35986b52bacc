//! Chores for working on onsale, run as `cargo xtask JOB`.

mod bench;
mod browser;
mod chaos;
mod command;
mod install;
mod lint;
mod python;
mod servers;
mod test;

use std::process::ExitCode;

/// A failure is a message for the person who ran the job.
type Result<T = ()> = std::result::Result<T, String>;

const USAGE: &str = "usage: cargo xtask JOB

  test   run the Rust tests, the browser tests and a short chaos run
  lint   check the format and lints of Rust, shell, Lua, Python and JavaScript
  bench  measure the speed goals, or those that are named; see bench/README.md
  chaos  break a cluster under load, and check every reply; see docs/chaos.md

Each job installs the programs it needs.";

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
    let outcome = match arguments[..] {
        ["test"] => test::run(),
        ["lint"] => lint::run(),
        ["bench", ref goals @ ..] => bench::run(goals),
        ["chaos", ref options @ ..] => chaos::run(options),
        _ => Err(USAGE.to_owned()),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(message) => {
            eprintln!("{message}");
            ExitCode::FAILURE
        }
    }
}
