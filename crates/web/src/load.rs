//! Measures whether the server keeps up, and says what to shed when it does not.
//!
//! A task notes the time whenever its turn comes round among the requests. If the rounds stay
//! long, requests are queueing. Each round then serves what fits into a set time and sheds the
//! rest, so that as much is shed as is too much, and no more.

use std::sync::atomic::{AtomicBool, AtomicU8, AtomicU32, AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use onsale_node::Node;

const BEAT: Duration = Duration::from_millis(10);
/// Rounds longer than this, for that long without a break, are a queue and not a burst.
const LONG_ROUND_MS: u64 = 50;
const STANDING_MS: u64 = 500;
/// The part of a round in which reads are served, and that in which new forms are.
const READS_MS: u64 = 25;
const FORMS_MS: u64 = 200;
/// A writer that is this far behind needs the processors more than reads do.
const WRITER_BACKLOG: Duration = Duration::from_millis(500);
/// Overload ends after this long with nothing shed.
const CALM_MS: u64 = 2000;
const REVIEW_MS: u64 = 500;
/// Refusing costs a good part of what serving does, so the time to stay away grows until only
/// one request in this many is refused.
const SERVED_PER_REFUSAL: u32 = 32;
const RETRY_MS: std::ops::RangeInclusive<u32> = 1000..=10_000;

/// In the order in which they are shed. The last two never are.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(crate) enum Traffic {
    Read,
    /// New forms, and the steps that lead to one.
    Form,
    /// Calls on an order, and the page that makes them.
    Holder,
    /// Health checks and payment notices, which no limit applies to either.
    Vital,
}

impl Traffic {
    pub fn name(self) -> &'static str {
        ["read", "form", "holder", "vital"][self as usize]
    }
}

pub(crate) struct Load {
    started: Instant,
    beat_ms: AtomicU64,
    is_overloaded: AtomicBool,
    /// Until then no read is served, since something that comes before reads is suffering.
    no_reads_until_ms: AtomicU64,
    served: AtomicU32,
    shed: AtomicU32,
    retry_ms: AtomicU32,
    room_percent: AtomicU8,
}

impl Default for Load {
    fn default() -> Load {
        let (beat_ms, is_overloaded, no_reads_until_ms, served, shed) = Default::default();
        let (retry_ms, room_percent) = ((*RETRY_MS.start()).into(), 100.into());
        Load {
            started: Instant::now(),
            beat_ms,
            is_overloaded,
            no_reads_until_ms,
            served,
            shed,
            retry_ms,
            room_percent,
        }
    }
}

/// What the measuring task remembers between beats.
#[derive(Default)]
struct Trend {
    last_short_round_ms: u64,
    last_trouble_ms: u64,
    reviewed_ms: u64,
}

impl Load {
    pub fn now_ms(&self) -> u64 {
        self.started.elapsed().as_millis() as u64
    }

    pub fn is_overloaded(&self) -> bool {
        self.is_overloaded.load(Relaxed)
    }

    /// The share of each waiting room that may be filled.
    pub fn room_percent(&self) -> u8 {
        self.room_percent.load(Relaxed)
    }

    /// If a request has to be shed, when to try again.
    pub fn sheds(&self, traffic: Traffic) -> Option<Duration> {
        self.is_overloaded().then(|| self.sheds_at(traffic, self.now_ms())).flatten()
    }

    fn sheds_at(&self, traffic: Traffic, now_ms: u64) -> Option<Duration> {
        let round_ms = now_ms.saturating_sub(self.beat_ms.load(Relaxed));
        let is_shed = match traffic {
            Traffic::Read => round_ms > READS_MS || now_ms < self.no_reads_until_ms.load(Relaxed),
            Traffic::Form => round_ms > FORMS_MS,
            Traffic::Holder | Traffic::Vital => false,
        };
        if !is_shed {
            self.served.fetch_add(1, Relaxed);
            return None;
        } else if traffic == Traffic::Form {
            self.no_reads_until_ms.store(now_ms + CALM_MS, Relaxed);
        }
        // Those who are shed together should not all come back together.
        let (count, seconds) =
            (self.shed.fetch_add(1, Relaxed), self.retry_ms.load(Relaxed) / 1000);
        Some(Duration::from_secs((seconds + count % (seconds / 2 + 2)).into()))
    }

    pub async fn measure(&self, node: &Node) {
        let mut trend = Trend::default();
        loop {
            tokio::time::sleep(BEAT).await;
            self.beat(&mut trend, self.now_ms(), node.backlog());
        }
    }

    fn beat(&self, trend: &mut Trend, now_ms: u64, writer_backlog: Duration) {
        let round_ms = now_ms - self.beat_ms.swap(now_ms, Relaxed);
        if round_ms <= LONG_ROUND_MS {
            trend.last_short_round_ms = now_ms;
        }
        let is_writer_behind = writer_backlog > WRITER_BACKLOG;
        if is_writer_behind {
            self.no_reads_until_ms.fetch_max(now_ms + REVIEW_MS, Relaxed);
        }
        // One long round may be a stall of the whole machine, after which nothing is queued.
        let is_standing = now_ms - trend.last_short_round_ms > STANDING_MS.max(2 * round_ms);
        if is_standing
            || is_writer_behind
            || self.shed.load(Relaxed) > 0 && round_ms > LONG_ROUND_MS
        {
            trend.last_trouble_ms = now_ms;
        }
        let is_overloaded = trend.last_trouble_ms > 0 && now_ms < trend.last_trouble_ms + CALM_MS;
        self.is_overloaded.store(is_overloaded, Relaxed);

        if now_ms >= trend.reviewed_ms + REVIEW_MS {
            trend.reviewed_ms = now_ms;
            let (served, shed) = (self.served.swap(0, Relaxed), self.shed.swap(0, Relaxed));
            let (retry_ms, percent) = (self.retry_ms.load(Relaxed), self.room_percent());
            let retry_ms = match shed {
                _ if shed > served => retry_ms * 3,
                _ if shed * SERVED_PER_REFUSAL > served => retry_ms * 3 / 2,
                _ => retry_ms * 19 / 20,
            };
            self.retry_ms.store(retry_ms.clamp(*RETRY_MS.start(), *RETRY_MS.end()), Relaxed);
            // A room is never quite closed, or reads alone could stop a sale.
            let percent = if shed > 0 { (percent / 4 * 3).max(5) } else { (percent + 5).min(100) };
            self.room_percent.store(percent, Relaxed);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn beats(load: &Load, trend: &mut Trend, count: u64, round_ms: u64) -> u64 {
        for _ in 0..count {
            load.beat(trend, load.beat_ms.load(Relaxed) + round_ms, Duration::ZERO);
        }
        load.beat_ms.load(Relaxed)
    }

    #[test]
    fn one_stall_is_not_overload() {
        let (load, mut trend) = (Load::default(), Trend::default());
        beats(&load, &mut trend, 10, 10);
        beats(&load, &mut trend, 1, 3000);
        assert!(!load.is_overloaded());
    }

    #[test]
    fn a_standing_queue_sheds_reads_then_forms_and_never_holders() {
        let (load, mut trend) = (Load::default(), Trend::default());
        let beat = beats(&load, &mut trend, 10, 100);
        assert!(load.is_overloaded());
        let shed_after = |ms| {
            let all = [Traffic::Read, Traffic::Form, Traffic::Holder, Traffic::Vital];
            all.map(|traffic| load.sheds_at(traffic, beat + ms).is_some())
        };
        assert_eq!(shed_after(10), [false, false, false, false]);
        assert_eq!(shed_after(100), [true, false, false, false]);
        assert_eq!(shed_after(300), [true, true, false, false]);
        // No read is served while forms are being shed.
        assert_eq!(shed_after(10), [true, false, false, false]);

        beats(&load, &mut trend, 5, 100);
        assert!(load.room_percent() < 100);
        beats(&load, &mut trend, 500, 10);
        assert!(!load.is_overloaded());
        assert_eq!(load.room_percent(), 100);
    }
}
