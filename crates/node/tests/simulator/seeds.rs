//! Runs a simulation seed after seed, and says how to replay a failure.

use crate::coverage::Coverage;

const SEEDS: u64 = 6;
/// A run goes on until it has reached every case, but no further than this.
const MOST_SEEDS: u64 = 40;
const STEPS: u64 = 400;

pub struct Progress {
    pub seed: u64,
    pub step: u64,
}

impl Drop for Progress {
    fn drop(&mut self) {
        if std::thread::panicking() {
            let Progress { seed, step } = self;
            eprintln!("failed at step {step}: ONSALE_SIM_SEED={seed} ONSALE_SIM_STEPS={step}");
        }
    }
}

fn setting(name: &str) -> Option<u64> {
    let text = std::env::var(name).ok()?;
    Some(text.parse().unwrap_or_else(|_| panic!("{name} must be a whole number, not `{text}`")))
}

/// `simulate` takes a seed and a number of steps.
pub fn run(simulate: fn(u64, u64) -> Coverage, missed: fn(&Coverage) -> Vec<String>) {
    let first = setting("ONSALE_SIM_SEED");
    let seeds = setting("ONSALE_SIM_SEEDS").unwrap_or(if first.is_some() { 1 } else { SEEDS });
    let steps = setting("ONSALE_SIM_STEPS").unwrap_or(STEPS);
    let mut coverage = Coverage::default();
    // The replay of one failure is too short to reach everything.
    let must_reach_all = seeds >= SEEDS && steps >= STEPS;
    let mut ran = 0;
    while ran < seeds || must_reach_all && ran < MOST_SEEDS && !missed(&coverage).is_empty() {
        coverage.add(simulate(first.unwrap_or(0) + ran, steps));
        ran += 1;
    }
    println!("{ran} seeds of {steps} steps reached {coverage:#?}");
    let missed = missed(&coverage);
    assert!(!must_reach_all || missed.is_empty(), "the run never reached {missed:?}");
}
