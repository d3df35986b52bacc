use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering::SeqCst};
use std::time::{SystemTime, UNIX_EPOCH};

/// A fake's time, in Unix seconds. It runs with the machine's, and its clones move together.
#[derive(Clone, Default)]
pub struct Clock {
    ahead: Arc<AtomicI64>,
}

impl Clock {
    /// What signatures are dated by, wherever a test has moved the time.
    pub fn machine() -> i64 {
        SystemTime::now().duration_since(UNIX_EPOCH).expect("it is after 1970").as_secs() as i64
    }

    pub fn now(&self) -> i64 {
        Clock::machine() + self.ahead.load(SeqCst)
    }

    pub fn set(&self, now: i64) {
        self.ahead.store(now - Clock::machine(), SeqCst);
    }

    pub fn advance(&self, seconds: i64) {
        self.ahead.fetch_add(seconds, SeqCst);
    }
}
