//! Reads an offer from the catalog's plain fields, with none of the engine's methods.

use std::ops::Range;

use onsale_engine::catalog::{
    Access, Catalog, Class, Door, Fare, Moment, Stop, Terms, Timetable, Train, Trip,
};
use onsale_engine::doors::lottery::announced_round;
use onsale_engine::records::{CallRef, Closing, Ticket};
use onsale_engine::values::{Amount, Day, Id, Time};
use onsale_engine::{Refusal, Route};

use crate::world::{DAY, UTC_OFFSET};

/// From one call up to another.
pub type Span = Range<usize>;

pub fn overlap(a: &Span, b: &Span) -> bool {
    a.start < b.end && b.start < a.end
}

#[derive(Clone)]
pub struct Listing<'a> {
    pub terms: &'a Terms,
    pub classes: &'a [Class],
    pub opens: Option<Time>,
    pub ends: Time,
    pub run: Option<Run<'a>>,
    /// When an event starts and when its sale closes.
    event_times: (Time, Time),
}

#[derive(Clone)]
pub struct Run<'a> {
    pub train: &'a Train,
    pub stops: &'a [Stop],
    railway: &'a Timetable,
    trips: Vec<&'a Trip>,
    midnight: Time,
}

impl<'a> Listing<'a> {
    pub fn find(catalog: &'a Catalog, offer: &str) -> Option<Listing<'a>> {
        let Some((key, date)) = offer.strip_prefix("rail~").and_then(|id| id.split_once('~'))
        else {
            let event = catalog.events().iter().find(|event| event.id.as_str() == offer)?;
            return Some(Listing {
                terms: &event.terms,
                classes: &event.classes,
                opens: event.sale_opens,
                ends: event.starts.max(event.sale_closes),
                run: None,
                event_times: (event.starts, event.sale_closes),
            });
        };
        let (railway, date) =
            (&catalog.timetables()[0], date.parse::<jiff::civil::Date>().unwrap());
        let (network, day) = (&railway.network, Day::from(date));
        let train = network.trains.iter().find(|train| train.key.as_str() == key)?;
        let runs = |trip: &&Trip| {
            let service = &network.services[trip.service as usize];
            service.weekdays & (1 << date.weekday().to_monday_zero_offset()) != 0
                && !service.removed.contains(&day)
        };
        let trips: Vec<_> = train.trips.iter().filter(runs).collect();
        let midnight = Time(i64::from(day.0) * DAY - UTC_OFFSET);
        let dated = train.dated.iter().find(|(days, _)| days.added.contains(&day));
        let makeup = dated.map_or(train.makeup, |(_, makeup)| *makeup);
        (!trips.is_empty()).then(|| Listing {
            terms: &railway.terms,
            classes: &railway.makeups[makeup as usize],
            opens: Some(midnight.plus(DAY - i64::from(railway.presale_days) * DAY)),
            ends: midnight.plus(train.calls.last().unwrap().arrives),
            run: Some(Run { train, stops: &network.stops, railway, trips, midnight }),
            event_times: Default::default(),
        })
    }

    pub fn class(&self, id: &Id) -> Option<&'a Class> {
        self.classes.iter().find(|class| class.id == *id)
    }

    pub fn time_of(&self, moment: Moment) -> Time {
        match moment {
            Moment::At(time) => time,
            Moment::FromOpening(seconds) => self.opens.map_or(Time::NEVER, |at| at.plus(seconds)),
            Moment::BeforeStart(seconds) => self.starts(&(0..1)).plus(-i64::from(seconds)),
        }
    }

    pub fn opens_to(&self, early: bool) -> Option<Time> {
        match self.terms.admission.presale.as_ref().and_then(|presale| presale.opens) {
            Some(ahead) if early => self.opens.map(|opens| opens.min(self.time_of(ahead))),
            _ => self.opens,
        }
    }

    /// To the public, at the station where `span` begins.
    pub fn opens_for(&self, span: &Span) -> Option<Time> {
        let later = self.run.as_ref().and_then(|run| {
            let stop = run.train.calls[span.start].stop;
            run.railway.hours.later.iter().find(|(at, _)| *at == stop)
        });
        self.opens.map(|opens| opens.plus(later.map_or(0, |&(_, seconds)| seconds)))
    }

    pub fn needs_code(&self, now: Time) -> bool {
        let presale = self.terms.admission.presale.as_ref();
        presale.is_some_and(|presale| presale.opens.is_none() || Some(now) < self.opens)
    }

    /// Of its draw.
    pub fn closing(&self) -> Option<Closing> {
        let Door::Draw { closes, drand } = self.terms.admission.door else { return None };
        let at = self.time_of(closes);
        Some(Closing { at, round: drand.then(|| announced_round(at)) })
    }

    pub fn legs(&self) -> usize {
        self.run.as_ref().map_or(1, |run| run.train.calls.len() - 1)
    }

    pub fn starts(&self, span: &Span) -> Time {
        self.run.as_ref().map_or(self.event_times.0, |run| run.times(span).0)
    }

    pub fn closes(&self, span: &Span) -> Time {
        self.run.as_ref().map_or(self.event_times.1, |run| run.times(span).0)
    }

    /// Where a ticket lies, if its calls are still there and in order.
    pub fn span_of(&self, ticket: &Ticket) -> Option<Span> {
        self.span_between(ticket.calls())
    }

    pub fn span_between(&self, calls: Option<(&CallRef, &CallRef)>) -> Option<Span> {
        let (Some(run), Some((from, to))) = (&self.run, calls) else {
            return Some(0..1);
        };
        let find = |call: &CallRef| run.visits(&call.stop).nth(call.visit.into());
        Some(find(from)?..find(to)?).filter(|span| !span.is_empty())
    }

    pub fn serves(&self, span: &Span) -> bool {
        self.run.as_ref().is_none_or(|run| {
            run.trips.iter().any(|trip| boards(trip, span.start) && alights(trip, span.end))
        })
    }

    /// The train number and the calls that a form asks for.
    pub fn ride(&self, route: Option<&Route>) -> Result<(Option<Id>, Span), Refusal> {
        let Some(run) = &self.run else {
            return route.map_or(Ok((None, 0..1)), |_| Err(Refusal::RouteOnEvent));
        };
        let route = route.ok_or(Refusal::RouteMissing)?;
        for trip in &run.trips {
            if route.train.as_ref().is_some_and(|wanted| *wanted != trip.name) {
                continue;
            }
            for to in (0..=self.legs()).filter(|&to| run.is_at(to, &route.to) && alights(trip, to))
            {
                let boarding = |&from: &usize| run.is_at(from, &route.from) && boards(trip, from);
                if let Some(from) = (0..to).rfind(boarding) {
                    return Ok((Some(trip.name.clone()), from..to));
                }
            }
        }
        Err(Refusal::RouteNotServed)
    }

    /// A stop's own price comes before its station's, and this way before the way back.
    pub fn table_price(&self, class: &Class, span: &Span) -> Option<Amount> {
        let run = self.run.as_ref()?;
        let rows = &run.railway.fare_tables[class.tariff.table? as usize].0;
        let rank = |call: usize, listed: u32| {
            let stop = run.train.calls[call].stop;
            let names = [Some(stop), run.stops[stop as usize].parent];
            names.iter().position(|&name| name == Some(listed))
        };
        let ways = rows.iter().flat_map(|&(a, b, price)| [(0, a, b, price), (1, b, a, price)]);
        let ranked = ways.filter_map(|(way, from, to, price)| {
            Some((way, rank(span.start, from)?, rank(span.end, to)?, price))
        });
        ranked.min().map(|(.., price)| price)
    }

    pub fn price(&self, class: &Class, span: &Span, fare: Fare) -> Amount {
        let metres = self.run.as_ref().map_or(0, |run| {
            i64::from(run.train.calls[span.end].metres - run.train.calls[span.start].metres)
        });
        let step = self.terms.currency.step().0;
        let by_distance = (class.price_per_km.0 * metres + 500) / 1000;
        let full = class.base_price.0 + (by_distance + step / 2) / step * step;
        let full = self.table_price(class, span).map_or(full, |listed| listed.0);
        let rate = self.terms.fares.iter().find(|rate| rate.fare == fare);
        Amount(self.share(full, rate.map_or(100, |rate| i64::from(rate.percent)) * 100))
    }

    /// So many hundredths of a per cent of `sum`.
    pub fn share(&self, sum: i64, share: i64) -> i64 {
        let step = self.terms.currency.step().0;
        let nearest = (sum * share + 5000 * step) / (10_000 * step) * step;
        if share == 10_000 { sum } else { nearest.min(sum) }
    }
}

impl Run<'_> {
    /// Departure and arrival.
    pub fn times(&self, span: &Span) -> (Time, Time) {
        let (from, to) = (self.train.calls[span.start], self.train.calls[span.end]);
        (self.midnight.plus(from.departs), self.midnight.plus(to.arrives))
    }

    pub fn name_call(&self, call: usize) -> CallRef {
        let stop = self.station(call).clone();
        let visit = self.visits(&stop).position(|visit| visit == call).unwrap() as u16;
        CallRef { stop, visit }
    }

    pub fn stop(&self, call: usize) -> &Stop {
        &self.stops[self.train.calls[call].stop as usize]
    }

    fn station(&self, call: usize) -> &Id {
        let stop = self.stop(call);
        &stop.parent.map_or(stop, |at| &self.stops[at as usize]).id
    }

    fn visits(&self, stop: &Id) -> impl Iterator<Item = usize> {
        (0..self.train.calls.len()).filter(move |&call| self.station(call) == stop)
    }

    fn is_at(&self, call: usize, place: &Id) -> bool {
        let stop = self.stop(call);
        stop.id == *place || stop.parent.is_some_and(|at| self.stops[at as usize].id == *place)
    }
}

fn boards(trip: &Trip, call: usize) -> bool {
    [Access::Both, Access::BoardOnly].contains(&trip.access[call])
}

fn alights(trip: &Trip, call: usize) -> bool {
    [Access::Both, Access::AlightOnly].contains(&trip.access[call])
}
