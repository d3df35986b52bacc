//! Instants, calendar days and time zones.

use std::fmt::Display;

use jiff::{SignedDuration, Timestamp, civil::Date, tz::TimeZone};
use minicbor::{Decode, Decoder, Encode, Encoder, decode, encode};

const SECONDS_PER_DAY: i64 = 86_400;
const EPOCH: Date = Date::constant(1970, 1, 1);

/// Whole seconds since the Unix epoch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Encode, Decode)]
#[cbor(transparent)]
pub struct Time(pub i64);

impl Time {
    pub const NEVER: Time = Time(i64::MAX);

    pub fn plus(self, seconds: impl Into<i64>) -> Time {
        Time(self.0.saturating_add(seconds.into()))
    }

    /// The next midnight in UTC.
    pub(crate) fn next_midnight(self) -> Time {
        Time((self.0.div_euclid(SECONDS_PER_DAY) + 1) * SECONDS_PER_DAY)
    }

    /// Beyond the years that can be written, the nearest whole second within them.
    pub fn timestamp(self) -> Timestamp {
        let second = self.0.clamp(Timestamp::MIN.as_second(), Timestamp::MAX.as_second());
        Timestamp::from_second(second).expect("it is within the range")
    }
}

impl From<Timestamp> for Time {
    fn from(timestamp: Timestamp) -> Time {
        Time(timestamp.as_second())
    }
}

/// RFC 3339, in UTC.
impl Display for Time {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.timestamp().fmt(f)
    }
}

/// A calendar date, as days since 1970-01-01.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Encode, Decode)]
#[cbor(transparent)]
pub struct Day(pub i32);

impl Day {
    pub fn plus(self, days: i32) -> Day {
        Day(self.0 + days)
    }

    /// From 29 February, that is the 28th in most years.
    pub fn plus_years(self, years: u8) -> Day {
        self.date().saturating_add(jiff::Span::new().years(years)).into()
    }

    pub fn date(self) -> Date {
        EPOCH.saturating_add(SignedDuration::from_secs(i64::from(self.0) * SECONDS_PER_DAY))
    }

    /// 0 for Monday to 6 for Sunday.
    pub fn weekday(self) -> u8 {
        (self.0 + 3).rem_euclid(7) as u8
    }
}

impl From<Date> for Day {
    fn from(date: Date) -> Day {
        let since_epoch = date.duration_since(EPOCH);
        Day((since_epoch.as_secs() / SECONDS_PER_DAY) as i32)
    }
}

/// An IANA time zone, stored by name.
#[derive(Clone, Debug)]
pub struct Zone(TimeZone);

impl Zone {
    pub const UTC: Zone = Zone(TimeZone::UTC);

    pub fn named(name: &str) -> Option<Zone> {
        TimeZone::get(name).ok().filter(|zone| zone.iana_name().is_some()).map(Zone)
    }

    pub fn name(&self) -> &str {
        self.0.iana_name().unwrap_or("UTC")
    }

    pub fn rules(&self) -> &TimeZone {
        &self.0
    }

    /// The date on a calendar in this zone.
    pub fn day(&self, time: Time) -> Day {
        let offset = self.0.to_offset(time.timestamp()).seconds();
        Day(time.plus(offset).0.div_euclid(SECONDS_PER_DAY) as i32)
    }

    /// The instant at which clocks in this zone show `hour` o'clock on `day`.
    pub fn at_hour(&self, day: Day, hour: i8) -> Time {
        self.at_second(day, hour as u32 * 3600)
    }

    /// The same for a time of day in seconds, which is less than a day.
    pub fn at_second(&self, day: Day, second: u32) -> Time {
        // Zones end before 9999-12-31 does, which feeds write for "no end".
        let in_utc = Time(i64::from(day.0) * SECONDS_PER_DAY).plus(second);
        let [hour, minute, second] =
            [second / 3600, second / 60 % 60, second % 60].map(|n| n as i8);
        self.0.to_timestamp(day.date().at(hour, minute, second, 0)).map_or(in_utc, Time::from)
    }

    /// RFC 3339, with this zone's offset.
    pub fn display(&self, time: Time) -> impl Display + use<> {
        let timestamp = time.timestamp();
        timestamp.display_with_offset(self.0.to_offset(timestamp))
    }
}

impl PartialEq for Zone {
    fn eq(&self, other: &Zone) -> bool {
        self.name() == other.name()
    }
}

impl<C> Encode<C> for Zone {
    fn encode<W: encode::Write>(
        &self,
        e: &mut Encoder<W>,
        _: &mut C,
    ) -> Result<(), encode::Error<W::Error>> {
        e.str(self.name())?.ok()
    }
}

impl<C> Decode<'_, C> for Zone {
    fn decode(d: &mut Decoder<'_>, _: &mut C) -> Result<Zone, decode::Error> {
        let name = d.str()?;
        Zone::named(name).ok_or_else(|| decode::Error::message(format!("no time zone `{name}`")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_day_follows_the_local_calendar() {
        let shanghai = Zone::named("Asia/Shanghai").unwrap();
        let day = Day::from(Date::constant(2019, 10, 15));
        let midnight = shanghai.at_hour(day, 0);
        assert_eq!(shanghai.display(midnight).to_string(), "2019-10-15T00:00:00+08:00");
        assert_eq!(shanghai.day(midnight), day);
        assert_eq!(shanghai.day(midnight.plus(-1)), day.plus(-1));
        assert_eq!((day.date().to_string().as_str(), day.weekday()), ("2019-10-15", 1));
    }

    #[test]
    fn the_last_day_is_itself_and_time_ends_on_a_whole_second() {
        let last = Day::from(Date::MAX);
        assert_eq!((last.date(), last.plus(1).date()), (Date::MAX, Date::MAX));
        assert_eq!(Zone::UTC.at_hour(last, 12), Zone::UTC.at_hour(last.plus(-1), 12).plus(86_400));
        assert_eq!(Time::NEVER.to_string(), "9999-12-30T22:00:00Z");
    }
}
