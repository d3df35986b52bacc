//! The waitlist, fares, seats and journeys, as buyers meet them.

mod examples;
mod fares;
mod halls;
mod line;
mod onward;
mod rides;
mod steps;
mod waitlist;
