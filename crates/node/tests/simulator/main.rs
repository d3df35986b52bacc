//! Drives the real writer and store with random commands and faults, against a slow model.
//!
//! `ONSALE_SIM_SEED` is the first seed, `ONSALE_SIM_SEEDS` says how many to run, and
//! `ONSALE_SIM_STEPS` how long each one is.
//!
//! A feature joins by sending its commands from `workload`, predicting them in `model`, stating
//! its promises in `checks`, and listing the cases that a run must reach in `coverage`.

mod checks;
mod coverage;
mod dice;
mod journal;
mod mass_expiry;
mod model;
mod revisions;
mod server;
mod simulation;
mod workload;
mod world;

use coverage::Coverage;
use simulation::Simulation;

const SEEDS: u64 = 8;
const STEPS: u64 = 400;

fn setting(name: &str) -> Option<u64> {
    let text = std::env::var(name).ok()?;
    Some(text.parse().unwrap_or_else(|_| panic!("{name} must be a whole number, not `{text}`")))
}

#[test]
fn the_promises_hold_through_random_sales_and_faults() {
    let first = setting("ONSALE_SIM_SEED");
    let seeds = setting("ONSALE_SIM_SEEDS").unwrap_or(if first.is_some() { 1 } else { SEEDS });
    let steps = setting("ONSALE_SIM_STEPS").unwrap_or(STEPS);
    let mut coverage = Coverage::default();
    for seed in (first.unwrap_or(0)..).take(seeds as usize) {
        coverage.add(Simulation::new(seed).run(steps));
    }
    println!("{seeds} seeds of {steps} steps reached {coverage:#?}");
    // The replay of one failure is too short to reach everything.
    if seeds >= SEEDS && steps >= STEPS {
        coverage.assert_complete();
    }
}
