//! One thing on sale, as found in a catalog: when it sells, and which legs a trip covers.

use compact_str::{CompactString, ToCompactString};
use jiff::civil::Date;

use super::{Call, Class, Door, Event, Moment, Stop, Terms, Timetable, Train, Trip};
use crate::command::{Refusal, Route};
use crate::records::CallRef;
use crate::values::{Day, Id, Time, Zone};

/// The legs from call `from` up to call `to`, in today's timetable. Records never store these.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Legs {
    pub from: u16,
    pub to: u16,
}

impl Legs {
    /// The one leg of an event.
    pub const ONLY: Legs = Legs { from: 0, to: 1 };

    pub fn range(self) -> std::ops::Range<usize> {
        self.from.into()..self.to.into()
    }

    /// Its range is empty if they do not overlap.
    pub fn shared_with(self, other: Legs) -> Legs {
        Legs { from: self.from.max(other.from), to: self.to.min(other.to) }
    }

    pub fn overlaps(self, other: Legs) -> bool {
        self.from < other.to && other.from < self.to
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Offer<'a> {
    Event(&'a Event),
    Run(Run<'a>),
}

impl<'a> Offer<'a> {
    pub fn name(&self) -> &'a str {
        match self {
            Offer::Event(event) => &event.name,
            Offer::Run(run) => &run.timetable.name,
        }
    }

    pub fn terms(&self) -> &'a Terms {
        match self {
            Offer::Event(event) => &event.terms,
            Offer::Run(run) => &run.timetable.terms,
        }
    }

    pub fn classes(&self) -> &'a [Class] {
        match self {
            Offer::Event(event) => &event.classes,
            Offer::Run(run) => &run.timetable.makeups[run.train.makeup_on(run.day) as usize],
        }
    }

    pub fn class(&self, id: &str) -> Option<&'a Class> {
        self.classes().iter().find(|class| class.id.as_str() == id)
    }

    pub fn run(&self) -> Option<&Run<'a>> {
        match self {
            Offer::Event(_) => None,
            Offer::Run(run) => Some(run),
        }
    }

    pub fn all_legs(&self) -> Legs {
        self.run().map_or(Legs::ONLY, |run| Legs { from: 0, to: run.train.calls.len() as u16 - 1 })
    }

    /// The legs between two stored calls, if the offer still has them.
    pub fn legs(&self, calls: Option<(&CallRef, &CallRef)>) -> Option<Legs> {
        match (self, calls) {
            (Offer::Event(_), None) => Some(Legs::ONLY),
            (Offer::Run(run), Some((from, to))) => {
                let legs = Legs { from: run.find_call(from)?, to: run.find_call(to)? };
                (legs.from < legs.to).then_some(legs)
            }
            (Offer::Event(_), Some(_)) | (Offer::Run(_), None) => None,
        }
    }

    /// The train number and legs that a buyer's `route` names. Only runs take one.
    pub fn route(&self, route: Option<&Route>) -> Result<(Option<&'a Trip>, Legs), Refusal> {
        match (self, route) {
            (Offer::Event(_), None) => Ok((None, Legs::ONLY)),
            (Offer::Event(_), Some(_)) => Err(Refusal::RouteOnEvent),
            (Offer::Run(_), None) => Err(Refusal::RouteMissing),
            (Offer::Run(run), Some(route)) => {
                let (trip, legs) = run.ride_along(route).ok_or(Refusal::RouteNotServed)?;
                Ok((Some(trip), legs))
            }
        }
    }

    pub fn metres(&self, legs: Legs) -> u32 {
        self.run().map_or(0, |run| run.call(legs.to).metres - run.call(legs.from).metres)
    }

    /// The zone in which the start of `legs` is told.
    pub fn zone(&self, legs: Legs) -> &'a Zone {
        match self {
            Offer::Event(event) => &event.zone,
            Offer::Run(run) => run.zone_at(legs.from),
        }
    }

    /// The zone for times that concern the whole offer.
    pub fn first_zone(&self) -> &'a Zone {
        self.zone(self.all_legs())
    }

    pub fn starts(&self, legs: Legs) -> Time {
        match self {
            Offer::Event(event) => event.starts,
            Offer::Run(run) => run.departs(legs),
        }
    }

    /// The departure and the arrival. None for an event.
    pub(crate) fn travel_times(&self, legs: Legs) -> Option<(Time, Time)> {
        self.run().map(|run| (run.departs(legs), run.arrives(legs)))
    }

    pub fn opens(&self) -> Option<Time> {
        match self {
            Offer::Event(event) => event.sale_opens,
            Offer::Run(run) => Some(run.opens).filter(|&opens| opens != Time::NEVER),
        }
    }

    pub fn closes(&self, legs: Legs) -> Time {
        match self {
            Offer::Event(event) => event.sale_closes,
            Offer::Run(run) if run.opens == Time::NEVER => Time(i64::MIN),
            Offer::Run(run) => run.departs(legs).plus(-i64::from(run.timetable.hours.closes)),
        }
    }

    /// When it opens to the public or, if `early`, to those with a presale code or an allotment.
    pub fn opens_to(&self, early: bool) -> Option<Time> {
        let presale = self.terms().admission.presale.as_ref().filter(|_| early);
        let ahead = presale.and_then(|presale| presale.opens).map(|opens| self.time_of(opens));
        self.opens().map(|opens| ahead.map_or(opens, |ahead| ahead.min(opens)))
    }

    /// The same for a trip, whose station may open later than others.
    pub fn opens_for(&self, legs: Legs, early: bool) -> Option<Time> {
        let later = self.run().and_then(|run| {
            let later = &run.timetable.hours.later;
            later
                .binary_search_by_key(&run.call(legs.from).stop, |s| s.0)
                .ok()
                .map(|at| later[at].1)
        });
        self.opens_to(early).map(|opens| opens.plus(later.unwrap_or(0)))
    }

    pub fn is_on_sale(&self, legs: Legs, early: bool, now: Time) -> bool {
        now < self.closes(legs) && self.opens_for(legs, early).is_none_or(|opens| opens <= now)
    }

    pub fn time_of(&self, moment: Moment) -> Time {
        match moment {
            Moment::At(time) => time,
            Moment::FromOpening(seconds) => self.opens().map_or(Time::NEVER, |at| at.plus(seconds)),
            Moment::BeforeStart(seconds) => self.starts(self.all_legs()).plus(-i64::from(seconds)),
        }
    }

    pub fn draw_closes(&self) -> Option<Time> {
        match self.terms().admission.door {
            Door::Draw { closes, .. } => Some(self.time_of(closes)),
            Door::Open | Door::Room { .. } => None,
        }
    }

    /// From then on nothing of it is sold, and its tickets bind nobody.
    pub fn ends(&self) -> Time {
        match self {
            Offer::Event(event) => event.starts.max(event.sale_closes),
            Offer::Run(run) => run.arrives(self.all_legs()),
        }
    }

    /// When its orders may leave memory.
    pub fn retires(&self) -> Time {
        retirement_after(self.ends())
    }
}

/// A day's offers go together, so that sweeps are rare.
pub(crate) fn retirement_after(end: Time) -> Time {
    end.next_midnight().next_midnight()
}

/// A train on one service date.
#[derive(Clone, Copy, Debug)]
pub struct Run<'a> {
    pub timetable: &'a Timetable,
    pub train: &'a Train,
    pub day: Day,
    day_start: Time,
    opens: Time,
}

impl<'a> Run<'a> {
    pub fn new(timetable: &'a Timetable, train: &'a Train, day: Day) -> Run<'a> {
        let (day_start, opens) = (timetable.network.day_start(day), timetable.opens(day));
        Run { timetable, train, day, day_start, opens }
    }

    /// Another train of this timetable on the same date. It saves the time-zone arithmetic.
    pub fn with_train(self, train: &'a Train) -> Run<'a> {
        Run { train, ..self }
    }

    /// Like `rail~G101~20191015`.
    pub fn id(&self) -> Id {
        let date = self.day.date();
        let digits =
            i32::from(date.year()) * 10_000 + i32::from(date.month()) * 100 + i32::from(date.day());
        let timetable = CompactString::from(self.timetable.id.as_str());
        Id::from(timetable + "~" + &self.train.key + "~" + &digits.to_compact_string())
    }

    /// The timetable, train key and date in an id. Only the one spelling of each id is accepted,
    /// since stock and limits go by that text.
    pub(super) fn parse_id(id: &str) -> Option<(&str, &str, Day)> {
        let (timetable, rest) = id.split_once('~')?;
        let (key, date) = rest.split_once('~')?;
        let digits: i32 = date.parse().ok().filter(|&n| date.len() == 8 && n >= 10_000_000)?;
        let (year, month, day) = (digits / 10_000, digits / 100 % 100, digits % 100);
        Some((timetable, key, Date::new(year as i16, month as i8, day as i8).ok()?.into()))
    }

    /// By the date in `id` alone, whatever a catalog says. None for an event.
    pub(crate) fn earliest_retirement(id: &str) -> Option<Time> {
        Run::parse_id(id).map(|(_, _, day)| retirement_after(Time(i64::from(day.0) * 86_400)))
    }

    /// The numbers that the train runs under on this date.
    pub fn trips(&self) -> impl Iterator<Item = &'a Trip> + use<'a> {
        let (services, day) = (&self.timetable.network.services, self.day);
        self.train.trips.iter().filter(move |trip| services[trip.service as usize].runs_on(day))
    }

    /// The ride on `trip` from one of some stops to one of some others, given by index. It ends
    /// at the first chance and, on a loop, starts at the last call before that.
    pub fn ride(
        &self,
        trip: &Trip,
        is_origin: impl Fn(u32) -> bool,
        is_destination: impl Fn(u32) -> bool,
    ) -> Option<Legs> {
        let mut from = None;
        for ((call, access), index) in self.train.calls.iter().zip(&trip.access).zip(0..) {
            if let Some(from) = from
                && access.alights()
                && is_destination(call.stop)
            {
                return Some(Legs { from, to: index });
            }
            if access.boards() && is_origin(call.stop) {
                from = Some(index);
            }
        }
        None
    }

    /// A parent station stands for its children.
    pub(crate) fn is_named(&self, stop: u32, id: &str) -> bool {
        let network = &self.timetable.network;
        network.stops[stop as usize].id.as_str() == id || network.station(stop).id.as_str() == id
    }

    /// The least time from leaving this run at `call` to boarding `next` at its `next_call`.
    pub fn change_seconds(&self, call: u16, next: &Run, next_call: u16) -> u32 {
        let [here, there] = [(self, call), (next, next_call)]
            .map(|(run, call)| run.timetable.network.station(run.call(call).stop));
        let hours = &next.timetable.hours;
        if here.id == there.id { hours.change } else { hours.change_across_town }
    }

    fn ride_along(&self, Route { from, to, train }: &Route) -> Option<(&'a Trip, Legs)> {
        let is = |id, stop| self.is_named(stop, id);
        self.trips()
            .filter(|trip| train.as_ref().is_none_or(|train| trip.name == *train))
            .find_map(|trip| Some((trip, self.ride(trip, |s| is(from, s), |s| is(to, s))?)))
    }

    /// Whether travellers may board and alight at the ends of `legs`.
    pub fn serves(&self, legs: Legs) -> bool {
        self.trips().any(|trip| {
            trip.access[usize::from(legs.from)].boards()
                && trip.access[usize::from(legs.to)].alights()
        })
    }

    /// Whether any of its numbers takes travellers on at the start of `legs`, and any lets them off at the end.
    pub(crate) fn access(&self, legs: Legs) -> (bool, bool) {
        let at = |call: u16| self.trips().map(move |trip| trip.access[usize::from(call)]);
        (at(legs.from).any(|access| access.boards()), at(legs.to).any(|access| access.alights()))
    }

    /// When searches start to show it: with its presale, and an hour sooner if people can wait for it.
    pub fn shown_from(&self) -> Time {
        let has_room = matches!(self.timetable.terms.admission.door, Door::Room { .. });
        Offer::Run(*self)
            .opens_to(true)
            .map_or(Time::NEVER, |at| at.plus(if has_room { -3600 } else { 0 }))
    }

    pub fn departs(&self, legs: Legs) -> Time {
        self.day_start.plus(self.call(legs.from).departs)
    }

    pub fn arrives(&self, legs: Legs) -> Time {
        self.day_start.plus(self.call(legs.to).arrives)
    }

    pub fn call(&self, index: u16) -> &'a Call {
        &self.train.calls[usize::from(index)]
    }

    pub fn stop(&self, call: u16) -> &'a Stop {
        &self.timetable.network.stops[self.call(call).stop as usize]
    }

    pub fn zone_at(&self, call: u16) -> &'a Zone {
        self.timetable.network.zone_at(self.call(call).stop)
    }

    /// What claims name a call by, so that they outlast a change of platform.
    pub(crate) fn station(&self, call: u16) -> &'a Id {
        &self.timetable.network.station(self.call(call).stop).id
    }

    pub(crate) fn call_ref(&self, index: u16) -> CallRef {
        let station = self.station(index);
        let visit =
            (0..index).filter(|&earlier| std::ptr::eq(self.station(earlier), station)).count();
        CallRef { stop: station.clone(), visit: visit as u16 }
    }

    pub(crate) fn find_call(&self, call: &CallRef) -> Option<u16> {
        let calls = 0..self.train.calls.len() as u16;
        calls.filter(|&index| *self.station(index) == call.stop).nth(call.visit.into())
    }
}
