//! Seats on a run: a group as close together as it can be, and then the tightest fit.
//!
//! The fit of a seat is how many more legs it is free for than the trip needs. Filling the
//! tightest gap keeps long stretches for long trips. Among equals, the lowest seats win.

use std::collections::VecDeque;

use super::{BLOCK, Picker, bits};
use crate::catalog::Closeness;

/// The best group so far: its closeness, then its seats' slack in all.
type Score = Option<(Closeness, u32)>;

impl Picker<'_> {
    /// Whether no group from seat `first` on can beat `best`. Untouched seats fit worst of all.
    fn is_settled(&self, best: Score, ideal: Closeness, first: u32) -> bool {
        best.is_some_and(|(closeness, slack)| {
            closeness <= ideal && (slack == 0 || first >= self.map.first_untouched())
        })
    }

    /// Finds runs of free seats a block at a time, so that the odd seats which fill a nearly full
    /// train cost next to nothing. `will_do` is asked about the first seat of a run.
    pub(super) fn in_one_row(
        &self,
        people: u32,
        will_do: impl Fn(u32) -> bool,
    ) -> Option<Vec<u32>> {
        let ideal = self.seating.best_closeness(people);
        let (mut best, mut chosen): (Score, u32) = (None, 0);
        for block in self.blocks().take_while(|_| ideal <= Closeness::AcrossTheAisle) {
            let free = self.free_from(block);
            let starts =
                (0..people).fold(u64::MAX, |starts, shift| starts & (free >> shift) as u64);
            if starts == 0 {
                continue;
            }
            let slack = [block, block + 1].map(|block| self.map.slack(block, self.legs));
            for bit in bits(starts) {
                let seats = &slack.as_flattened()[bit as usize..][..people as usize];
                let (first, slack) =
                    (block * BLOCK + bit, seats.iter().map(|&s| u32::from(s)).sum());
                // Working out the closeness costs most, so skip groups that could not win with it.
                if best.is_none_or(|best| (ideal, slack) < best) {
                    let score = (self.seating.closeness(first, first + people - 1, people), slack);
                    if score.0 <= Closeness::AcrossTheAisle
                        && best.is_none_or(|best| score < best)
                        && will_do(first)
                    {
                        (best, chosen) = (Some(score), first);
                    }
                }
                if self.is_settled(best, ideal, first) {
                    return Some((chosen..chosen + people).collect());
                }
            }
        }
        best.map(|_| (chosen..chosen + people).collect())
    }

    /// Each candidate is `people` free seats with no other free seat between them.
    pub(super) fn scattered(&self, people: u32) -> Option<Vec<u32>> {
        let ideal = self.seating.best_closeness(people).max(Closeness::SameCoach);
        let size = people as usize;
        let (mut window, mut best, mut chosen) = (VecDeque::with_capacity(size), None, Vec::new());
        for block in self.blocks().filter(|&block| self.free(block) != 0) {
            let slack = self.map.slack(block, self.legs);
            for bit in bits(self.free(block)) {
                window.push_back((block * BLOCK + bit, u32::from(slack[bit as usize])));
                if window.len() < size {
                    continue;
                }
                let (first, last) = (window[0].0, window[size - 1].0);
                let slack = window.iter().map(|&(_, slack)| slack).sum();
                let score = (self.seating.closeness(first, last, people), slack);
                if best.is_none_or(|best| score < best) {
                    best = Some(score);
                    chosen = window.iter().map(|&(seat, _)| seat).collect();
                }
                if self.is_settled(best, ideal, first) {
                    return Some(chosen);
                }
                window.pop_front();
            }
        }
        best.map(|_| chosen)
    }
}
