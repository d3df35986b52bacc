//! Chores for working on onsale, run as `cargo xtask JOB`.

mod api;
mod bench;
mod browser;
mod chaos;
mod command;
mod fuzz;
mod install;
mod lint;
mod python;
mod release;
mod servers;
mod test;

use std::process::ExitCode;

/// A failure is a message for the person who ran the job.
type Result<T = ()> = std::result::Result<T, String>;

const USAGE: &str = "usage: cargo xtask JOB

  test     run the Rust tests, the browser tests and a short chaos run
  lint     check the format and lints of Rust, shell, Lua, Python and JavaScript
  bench    measure the speed goals, or those that are named; see bench/README.md
  chaos    break a cluster under load, and check every reply; see docs/chaos.md
  fuzz     feed each parser generated input for 60 seconds, or as many as are given
  api      send each route generated requests, twice for 120 seconds or as many as are given
  release  install from git and from the packages, and buy a ticket; --debug is quicker

Each job installs the programs it needs.";

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
    let outcome = match arguments[..] {
        ["test"] => test::run(),
        ["lint"] => lint::run(),
        ["fuzz"] => fuzz::run("60"),
        ["fuzz", seconds] => fuzz::run(seconds),
        ["api"] => api::run("120"),
        ["api", seconds] => api::run(seconds),
        ["release"] => release::run(false),
        ["release", "--debug"] => release::run(true),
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
