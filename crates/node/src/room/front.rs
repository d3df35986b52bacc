//! The head of one waiting room's line, in bounded memory.
//!
//! Everybody carries their own place, and shows it each time they ask for their turn. The server
//! remembers only the best places that it has seen lately. Whoever stops asking drops out of
//! them and holds nobody up, but has the same place on coming back.

use std::collections::{BTreeSet, HashMap};

use indexset::BTreeSet as RankedSet;
use onsale_engine::values::KeyedHash;

/// Within this time, everybody who is still waiting has asked again.
pub(super) const ROUND_MS: i64 = LONGEST_PAUSE_MS + GRACE_MS;
pub(super) const LONGEST_PAUSE_MS: i64 = 30_000;
pub(super) const GRACE_MS: i64 = 10_000;

/// The time of arrival, which is the opening for all who came before it, and then a lot.
pub(super) type Place = (i64, u64);

pub(super) struct Front {
    line: RankedSet<(Place, KeyedHash)>,
    people: HashMap<KeyedHash, (Place, i64)>,
    /// When each is given up.
    absences: BTreeSet<(i64, KeyedHash)>,
    /// The best place that there was no room for, in this round and in the last.
    turned_away: [Option<Place>; 2],
    round_started_ms: i64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Ahead {
    pub people: u32,
    /// If not, there are others ahead who are not remembered.
    pub is_all: bool,
}

impl Front {
    pub fn new(now_ms: i64) -> Front {
        let (people, absences, turned_away) = Default::default();
        let line = RankedSet::with_maximum_node_size(256);
        Front { line, people, absences, turned_away, round_started_ms: now_ms }
    }

    pub fn len(&self) -> usize {
        self.line.len()
    }

    pub fn has_overflowed(&self) -> bool {
        self.turned_away != [None; 2]
    }

    pub fn tidy(&mut self, now_ms: i64) {
        while let Some(&(_, person)) = self.absences.first().filter(|(at, _)| *at <= now_ms) {
            self.leave(person);
        }
        let rounds = (now_ms - self.round_started_ms) / ROUND_MS;
        if rounds > 0 {
            self.turned_away = [None, self.turned_away[0].filter(|_| rounds == 1)];
            self.round_started_ms = now_ms;
        }
    }

    /// Notes that `person` is there, with the best place of all their tabs. `stays_until` gives
    /// the time by which they will have asked again.
    pub fn see(
        &mut self,
        (person, place): (KeyedHash, Place),
        most: usize,
        stays_until: impl FnOnce(Ahead, &Front) -> i64,
    ) -> Ahead {
        let (place, was_until) =
            self.leave(person).map_or((place, 0), |(was, at)| (was.min(place), at));
        let is_all = self.turned_away.iter().flatten().all(|&unseen| place <= unseen);
        let ahead = Ahead { people: self.line.rank(&(place, person)) as u32, is_all };
        let until = stays_until(ahead, self).max(was_until);
        self.line.insert((place, person));
        self.people.insert(person, (place, until));
        self.absences.insert((until, person));
        while let Some(&(worst, last)) = self.line.last().filter(|_| self.line.len() > most) {
            self.turned_away[0] = Some(self.turned_away[0].map_or(worst, |best| best.min(worst)));
            self.leave(last);
        }
        ahead
    }

    pub fn leave(&mut self, person: KeyedHash) -> Option<(Place, i64)> {
        let (place, until) = self.people.remove(&person)?;
        self.line.remove(&(place, person));
        self.absences.remove(&(until, person));
        Some((place, until))
    }
}

#[cfg(test)]
mod tests {
    use rand::seq::SliceRandom;
    use rand_chacha::ChaCha8Rng;
    use rand_chacha::rand_core::SeedableRng;

    use super::*;

    #[test]
    fn a_crowd_far_larger_than_the_front_is_still_let_in_in_order() {
        let (mut dice, mut front) = (ChaCha8Rng::seed_from_u64(1), Front::new(0));
        let mut waiting: Vec<u64> = (0..600).collect();
        let (mut admitted, mut now_ms) = (Vec::new(), 0);
        for round in 0.. {
            waiting.shuffle(&mut dice);
            for person in waiting.clone() {
                now_ms += LONGEST_PAUSE_MS / waiting.len().max(600) as i64;
                front.tidy(now_ms);
                let ahead =
                    front.see((KeyedHash(person), (0, person)), 40, |_, _| now_ms + 2 * ROUND_MS);
                assert!(front.len() <= 40);
                // The door opens once all have come, and has room for the first ten.
                if round > 0 && ahead.is_all && ahead.people < 10 {
                    assert!(waiting.iter().filter(|&&other| other < person).count() < 10);
                    front.leave(KeyedHash(person));
                    waiting.retain(|&other| other != person);
                    admitted.push(person);
                }
            }
            if admitted.len() >= 200 || round == 100 {
                break;
            }
        }
        assert!(admitted.len() >= 200, "only {} got in", admitted.len());
    }
}
