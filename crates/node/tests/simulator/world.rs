//! Makes up events and a railway, small enough to sell out.

use std::ops::Range;
use std::sync::Arc;

use onsale_engine::catalog::{
    Access, BookingTerms, Call, Capacity, Catalog, Class, Event, Fare, FareRate, Grid, Network,
    Place, Service, Stop, Terms, Timetable, Train, Trip,
};
use onsale_engine::values::{Amount, Currency, Day, Time, Zone};

use crate::dice::Dice;
use crate::rules;

pub const HOUR: i64 = 3600;
pub const DAY: i64 = 24 * HOUR;
pub const START: Time = Time(22_000 * DAY);
/// The zone has no summer time, so the model can tell local time by adding this.
pub const UTC_OFFSET: i64 = 8 * HOUR;
pub const STOPS: u32 = 80;
/// The parent of stops 1 and 2.
pub const STATION: u32 = STOPS;

pub fn zone() -> Zone {
    Zone::named("Asia/Shanghai").unwrap()
}

pub fn local_day(time: Time) -> Day {
    Day(((time.0 + UTC_OFFSET) / DAY) as i32)
}

pub fn catalog(dice: &mut Dice) -> Catalog {
    let events = (0..3).map(|number| Arc::new(event(dice, number, START))).collect();
    Catalog::new(events, vec![Arc::new(railway(dice))])
}

/// `now` is given for an event.
pub fn terms(dice: &mut Dice, now: Option<Time>) -> Terms {
    Terms {
        admission: rules::admission(dice, now),
        caps: rules::caps(dice),
        wholesale: rules::wholesale(dice),
        money: Default::default(),
        booking: BookingTerms {
            passing_seconds: dice.pick(&[0, 3600, 36_000]),
            ..Default::default()
        },
        currency: Currency::from_code("CNY").unwrap(),
        hold_seconds: dice.pick(&[60, 600, 1800, 7200]),
        per_person: dice.pick(&[1, 2, 4, 8]),
        max_attendees: dice.pick(&[4, 5, 5]),
        max_total: dice.percent(25).then(|| Amount(dice.within(5_000..40_000))),
        fares: vec![
            FareRate {
                fare: Fare::Child,
                percent: dice.pick(&[0, 50]),
                conditions: Default::default(),
            },
            FareRate { fare: Fare::Student, percent: 75, conditions: Default::default() },
        ],
    }
}

/// A space in `layout` is an aisle.
fn places(layout: &str) -> Vec<Place> {
    let benches = layout.split(' ').zip(0..);
    let place = |name: char, bench| Place { name: name.to_string().into(), bench };
    benches.flat_map(|(names, bench)| names.chars().map(move |name| place(name, bench))).collect()
}

pub fn grid(coaches: &[u16], rows: Range<u16>, layout: &str) -> Capacity {
    let grid = Grid { coaches: coaches.into(), rows, places: places(layout), has_berths: false };
    Capacity::Numbered(grid.into())
}

pub fn seats(dice: &mut Dice, in_coaches: bool) -> Capacity {
    let coaches =
        if in_coaches { dice.pick(&[&[1][..], &[1, 2], &[1, 2, 3], &[9, 11]]) } else { &[] };
    let rows = dice.pick(&[1..2, 1..2, 1..3, 2..4]);
    grid(coaches, rows, dice.pick(&["ABC DF", "AC DF", "A BC", "AB", "12 345"]))
}

pub fn count(dice: &mut Dice) -> Capacity {
    Capacity::Counted(dice.within(1..12))
}

pub fn class(id: &str, base_price: i64, per_km: i64, capacity: Capacity) -> Class {
    let (base_price, price_per_km) = (Amount(base_price), Amount(per_km));
    Class {
        id: id.into(),
        name: id.to_owned(),
        base_price,
        price_per_km,
        capacity,
        held_back: Default::default(),
        tariff: Default::default(),
        bounds: Default::default(),
    }
}

pub fn event(dice: &mut Dice, number: usize, now: Time) -> Event {
    let starts = now.plus(dice.within(HOUR..2 * DAY));
    let mut classes = vec![
        class("standing", dice.pick(&[0, 2_501, 8_000]), 0, count(dice)),
        class("stalls", dice.within(1..9_000), 0, seats(dice, false)),
    ];
    classes.iter_mut().for_each(|class| class.held_back = rules::held_back(dice, Some(now)));
    Event {
        id: format!("show{number}").into(),
        name: format!("Show {number}"),
        terms: terms(dice, Some(now)),
        zone: zone(),
        starts,
        sale_opens: dice.percent(30).then(|| now.plus(dice.within(0..HOUR))),
        sale_closes: starts.plus(dice.pick(&[-HOUR / 2, 0, HOUR])),
        classes,
        post: None,
    }
}

pub fn railway(dice: &mut Dice) -> Timetable {
    let stop = |index| Stop {
        id: format!("s{index}").into(),
        name: format!("Stop {index}"),
        parent: matches!(index, 1 | 2).then_some(STATION),
        zone: None,
        city: None,
        pinyin: None,
        short_forms: Vec::new(),
    };
    let first = local_day(START).plus(-5);
    let service =
        |weekdays| Service { weekdays, first, last: first.plus(9999), ..Service::default() };
    // Its first coach alone is wider than a word of the seat map.
    let wide = grid(&[1, 2], 1..17, "A B C D");
    let sleeper = grid(&[1, 2], 1..65, "A");
    let wide = if dice.percent(50) { wide } else { sleeper };
    let mut makeups = vec![
        vec![class("second", 500, 46, seats(dice, true)), class("standing", 300, 7, count(dice))],
        vec![class("second", 100, 3, wide), class("first", 900, 9, seats(dice, true))],
    ];
    makeups.iter_mut().flatten().for_each(|class| class.held_back = rules::held_back(dice, None));
    Timetable {
        id: "rail".into(),
        name: "Railway".to_owned(),
        terms: Terms { per_person: dice.pick(&[1, 8, 20]), ..terms(dice, None) },
        presale_days: 3,
        makeups,
        hours: Default::default(),
        fare_tables: Vec::new(),
        network: Network {
            zone: zone(),
            stops: (0..=STATION).map(stop).collect(),
            services: vec![service(0b111_1111), service(0b101_0101)],
            trains: TRAINS.iter().map(|key| train(dice, key)).collect(),
        },
    }
}

pub const TRAINS: [&str; 4] = ["day", "loop", "night", "slow"];

pub fn train(dice: &mut Dice, key: &str) -> Train {
    let (stops, hour, makeup, longest_leg) = match key {
        "day" => (vec![0, 1, 2, 3, 4], 9, 0, 5400),
        "loop" => (vec![0, 1, 3, 0, 4, 1, 5], 10, 0, 3600),
        "night" => (vec![4, 3, 1, 0], 22, 0, 14_400),
        _ => ((0..72).collect(), 6, 1, 600),
    };
    let (mut time, mut metres) = (hour * 3600, 0);
    let call = |stop| {
        let call = Call { stop, arrives: time, departs: time + dice.pick(&[0, 120]), metres };
        time = call.departs + dice.within(60..longest_leg);
        metres += dice.within(500..40_000);
        call
    };
    let calls: Vec<_> = stops.into_iter().map(call).collect();
    let trip = |service: u32| {
        let name = format!("{key}-{service}");
        let access = calls.iter().map(|_| access(dice)).collect();
        Trip { id: name.as_str().into(), name: name.into(), service, access }
    };
    let trips = (0..if key == "day" { 2 } else { 1 }).rev().map(trip).collect();
    Train { key: key.into(), makeup, calls, trips, dated: Vec::new() }
}

pub fn access(dice: &mut Dice) -> Access {
    let limited = [Access::BoardOnly, Access::AlightOnly, Access::Neither];
    if dice.percent(10) { dice.pick(&limited) } else { Access::Both }
}
