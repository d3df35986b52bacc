//! The waitlist, fares, seats and journeys, as buyers meet them.

mod entries;
mod examples;
mod fares;
mod halls;
mod kept;
mod line;
mod onward;
mod rides;
mod steps;
mod waitlist;
