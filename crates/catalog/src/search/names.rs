//! Every name under which a stop can be found.

use compact_str::CompactString;
use hashbrown::HashMap;
use onsale_engine::catalog::Stop;
use onsale_engine::values::Id;

use super::fold::{Umlaut, fold};
use super::readings::{Reading, is_chinese, readings};

const MOST_WORDS: usize = 8;

/// What a name is to its stop, best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    Own,
    City,
    /// Like `北京南站` or `Muenchen`.
    Alias,
    Pinyin,
    CityPinyin,
    Short,
    CityShort,
    /// `luliang` or `lyuliang` for `lüliang`.
    LoosePinyin,
    Id,
    /// The rest of the name from a later word. It only serves suggestions.
    Word,
}

impl Kind {
    /// Text stands for the stops of the best tier in which it is found.
    pub fn tier(self) -> Kind {
        match self {
            Kind::City => Kind::Own,
            Kind::CityPinyin => Kind::Pinyin,
            Kind::CityShort => Kind::Short,
            other => other,
        }
    }

    /// Among suggestions, a stop's own names come before its city's, and those before the rest.
    pub fn exactness(self) -> u8 {
        match self {
            Kind::Own | Kind::Alias | Kind::Pinyin | Kind::Short | Kind::Id => 0,
            Kind::City | Kind::CityPinyin | Kind::CityShort | Kind::LoosePinyin => 1,
            Kind::Word => 2,
        }
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Name {
    /// Folded.
    pub text: Id,
    pub kind: Kind,
    pub stop: u32,
}

type Spellings = Vec<(CompactString, Kind)>;

pub(super) fn sorted<'a>(stops: impl Iterator<Item = (&'a Stop, u32)> + Clone) -> Vec<Name> {
    // A listed station that bears its city's name tells how the city is read.
    let listed: HashMap<&str, &Stop> = (stops.clone().map(|(stop, _)| stop))
        .filter(|stop| stop.pinyin.is_some() && stop.city.as_ref() == Some(&stop.name))
        .map(|stop| (stop.name.as_str(), stop))
        .collect();
    let (mut names, mut cities) = (Vec::new(), HashMap::new());
    for (stop, number) in stops {
        let mut spellings = of_stop(stop);
        if let Some(city) = stop.city.as_deref() {
            let known = cities.entry(city).or_insert_with(|| of_city(city, listed.get(city)));
            spellings.extend_from_slice(known);
        }
        let spellings = spellings.into_iter().filter(|(text, _)| !text.is_empty());
        names.extend(spellings.map(|(text, kind)| Name { text: text.into(), kind, stop: number }));
    }
    names.sort_unstable();
    names.dedup();
    names
}

fn of_stop(stop: &Stop) -> Spellings {
    let name = fold(&stop.name, Umlaut::Dropped);
    let mut spellings = Vec::with_capacity(16);
    spellings.push((fold(&stop.id, Umlaut::Dropped), Kind::Id));
    spellings.push((alias(&stop.name, &name, '站'), Kind::Alias));
    match &stop.pinyin {
        Some(pinyin) => {
            let pinyin = fold(pinyin, Umlaut::AsV);
            let derived = readings(&name).into_iter().filter(|r| r.pinyin == pinyin);
            spellings.extend(derived.map(|reading| (reading.initials, Kind::Short)));
            add_pinyin(&mut spellings, pinyin, Kind::Pinyin);
        }
        None => {
            let bare = name.strip_suffix('站').into_iter().flat_map(readings);
            for Reading { pinyin, initials, .. } in readings(&name).into_iter().chain(bare) {
                add_pinyin(&mut spellings, pinyin, Kind::Pinyin);
                spellings.push((initials, Kind::Short));
            }
        }
    }
    for form in &stop.short_forms {
        let folded = fold(form, Umlaut::AsV);
        // A station list's own name for the stop is among them.
        if !form.is_ascii() {
            let plain = fold(form, Umlaut::Dropped);
            spellings.extend([alias(form, &plain, '站'), plain].map(|text| (text, Kind::Alias)));
        }
        spellings.push((folded, Kind::Short));
    }
    let breaks = stop.name.match_indices(|c: char| !c.is_alphanumeric()).take(MOST_WORDS);
    spellings.extend(breaks.map(|(at, _)| (fold(&stop.name[at..], Umlaut::Dropped), Kind::Word)));
    spellings.push((name, Kind::Own));
    spellings
}

fn of_city(city: &str, namesake: Option<&&Stop>) -> Spellings {
    let name = fold(city, Umlaut::Dropped);
    let mut spellings = vec![(alias(city, &name, '市'), Kind::Alias)];
    let mut readings = readings(name.strip_suffix('市').unwrap_or(&name));
    if let Some(listed) = namesake.and_then(|stop| stop.pinyin.as_ref()) {
        let listed = fold(listed, Umlaut::AsV);
        readings.retain(|reading| reading.pinyin == listed);
        add_pinyin(&mut spellings, listed, Kind::CityPinyin);
    }
    for Reading { pinyin, initials, .. } in readings {
        add_pinyin(&mut spellings, pinyin, Kind::CityPinyin);
        spellings.push((initials, Kind::CityShort));
    }
    spellings.push((name, Kind::City));
    spellings.sort_unstable();
    spellings.dedup();
    spellings
}

/// A Chinese name with `suffix` added or removed; any other with its umlauts spelt out.
fn alias(written: &str, folded: &CompactString, suffix: char) -> CompactString {
    match folded.strip_suffix(suffix) {
        Some(bare) => bare.into(),
        None if is_chinese(folded) => folded.clone() + suffix.encode_utf8(&mut [0; 4]),
        None => fold(written, Umlaut::AsE),
    }
}

fn add_pinyin(spellings: &mut Spellings, pinyin: CompactString, kind: Kind) {
    if pinyin.contains('v') {
        spellings.extend(["u", "yu"].map(|u| (pinyin.replace('v', u).into(), Kind::LoosePinyin)));
    }
    spellings.push((pinyin, kind));
}
