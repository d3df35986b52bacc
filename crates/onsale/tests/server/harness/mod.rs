//! Starts servers, runs commands, and calls the API as buyers and staff do.

mod client;
mod faketime;
mod fixtures;
mod form;
mod hidden;
mod loan;
mod process;
mod reply;
mod server;
mod site;
mod staff;
mod steps;
mod store;
mod tamper;
mod watch;

use std::time::{Duration, Instant};

pub use client::{Client, Counts};
pub use fixtures::*;
pub use form::{Form, SECRET};
pub use hidden::TOOK_OVER;
pub use onsale_testbed::fakes::Mock;
pub use process::Finished;
pub use reply::{Reply, text, time};
pub use server::Server;
pub use site::{ADMIN_TOKEN, Site};

pub const HOUR: u32 = 3600;
pub const DAY: u32 = 24 * HOUR;
/// Only a hang takes this long, even on a loaded machine.
pub const PATIENCE: Duration = Duration::from_secs(120);

/// For work that the server does behind its replies.
#[track_caller]
pub fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    let deadline = Instant::now() + PATIENCE;
    while !holds() {
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// Runs `work` on `count` threads that start together.
pub fn at_once<T: Send>(count: usize, work: impl Fn(usize) -> T + Sync) -> Vec<T> {
    let start = std::sync::Barrier::new(count);
    let run = &|index| {
        start.wait();
        work(index)
    };
    std::thread::scope(|scope| {
        let threads: Vec<_> = (0..count).map(|index| scope.spawn(move || run(index))).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    })
}

#[track_caller]
pub fn assert_mentions(text: &str, words: &[&str]) {
    for word in words {
        assert!(text.contains(word), "expected `{word}` in: {text}");
    }
}
