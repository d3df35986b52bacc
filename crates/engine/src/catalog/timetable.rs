//! Timetables: stops, trains and the days they run.

use minicbor::{Decode, Encode};

use super::{Class, FareTable, Terms};
use crate::values::{Day, Id, Time, Zone};

#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct Timetable {
    #[n(0)]
    pub id: Id,
    #[n(1)]
    pub name: String,
    #[n(2)]
    pub terms: Terms,
    /// Service dates on sale, counting today. With 0, nothing is on sale.
    #[n(3)]
    pub presale_days: u16,
    /// The lists of classes that trains have. Class ids and seat labels are unique in each.
    #[n(4)]
    pub makeups: Vec<Vec<Class>>,
    #[n(5)]
    pub network: Network,
    #[cbor(n(6), default)]
    pub hours: Hours,
    #[cbor(n(7), default)]
    pub fare_tables: Vec<FareTable>,
}

/// When a timetable sells. All are in seconds.
#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct Hours {
    /// The time of day at which a date goes on sale at its earliest station.
    #[n(0)]
    pub opens: u32,
    /// How much later it does for trips from other stops, sorted by the stop's index. A timetable
    /// with a presale has none.
    #[n(1)]
    pub later: Vec<(u32, u32)>,
    /// How long before each departure the sale stops.
    #[n(2)]
    pub closes: u32,
    /// The least time to change trains within a station, and between two stations.
    #[n(3)]
    pub change: u32,
    #[n(4)]
    pub change_across_town: u32,
}

impl Default for Hours {
    fn default() -> Hours {
        Hours { opens: 0, later: Vec::new(), closes: 0, change: 900, change_across_town: 5400 }
    }
}

impl Timetable {
    /// When the runs of service date `day` go on sale, which may be [`Time::NEVER`].
    pub fn opens(&self, day: Day) -> Time {
        match self.presale_days {
            0 => Time::NEVER,
            days => self.network.zone.at_second(day.plus(1 - i32::from(days)), self.hours.opens),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct Network {
    /// The zone of service dates and of every call's times.
    #[n(0)]
    pub zone: Zone,
    #[n(1)]
    pub stops: Vec<Stop>,
    #[n(2)]
    pub services: Vec<Service>,
    #[n(3)]
    pub trains: Vec<Train>,
}

impl Network {
    /// What calls count their seconds from. GTFS says noon less twelve hours, which is not
    /// midnight on the days that clocks change.
    pub fn day_start(&self, day: Day) -> Time {
        self.zone.at_hour(day, 12).plus(-12 * 3600)
    }

    /// The stop's parent station, or itself.
    pub fn station(&self, stop: u32) -> &Stop {
        &self.stops[self.stops[stop as usize].parent.unwrap_or(stop) as usize]
    }

    pub fn zone_at(&self, stop: u32) -> &Zone {
        self.stops[stop as usize].zone.as_ref().unwrap_or(&self.zone)
    }
}

#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct Stop {
    #[n(0)]
    pub id: Id,
    #[n(1)]
    pub name: String,
    /// The index of the station that it belongs to.
    #[n(2)]
    pub parent: Option<u32>,
    /// Set only where it is not the network's.
    #[n(3)]
    pub zone: Option<Zone>,
    #[n(4)]
    pub city: Option<String>,
    /// From a station list; without one, search derives it from the name.
    #[n(5)]
    pub pinyin: Option<String>,
    /// Initials and other short forms, from a station list.
    #[n(6)]
    pub short_forms: Vec<String>,
}

/// The dates on which a trip runs.
#[derive(Clone, Debug, Default, PartialEq, Encode, Decode)]
pub struct Service {
    /// Bit 0 is Monday. It applies from `first` to `last`, both included.
    #[n(0)]
    pub weekdays: u8,
    #[n(1)]
    pub first: Day,
    #[n(2)]
    pub last: Day,
    /// Sorted.
    #[n(3)]
    pub added: Vec<Day>,
    /// Sorted.
    #[n(4)]
    pub removed: Vec<Day>,
}

impl Service {
    pub fn runs_on(&self, day: Day) -> bool {
        let weekly =
            (self.first..=self.last).contains(&day) && self.weekdays >> day.weekday() & 1 == 1;
        (weekly && self.removed.binary_search(&day).is_err())
            || self.added.binary_search(&day).is_ok()
    }
}

/// One physical train, with one set of seats on each date. Each departure of a frequency is one.
#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct Train {
    /// Part of its offers' ids, so it must outlast changes of timetable. Made of `A-Za-z0-9_.-`.
    /// Trains that have the same never run on the same date: one stands in for the other.
    #[n(0)]
    pub key: Id,
    /// An index into the timetable's make-ups.
    #[n(1)]
    pub makeup: u32,
    /// From 2 to [`Train::MOST_CALLS`]. Neither times nor distances ever fall.
    #[n(2)]
    pub calls: Vec<Call>,
    /// The numbers that it runs under; at least one.
    #[n(3)]
    pub trips: Vec<Trip>,
    /// Other make-ups, for some service dates. The first that applies counts.
    #[cbor(n(4), default)]
    pub dated: Vec<(Service, u32)>,
}

impl Train {
    pub const MOST_CALLS: usize = 1000;

    pub fn makeup_on(&self, day: Day) -> u32 {
        self.dated.iter().find(|(days, _)| days.runs_on(day)).map_or(self.makeup, |dated| dated.1)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Encode, Decode)]
pub struct Call {
    /// An index into the network's stops.
    #[n(0)]
    pub stop: u32,
    /// Seconds after [`Network::day_start`].
    #[n(1)]
    pub arrives: u32,
    #[n(2)]
    pub departs: u32,
    /// Distance from the first call.
    #[n(3)]
    pub metres: u32,
}

#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct Trip {
    /// The feed's `trip_id`.
    #[n(0)]
    pub id: Id,
    /// The train number that travellers see.
    #[n(1)]
    pub name: Id,
    /// An index into the network's services.
    #[n(2)]
    pub service: u32,
    /// One for each call of the train.
    #[n(3)]
    pub access: Vec<Access>,
}

/// What travellers may do at a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode, Decode)]
#[cbor(index_only)]
pub enum Access {
    #[n(0)]
    Both,
    #[n(1)]
    BoardOnly,
    #[n(2)]
    AlightOnly,
    #[n(3)]
    Neither,
}

impl Access {
    pub fn boards(self) -> bool {
        matches!(self, Access::Both | Access::BoardOnly)
    }

    pub fn alights(self) -> bool {
        matches!(self, Access::Both | Access::AlightOnly)
    }
}
