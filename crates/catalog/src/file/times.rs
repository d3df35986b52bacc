//! Instants, dates and durations in a catalog file.

use std::ops::RangeInclusive;
use std::time::Duration;

use jiff::fmt::temporal::Pieces;
use jiff::tz::AmbiguousOffset;
use jiff::{Span, SpanRelativeTo};
use onsale_engine::values::{Day, Time};
use toml::{Spanned, Value};

use super::Context;
use super::schema::Field;
use crate::error::Result;
use crate::words::grouped;

pub(super) const MOST_PERIODS: usize = 5000;
const LONGEST_PERIOD_SECONDS: u32 = 30 * 86_400;
pub(super) const FARTHEST_SECONDS: u32 = 366 * 86_400;

impl Context<'_> {
    pub(super) fn instant(&self, field: &Field) -> Result<Time> {
        let malformed = || {
            let expected = "a real date and a time, like \"2035-01-01T19:30\", with or without an \
                            offset such as +08:00";
            self.source.expected(field, expected)
        };
        let text = match field.get_ref() {
            Value::String(text) => with_standard_date(text.trim()),
            Value::Datetime(datetime) => datetime.to_string(),
            _ => return Err(malformed()),
        };
        let pieces = Pieces::parse(&text).ok().filter(|p| p.time_zone_annotation().is_none());
        let pieces = pieces.ok_or_else(malformed)?;
        let Some(time) = pieces.time() else {
            let problem = format!("{text} has no time of day; add one, like \"{text}T19:30\"");
            return Err(self.source.error(field, problem));
        };
        let (local, zone) = (pieces.date().to_datetime(time), self.zone.name());
        let by_zone = || match self.zone.rules().to_ambiguous_timestamp(local).offset() {
            AmbiguousOffset::Unambiguous { offset } => Ok(offset),
            AmbiguousOffset::Gap { .. } => {
                Err(format!("clocks in {zone} skip {text}; choose another time, or add an offset"))
            }
            AmbiguousOffset::Fold { .. } => {
                Err(format!("clocks in {zone} show {text} twice; add an offset to say which"))
            }
        };
        let offset = pieces.to_numeric_offset().map_or_else(by_zone, Ok);
        let offset = offset.map_err(|problem| self.source.error(field, problem))?;
        offset.to_timestamp(local).map(Time::from).map_err(|_| malformed())
    }

    /// In seconds, and None if the key is absent.
    pub(super) fn period(&self, field: &Option<Field>) -> Result<Option<u32>> {
        let read = |text: &str| seconds(text, 1..=LONGEST_PERIOD_SECONDS);
        let expected = "from 1 second to 30 days, like \"90s\", \"10m\", \"1h30m\" or \"2d\"";
        field.as_ref().map(|field| self.source.lookup(field, read, expected)).transpose()
    }

    /// The same for a length of time that may be nothing, or long.
    pub(super) fn lapse(&self, field: &Option<Field>) -> Result<Option<u32>> {
        let read = |text: &str| seconds(text, 0..=FARTHEST_SECONDS);
        let expected = "up to 366 days, like \"0s\", \"30m\", \"1h30m\" or \"14d\"";
        field.as_ref().map(|field| self.source.lookup(field, read, expected)).transpose()
    }

    /// In seconds after midnight.
    pub(super) fn time_of_day(&self, field: &Field) -> Result<u32> {
        let text = text_or_datetime(field);
        let zero = if text.find(':') == Some(1) { "0" } else { "" };
        let time = format!("{zero}{text}").parse::<jiff::civil::Time>().ok();
        let time = time.filter(|_| text.contains(':') && text.len() <= 8);
        let time =
            time.ok_or_else(|| self.source.expected(field, "a time of day, like \"08:00\""))?;
        Ok(time.duration_since(jiff::civil::Time::midnight()).as_secs() as u32)
    }

    /// The first and last day of each date or range in a list.
    pub(super) fn periods(&self, list: &Option<Spanned<Vec<Field>>>) -> Result<Vec<(Day, Day)>> {
        let period = |field: &Field| {
            let text = text_or_datetime(field);
            let (first, last) = text.split_once("..").unwrap_or((&text, &text));
            let period = crate::parse_date(first).zip(crate::parse_date(last));
            period.filter(|(first, last)| first <= last).ok_or_else(|| {
                let expected = "a date like \"2035-01-05\", or a first and a last like \
                                \"2035-02-01..2035-02-09\"";
                self.source.expected(field, expected)
            })
        };
        let items = self.source.items(list, "date")?;
        if let Some(item) = items.get(MOST_PERIODS) {
            let problem = format!("the list has over {} dates", grouped(MOST_PERIODS));
            return Err(self.source.error(item, problem + "; join some into ranges"));
        }
        items.iter().map(period).collect()
    }
}

/// Empty for any other value.
fn text_or_datetime(field: &Field) -> String {
    match field.get_ref() {
        Value::Datetime(datetime) => datetime.to_string(),
        value => value.as_str().unwrap_or_default().trim().to_owned(),
    }
}

pub(super) fn duration(text: &str) -> Option<Duration> {
    let span: Span = text.parse().ok()?;
    span.to_duration(SpanRelativeTo::days_are_24_hours()).ok()?.try_into().ok()
}

pub(super) fn seconds(text: &str, range: RangeInclusive<u32>) -> Option<u32> {
    let whole = duration(text).filter(|duration| duration.subsec_nanos() == 0)?;
    u32::try_from(whole.as_secs()).ok().filter(|seconds| range.contains(seconds))
}

/// Turns `2035/1/1 19:30` into `2035-01-01T19:30`, and leaves other text as it is.
fn with_standard_date(text: &str) -> String {
    let standard = text.split_once([' ', 'T']).and_then(|(date, time)| {
        let zero = if time.find(':') == Some(1) { "0" } else { "" };
        Some(format!("{}T{zero}{time}", crate::parse_date(date)?.date()))
    });
    standard.unwrap_or_else(|| text.to_owned())
}
