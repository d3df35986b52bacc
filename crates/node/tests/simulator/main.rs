//! Drives the real writer, follower and store with random commands and faults, against a slow model.
//!
//! `ONSALE_SIM_SEED` is the first seed, `ONSALE_SIM_SEEDS` says how many to run, and
//! `ONSALE_SIM_STEPS` how long each one is.
//!
//! A feature joins by sending its commands from `workload`, predicting them in `model`, stating
//! its promises in `checks`, and listing the cases that a run must reach in `coverage`.

mod checks;
mod coverage;
mod dice;
mod fairness;
mod follower;
mod following;
mod journal;
mod mass_expiry;
mod model;
mod revisions;
mod rivals;
mod rules;
mod sale;
mod server;
mod simulation;
mod slices;
mod stories;
mod tampering;
mod wire;
mod workload;
mod world;

use coverage::Coverage;
use simulation::Simulation;

const SEEDS: u64 = 6;
/// A run goes on until it has reached every case, but no further than this.
const MOST_SEEDS: u64 = 40;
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
    // The replay of one failure is too short to reach everything.
    let must_reach_all = seeds >= SEEDS && steps >= STEPS;
    let mut ran = 0;
    while ran < seeds || must_reach_all && ran < MOST_SEEDS && !coverage.missed().is_empty() {
        coverage.add(Simulation::new(first.unwrap_or(0) + ran).run(steps));
        ran += 1;
    }
    println!("{ran} seeds of {steps} steps reached {coverage:#?}");
    let missed = coverage.missed();
    assert!(!must_reach_all || missed.is_empty(), "the run never reached {missed:?}");
}
