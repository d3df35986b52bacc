//! A rate limit (GCRA) that can be asked first and charged afterwards, in fixed memory.

use std::sync::atomic::{AtomicI64, Ordering::Relaxed};
use std::time::Duration;

use onsale_engine::values::KeyedHash;

/// Keys that share a cell share a budget. They are keyed hashes, so nobody can aim for that.
const CELLS: usize = 1 << 17;

pub(crate) struct Budget {
    /// For each key, when all that it has spent will be paid off.
    paid_off_ms: Box<[AtomicI64]>,
    interval_ms: i64,
    burst: i64,
}

impl Budget {
    pub fn new(interval: Duration, burst: u32) -> Budget {
        let paid_off_ms = (0..CELLS).map(|_| AtomicI64::new(i64::MIN)).collect();
        Budget { paid_off_ms, interval_ms: interval.as_millis() as i64, burst: burst.into() }
    }

    fn cell(&self, key: KeyedHash) -> &AtomicI64 {
        &self.paid_off_ms[key.0 as usize % CELLS]
    }

    /// How long until `key` may spend again; none if it may now.
    pub fn wait(&self, key: KeyedHash, now_ms: i64) -> Option<Duration> {
        let debt_ms = self.cell(key).load(Relaxed).saturating_sub(now_ms);
        let wait_ms = debt_ms.saturating_sub((self.burst - 1) * self.interval_ms);
        (wait_ms > 0).then(|| Duration::from_millis(wait_ms as u64))
    }

    pub fn spend(&self, key: KeyedHash, now_ms: i64) {
        let spent = |paid_off: i64| paid_off.max(now_ms) + self.interval_ms;
        self.cell(key).update(Relaxed, Relaxed, spent);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_burst_passes_and_then_one_each_interval() {
        let (budget, key) = (Budget::new(Duration::from_secs(2), 3), KeyedHash(7));
        for _ in 0..3 {
            assert_eq!(budget.wait(key, 0), None);
            budget.spend(key, 0);
        }
        assert_eq!(budget.wait(key, 500), Some(Duration::from_millis(1500)));
        assert_eq!(budget.wait(KeyedHash(8), 500), None);
        assert_eq!(budget.wait(key, 2000), None);
    }
}
