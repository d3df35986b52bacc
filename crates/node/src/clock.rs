//! The node's time. It never goes backwards, and in test mode it can be moved.

use std::sync::atomic::{AtomicI64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use jiff::Timestamp;
use onsale_engine::values::Time;

#[derive(Default)]
pub struct Clock {
    /// Set in a cluster, whose nodes count from their database's time and not their machine's.
    /// One machine that is an hour ahead would otherwise end every hold.
    started: Option<Instant>,
    offset_ms: AtomicI64,
    ahead_ms: AtomicI64,
    /// The latest time that has been journalled.
    floor: AtomicI64,
}

impl Clock {
    pub(crate) fn new(is_clustered: bool) -> Clock {
        Clock { started: is_clustered.then(Instant::now), ..Clock::default() }
    }

    pub fn now_ms(&self) -> i64 {
        let own = match self.started {
            Some(started) => started.elapsed().as_millis() as i64 + self.offset_ms.load(Relaxed),
            None => Timestamp::now().as_millisecond(),
        };
        own + self.ahead_ms.load(Relaxed)
    }

    pub fn now(&self) -> Time {
        Time(self.now_ms().div_euclid(1000)).max(self.floor())
    }

    pub(crate) fn floor(&self) -> Time {
        Time(self.floor.load(Relaxed))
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
        if time > self.floor() {
            self.floor.fetch_max(time.0, Relaxed);
        }
    }

    /// The database read `now_ms` at some moment since `asked`. The clock moves only as far as
    /// that proves it wrong, so a slow answer does no harm.
    pub(crate) fn keep_to(&self, now_ms: i64, ahead_ms: i64, asked: Instant) {
        let Some(started) = self.started else { return };
        let [least, most] =
            [started.elapsed(), asked - started].map(|own| now_ms - own.as_millis() as i64);
        self.offset_ms.store(self.offset_ms.load(Relaxed).clamp(least - 1, most + 1), Relaxed);
        self.ahead_ms.store(ahead_ms, Relaxed);
    }

    /// From now on it runs as if this moment were `time`.
    pub(crate) fn start_at(&self, time: Time) {
        self.ahead_ms.store(time.0 * 1000 - Timestamp::now().as_millisecond(), Relaxed);
    }

    pub(crate) fn advance(&self, seconds: u32) {
        self.ahead_ms.fetch_add(i64::from(seconds) * 1000, Relaxed);
    }
}
