//! The node's time. It never goes backwards, and in test mode it can be moved.

use std::sync::atomic::{AtomicI64, Ordering::Relaxed};
use std::time::Duration;

use jiff::Timestamp;
use onsale_engine::values::Time;

#[derive(Default)]
pub struct Clock {
    ahead_ms: AtomicI64,
    /// The latest time that has been journalled.
    floor: AtomicI64,
}

impl Clock {
    pub fn now_ms(&self) -> i64 {
        Timestamp::now().as_millisecond() + self.ahead_ms.load(Relaxed)
    }

    pub fn now(&self) -> Time {
        Time(self.now_ms().div_euclid(1000).max(self.floor.load(Relaxed)))
    }

    pub(crate) fn until(&self, time: Time) -> Duration {
        let wait_ms = time.0.saturating_mul(1000).saturating_sub(self.now_ms());
        if time <= self.now() {
            Duration::ZERO
        } else {
            Duration::from_millis(wait_ms.max(1) as u64)
        }
    }

    pub(crate) fn never_before(&self, time: Time) {
        if time.0 > self.floor.load(Relaxed) {
            self.floor.fetch_max(time.0, Relaxed);
        }
    }

    /// From now on it runs as if this moment were `time`, or the floor if that is later.
    pub(crate) fn start_at(&self, time: Time) {
        let start = time.0.max(self.floor.load(Relaxed));
        self.ahead_ms.store(start * 1000 - Timestamp::now().as_millisecond(), Relaxed);
    }

    pub(crate) fn advance(&self, seconds: u32) {
        self.ahead_ms.fetch_add(i64::from(seconds) * 1000, Relaxed);
    }
}
