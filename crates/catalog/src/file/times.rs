//! Instants and durations in a catalog file.

use std::ops::RangeInclusive;
use std::time::Duration;

use jiff::fmt::temporal::Pieces;
use jiff::tz::AmbiguousOffset;
use jiff::{Span, SpanRelativeTo};
use onsale_engine::values::Time;
use toml::Value;

use super::Context;
use super::schema::Field;
use crate::error::Result;

const LONGEST_PERIOD_SECONDS: u32 = 30 * 86_400;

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
