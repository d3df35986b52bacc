//! End-to-end tests. Each starts the real binary on a free port, with a store of its own.

mod api;
mod audit;
mod bad_input;
mod catalog;
mod cluster;
mod crashes;
mod embedded;
mod export;
mod eyes;
mod forms;
mod harness;
mod migrate;
mod mistakes;
mod money;
mod payments;
mod people;
mod process;
mod real_feeds;
mod rehearse;
mod retirement;
mod rush;
mod throttles;
mod timetable_changes;
mod trains;
