//! Finds the seat that an imported row names. An old system writes seats its own way.

use onsale_engine::catalog::{Class, Offer};
use onsale_engine::values::Id;

use crate::problem::Problem;

/// The catalog's label for the seat of `class` that is written as `text`.
pub(super) fn label_of(offer: &Offer, class: &Class, text: &str) -> Result<Id, Problem> {
    let spellings = [Some(text.to_owned()), Some(text.to_uppercase()), as_label(text)];
    let find = |class: &Class| {
        let seating = class.capacity.seating()?;
        spellings.iter().flatten().find_map(|text| seating.seat(text)).map(|at| seating.label(at))
    };
    if let Some(label) = find(class) {
        return Ok(label);
    }
    let elsewhere = offer.classes().iter().find_map(|other| Some((&other.id, find(other)?)));
    let cause = match (elsewhere, class.capacity.seating().filter(|seats| seats.size() > 0)) {
        (Some((other, label)), _) => format!("{label} is in class {other}, not {}", class.id),
        (None, Some(seating)) => format!(
            "no class sells it, so it is blocked or does not exist; those of {} run from {} to {}",
            class.id,
            seating.label(0),
            seating.label(seating.size() - 1)
        ),
        (None, None) => format!("class {} has no numbered seats; leave it blank", class.id),
    };
    Err(Problem::invalid("seat", cause))
}

/// `05-04A`, `5 4a` and `05车04A号` are all `05-4A`. Digits that nothing parts are one number.
fn as_label(text: &str) -> Option<String> {
    let narrow = |c| match c {
        '！'..='～' => char::from((u32::from(c) - 0xfee0) as u8),
        _ => c,
    };
    let text: String = text.chars().map(narrow).collect();
    let text = text.trim_end_matches(['号', '座']);
    let numbers = text.strip_suffix(|c: char| c.is_ascii_alphabetic())?;
    let letter = text[numbers.len()..].to_ascii_uppercase();
    let parts = numbers.split(['-', '–', '/', ' ', '号', '车', '厢', '排']);
    let parts = parts.filter(|part| !part.is_empty()).map(|part| part.parse::<u16>().ok());
    match parts.collect::<Option<Vec<_>>>()?[..] {
        [row] => Some(format!("{row}{letter}")),
        [coach, row] => Some(format!("{coach:02}-{row}{letter}")),
        _ => None,
    }
}
