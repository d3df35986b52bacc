//! Describes events and timetables, and how their settings and classes differ.

use std::collections::BTreeSet;
use std::ops::Range;

use hashbrown::{HashMap, HashSet};
use onsale_engine::catalog::{Capacity, Class, Event, Terms, Timetable};
use onsale_engine::values::{Amount, Currency, Id, Zone};

use super::{Listing, held_back, network, rules};
use crate::words::{counted, duration, grouped};

/// Settings by their names in the catalog file, with their values as people read them.
pub(super) type Settings = Vec<(&'static str, String)>;

impl Listing for Event {
    const KIND: &str = "event";

    fn id(&self) -> &Id {
        &self.id
    }

    fn summary(&self) -> Vec<String> {
        let mut lines = vec![format!("{}, starts {}", self.name, self.zone.display(self.starts))];
        lines.extend(rules::summary(&self.terms, &self.zone));
        lines.extend(self.classes.iter().map(|class| class_summary(class, self.terms.currency)));
        lines
    }

    fn differences(&self, old: &Event) -> Vec<String> {
        let mut lines = changed(event_settings(old), event_settings(self));
        lines.extend(rules::replaced(&old.terms, &self.terms));
        let before = (&*old.classes, &old.terms, &old.zone);
        lines.extend(class_differences(before, (&self.classes, &self.terms, &self.zone)));
        lines
    }
}

impl Listing for Timetable {
    const KIND: &str = "timetable";

    fn id(&self) -> &Id {
        &self.id
    }

    fn summary(&self) -> Vec<String> {
        let classes = self.makeups.iter().flatten();
        let classes = classes.map(|class| class_summary(class, self.terms.currency));
        let rules = rules::summary(&self.terms, &self.network.zone);
        std::iter::once(network::summary(&self.network))
            .chain(rules)
            .chain(distinct(classes))
            .collect()
    }

    fn differences(&self, old: &Timetable) -> Vec<String> {
        let mut lines = changed(timetable_settings(old), timetable_settings(self));
        lines.extend(rules::replaced(&old.terms, &self.terms));
        // Make-ups have no names, so they are compared through the trains that have them.
        let before: HashMap<&Id, u32> =
            old.network.trains.iter().map(|train| (&train.key, train.makeup)).collect();
        let trains = self.network.trains.iter();
        let pairs: BTreeSet<(u32, u32)> =
            trains.filter_map(|train| Some((*before.get(&train.key)?, train.makeup))).collect();
        lines.extend(distinct(pairs.iter().flat_map(|&(before, after)| {
            let (before, after) = (&old.makeups[before as usize], &self.makeups[after as usize]);
            let before = (&**before, &old.terms, &old.network.zone);
            class_differences(before, (after, &self.terms, &self.network.zone))
        })));
        let on_new_trains = self.makeups.iter().zip(0..).filter(|&(makeup, index)| {
            !pairs.iter().any(|pair| pair.1 == index) && !old.makeups.contains(makeup)
        });
        let classes = on_new_trains.flat_map(|(makeup, _)| makeup);
        lines.extend(distinct(classes.map(|class| class_summary(class, self.terms.currency))));
        lines.extend(network::differences(&old.network, &self.network));
        lines
    }
}

fn distinct(lines: impl Iterator<Item = String>) -> impl Iterator<Item = String> {
    let mut seen = HashSet::new();
    lines.filter(move |line| seen.insert(line.clone()))
}

fn changed(old: Settings, new: Settings) -> Vec<String> {
    let pairs = old.into_iter().zip(new).filter(|(old, new)| old.1 != new.1);
    pairs.map(|((_, old), (name, new))| format!("{name} {old} -> {new}")).collect()
}

pub(super) fn or_none(value: Option<impl ToString>) -> String {
    value.map_or("none".to_owned(), |value| value.to_string())
}

fn event_settings(event: &Event) -> Settings {
    let time = |time| event.zone.display(time).to_string();
    let own = [
        ("name", format!("\"{}\"", event.name)),
        ("time_zone", event.zone.name().to_owned()),
        ("starts", time(event.starts)),
        ("sale_opens", or_none(event.sale_opens.map(time))),
        ("sale_closes", time(event.sale_closes)),
    ];
    own.into_iter().chain(term_settings(&event.terms, &event.zone)).collect()
}

fn timetable_settings(timetable: &Timetable) -> Settings {
    let own = [
        ("name", format!("\"{}\"", timetable.name)),
        ("time zone", timetable.network.zone.name().to_owned()),
        ("presale_days", timetable.presale_days.to_string()),
    ];
    own.into_iter().chain(term_settings(&timetable.terms, &timetable.network.zone)).collect()
}

fn term_settings(terms: &Terms, zone: &Zone) -> Settings {
    let Terms { currency, hold_seconds, per_person, max_attendees, max_total, fares, .. } = terms;
    let fares: Vec<_> = fares.iter().map(|f| format!("{} {}%", f.fare.name(), f.percent)).collect();
    let own = vec![
        ("currency", currency.code().to_owned()),
        ("hold", duration(*hold_seconds)),
        ("per_person", per_person.to_string()),
        ("max_attendees", max_attendees.to_string()),
        ("max_total", or_none(max_total.map(|total| currency.format(total)))),
        ("fares", or_none((!fares.is_empty()).then(|| fares.join(", ")))),
    ];
    [own, rules::settings(terms, zone)].concat()
}

fn class_settings(class: &Class, currency: Currency) -> Settings {
    vec![
        ("name", format!("\"{}\"", class.name)),
        ("price", currency.format(class.base_price).to_string()),
        (
            "price_per_km",
            or_none(
                (class.price_per_km > Amount::ZERO).then(|| currency.format(class.price_per_km)),
            ),
        ),
        ("capacity", capacity(&class.capacity)),
        ("reserve", grouped(class.held_back.reserve as usize)),
    ]
}

fn class_summary(class: &Class, currency: Currency) -> String {
    let mut price = format!("{} {}", currency.format(class.base_price), currency.code());
    if class.price_per_km > Amount::ZERO {
        price += &format!(" + {} per km", currency.format(class.price_per_km));
    }
    let (capacity, held) = (capacity(&class.capacity), held_back::summary(&class.held_back));
    format!("class {}: price {price}, capacity {capacity}{held}", class.id)
}

/// Like `1,000` or `720 (coaches 1-8, rows 1-18, ABC DF)`.
fn capacity(capacity: &Capacity) -> String {
    let size = grouped(capacity.size() as usize);
    let Some(seating) = capacity.seating().and_then(|seating| seating.grid()) else { return size };
    let numbers = |one: &str, many: &str, numbers: &Range<u16>| match numbers.len() {
        1 => format!("{one} {}, ", numbers.start),
        _ => format!("{many} {}-{}, ", numbers.start, numbers.end - 1),
    };
    let coaches = seating.coaches.first().zip(seating.coaches.last()).into_iter();
    let coaches = coaches.map(|(&first, &last)| numbers("coach", "coaches", &(first..last + 1)));
    let row = if seating.places[0].name.starts_with(|c: char| c.is_ascii_digit()) {
        counted(seating.places.len(), "seat") + " a row"
    } else {
        let benches = seating.places.chunk_by(|a, b| a.bench == b.bench);
        let benches = benches.map(|bench| bench.iter().map(|place| &*place.name).collect());
        benches.collect::<Vec<String>>().join(" ")
    };
    format!(
        "{size} ({}{}{row})",
        coaches.collect::<String>(),
        numbers("row", "rows", &seating.rows)
    )
}

fn class_differences(
    (old, old_terms, old_zone): (&[Class], &Terms, &Zone),
    (new, terms, zone): (&[Class], &Terms, &Zone),
) -> Vec<String> {
    let (old_currency, currency) = (old_terms.currency, terms.currency);
    let place = |classes: &[Class], class: &Class| classes.iter().position(|c| c.id == class.id);
    let mut lines = Vec::new();
    for class in new {
        let Some(before) = place(old, class).map(|index| &old[index]) else {
            lines.push(format!("added {}", class_summary(class, currency)));
            continue;
        };
        let mut changes =
            changed(class_settings(before, old_currency), class_settings(class, currency));
        changes.extend(held_back::differences(
            (&before.held_back, old_zone),
            (&class.held_back, zone),
        ));
        lines.extend(changes.iter().map(|change| format!("class {}: {change}", class.id)));
    }
    let removed = old.iter().filter(|class| place(new, class).is_none());
    lines.extend(removed.map(|class| format!("removed class {}", class.id)));
    if !new.iter().filter_map(|class| place(old, class)).is_sorted() {
        lines.push("classes reordered".to_owned());
    }
    lines
}
