//! Derives pinyin from Chinese names.

use compact_str::CompactString;
use pinyin::ToPinyinMulti;
use smallvec::SmallVec;

use super::fold::{Umlaut, fold};

const MOST_READINGS: usize = 16;
/// In all the readings of a name, so a long one gets fewer.
const MOST_SYLLABLES: usize = 256;

#[derive(Clone, Default)]
pub(super) struct Reading {
    pub pinyin: CompactString,
    pub initials: CompactString,
    /// How far its characters are, in all, from their commonest readings.
    rarity: usize,
}

pub(super) fn is_chinese(name: &str) -> bool {
    name.chars().any(|c| !c.is_ascii() && c.to_pinyin_multi().is_some())
}

/// The likeliest readings of a folded name. Place names often use a character's rarer reading
/// (重庆, 六安), and nothing in the name tells which.
pub(super) fn readings(name: &str) -> Vec<Reading> {
    if !is_chinese(name) {
        return Vec::new();
    }
    let most = (MOST_SYLLABLES / name.chars().count()).clamp(1, MOST_READINGS);
    let mut readings = vec![Reading::default()];
    for c in name.chars() {
        let syllables = syllables(c);
        let longer = readings.iter().flat_map(|reading| {
            syllables.iter().enumerate().map(|(rarity, syllable)| {
                let mut reading = reading.clone();
                reading.pinyin.push_str(syllable);
                reading.initials.extend(syllable.chars().next());
                reading.rarity += rarity;
                reading
            })
        });
        readings = longer.collect();
        readings.sort_by_key(|reading| reading.rarity);
        readings.truncate(most);
    }
    readings
}

/// Without tones, commonest first. Any other character reads as itself.
fn syllables(c: char) -> SmallVec<[CompactString; 4]> {
    let mut syllables = SmallVec::new();
    for reading in c.to_pinyin_multi().into_iter().flatten() {
        let syllable = fold(reading.plain(), Umlaut::AsV);
        if !syllables.contains(&syllable) {
            syllables.push(syllable);
        }
    }
    if syllables.is_empty() {
        syllables.push(CompactString::from_iter([c]));
    }
    syllables
}
