//! Breaks a real cluster under load, records all that it answers, and checks that history.
//! See `docs/chaos.md`.

mod checks;
mod cluster;
mod crowd;
mod faults;
mod history;
mod recorder;
mod reply;
mod report;
mod run;
mod sale;
mod wait;

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, Instant};
use std::{fs, process, thread};

use anyhow::{Context, Result, ensure};
use clap::Parser;
use cluster::Program;
use run::Outcome;

const SHOWN_BREACHES: usize = 3;

/// Breaks a cluster of three nodes and three databases under load, and checks every reply.
#[derive(Parser)]
#[command(bin_name = "cargo xtask chaos")]
struct Options {
    /// How many faults. The first eight are one of each main kind.
    #[arg(long, default_value_t = 8, value_name = "N")]
    faults: usize,
    /// Chooses the faults and the forms.
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Let deposed writers write. The run then succeeds only if the checks fail.
    #[arg(long)]
    without_fencing: bool,
    /// The program to test.
    #[arg(long, env = "ONSALE", value_name = "FILE")]
    onsale: PathBuf,
}

fn main() -> ExitCode {
    match run_and_judge(&Options::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("\nError: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run_and_judge(options: &Options) -> Result<()> {
    let start = Instant::now();
    let binary = fs::canonicalize(&options.onsale)
        .with_context(|| format!("ONSALE names no program: {}", options.onsale.display()))?;
    let folder = tempfile::Builder::new().prefix("onsale-chaos-").tempdir()?.keep();
    eprintln!("Seed {}. The history and the logs are in {}", options.seed, folder.display());
    limit_time(Duration::from_secs(600 + 15 * options.faults as u64));

    let outcome = run::run(options, Program { binary, folder: folder.clone() })?;
    let broken = print_verdicts(&outcome);
    let kept = format!("see {}", folder.display());
    if options.without_fencing {
        ensure!(broken > 0, "no check noticed that fencing was off; {kept}");
        println!("\nWithout fencing, {broken} checks failed, as they should; {kept}");
    } else {
        ensure!(broken == 0 && outcome.troubles.is_empty(), "the run failed; {kept}");
        println!("\nThe run passed in {:.0?}.", start.elapsed());
        fs::remove_dir_all(folder)?;
    }
    Ok(())
}

/// The servers end with this process.
fn limit_time(limit: Duration) {
    thread::spawn(move || {
        thread::sleep(limit);
        eprintln!("Error: the run has not ended within {limit:?}");
        process::exit(1);
    });
}

/// Gives the number of checks that failed.
fn print_verdicts(Outcome { verdicts, troubles }: &Outcome) -> usize {
    println!("\nChecks:");
    for verdict in verdicts {
        match verdict.breaches.len() {
            0 => println!("      ok {}", verdict.promise),
            count => println!("  FAILED {} ({count})", verdict.promise),
        }
        verdict.breaches.iter().take(SHOWN_BREACHES).for_each(|it| println!("           {it}"));
    }
    troubles.iter().for_each(|trouble| println!("  FAILED {trouble:#}"));
    verdicts.iter().filter(|verdict| !verdict.breaches.is_empty()).count()
}
