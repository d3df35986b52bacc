//! Rate limits (GCRA) that can be asked first and charged afterwards, in bounded memory.

use std::collections::HashMap;
use std::time::Duration;

use minicbor::{Decode, Encode};
use onsale_engine::values::KeyedHash;
use parking_lot::Mutex;

const SHARDS: usize = 64;
/// A budget remembers 229,376 keys, in 4.5 MB. Then it forgives those that owe least.
const SHARD_KEYS: usize = 3584;

#[derive(Clone, Copy, Encode, Decode)]
pub struct Rate {
    #[n(0)]
    interval_us: i64,
    #[n(1)]
    burst: i64,
}

impl Rate {
    /// `count` in each `period`, and as many at once.
    pub const fn of(count: u32, period: Duration) -> Rate {
        let interval_us = period.as_micros() as i64 / count as i64;
        Rate { interval_us, burst: count as i64 }
    }
}

/// For each key, when all that it has spent will be paid off.
pub struct Budget(Box<[Mutex<HashMap<KeyedHash, i64>>]>);

impl Default for Budget {
    fn default() -> Budget {
        Budget((0..SHARDS).map(|_| Mutex::default()).collect())
    }
}

impl Budget {
    fn shard(&self, key: KeyedHash) -> &Mutex<HashMap<KeyedHash, i64>> {
        &self.0[key.0 as usize % SHARDS]
    }

    /// How long until `key` may spend again; none if it may now.
    pub fn wait(&self, key: KeyedHash, rate: Rate, now_ms: i64) -> Option<Duration> {
        wait(*self.shard(key).lock().get(&key)?, rate, now_ms)
    }

    pub fn spend(&self, key: KeyedHash, rate: Rate, now_ms: i64) {
        spend(&mut self.shard(key).lock(), key, rate, now_ms);
    }

    /// Undoes one spending.
    pub fn give_back(&self, key: KeyedHash, rate: Rate) {
        self.shard(key).lock().entry(key).and_modify(|paid_off| *paid_off -= rate.interval_us);
    }

    /// Spends, or says how long to wait.
    pub fn take(&self, key: KeyedHash, rate: Rate, now_ms: i64) -> Result<(), Duration> {
        let mut shard = self.shard(key).lock();
        match shard.get(&key).and_then(|&paid_off| wait(paid_off, rate, now_ms)) {
            Some(wait) => return Err(wait),
            None => spend(&mut shard, key, rate, now_ms),
        }
        Ok(())
    }

    pub(crate) fn longest_wait<Name>(
        &self,
        rates: impl Iterator<Item = (Name, KeyedHash, Rate)>,
        now_ms: i64,
    ) -> Option<(Name, Duration)> {
        let waits =
            rates.filter_map(|(name, key, rate)| Some((name, self.wait(key, rate, now_ms)?)));
        waits.max_by_key(|(_, wait)| *wait)
    }

    /// Spends from all of `rates` or, if one has to wait, from none.
    pub fn take_all<Name>(
        &self,
        rates: impl Iterator<Item = (Name, KeyedHash, Rate)> + Clone,
        now_ms: i64,
    ) -> Result<(), (Name, Duration)> {
        self.longest_wait(rates.clone(), now_ms).map_or(Ok(()), Err)?;
        rates.for_each(|(_, key, rate)| self.spend(key, rate, now_ms));
        Ok(())
    }
}

fn wait(paid_off_us: i64, Rate { interval_us, burst }: Rate, now_ms: i64) -> Option<Duration> {
    let wait_us = paid_off_us - now_ms * 1000 - (burst - 1) * interval_us;
    (wait_us > 0).then(|| Duration::from_micros(wait_us as u64))
}

fn spend(shard: &mut HashMap<KeyedHash, i64>, key: KeyedHash, rate: Rate, now_ms: i64) {
    if shard.len() >= SHARD_KEYS && !shard.contains_key(&key) {
        let mut debts: Vec<_> = shard.drain().filter(|&(_, until)| until > now_ms * 1000).collect();
        if debts.len() > SHARD_KEYS / 2 {
            debts
                .select_nth_unstable_by_key(SHARD_KEYS / 2, |&(_, until)| std::cmp::Reverse(until));
            debts.truncate(SHARD_KEYS / 2);
        }
        shard.extend(debts);
    }
    let paid_off = shard.entry(key).or_insert(i64::MIN);
    *paid_off = (now_ms * 1000).max(*paid_off) + rate.interval_us;
}

#[cfg(test)]
mod tests {
    use super::*;

    const THREE_IN_SIX_SECONDS: Rate = Rate::of(3, Duration::from_secs(6));

    #[test]
    fn a_burst_passes_and_then_one_each_interval() {
        let budget = Budget::default();
        let take = |key, now_ms| budget.take(KeyedHash(key), THREE_IN_SIX_SECONDS, now_ms);
        assert_eq!([take(7, 0), take(7, 0), take(7, 0)], [Ok(()); 3]);
        assert_eq!(take(7, 500), Err(Duration::from_millis(1500)));
        assert_eq!(take(8, 500), Ok(()));
        assert_eq!(take(7, 2000), Ok(()));
    }

    #[test]
    fn a_flood_of_new_keys_neither_grows_it_nor_frees_a_debtor() {
        let budget = Budget::default();
        let take = |key| budget.take(KeyedHash(key * SHARDS as u64), THREE_IN_SIX_SECONDS, 0);
        (0..3).for_each(|_| take(0).unwrap());
        assert!((1..20 * SHARD_KEYS as u64).all(|key| take(key).is_ok()));
        assert!(budget.0[0].lock().capacity() <= SHARD_KEYS);
        assert!(take(0).is_err());
    }
}
