//! The node's time. It never goes backwards, and in test mode it can be moved.
//!
//! It counts on the monotonic clock, and keeps to a reference: the machine's clock or, in a cluster,
//! the database's. What falls due cannot be undone, so it does not follow a reference that jumps.

use std::sync::Weak;
use std::sync::atomic::{AtomicBool, AtomicI64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use jiff::Timestamp;
use onsale_engine::Command;
use onsale_engine::values::Time;
use onsale_store::StoreError;

use crate::{Node, StartError};

/// A step of the reference up to this is a correction.
const LARGEST_STEP_SECONDS: i64 = 120;
/// For each comparison. Rate limits would refuse everybody for as long as a step back was.
const LARGEST_STEP_BACK_MS: i64 = 50;
/// A longer outage may as well be a wrong clock. This is less than the eight hours by which a
/// machine in China is ahead if it takes its hardware's local time for UTC.
const LONGEST_OUTAGE_SECONDS: i64 = 6 * 3600;
/// So that a confirmation that is left in a script confirms nothing else.
const CONFIRMED_SECONDS: i64 = 3600;
/// How often the time is journalled, so that a quiet spell is not taken for an outage.
const HEARTBEAT_SECONDS: i64 = 600;
const PAUSE: Duration = Duration::from_secs(1);

pub struct Clock {
    /// One machine of a cluster that is an hour ahead would otherwise end every hold.
    keeps_to_database: bool,
    started: Instant,
    offset_ms: AtomicI64,
    /// Of test mode.
    ahead_ms: AtomicI64,
    /// The latest time that has been journalled.
    floor: AtomicI64,
    /// Set once a live node has started.
    is_guarded: AtomicBool,
    /// How far the reference is ahead, while that is too far either way.
    jump_ms: AtomicI64,
}

impl Clock {
    pub(crate) fn new(is_clustered: bool) -> Clock {
        let (offset_ms, ahead_ms, floor, is_guarded, jump_ms) = Default::default();
        let (keeps_to_database, started) = (is_clustered, Instant::now());
        let clock =
            Clock { keeps_to_database, started, offset_ms, ahead_ms, floor, is_guarded, jump_ms };
        clock.keep_to_machine();
        clock
    }

    pub fn now_ms(&self) -> i64 {
        self.real_ms() + self.ahead_ms.load(Relaxed)
    }

    fn real_ms(&self) -> i64 {
        self.started.elapsed().as_millis() as i64 + self.offset_ms.load(Relaxed)
    }

    pub fn now(&self) -> Time {
        Time(self.now_ms().div_euclid(1000)).max(self.floor())
    }

    /// [`Clock::now`] in milliseconds. Unlike [`Clock::now_ms`], it is never behind the journal,
    /// which hears of a moved test clock before this node's own clock does.
    pub(crate) fn sale_ms(&self) -> i64 {
        self.now_ms().max(self.floor().0 * 1000)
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

    /// The database read `now_ms` at some moment since `asked`.
    pub(crate) fn keep_to(&self, now_ms: i64, ahead_ms: i64, asked: Instant) {
        self.compare(now_ms, asked);
        self.ahead_ms.store(ahead_ms, Relaxed);
    }

    fn keep_to_machine(&self) {
        if !self.keeps_to_database {
            let asked = Instant::now();
            self.compare(Timestamp::now().as_millisecond(), asked);
        }
    }

    /// The clock moves only as far as a reading proves it wrong, so a slow answer does no harm.
    fn compare(&self, reading_ms: i64, asked: Instant) {
        let [least, most] = [self.started.elapsed(), asked - self.started]
            .map(|own| reading_ms - own.as_millis() as i64);
        let offset = self.offset_ms.load(Relaxed);
        let mut step = offset.clamp(least - 1, most + 1) - offset;
        if self.is_guarded.load(Relaxed) {
            // If another node has taken the store that far, it is this one that has stood still.
            let is_reached = step > 0 && reading_ms / 1000 <= self.floor().0 + LARGEST_STEP_SECONDS;
            let is_jump = step.abs() > LARGEST_STEP_SECONDS * 1000 && !is_reached;
            self.jump_ms.store(if is_jump { step } else { 0 }, Relaxed);
            step = if is_jump { 0 } else { step.max(-LARGEST_STEP_BACK_MS) };
        }
        self.offset_ms.store(offset + step, Relaxed);
    }

    fn reference(&self) -> &'static str {
        if self.keeps_to_database { "the database's clock" } else { "this machine's clock" }
    }

    /// For a live node that has loaded its sellers. Fails unless the time fits theirs, or is the one
    /// that the operator has `confirmed`.
    pub(crate) fn guard(&self, confirmed: Option<Time>) -> Result<(), StartError> {
        self.keep_to_machine();
        let (now, stored) = (Time(self.now_ms().div_euclid(1000)), self.floor());
        let outage = if stored == Time::default() { 0 } else { now.0 - stored.0 };
        if !(-LARGEST_STEP_SECONDS..=LONGEST_OUTAGE_SECONDS).contains(&outage)
            && confirmed.is_none_or(|time| (time.0 - now.0).abs() > CONFIRMED_SECONDS)
        {
            return Err(StartError::DoubtfulClock { clock: self.reference(), now, stored });
        } else if outage < -LARGEST_STEP_SECONDS {
            tracing::warn!(time = %stored, "the time stands still until the clock has caught up");
        } else if outage > 2 * HEARTBEAT_SECONDS {
            tracing::warn!(time = %stored, "the store was last served some time ago");
        }
        self.is_guarded.store(true, Relaxed);
        Ok(())
    }

    /// Looks at the machine's clock, if that is the reference of a live node.
    pub(crate) fn tend(&self) {
        if self.is_guarded.load(Relaxed) {
            self.keep_to_machine();
        }
    }

    /// While there is one, nobody knows which of the two times is true.
    pub(crate) fn jump(&self) -> Option<StoreError> {
        let (jump_ms, own_ms) = (self.jump_ms.load(Relaxed), self.now_ms());
        let [own, other] = [own_ms, own_ms + jump_ms].map(|ms| Time(ms.div_euclid(1000)));
        (jump_ms != 0).then(|| {
            StoreError::ClockJumped(format!(
                "{} says {other}, but by the time that has passed it is {own}; set that clock, or \
                 restart the server if it is right",
                self.reference()
            ))
        })
    }

    /// From now on it runs as if this moment were `time`.
    pub(crate) fn start_at(&self, time: Time) {
        self.ahead_ms.store(time.0 * 1000 - self.real_ms(), Relaxed);
    }

    pub(crate) fn advance(&self, seconds: u32) {
        self.ahead_ms.fetch_add(i64::from(seconds) * 1000, Relaxed);
    }
}

/// Journals the time of a live node now and then. `stored` is the last that its store has.
pub(crate) async fn beat(node: Weak<Node>, mut stored: Time) {
    while let Some(node) = node.upgrade() {
        let now = node.clock().now();
        if stored.plus(HEARTBEAT_SECONDS) <= now {
            let is_done = match node.first_seller() {
                Some(seller) => seller.is_writer() && seller.call(Command::KeepTime).await.is_ok(),
                None => true,
            };
            stored = if is_done { now } else { stored };
        }
        drop(node);
        tokio::time::sleep(PAUSE).await;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const START: Time = Time(2_000_000_000);

    /// Has its database say that it is so many seconds later than the clock thinks, and gives how
    /// far the clock has moved for that, in milliseconds.
    fn step(clock: &Clock, seconds: i64) -> i64 {
        let (asked, before) = (Instant::now(), clock.offset_ms.load(Relaxed));
        clock.keep_to(clock.now_ms() + seconds * 1000, 0, asked);
        clock.offset_ms.load(Relaxed) - before
    }

    fn in_a_cluster() -> Clock {
        let clock = Clock::new(true);
        clock.keep_to(START.0 * 1000, 0, Instant::now());
        clock.never_before(START);
        clock.guard(None).unwrap();
        clock
    }

    #[test]
    fn a_correction_is_followed_at_once_forwards_and_slowly_backwards() {
        let clock = in_a_cluster();
        assert!(step(&clock, 100) > 50_000);
        assert_eq!(step(&clock, -100), -LARGEST_STEP_BACK_MS);
        assert!(clock.jump().is_none());
    }

    #[test]
    fn a_jump_of_the_databases_clock_is_not_followed_and_ends_when_it_is_undone() {
        let clock = in_a_cluster();
        for seconds in [3600, -3600] {
            assert_eq!(step(&clock, seconds), 0);
            assert!(clock.jump().unwrap().to_string().contains("the database's clock"));
            step(&clock, 0);
            assert!(clock.jump().is_none());
        }
    }

    #[test]
    fn a_node_that_stood_still_catches_up_with_the_others() {
        let clock = in_a_cluster();
        clock.never_before(START.plus(3600));
        assert!(step(&clock, 3600) > 3_500_000);
        assert!(clock.jump().is_none());
    }
}
