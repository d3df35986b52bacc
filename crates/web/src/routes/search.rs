//! Finds stations, and the direct journeys between them, across all sellers.

use std::sync::Arc;

use axum::extract::State;
use axum::http::{StatusCode, Uri};
use axum::response::Response;
use onsale_catalog::{Directory, Ride, parse_date};
use onsale_engine::catalog::{Fare, Offer};
use onsale_engine::stock::{Inventory, Stretch};
use onsale_engine::values::{Id, Time};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use utoipa::{IntoParams, ToSchema};

use super::AppState;
use crate::app::App;
use crate::problem::Problem;
use crate::trip_view::RideView;
use crate::wire::{LocalTime, Money, Text, as_text, json, parse_query};

const SUGGESTIONS: usize = 10;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Search<'a> {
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
struct Journey<'a> {
    /// The numbers of one physical train share it.
    #[serde(serialize_with = "as_text")]
    #[schema(value_type = String)]
    offer: Id,
    #[serde(flatten)]
    ride: RideView<'a>,
    /// False once it has left, and while only its presale or waiting room is open.
    on_sale: bool,
    /// The seller has cancelled the run.
    called_off: bool,
    currency: &'a str,
    classes: Vec<ClassOnJourney<'a>>,
}

#[derive(Serialize, ToSchema)]
struct ClassOnJourney<'a> {
    id: &'a str,
    name: &'a str,
    price: Money,
    available: u32,
}

fn journey<'a>(
    &Ride { run, trip, legs }: &Ride<'a>,
    inventory: &Inventory,
    now: Time,
) -> Journey<'a> {
    let (offer, id) = (Offer::Run(run), run.id());
    let currency = &offer.terms().currency;
    let classes = offer.classes().iter().filter_map(|class| {
        let stretch = Stretch::new(&id, &offer, class, legs);
        let price = Money::of(*currency, inventory.price(stretch, Fare::Adult, now)?);
        Some(ClassOnJourney {
            id: &class.id,
            name: &class.name,
            price,
            available: inventory.available(stretch, now),
        })
    });
    let (classes, ride) = (classes.collect(), RideView::new(&run, &trip.name, legs));
    let called_off = inventory.facts.is_called_off(&id);
    let on_sale = !called_off && offer.is_on_sale(legs, false, now);
    Journey { offer: id, ride, on_sale, called_off, currency: currency.code(), classes }
}

/// Search for direct journeys
///
/// Lists the trains of that date that have gone on sale. Past dates have none.
#[utoipa::path(get, path = "/v1/journeys", tag = "offers", params(Search),
    responses((status = 200, description = "Counts may lag by a fraction of a second.", body = Journeys)))]
pub(super) async fn journeys(State(app): AppState, uri: Uri) -> Result<Response, Problem> {
    find_journeys(app, uri.query())
}

pub(crate) fn find_journeys(app: &App, query: Option<&str>) -> Result<Response, Problem> {
    let Search { from, to, date } = parse_query(query)?;
    let date =
        parse_date(&date).ok_or_else(|| Problem::invalid("date", "write it like 2027-01-31"))?;
    let (sellers, now) = (app.node.sellers(), app.node.clock().now());
    // The writer waits for whoever holds a view, so each is held only to read counts from it.
    let directories: SmallVec<[_; 4]> =
        sellers.iter().map(|s| s.view().directory.clone()).collect();

    let (mut knows_from, mut knows_to) = (false, false);
    let (mut rides, mut listed, mut unopened) = (Vec::new(), Vec::new(), Vec::new());
    for (seller, directory) in sellers.iter().zip(&directories) {
        let (origin, destination) = (directory.place(&from), directory.place(&to));
        knows_from |= origin.is_some();
        knows_to |= destination.is_some();
        if let (Some(origin), Some(destination)) = (origin, destination) {
            directory.journeys(&origin, &destination, date, &mut rides);
        }
        for ride in rides.drain(..) {
            let (opens, zone) = (ride.run.shown_from(), ride.run.zone_at(ride.legs.from));
            if now < opens {
                unopened.extend(Offer::Run(ride.run).opens().map(|opens| (opens, zone)));
            } else if now < ride.run.departs(ride.legs) || zone.day(now) <= date {
                listed.push((ride, seller));
            }
        }
    }
    if !knows_from {
        return Err(unknown_stop("from", &from, &directories));
    } else if !knows_to {
        return Err(unknown_stop("to", &to, &directories));
    }

    listed.sort_by_key(|(Ride { run, trip, legs }, _)| {
        (run.departs(*legs), run.arrives(*legs), &trip.name)
    });
    let journeys =
        listed.iter().map(|(ride, seller)| journey(ride, &seller.view().inventory, now)).collect();
    let opens_at = unopened.into_iter().min_by_key(|&(opens, _)| opens);
    let opens_at = opens_at.map(|(opens, zone)| LocalTime::at(opens, zone));
    Ok(json(StatusCode::OK, &Journeys { journeys, opens_at }))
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
    let directories: Vec<_> =
        app.node.sellers().iter().map(|s| s.view().directory.clone()).collect();
    Ok(json(StatusCode::OK, &Stops { stops: suggestions(&directories, &q) }))
}
