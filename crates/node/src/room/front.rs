//! The head of one waiting room's line, in bounded memory.
//!
//! Everybody carries their own place, and shows it each time they ask for their turn. The server
//! remembers only the best places that it has seen lately. Whoever stops asking drops out of
//! them and holds nobody up, but has the same place on coming back.

use std::collections::{BTreeSet, HashMap};

use indexset::BTreeSet as RankedSet;
use minicbor::{Decode, Encode};
use onsale_engine::values::KeyedHash;

/// Within this time, everybody who is still waiting has asked again.
pub(super) const ROUND_MS: i64 = LONGEST_PAUSE_MS + GRACE_MS;
pub(super) const LONGEST_PAUSE_MS: i64 = 30_000;
pub(super) const GRACE_MS: i64 = 10_000;
/// Of one network's visitors, this many are kept in order behind those who may stand in line.
const MOST_ASIDE: usize = 256;

/// The time of arrival, which is the opening for all who came before it, and then a lot.
pub(crate) type Place = (i64, u64);

/// A person on one network. A stranger who types their document elsewhere is someone else.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Encode, Decode)]
pub(crate) struct Who {
    #[n(0)]
    pub network: KeyedHash,
    #[n(1)]
    pub person: KeyedHash,
}

pub(super) struct Front {
    /// Those who can hold others up: of each network, as many as could be given a pass.
    line: RankedSet<(Place, Who)>,
    by_network: RankedSet<(KeyedHash, Place, KeyedHash)>,
    people: HashMap<Who, (Place, i64)>,
    /// When each is given up.
    absences: BTreeSet<(i64, Who)>,
    /// The best place that there was no room for, in this round and in the last.
    turned_away: [Option<Place>; 2],
    round_started_ms: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Encode, Decode)]
pub(crate) struct Ahead {
    #[n(0)]
    pub people: u32,
    /// If not, there are others ahead who are not remembered.
    #[n(1)]
    pub is_all: bool,
    /// Whether they have to wait for others of their own network first.
    #[n(2)]
    pub is_aside: bool,
}

impl Front {
    pub fn new(now_ms: i64) -> Front {
        Front {
            line: RankedSet::with_maximum_node_size(128),
            by_network: RankedSet::with_maximum_node_size(128),
            people: HashMap::new(),
            absences: BTreeSet::new(),
            turned_away: [None; 2],
            round_started_ms: now_ms,
        }
    }

    pub fn len(&self) -> usize {
        self.people.len()
    }

    pub fn has_overflowed(&self) -> bool {
        self.turned_away != [None; 2]
    }

    pub fn tidy(&mut self, now_ms: i64) {
        while let Some(&(_, who)) = self.absences.first().filter(|(at, _)| *at <= now_ms) {
            self.leave(who);
        }
        let rounds = (now_ms - self.round_started_ms) / ROUND_MS;
        if rounds > 0 {
            self.turned_away = [None, self.turned_away[0].filter(|_| rounds == 1)];
            self.round_started_ms = now_ms;
        }
    }

    /// Notes that `who` is there, with the best place of all their tabs. The line keeps `most`,
    /// of whom `of_network` may be from theirs. `stays_until` gives the time by which they will
    /// have asked again.
    pub fn see(
        &mut self,
        (who, place): (Who, Place),
        (most, of_network): (usize, usize),
        stays_until: impl FnOnce(Ahead, &Front) -> i64,
    ) -> Ahead {
        let (place, was_until) =
            self.leave(who).map_or((place, 0), |(was, at)| (was.min(place), at));
        let first = self.by_network.rank(&(who.network, (i64::MIN, 0), KeyedHash(0)));
        let neighbours = self.by_network.rank(&(who.network, place, who.person)) - first;
        let is_aside = neighbours >= of_network;
        let ahead = Ahead {
            people: (self.line.rank(&(place, who)) + neighbours.saturating_sub(of_network)) as u32,
            is_all: !is_aside && self.turned_away.iter().flatten().all(|&unseen| place <= unseen),
            is_aside,
        };
        let until = stays_until(ahead, self).max(was_until);
        self.by_network.insert((who.network, place, who.person));
        self.people.insert(who, (place, until));
        self.absences.insert((until, who));
        if !is_aside {
            self.line.insert((place, who));
        }

        let nth = |front: &Front, index: usize| {
            let &(network, place, person) =
                front.by_network.get_index(first.checked_add(index)?)?;
            (network == who.network).then_some((place, Who { network, person }))
        };
        nth(self, of_network).map(|pushed_out| self.line.remove(&pushed_out));
        let most_aside = if self.len() > 2 * most { 0 } else { MOST_ASIDE };
        nth(self, of_network.saturating_add(most_aside)).map(|(_, last)| self.leave(last));
        while let Some(&(worst, last)) = self.line.last().filter(|_| self.line.len() > most) {
            self.turned_away[0] = Some(self.turned_away[0].map_or(worst, |best| best.min(worst)));
            self.leave(last);
        }
        ahead
    }

    pub fn leave(&mut self, who: Who) -> Option<(Place, i64)> {
        let (place, until) = self.people.remove(&who)?;
        self.line.remove(&(place, who));
        self.by_network.remove(&(who.network, place, who.person));
        self.absences.remove(&(until, who));
        Some((place, until))
    }
}

#[cfg(test)]
mod tests {
    use rand::seq::SliceRandom;
    use rand_chacha::ChaCha8Rng;
    use rand_chacha::rand_core::SeedableRng;

    use super::*;

    fn who(network: u64, person: u64) -> Who {
        Who { network: KeyedHash(network), person: KeyedHash(person) }
    }

    #[test]
    fn a_crowd_far_larger_than_the_front_is_still_let_in_in_order() {
        let (mut dice, mut front) = (ChaCha8Rng::seed_from_u64(1), Front::new(0));
        let (mut waiting, mut now_ms): (Vec<u64>, _) = ((0..600).collect(), 0);
        waiting.shuffle(&mut dice);
        for round in 0..100 {
            for person in waiting.clone() {
                now_ms += LONGEST_PAUSE_MS / 600;
                front.tidy(now_ms);
                let seen = (who(person, person), (0, person));
                let ahead = front.see(seen, (40, 20), |_, _| now_ms + ROUND_MS);
                assert!(front.len() <= 40);
                // The door opens once all have come, and has room for the first ten.
                if round > 0 && ahead.is_all && ahead.people < 10 {
                    assert!(waiting.iter().filter(|&&other| other < person).count() < 10);
                    front.leave(seen.0);
                    waiting.retain(|&other| other != person);
                }
            }
        }
        assert!(waiting.len() <= 400, "{} are still waiting", waiting.len());
    }

    #[test]
    fn one_network_holds_up_no_more_than_its_share_however_many_it_sends() {
        let mut front = Front::new(0);
        for lot in (0..10_000).rev() {
            front.see((who(1, lot), (0, lot)), (1024, 20), |_, _| 1);
        }
        assert_eq!(front.len(), 20 + MOST_ASIDE);
        let ahead = front.see((who(2, 0), (1, 0)), (1024, 20), |_, _| 1);
        assert_eq!(ahead, Ahead { people: 20, is_all: true, is_aside: false });
    }
}
