//! What there is to check people in for.

use std::collections::BTreeMap;

use onsale_engine::catalog::{Catalog, Event, Legs, Offer, Run, Stop};
use onsale_engine::values::{Id, Time};

/// A board shows the departures from this long ago, since trains run late, and of the next day.
const LATE_SECONDS: i64 = 3 * 3600;
const DAY_SECONDS: i64 = 86_400;

pub struct Departure<'a> {
    pub run: Run<'a>,
    /// From the station to the end of the run.
    pub legs: Legs,
    /// The numbers under which it takes people on there.
    pub trains: Vec<&'a str>,
}

/// Those whose gates have not closed, earliest first.
pub fn events_ahead(catalog: &Catalog, now: Time) -> Vec<&Event> {
    let mut events: Vec<&Event> = catalog.events().iter().map(|event| &**event).collect();
    events
        .retain(|event| Offer::Event(event).has_gates() && now < Offer::Event(event).gates_close());
    events.sort_by_key(|event| event.starts);
    events
}

/// Those at which any train calls, by id.
pub fn stations(catalog: &Catalog) -> Vec<&Stop> {
    let mut found = BTreeMap::new();
    for network in catalog.timetables().iter().map(|timetable| &timetable.network) {
        let mut is_served = vec![false; network.stops.len()];
        for call in network.trains.iter().flat_map(|train| &train.calls) {
            is_served[call.stop as usize] = true;
        }
        let served = (0..).zip(is_served).filter(|&(_, is_served)| is_served);
        found.extend(served.map(|(stop, _)| network.station(stop)).map(|stop| (&stop.id, stop)));
    }
    found.into_values().collect()
}

/// The station that the stop with this id is, or belongs to.
pub fn station_of<'a>(catalog: &'a Catalog, stop: &str) -> Option<&'a Id> {
    catalog.timetables().iter().find_map(|timetable| {
        let index = timetable.network.stops.iter().position(|known| known.id.as_str() == stop)?;
        Some(&timetable.network.station(index as u32).id)
    })
}

/// Earliest first.
pub fn departures<'a>(catalog: &'a Catalog, station: &Id, now: Time) -> Vec<Departure<'a>> {
    let (shown, mut found) = (now.plus(-LATE_SECONDS)..now.plus(DAY_SECONDS), Vec::new());
    for timetable in catalog.timetables() {
        let network = &timetable.network;
        for train in &network.trains {
            let last = train.calls.len() as u16 - 1;
            for (call, from) in train.calls.iter().zip(0..last) {
                if network.station(call.stop).id != *station {
                    continue;
                }
                let set_out = network.zone.day(now.plus(-i64::from(call.departs)));
                for day in (-1..=2).map(|days| set_out.plus(days)) {
                    let (run, legs) = (Run::new(timetable, train, day), Legs { from, to: last });
                    let boarding = run.trips().filter(|t| t.access[usize::from(from)].boards());
                    let trains: Vec<_> = boarding.map(|trip| trip.name.as_str()).collect();
                    if !trains.is_empty() && shown.contains(&run.departs(legs)) {
                        found.push(Departure { run, legs, trains });
                    }
                }
            }
        }
    }
    found.sort_by_key(|one| one.run.departs(one.legs));
    found
}
