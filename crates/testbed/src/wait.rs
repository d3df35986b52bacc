use std::thread::sleep;
use std::time::{Duration, Instant};

/// Long enough for a failover on a busy machine.
const PATIENCE: Duration = Duration::from_secs(120);

pub fn wait_until(what: &str, mut is_so: impl FnMut() -> bool) {
    wait_for(what, || is_so().then_some(()));
}

pub(crate) fn wait_for<T>(what: &str, mut look: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(start.elapsed() < PATIENCE, "gave up waiting until {what}");
        sleep((start.elapsed() / 8).clamp(Duration::from_millis(5), Duration::from_millis(250)));
    }
}
