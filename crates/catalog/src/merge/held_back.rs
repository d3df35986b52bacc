//! Describes a class's reserve, waves, allotments and quotas.

use hashbrown::HashMap;
use onsale_engine::catalog::HeldBack;
use onsale_engine::values::{Currency, Share, Zone};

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
    if !held.quotas.is_empty() {
        text += &format!(", {}", counted(held.quotas.len(), "quota"));
    }
    text
}

type Held<'a> = (&'a HeldBack, &'a Zone, Currency);

/// A line for each wave, allotment or quota that is new, changed or gone.
pub(super) fn differences(old: Held, new: Held) -> Vec<String> {
    let (old, new) = (parts(old), parts(new));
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

fn parts((held, zone, currency): Held) -> Vec<(String, String)> {
    let waves = held.waves.iter().map(|wave| {
        let when = wave.at.map(|at| format!("at {}", moment(at, zone)));
        let mut when = when.unwrap_or_else(|| "for staff to release".to_owned());
        when.extend(wave.price.map(|price| format!(", price {}", currency.format(price))));
        (format!("wave {}", wave.id), format!("{} {when}", grouped(wave.size as usize)))
    });
    let allotments = held.allotments.iter().map(|part| {
        let until = part.until.map(|until| format!(" until {}", moment(until, zone)));
        let value = grouped(part.size as usize) + &until.unwrap_or_default();
        (format!("allotment for {}", part.institution), value)
    });
    let quotas = held.quotas.iter().zip(1..).map(|(quota, number)| {
        let mut value = grouped(quota.size as usize);
        value.extend(quota.from.as_ref().map(|stop| format!(" from {stop}")));
        value.extend(quota.to.as_ref().map(|stop| format!(" to {stop}")));
        value.extend(
            (quota.least > Share::NONE).then(|| format!(" for {}% of the run", quota.least)),
        );
        value.extend(quota.until.map(|until| format!(" until {}", moment(until, zone))));
        (format!("quota {number}"), value)
    });
    waves.chain(allotments).chain(quotas).collect()
}
