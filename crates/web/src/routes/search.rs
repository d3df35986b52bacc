//! Finds stations, and the direct journeys between them, across all sellers.

use std::sync::Arc;

use axum::extract::State;
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::Response;
use onsale_catalog::{Directory, Place, Ride, parse_date};
use onsale_engine::catalog::{Capacity, Fare, Offer};
use onsale_engine::stock::{Inventory, Stretch};
use onsale_engine::values::{Day, Id, Time};
use onsale_node::SellerHandle;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use utoipa::{IntoParams, ToSchema};

use super::AppState;
use crate::app::App;
use crate::problem::Problem;
use crate::routes::page::list_json;
use crate::trip_view::RideView;
use crate::wire::{LocalTime, Money, Text, as_text, json, parse_query};

const SUGGESTIONS: usize = 10;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct Search<'a> {
    /// A stop's id, name, city, pinyin or initials. A parent station stands for its children.
    #[serde(borrow)]
    #[param(value_type = String)]
    from: Text<'a>,
    #[param(value_type = String)]
    to: Text<'a>,
    /// The calendar date of departure at the origin.
    #[param(value_type = String, format = Date)]
    date: Text<'a>,
}

#[derive(Serialize, ToSchema)]
struct Journeys<'a> {
    /// Earliest first.
    journeys: Vec<Journey<'a>>,
    /// When more trains of this date go on sale.
    #[serde(skip_serializing_if = "Option::is_none")]
    opens_at: Option<LocalTime>,
}

#[derive(Serialize, ToSchema)]
pub(super) struct Journey<'a> {
    /// The numbers of one physical train share it.
    #[serde(serialize_with = "as_text")]
    #[schema(value_type = String)]
    offer: Id,
    #[serde(flatten)]
    ride: RideView<'a>,
    /// False once its sale has stopped, and while only its presale or waiting room is open.
    on_sale: bool,
    /// The seller has cancelled the run.
    called_off: bool,
    /// The seller has stopped its sale, and may yet run it.
    suspended: bool,
    currency: &'a str,
    classes: Vec<ClassOnJourney<'a>>,
}

#[derive(Serialize, ToSchema)]
struct ClassOnJourney<'a> {
    id: &'a str,
    name: &'a str,
    price: Money,
    /// Places with one seat all the way.
    available: u32,
    /// For a form with `change_seats`.
    available_with_seat_change: u32,
    /// Set if it is for wheelchair users and their companions.
    #[serde(skip_serializing_if = "Option::is_none")]
    wheelchair: Option<bool>,
    /// Set if it never sells out.
    #[serde(skip_serializing_if = "Option::is_none")]
    uncapped: Option<bool>,
}

/// Most classes need no second count.
pub(super) fn with_seat_change(
    inventory: &Inventory,
    stretch: Stretch,
    available: u32,
    now: Time,
) -> u32 {
    match stretch.class.capacity.seating() {
        Some(seating) if stretch.legs.range().len() > 1 && available < seating.size() => {
            inventory.available(Stretch { changes_seats: true, ..stretch }, now)
        }
        _ => available,
    }
}

pub(super) fn journey<'a>(
    &Ride { run, trip, legs }: &Ride<'a>,
    inventory: &Inventory,
    now: Time,
) -> Journey<'a> {
    let (offer, id) = (Offer::Run(run), run.id());
    let currency = &offer.terms().currency;
    let classes = offer.classes().iter().filter(|class| class.bounds.kept_for.is_none());
    let classes = classes.filter_map(|class| {
        let stretch = Stretch::new(&id, &offer, class, legs);
        let price = Money::of(*currency, inventory.price(stretch, Fare::Adult, now)?);
        let available = inventory.available(stretch, now);
        Some(ClassOnJourney {
            id: &class.id,
            name: &class.name,
            price,
            available,
            available_with_seat_change: with_seat_change(inventory, stretch, available, now),
            wheelchair: class.bounds.for_wheelchairs.then_some(true),
            uncapped: (class.capacity == Capacity::UNCAPPED).then_some(true),
        })
    });
    let (classes, ride) = (classes.collect(), RideView::new(&run, &trip.name, legs));
    let (called_off, suspended) = (inventory.facts.is_called_off(&id), inventory.is_suspended(&id));
    let on_sale = !called_off && !suspended && offer.is_on_sale(legs, false, now);
    Journey { offer: id, ride, on_sale, called_off, suspended, currency: currency.code(), classes }
}

/// Search for direct journeys
///
/// Lists the trains of that date that have gone on sale. Past dates have none.
#[utoipa::path(get, path = "/v1/journeys", tag = "offers", params(Search),
    responses((status = 200, description = "Counts may lag by a fraction of a second.", body = Journeys)))]
pub(super) async fn journeys(
    State(app): AppState,
    uri: Uri,
    request: HeaderMap,
) -> Result<Response, Problem> {
    find_journeys(app, uri.query(), &request)
}

/// The writer waits for whoever holds a view, so each is held only to read counts from it.
pub(super) fn directories(sellers: &[Arc<SellerHandle>]) -> SmallVec<[Arc<Directory>; 4]> {
    sellers.iter().map(|seller| seller.view().directory.clone()).collect()
}

impl Search<'_> {
    /// Calls `look` with the index of each directory that knows both places.
    pub(super) fn in_each(
        &self,
        directories: &[Arc<Directory>],
        mut look: impl FnMut(usize, [&Place; 2], Day),
    ) -> Result<(), Problem> {
        let Search { from, to, date } = self;
        let date =
            parse_date(date).ok_or_else(|| Problem::invalid("date", "write it like 2027-01-31"))?;
        let (mut knows_from, mut knows_to) = (false, false);
        for (index, directory) in directories.iter().enumerate() {
            let (origin, destination) = (directory.place(from), directory.place(to));
            knows_from |= origin.is_some();
            knows_to |= destination.is_some();
            if let (Some(origin), Some(destination)) = (origin, destination) {
                look(index, [&origin, &destination], date);
            }
        }
        match (knows_from, knows_to) {
            (false, _) => Err(unknown_stop("from", from, directories)),
            (_, false) => Err(unknown_stop("to", to, directories)),
            _ => Ok(()),
        }
    }
}

/// A station that opens later than the first shows its trains as much later.
fn shown_from(&Ride { run, legs, .. }: &Ride) -> Time {
    let offer = Offer::Run(run);
    if run.timetable.hours.later.is_empty() {
        return run.shown_from();
    }
    let opens = offer.opens_for(legs, false).zip(offer.opens());
    opens.map_or(Time::NEVER, |(here, first)| run.shown_from().plus(here.0 - first.0))
}

pub(crate) fn find_journeys(
    app: &App,
    query: Option<&str>,
    request: &HeaderMap,
) -> Result<Response, Problem> {
    let search: Search = parse_query(query)?;
    let (sellers, now) = (app.node.sellers(), app.node.clock().now());
    let directories = directories(&sellers);
    let (mut rides, mut listed, mut unopened) = (Vec::new(), Vec::new(), Vec::new());
    search.in_each(&directories, |index, [from, to], date| {
        directories[index].journeys(from, to, date, &mut rides);
        for ride in rides.drain(..) {
            let zone = ride.run.zone_at(ride.legs.from);
            if now < shown_from(&ride) {
                let opens = Offer::Run(ride.run).opens_for(ride.legs, false);
                unopened.extend(opens.map(|opens| (opens, zone)));
            } else if now < ride.run.departs(ride.legs) || zone.day(now) <= date {
                listed.push((ride, &sellers[index]));
            }
        }
    })?;

    listed.sort_by_key(|(Ride { run, trip, legs }, _)| {
        (run.departs(*legs), run.arrives(*legs), &trip.name)
    });
    let journeys =
        listed.iter().map(|(ride, seller)| journey(ride, &seller.view().inventory, now)).collect();
    let opens_at = unopened.into_iter().min_by_key(|&(opens, _)| opens);
    let opens_at = opens_at.map(|(opens, zone)| LocalTime::at(opens, zone));
    Ok(list_json(request, &Journeys { journeys, opens_at }))
}

fn unknown_stop(field: &str, typed: &str, directories: &[Arc<Directory>]) -> Problem {
    let first_word = typed.split_whitespace().next().unwrap_or(typed);
    let near = [typed, first_word]
        .into_iter()
        .map(|text| suggestions(directories, text))
        .find(|near| !near.is_empty());
    let mut detail = format!("{field}: no stop or city has this name or id.");
    if let Some(near) = near {
        let names: Vec<_> = near.iter().take(5).map(|stop| stop.name).collect();
        detail += &format!(" Similar: {}.", names.join("; "));
    }
    Problem::new(StatusCode::NOT_FOUND, "unknown_stop", detail).about(field)
}

fn suggestions<'a>(directories: &'a [Arc<Directory>], typed: &str) -> Vec<SuggestedStop<'a>> {
    let mut stops = Vec::<SuggestedStop>::new();
    for stop in directories.iter().flat_map(|directory| directory.suggest(typed, SUGGESTIONS)) {
        if stops.len() < SUGGESTIONS && stops.iter().all(|listed| listed.name != stop.name) {
            stops.push(SuggestedStop {
                id: &stop.id,
                name: &stop.name,
                city: stop.city.as_deref(),
            });
        }
    }
    stops
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Typed {
    /// The start of a stop's id, name, city, pinyin or initials.
    q: String,
}

#[derive(Serialize, ToSchema)]
struct Stops<'a> {
    stops: Vec<SuggestedStop<'a>>,
}

#[derive(Serialize, ToSchema)]
struct SuggestedStop<'a> {
    id: &'a str,
    name: &'a str,
    city: Option<&'a str>,
}

/// Suggest stations
#[utoipa::path(get, path = "/v1/stops", tag = "offers", params(Typed),
    responses((status = 200, description = "Exact matches, then the busiest.", body = Stops)))]
pub(super) async fn stops(State(app): AppState, uri: Uri) -> Result<Response, Problem> {
    let Typed { q } = parse_query(uri.query())?;
    let directories = directories(&app.node.sellers());
    Ok(json(StatusCode::OK, &Stops { stops: suggestions(&directories, &q) }))
}
