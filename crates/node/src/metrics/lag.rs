//! For how long the tables have been behind the journal, from samples of both.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

const MOST_SAMPLES: usize = 4096;

/// Heads of the journal that are not folded, each with when it was first seen.
#[derive(Default)]
pub(crate) struct Lag(VecDeque<(u64, Instant)>);

impl Lag {
    pub fn note(&mut self, head: u64, folded: u64) {
        let is_full = self.0.len() == MOST_SAMPLES;
        match self.0.back_mut() {
            Some((last, _)) if is_full || *last == head => *last = head,
            _ => self.0.push_back((head, Instant::now())),
        }
        while self.0.pop_front_if(|(head, _)| *head <= folded).is_some() {}
    }

    /// Of the oldest batch that is not folded.
    pub fn age(&self) -> Duration {
        self.0.front().map_or(Duration::ZERO, |(_, seen)| seen.elapsed())
    }
}
