//! Drives the real writer, follower and store with random commands and faults, against a slow model.
//!
//! `ONSALE_SIM_SEED` is the first seed, `ONSALE_SIM_SEEDS` says how many to run, and
//! `ONSALE_SIM_STEPS` how long each one is.
//!
//! A feature joins by sending its commands from `workload`, predicting them in `model`, stating
//! its promises in `checks`, and listing the cases that a run must reach in `coverage`. A rule about
//! money joins `market` instead, and one about what can be booked joins `season`.

mod checks;
mod consent;
mod coverage;
mod dice;
mod fairness;
mod follower;
mod following;
mod gates;
mod gig;
mod journal;
mod market;
mod mass_expiry;
mod model;
mod rebooking;
mod revisions;
mod rivals;
mod rules;
mod sale;
mod season;
mod seeds;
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

#[test]
fn the_promises_hold_through_random_sales_and_faults() {
    seeds::run(|seed, steps| Simulation::new(seed).run(steps), Coverage::missed);
}
