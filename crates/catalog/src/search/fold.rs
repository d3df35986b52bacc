//! Makes the spellings of a name equal: without case, width, accents, spaces or punctuation.

use compact_str::CompactString;
use unicode_normalization::char::{decompose_compatible, is_combining_mark};

const DIAERESIS: char = '\u{308}';

/// What becomes of two dots over a vowel.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Umlaut {
    Dropped,
    /// Pinyin keyboards have `lv` and `nv` for `lü` and `nü`.
    AsV,
    /// German has `Muenchen` for `München`.
    AsE,
}

pub(super) fn fold(text: &str, umlaut: Umlaut) -> CompactString {
    let mut folded = CompactString::default();
    for c in text.chars() {
        match c {
            'a'..='z' | '0'..='9' | '\u{4e00}'..='\u{9fff}' => folded.push(c),
            'A'..='Z' => folded.push(c.to_ascii_lowercase()),
            '\0'..='\x7f' => {}
            _ => decompose_compatible(c, |part| {
                part.to_lowercase().for_each(|part| push(&mut folded, part, umlaut));
            }),
        }
    }
    folded
}

fn push(folded: &mut CompactString, c: char, umlaut: Umlaut) {
    match c {
        DIAERESIS
            if umlaut == Umlaut::AsV && (folded.ends_with("lu") || folded.ends_with("nu")) =>
        {
            folded.pop();
            folded.push('v');
        }
        DIAERESIS if umlaut == Umlaut::AsE => folded.push('e'),
        // Accents, and the apostrophes that Unicode counts as letters.
        '\u{2b0}'..='\u{36f}' => {}
        // These letters do not decompose.
        'ß' => folded.push_str("ss"),
        'æ' => folded.push_str("ae"),
        'œ' => folded.push_str("oe"),
        'ø' => folded.push('o'),
        'ł' => folded.push('l'),
        'đ' => folded.push('d'),
        'ı' => folded.push('i'),
        'ς' => folded.push('σ'),
        // In other scripts a mark makes a different letter.
        _ if c.is_alphanumeric() || is_combining_mark(c) => folded.push(c),
        _ => {}
    }
}

/// The forms under which to look up what a traveller typed, best first.
pub(super) fn queries(text: &str) -> impl Iterator<Item = CompactString> {
    let plain = fold(text, Umlaut::Dropped);
    let may_have_umlaut = !text.is_ascii() && (plain.contains("lu") || plain.contains("nu"));
    let as_pinyin = may_have_umlaut.then(|| fold(text, Umlaut::AsV));
    let as_station = plain.strip_suffix("火车站").map(|name| CompactString::from(name) + "站");
    as_pinyin.into_iter().chain([plain]).chain(as_station)
}
