//! What one reader tries next, and when.
//!
//! A failure counts against an event only if the destination has taken another since that event's
//! last try. So an outage of any length loses nothing, and one bad event holds up no other.

use std::collections::{BTreeMap, VecDeque};

use onsale_providers::Setback;

use super::log::Happening;
use crate::keys::random_number;

/// The events of one round. A crash repeats these, and those of the second before.
const ROUND: usize = 64;
/// Bounds the size of a cursor.
const MOST_OWED: usize = 1000;
const HOUR: i64 = 3600;
/// The pause after each failure that counts. It is the schedule that Standard Webhooks suggests.
const RETRY_SECONDS: [i64; 9] =
    [5, 300, 1800, 2 * HOUR, 5 * HOUR, 10 * HOUR, 14 * HOUR, 20 * HOUR, 24 * HOUR];
const LONGEST_BACK_OFF_SECONDS: i64 = 300;
/// After a round in which a destination that answers took nothing. It does not grow, or a row of
/// bad addresses would hold up the good ones for hours.
const AFTER_REFUSALS_SECONDS: i64 = 1;
/// The same, once no more events can be put aside.
const WHEN_FULL_SECONDS: i64 = 60;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Attempt {
    Untried,
    /// There was nothing to send, or nobody to send it to.
    Settled,
    Taken,
    Failed(Setback),
}

struct Owed {
    happening: Happening,
    tries: u32,
    /// The failures that count.
    strikes: usize,
    /// [`Queue::taken`] as its last try began.
    taken_before: u64,
    due_ms: i64,
}

#[derive(Default)]
pub(super) struct Queue {
    /// The last event that has been read.
    pub read: u64,
    /// Wanted, and not yet tried.
    pub fresh: VecDeque<Happening>,
    owed: BTreeMap<u64, Owed>,
    taken: u64,
    /// Rounds since the last success in which a fresh event failed.
    setbacks: u32,
    pub paused_until_ms: i64,
}

impl Queue {
    pub fn new(after: u64, owed: Vec<Happening>) -> Queue {
        let owed = owed.into_iter().map(|happening| (happening.number, Owed::new(happening, 0)));
        Queue { read: after, owed: owed.collect(), ..Queue::default() }
    }

    /// The event up to which all are done with, and the exceptions.
    pub fn place(&self) -> (u64, Vec<u64>) {
        let after = self.fresh.front().map_or(self.read, |first| first.number - 1);
        (after, self.owed.range(..=after).map(|(&number, _)| number).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.fresh.is_empty() && self.owed.is_empty()
    }

    /// In their order. A destination that seems to be down gets one fresh event and one old.
    pub fn next_round(&mut self, now_ms: i64) -> Vec<Happening> {
        let most = if self.setbacks > 0 { 1 } else { ROUND };
        let mut due: Vec<_> = self.owed.values().filter(|owed| owed.due_ms <= now_ms).collect();
        due.sort_by_key(|owed| owed.due_ms);
        let mut round: Vec<_> = due.iter().take(most).map(|owed| owed.happening).collect();
        round.extend(self.fresh.drain(..most.min(self.fresh.len())));
        round.sort_by_key(|happening| happening.number);
        round
    }

    /// Takes the outcome of a round. Gives the numbers of the events that it gives up.
    pub fn settle(&mut self, mut round: Vec<(Happening, Attempt)>, now_ms: i64) -> Vec<u64> {
        let taken_before = self.taken;
        self.taken += round.iter().filter(|(_, attempt)| *attempt == Attempt::Taken).count() as u64;
        let (mut given_up, mut asked_ms) = (Vec::new(), None);
        let (mut is_fresh_failure, mut is_fresh_refusal) = (false, false);
        // The last first, so that those that go back are in order.
        round.sort_by_key(|(happening, _)| std::cmp::Reverse(happening.number));
        for (happening, attempt) in round {
            let is_fresh = !self.owed.contains_key(&happening.number);
            match attempt {
                Attempt::Taken | Attempt::Settled => drop(self.owed.remove(&happening.number)),
                Attempt::Untried if is_fresh => self.fresh.push_front(happening),
                Attempt::Untried => {}
                Attempt::Failed(setback) => {
                    if let Setback::Busy(wait) = setback {
                        asked_ms = asked_ms.max(Some(wait.as_millis() as i64));
                    }
                    is_fresh_refusal |= is_fresh && setback == Setback::Refused;
                    is_fresh_failure |= is_fresh && setback != Setback::Refused;
                    given_up.extend(self.note_failure(happening, taken_before, now_ms));
                }
            }
        }
        let is_alive = self.taken > taken_before;
        if is_alive {
            self.setbacks = 0;
        }
        if asked_ms.is_some() || is_fresh_failure && !is_alive {
            self.back_off(now_ms);
            self.paused_until_ms = self.paused_until_ms.max(now_ms + asked_ms.unwrap_or(0));
        } else if is_fresh_refusal && !is_alive {
            let is_full = self.owed.len() >= MOST_OWED;
            let pause = if is_full { WHEN_FULL_SECONDS } else { AFTER_REFUSALS_SECONDS };
            (self.setbacks, self.paused_until_ms) = (0, now_ms + with_jitter_ms(pause));
        }
        given_up
    }

    pub fn back_off(&mut self, now_ms: i64) {
        self.paused_until_ms = now_ms + with_jitter_ms(back_off_seconds(self.setbacks));
        self.setbacks = self.setbacks.saturating_add(1);
    }

    /// For a destination that has taken all fresh events in one piece.
    pub fn clear(&mut self) {
        (self.fresh, self.setbacks) = (VecDeque::new(), 0);
    }

    /// Gives the event that is given up, if one is.
    fn note_failure(&mut self, failed: Happening, taken_before: u64, now_ms: i64) -> Option<u64> {
        let (number, mut displaced) = (failed.number, None);
        if !self.owed.contains_key(&number) && self.owed.len() >= MOST_OWED {
            // It makes room only at a destination that is seen to work.
            let worst = self.owed.values().rev().max_by_key(|owed| owed.strikes);
            let worst = worst.filter(|owed| owed.strikes > 0 && self.taken > taken_before);
            let Some(worst) = worst.map(|owed| owed.happening.number) else {
                self.fresh.push_front(failed);
                return None;
            };
            displaced = Some(worst);
            self.owed.remove(&worst);
        }
        let owed = self.owed.entry(number).or_insert(Owed::new(failed, taken_before));
        owed.strikes += usize::from(self.taken > owed.taken_before);
        let scheduled = owed.strikes.checked_sub(1).map_or(Some(&0), |at| RETRY_SECONDS.get(at));
        let Some(&scheduled) = scheduled else {
            self.owed.remove(&number);
            return Some(number);
        };
        owed.due_ms = now_ms + with_jitter_ms(scheduled.max(back_off_seconds(owed.tries)));
        (owed.tries, owed.taken_before) = (owed.tries.saturating_add(1), self.taken);
        displaced
    }
}

impl Owed {
    fn new(happening: Happening, taken_before: u64) -> Owed {
        Owed { happening, tries: 0, strikes: 0, taken_before, due_ms: 0 }
    }
}

fn back_off_seconds(earlier_failures: u32) -> i64 {
    (1 << earlier_failures.min(16)).min(LONGEST_BACK_OFF_SECONDS)
}

/// Up to a tenth more.
fn with_jitter_ms(seconds: i64) -> i64 {
    seconds * (1000 + (random_number() % 100) as i64)
}

#[cfg(test)]
mod tests {
    use onsale_engine::records::{Event, EventKind};
    use onsale_engine::values::{Serial, Time};

    use super::*;

    #[derive(Default)]
    struct Story {
        queue: Queue,
        now_ms: i64,
        tried: Vec<u64>,
        given_up: Vec<u64>,
    }

    impl Story {
        fn happen(&mut self, count: u64) {
            for number in self.queue.read + 1..=self.queue.read + count {
                let event = Event { order: Serial(number), kind: EventKind::Held, amount: None };
                self.queue.fresh.push_back(Happening { number, at: Time(0), event });
            }
            self.queue.read += count;
        }

        /// A round a minute, at a destination that `takes` some events.
        fn pass(&mut self, minutes: u32, takes: impl Fn(u64) -> bool) {
            for _ in 0..minutes {
                self.now_ms += 60_000;
                if self.now_ms >= self.queue.paused_until_ms {
                    let round = self.queue.next_round(self.now_ms);
                    self.tried.extend(round.iter().map(|one| one.number));
                    let tried = round.into_iter().map(|one| match takes(one.number) {
                        true => (one, Attempt::Taken),
                        false => (one, Attempt::Failed(Setback::Failed)),
                    });
                    self.given_up.extend(self.queue.settle(tried.collect(), self.now_ms));
                }
            }
        }
    }

    #[test]
    fn an_outage_of_two_weeks_costs_a_few_calls_an_hour_and_loses_nothing() {
        let mut story = Story::default();
        story.happen(3000);
        story.pass(14 * 24 * 60, |_| false);
        assert!(story.tried.len() < 14 * 24 * 25);
        assert_eq!(story.queue.place(), (1000, Vec::from_iter(1..=1000)));

        story.tried.clear();
        story.pass(60, |_| true);
        story.tried.sort_unstable();
        assert_eq!((story.tried, story.given_up), (Vec::from_iter(1..=3000), vec![]));
    }

    #[test]
    fn an_event_that_fails_among_good_ones_is_given_up_at_its_tenth_try() {
        let mut story = Story::default();
        for _ in 0..4 * 24 * 60 {
            story.happen(2);
            story.pass(1, |number| number != 1);
            assert!(story.queue.fresh.is_empty());
        }
        assert_eq!(story.tried.iter().filter(|&&number| number == 1).count(), 10);
        assert_eq!(story.given_up, [1]);
    }

    #[test]
    fn a_receiver_that_fails_every_other_event_still_gets_the_rest() {
        let mut story = Story::default();
        story.happen(5000);
        story.pass(100, |number| number % 2 == 0);
        let (after, owed) = story.queue.place();
        assert_eq!((after, owed.len(), story.given_up.len()), (5000, 1000, 1500));
    }
}
