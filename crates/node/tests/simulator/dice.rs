//! The one source of chance.

use std::ops::Range;

use rand::distr::uniform::SampleUniform;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

pub struct Dice(ChaCha8Rng);

impl Dice {
    pub fn new(seed: u64) -> Dice {
        Dice(ChaCha8Rng::seed_from_u64(seed))
    }

    pub fn within<T: SampleUniform + PartialOrd>(&mut self, range: Range<T>) -> T {
        self.0.random_range(range)
    }

    pub fn percent(&mut self, chance: u32) -> bool {
        self.within(0..100) < chance
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.within(0..choices.len())].clone()
    }

    /// Usually one of the last `few`.
    pub fn pick_recent<T: Clone>(&mut self, choices: &[T], few: usize) -> T {
        let skipped = if self.percent(75) { choices.len().saturating_sub(few) } else { 0 };
        self.pick(&choices[skipped..])
    }

    pub fn hash(&mut self) -> u64 {
        self.0.random()
    }
}
