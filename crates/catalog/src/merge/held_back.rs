//! Describes a class's reserve, waves and allotments.

use hashbrown::HashMap;
use onsale_engine::catalog::HeldBack;
use onsale_engine::values::Zone;

use super::rules::moment;
use crate::words::{counted, grouped};

/// Like `, reserve 100, 600 in 3 waves`, or nothing.
pub(super) fn summary(held: &HeldBack) -> String {
    let waves: Vec<_> = held.waves.iter().map(|wave| wave.size as usize).collect();
    let allotments: Vec<_> = held.allotments.iter().map(|part| part.size as usize).collect();
    let mut text = String::new();
    if held.reserve > 0 {
        text += &format!(", reserve {}", grouped(held.reserve as usize));
    }
    for (sizes, noun) in [(waves, "wave"), (allotments, "allotment")] {
        if !sizes.is_empty() {
            text += &format!(", {} in {}", grouped(sizes.iter().sum()), counted(sizes.len(), noun));
        }
    }
    text
}

/// A line for each wave or allotment that is new, changed or gone.
pub(super) fn differences(old: (&HeldBack, &Zone), new: (&HeldBack, &Zone)) -> Vec<String> {
    let (old, new) = (parts(old.0, old.1), parts(new.0, new.1));
    let mut before: HashMap<_, _> = old.iter().map(|(name, value)| (name, value)).collect();
    let mut lines = Vec::new();
    for (name, value) in &new {
        match before.remove(name) {
            None => lines.push(format!("added {name} ({value})")),
            Some(was) if was != value => lines.push(format!("{name} ({was}) -> ({value})")),
            Some(_) => {}
        }
    }
    let removed = old.iter().filter(|(name, _)| before.contains_key(name));
    lines.extend(removed.map(|(name, _)| format!("removed {name}")));
    lines
}

fn parts(held: &HeldBack, zone: &Zone) -> Vec<(String, String)> {
    let waves = held.waves.iter().map(|wave| {
        let when = wave.at.map(|at| format!("at {}", moment(at, zone)));
        let when = when.unwrap_or_else(|| "for staff to release".to_owned());
        (format!("wave {}", wave.id), format!("{} {when}", grouped(wave.size as usize)))
    });
    let allotments = held.allotments.iter().map(|part| {
        let until = part.until.map(|until| format!(" until {}", moment(until, zone)));
        let value = grouped(part.size as usize) + &until.unwrap_or_default();
        (format!("allotment for {}", part.institution), value)
    });
    waves.chain(allotments).collect()
}
