//! Describes classes, and how they differ.

use onsale_engine::catalog::{Band, Capacity, Class, Seating, Tariff, Terms};
use onsale_engine::values::{Amount, Currency, Zone};

use super::{Settings, changed, or_none};
use crate::merge::held_back;
use crate::merge::network::some_of;
use crate::words::{counted, grouped};

fn settings(class: &Class, currency: Currency) -> Settings {
    let (tariff, bounds) = (&class.tariff, &class.bounds);
    vec![
        ("name", format!("\"{}\"", class.name)),
        ("price", currency.format(class.base_price).to_string()),
        (
            "price_per_km",
            or_none(
                (class.price_per_km > Amount::ZERO).then(|| currency.format(class.price_per_km)),
            ),
        ),
        ("bands", or_none(bands(&tariff.bands, currency))),
        ("fare_table", fare_table(tariff).to_owned()),
        ("round_to", or_none(tariff.round_to.map(|unit| currency.format(unit)))),
        ("kept_for", or_none(bounds.kept_for.as_ref())),
        ("wheelchair", bounds.for_wheelchairs.to_string()),
        ("shared", or_none(shared(class))),
        ("capacity", capacity(&class.capacity)),
        ("reserve", grouped(class.held_back.reserve as usize)),
    ]
}

pub(super) fn summary(class: &Class, currency: Currency) -> String {
    let mut price = format!("{} {}", currency.format(class.base_price), currency.code());
    if class.price_per_km > Amount::ZERO {
        price += &format!(" + {} per km", currency.format(class.price_per_km));
    }
    if !class.tariff.bands.is_empty() {
        price += &format!(" + {}", counted(class.tariff.bands.len(), "band"));
    }
    if class.tariff.table_only {
        price = "from a fare table".to_owned();
    } else if class.tariff.table.is_some() {
        price += " or from a fare table";
    }
    let mut rest = capacity(&class.capacity) + &held_back::summary(&class.held_back);
    rest.extend(class.bounds.kept_for.as_ref().map(|key| format!(", kept for {key}")));
    rest.extend(class.bounds.for_wheelchairs.then_some(", for wheelchairs"));
    rest.extend(shared(class).map(|shared| format!(", shares {shared}")));
    format!("class {}: price {price}, capacity {rest}", class.id)
}

fn fare_table(tariff: &Tariff) -> &'static str {
    match (tariff.table, tariff.table_only) {
        (None, _) => "none",
        (Some(_), true) => "for all prices",
        (Some(_), false) => "for some prices",
    }
}

/// Like `0.058 per km, over 200 km 11.60 + 0.05 per km`.
fn bands(bands: &[Band], currency: Currency) -> Option<String> {
    let fine = |thousandths: i64| {
        let rest = format!("{:03}", thousandths % 1000);
        let rest = rest.trim_end_matches('0');
        let point = if currency.decimals() == 0 && !rest.is_empty() { "." } else { "" };
        format!("{}{point}{rest}", currency.format(Amount(thousandths / 1000)))
    };
    let band = |band: &Band| {
        let price = match (band.thousandths, band.thousandths_per_km) {
            (flat, 0) => fine(flat),
            (0, rate) => format!("{} per km", fine(rate)),
            (flat, rate) => format!("{} + {} per km", fine(flat), fine(rate)),
        };
        match band.over_metres / 1000 {
            0 => price,
            km => format!("over {km} km {price}"),
        }
    };
    (!bands.is_empty())
        .then(|| format!("[{}]", bands.iter().map(band).collect::<Vec<_>>().join(", ")))
}

/// Like `floor (500 for a, b)`.
fn shared(class: &Class) -> Option<String> {
    let parts = class.bounds.shared.iter().map(|shared| {
        let classes: Vec<&str> = shared.classes.iter().map(|id| id.as_str()).collect();
        format!("{} ({} for {})", shared.id, grouped(shared.size as usize), classes.join(", "))
    });
    Some(parts.collect::<Vec<_>>().join(", ")).filter(|text| !text.is_empty())
}

/// Like `1,000` or `720 (coaches 1-8, rows 1-18, ABC DF)`.
fn capacity(capacity: &Capacity) -> String {
    if *capacity == Capacity::UNCAPPED {
        return "uncapped".to_owned();
    }
    let size = grouped(capacity.size() as usize);
    let Some(seating) = capacity.seating() else { return size };
    let Some(seating) = seating.grid() else { return size + " (numbered)" };
    let numbers = |one: &str, many: &str, numbers: &[u16]| {
        let runs = numbers.chunk_by(|a, b| a + 1 == *b).map(|run| match run {
            [first, .., last] => format!("{first}-{last}"),
            _ => run[0].to_string(),
        });
        let runs = runs.collect::<Vec<_>>().join(" and ");
        match numbers.len() {
            0 => runs,
            1 => format!("{one} {runs}, "),
            _ => format!("{many} {runs}, "),
        }
    };
    let row = if seating.places[0].name.starts_with(|c: char| c.is_ascii_digit()) {
        counted(seating.places.len(), "seat") + " a row"
    } else {
        let benches = seating.places.chunk_by(|a, b| a.bench == b.bench);
        let benches = benches.map(|bench| bench.iter().map(|place| &*place.name).collect());
        benches.collect::<Vec<String>>().join(" ")
    };
    let coaches = numbers("coach", "coaches", &seating.coaches);
    let rows = numbers("row", "rows", &seating.rows.clone().collect::<Vec<_>>());
    format!("{size} ({coaches}{rows}{}{row})", if seating.has_berths { "berths " } else { "" })
}

/// What [`capacity`] cannot tell of seats that are not in equal rows.
fn seat_changes(old: &Capacity, new: &Capacity) -> Vec<String> {
    let both = old.seating().zip(new.seating());
    let Some((old, new)) =
        both.filter(|(old, new)| old != new && old.grid().and(new.grid()).is_none())
    else {
        return Vec::new();
    };
    let only_in = |one: &Seating, other: &Seating, verb: &str| {
        let seats: Vec<_> = one.seats().filter(|seat| other.seat(&seat.label).is_none()).collect();
        let labels: Vec<&str> = seats.iter().map(|seat| seat.label.as_str()).collect();
        (!labels.is_empty())
            .then(|| format!("{} {verb} ({})", counted(labels.len(), "seat"), some_of(&labels)))
    };
    let lines: Vec<_> =
        only_in(new, old, "added").into_iter().chain(only_in(old, new, "removed")).collect();
    if lines.is_empty() { vec!["seats rearranged".to_owned()] } else { lines }
}

pub(super) fn differences(
    (old, old_terms, old_zone): (&[Class], &Terms, &Zone),
    (new, terms, zone): (&[Class], &Terms, &Zone),
) -> Vec<String> {
    let (old_currency, currency) = (old_terms.currency, terms.currency);
    let place = |classes: &[Class], class: &Class| classes.iter().position(|c| c.id == class.id);
    let mut lines = Vec::new();
    for class in new {
        let Some(before) = place(old, class).map(|index| &old[index]) else {
            lines.push(format!("added {}", summary(class, currency)));
            continue;
        };
        let mut changes = changed(settings(before, old_currency), settings(class, currency));
        changes.extend(seat_changes(&before.capacity, &class.capacity));
        changes.extend(held_back::differences(
            (&before.held_back, old_zone, old_currency),
            (&class.held_back, zone, currency),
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
