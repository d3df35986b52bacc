//! Waiting, with a limit.

use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

/// How long anything may take. It is generous, since the run asserts nothing about speed.
pub const PATIENCE: Duration = Duration::from_secs(90);

/// Repeats `attempt` until it succeeds.
pub fn keep_trying<T>(mut attempt: impl FnMut() -> Result<T>) -> Result<T> {
    let deadline = Instant::now() + PATIENCE;
    loop {
        match attempt() {
            Err(_) if Instant::now() < deadline => sleep(Duration::from_millis(50)),
            outcome => return outcome.with_context(|| format!("gave up after {PATIENCE:?}")),
        }
    }
}
