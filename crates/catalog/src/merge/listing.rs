//! Describes events and timetables, and how their settings and classes differ.

mod class;
mod makeups;

use hashbrown::HashSet;
use onsale_engine::catalog::{BookingTerms, Event, FareRate, Hours, Terms, Timetable};
use onsale_engine::values::{Day, Id, Zone};

use super::{Listing, network, rules};
use crate::words::{counted, duration, short_clock};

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
        lines.extend(self.classes.iter().map(|class| class::summary(class, self.terms.currency)));
        lines
    }

    fn differences(&self, old: &Event) -> Vec<String> {
        let mut lines = changed(event_settings(old), event_settings(self));
        lines.extend(rules::replaced(&old.terms, &self.terms));
        let before = (&*old.classes, &old.terms, &old.zone);
        lines.extend(class::differences(before, (&self.classes, &self.terms, &self.zone)));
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
        let classes = classes.map(|class| class::summary(class, self.terms.currency));
        let usual = BookingTerms { has_seat_choice: false, ..BookingTerms::default() };
        let mut lines = vec![network::summary(&self.network)];
        lines.extend(rules::beyond(&self.terms, &self.network.zone, usual));
        let hours = hour_settings(&self.hours).into_iter().zip(hour_settings(&Hours::default()));
        let hours = hours.filter(|(own, plain)| own != plain);
        lines.extend(hours.map(|((name, value), _)| format!("{name} {value}")));
        let own_times = self.hours.later.len();
        lines.extend(
            (own_times > 0).then(|| format!("later sale times at {}", counted(own_times, "stop"))),
        );
        lines.extend(distinct(classes));
        let dated = self.network.trains.iter().filter(|train| !train.dated.is_empty()).count();
        lines.extend(
            (dated > 0)
                .then(|| format!("other classes on some dates for {}", counted(dated, "train"))),
        );
        lines
    }

    fn differences(&self, old: &Timetable) -> Vec<String> {
        let mut lines = changed(timetable_settings(old), timetable_settings(self));
        lines.extend(network::sale_times(old, self));
        lines.extend(rules::replaced(&old.terms, &self.terms));
        lines.extend(makeups::differences(old, self));
        lines.extend(network::differences(&old.network, &self.network));
        lines
    }
}

fn distinct(lines: impl Iterator<Item = String>) -> impl Iterator<Item = String> {
    let mut seen = HashSet::new();
    lines.filter(move |line| seen.insert(line.clone()))
}

pub(super) fn changed(old: Settings, new: Settings) -> Vec<String> {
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
    let terms = term_settings(&timetable.terms, &timetable.network.zone);
    own.into_iter().chain(hour_settings(&timetable.hours)).chain(terms).collect()
}

fn hour_settings(hours: &Hours) -> Settings {
    vec![
        ("sale_time", short_clock(hours.opens)),
        ("sale_stops", duration(hours.closes)),
        ("change_time", duration(hours.change)),
        ("change_across_town", duration(hours.change_across_town)),
    ]
}

fn period(&(first, last): &(Day, Day)) -> String {
    match first == last {
        true => first.date().to_string(),
        false => format!("{}..{}", first.date(), last.date()),
    }
}

/// Like `child 50% (from 6, under 14)`.
fn fare(FareRate { fare, percent, conditions }: &FareRate) -> String {
    let mut parts = Vec::new();
    parts.extend(conditions.from_age.map(|age| format!("from {age}")));
    parts.extend(conditions.under_age.map(|age| format!("under {age}")));
    parts.extend(conditions.classes.iter().map(|class| format!("class {class}")));
    parts.extend(conditions.periods.iter().map(period));
    parts.extend(conditions.needs_card.then(|| "card".to_owned()));
    let parts = if parts.is_empty() { String::new() } else { format!(" ({})", parts.join(", ")) };
    format!("{} {percent}%{parts}", fare.name())
}

fn term_settings(terms: &Terms, zone: &Zone) -> Settings {
    let Terms { currency, hold_seconds, per_person, max_attendees, max_total, fares, .. } = terms;
    let fares: Vec<_> = fares.iter().map(fare).collect();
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
