//! Random changes to a catalog that is on sale.

use std::sync::Arc;

use onsale_engine::catalog::{Access, Call, Capacity, Catalog, Class, Event, Network, Train};
use onsale_engine::records::Status;
use onsale_engine::values::{Amount, Time};

use crate::dice::Dice;
use crate::model::Model;
use crate::rules;
use crate::world::{self, DAY, HOUR};

/// What is left alone keeps its `Arc`, as it does when catalog files are merged.
pub fn revise(dice: &mut Dice, catalog: &Catalog, now: Time) -> Catalog {
    let (mut events, mut timetables) = (catalog.events().to_vec(), catalog.timetables().to_vec());
    let is_quiet = events.iter().filter(|event| event.sale_closes > now).count() < 2;
    if is_quiet && dice.percent(50) {
        events.push(Arc::new(world::event(dice, events.len(), now)));
    } else if dice.percent(40) {
        let index = dice.pick_recent(&Vec::from_iter(0..events.len()), 4);
        revise_event(dice, Arc::make_mut(&mut events[index]), now);
    } else {
        let railway = Arc::make_mut(&mut timetables[0]);
        match dice.within(0..10) {
            0 | 1 => railway.terms = world::terms(dice, None),
            2..5 => {
                let (makeup, class) = (dice.within(0..2), dice.within(0..2));
                revise_class(dice, &mut railway.makeups[makeup][class], None);
            }
            _ => revise_network(dice, &mut railway.network, now),
        }
    }
    Catalog::new(events, timetables)
}

/// Closes the sale of an event that has a line, if there is one.
pub fn close_on_a_line(model: &Model, now: Time) -> Option<Catalog> {
    let mut events = model.catalog.events().to_vec();
    let event = events.iter_mut().find(|event| {
        now < event.sale_closes && model.on_offer(&event.id, Status::Waiting).next().is_some()
    })?;
    Arc::make_mut(event).sale_closes = now;
    Some(Catalog::new(events, model.catalog.timetables().to_vec()))
}

fn revise_event(dice: &mut Dice, event: &mut Event, now: Time) {
    match dice.within(0..10) {
        0 => event.terms = world::terms(dice, Some(now)),
        1 => event.terms.admission.door = rules::draw(dice, Some(now)),
        2 => event.sale_closes = event.sale_closes.min(now.plus(dice.within(0..60))),
        3..7 => {
            let put_off = event.starts.plus(dice.within(HOUR..DAY));
            let moved = now.plus(dice.within(-HOUR..2 * DAY));
            event.starts = if now < event.starts && dice.percent(50) {
                put_off.min(now.plus(3 * DAY))
            } else {
                moved
            };
            event.sale_closes = event.starts;
        }
        _ => {
            let class = dice.within(0..2);
            revise_class(dice, &mut event.classes[class], Some(now));
        }
    }
}

/// `now` is given for an event.
fn revise_class(dice: &mut Dice, class: &mut Class, now: Option<Time>) {
    match (dice.within(0..15), &mut class.capacity) {
        (12.., _) => class.held_back = rules::held_back(dice, now),
        (0 | 1, _) => class.base_price = Amount(dice.within(0..5_000)),
        (2, _) => class.id = format!("{}+", class.id).into(),
        (3, Capacity::Numbered(_)) | (4.., Capacity::Counted(_)) => {
            class.capacity = world::count(dice);
        }
        (way @ 4..8, Capacity::Numbered(seating)) => {
            let mut grid = seating.grid().expect("it has no plan").clone();
            if way < 6 {
                grid.rows.end += 1;
            } else {
                grid.places.reverse();
                let aisles = grid.places[0].bench;
                grid.places.iter_mut().for_each(|place| place.bench = aisles - place.bench);
            }
            *seating = grid.into();
        }
        _ => class.capacity = world::seats(dice, now.is_none()),
    }
}

fn revise_network(dice: &mut Dice, network: &mut Network, now: Time) {
    let key = dice.pick(&world::TRAINS);
    let Some(index) = network.trains.iter().position(|train| train.key.as_str() == key) else {
        return network.trains.push(world::train(dice, key));
    };
    match dice.within(0..10) {
        0 | 1 => drop(network.trains.remove(index)),
        2 => {
            let removed = &mut network.services[0].removed;
            let day = world::local_day(now).plus(dice.within(-1..3));
            *removed = if removed.is_empty() { vec![day] } else { Vec::new() };
        }
        _ => revise_train(dice, &mut network.trains[index]),
    }
}

pub fn revise_train(dice: &mut Dice, train: &mut Train) {
    let at = dice.within(1..train.calls.len());
    match dice.within(0..8) {
        0..3 => {
            let Call { departs, metres, .. } = train.calls[at - 1];
            let time = departs.midpoint(train.calls[at].arrives);
            let stop =
                if dice.percent(40) { dice.within(0..6) } else { dice.within(0..world::STOPS) };
            train.calls.insert(at, Call { stop, arrives: time, departs: time, metres });
            train.trips.iter_mut().for_each(|trip| trip.access.insert(at, Access::Both));
        }
        3 | 4 if train.calls.len() > 2 => {
            let at = at - dice.within(0..2);
            train.calls.remove(at);
            for trip in &mut train.trips {
                trip.access.remove(at);
            }
        }
        5 => train.trips[0].access[at] = dice.pick(&[Access::Both, Access::Neither]),
        _ => {
            let (was, departs) = (train.calls[0].arrives, dice.within(5 * 3600..23 * 3600));
            for call in &mut train.calls {
                call.arrives = call.arrives - was + departs;
                call.departs = call.departs - was + departs;
            }
        }
    }
}
