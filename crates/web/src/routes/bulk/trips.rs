//! Finds what an imported row is for. An old system knows trains, dates and names, not our ids.

use onsale_catalog::{Ride, SheetRow, parse_date};
use onsale_engine::catalog::{Offer, Run};
use onsale_engine::values::{Currency, Id};
use onsale_engine::{Refusal, Route};

use super::seats::label_of;
use super::sheet::FormSheet;
use crate::app::App;
use crate::problem::Problem;

#[derive(PartialEq)]
pub(super) struct Trip {
    pub offer: Id,
    pub class: Id,
    pub route: Option<Route>,
    pub currency: Currency,
}

/// With the label of the row's seat.
pub(super) fn trip_of(
    app: &App,
    sheet: &FormSheet,
    row: &SheetRow,
) -> Result<(Trip, Option<Id>), Problem> {
    let cell = |name| Ok::<_, Problem>(sheet.cell(row, name)?.or_else(|| sheet.default(name)));
    let required = |name| cell(name)?.ok_or_else(|| Problem::invalid(name, "is required"));
    let (named, class) = (cell("offer")?, required("class")?);
    let trip = |id: Id, offer: Offer, route| {
        let classes = offer.classes();
        let found = offer.class(&class).or_else(|| classes.iter().find(|c| c.name == *class));
        let found = found.ok_or_else(|| {
            let ids: Vec<_> = classes.iter().map(|class| class.id.as_str()).collect();
            Problem::invalid("class", format_args!("{id} has only {}", ids.join(", ")))
        })?;
        let seat = sheet.seat(row)?.map(|seat| label_of(&offer, found, &seat)).transpose()?;
        let (class, currency) = (found.id.clone(), offer.terms().currency);
        Ok((Trip { offer: id, class, route, currency }, seat))
    };

    if let Some(id) = named.as_deref() {
        let catalog = app.node.seller_of(id)?.view().inventory.catalog().clone();
        match catalog.offer(id) {
            Some(offer @ Offer::Run(run)) => {
                let (from, to) =
                    (stop_on(&run, &required("from")?), stop_on(&run, &required("to")?));
                let train = cell("train")?.map(|train| Id::from(&*train));
                return trip(id.into(), offer, Some(Route { from, to, train }));
            }
            Some(offer) => return trip(id.into(), offer, None),
            None if catalog.timetable(id).is_none() => return Err(Refusal::UnknownOffer.into()),
            // It only narrows the search.
            None => {}
        }
    }

    let (train, from, to) = (required("train")?, required("from")?, required("to")?);
    let date = parse_date(&required("date")?)
        .ok_or_else(|| Problem::invalid("date", "write it like 2027-01-31"))?;
    let directories: Vec<_> =
        app.node.sellers().iter().map(|s| s.view().directory.clone()).collect();
    for (name, place) in [("from", &from), ("to", &to)] {
        if directories.iter().all(|directory| directory.place(place).is_none()) {
            return Err(Problem::invalid(name, "no stop has this name or id"));
        }
    }
    let mut rides = Vec::new();
    for directory in &directories {
        if let Some((origin, destination)) = directory.place(&from).zip(directory.place(&to)) {
            directory.journeys(&origin, &destination, date, &mut rides);
        }
    }
    rides.retain(|Ride { run, trip, .. }| {
        trip.name.eq_ignore_ascii_case(&train)
            && named.as_deref().is_none_or(|id| run.timetable.id.as_str() == id)
    });
    match &rides[..] {
        &[Ride { run, trip: number, legs }] => {
            let [from, to] = [legs.from, legs.to].map(|call| run.stop(call).id.clone());
            let route = Route { from, to, train: Some(number.name.as_str().into()) };
            trip(run.id(), Offer::Run(run), Some(route))
        }
        [] => Err(Problem::invalid("train", "none of this number makes this trip on this date")),
        _ => Err(Problem::invalid(
            "train",
            "several of this number make this trip; give the `offer`",
        )),
    }
}

/// The id of the stop that has this id or name. The engine refuses any other text.
fn stop_on(run: &Run, text: &str) -> Id {
    let stops = || (0..run.train.calls.len() as u16).map(|call| run.stop(call));
    let stop = stops()
        .find(|stop| stop.id.as_str() == text)
        .or_else(|| stops().find(|stop| stop.name == text))
        .or_else(|| stops().find(|stop| stop.short_forms.iter().any(|form| form == text)));
    stop.map_or_else(|| text.into(), |stop| stop.id.clone())
}
