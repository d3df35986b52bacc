//! Which seats are taken on which legs.

use crate::catalog::Legs;

pub(super) const BLOCK: u32 = 64;

/// Bitmaps in blocks of 64 seats, with one word for each leg of each block. Blocks appear as
/// they are first used, so a run with few sales costs little to keep or to publish.
#[derive(Clone, Debug, Default)]
pub(super) struct SeatMap {
    legs: usize,
    words: Vec<Word>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Word {
    taken: u64,
    /// The seats whose claim starts on this leg. It tells one long claim from two short ones.
    boarding: u64,
}

impl SeatMap {
    pub const fn new(legs: usize) -> SeatMap {
        SeatMap { legs, words: Vec::new() }
    }

    /// Every seat from this one on is free on every leg.
    pub fn first_untouched(&self) -> u32 {
        self.blocks().len() as u32 * BLOCK
    }

    fn blocks(&self) -> std::slice::ChunksExact<'_, Word> {
        self.words.chunks_exact(self.legs.max(1))
    }

    fn block(&self, block: u32) -> Option<&[Word]> {
        let start = block as usize * self.legs;
        self.words.get(start..start + self.legs.max(1))
    }

    fn taken_in(block: &[Word], legs: Legs) -> u64 {
        block[legs.range()].iter().fold(0, |taken, word| taken | word.taken)
    }

    /// The seats of a block that are taken on some of `legs`.
    pub fn taken(&self, block: u32, legs: Legs) -> u64 {
        let block = self.block(block).filter(|block| legs.range().end <= block.len());
        block.map_or(0, |block| Self::taken_in(block, legs))
    }

    pub fn count_taken(&self, legs: Legs) -> u32 {
        self.blocks().map(|block| Self::taken_in(block, legs).count_ones()).sum()
    }

    pub fn is_free(&self, seat: u32, legs: Legs) -> bool {
        self.taken(seat / BLOCK, legs) >> (seat % BLOCK) & 1 == 0
    }

    pub fn set(&mut self, seat: u32, legs: Legs, taken: bool) {
        let start = (seat / BLOCK) as usize * self.legs;
        if self.words.len() < start + self.legs {
            self.words.reserve_exact(start + self.legs - self.words.len());
            self.words.resize(start + self.legs, Word::default());
        }
        let bit = 1 << (seat % BLOCK);
        let mark = |word: &mut u64| *word = if taken { *word | bit } else { *word & !bit };
        let words = &mut self.words[start..][legs.range()];
        mark(&mut words[0].boarding);
        words.iter_mut().for_each(|word| mark(&mut word.taken));
    }

    /// For each seat of a block, by how many legs its free stretch is longer than `legs`.
    /// The figure means nothing for a seat that is not free on `legs`.
    pub fn slack(&self, block: u32, legs: Legs) -> [u16; BLOCK as usize] {
        let mut slack = [self.legs.saturating_sub(legs.range().len()) as u16; BLOCK as usize];
        let Some(block) = self.block(block) else { return slack };
        let free = !Self::taken_in(block, legs);
        let mut shorten = |outwards: &mut dyn ExactSizeIterator<Item = &Word>| {
            let mut still_free = free;
            while let Some(word) = outwards.next() {
                for seat in bits(still_free & word.taken) {
                    slack[seat as usize] -= outwards.len() as u16 + 1;
                }
                still_free &= !word.taken;
            }
        };
        shorten(&mut block[..legs.range().start].iter().rev());
        shorten(&mut block[legs.range().end..].iter());
        slack
    }

    /// Every claim, as its seat and its legs.
    pub fn claims(&self) -> impl Iterator<Item = (u32, Legs)> {
        self.blocks().zip(0..).flat_map(|(block, number)| {
            (0..block.len()).flat_map(move |from| {
                bits(block[from].boarding).map(move |bit| {
                    let goes_on = |word: &&Word| (word.taken & !word.boarding) >> bit & 1 == 1;
                    let to = from + 1 + block[from + 1..].iter().take_while(goes_on).count();
                    (number * BLOCK + bit, Legs { from: from as u16, to: to as u16 })
                })
            })
        })
    }
}

/// The positions of the ones in a word, lowest first.
pub(super) fn bits(mut word: u64) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let bit = (word != 0).then(|| word.trailing_zeros())?;
        word &= word - 1;
        Some(bit)
    })
}
