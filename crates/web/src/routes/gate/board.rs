//! What a gate can be set to.

use axum::extract::State;
use axum::http::{StatusCode, Uri};
use axum::response::Response;
use onsale_engine::Refusal;
use onsale_engine::catalog::Catalog;
use onsale_engine::values::{SellerCode, Time};
use onsale_node::gate::{Departure, departures, events_ahead, station_of, stations};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::problem::Problem;
use crate::routes::AppState;
use crate::staff::Staff;
use crate::wire::{LocalTime, json, parse_query};

const MOST_EVENTS: usize = 200;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Choice {
    /// Needed only by somebody who may see several.
    seller: Option<String>,
    /// A stop id. With it, only `departures` is filled; without it, the rest.
    station: Option<String>,
}

#[derive(Default, Serialize, ToSchema)]
#[schema(as = GateBoard)]
struct Board<'a> {
    /// The next 200 that are not over, earliest first.
    events: Vec<EventLine<'a>>,
    stations: Vec<StationLine<'a>>,
    /// From three hours ago until a day from now, earliest first.
    departures: Vec<DepartureLine<'a>>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = GateEvent)]
struct EventLine<'a> {
    offer: &'a str,
    name: &'a str,
    starts: LocalTime,
    /// Whether it starts today, or has started.
    is_today: bool,
}

#[derive(Serialize, ToSchema)]
#[schema(as = GateStation)]
struct StationLine<'a> {
    station: &'a str,
    name: &'a str,
}

#[derive(Serialize, ToSchema)]
#[schema(as = GateDeparture)]
struct DepartureLine<'a> {
    offer: String,
    /// Its numbers, with slashes between them.
    train: String,
    /// Where it ends.
    to_name: &'a str,
    departs: LocalTime,
    /// Whether it leaves today, or has left.
    is_today: bool,
    has_left: bool,
}

fn board<'a>(catalog: &'a Catalog, stop: Option<&str>, now: Time) -> Result<Board<'a>, Problem> {
    let Some(stop) = stop else {
        let events = events_ahead(catalog, now).into_iter().take(MOST_EVENTS).map(|event| {
            let is_today = event.zone.day(event.starts) <= event.zone.day(now);
            let starts = LocalTime::at(event.starts, &event.zone);
            EventLine { offer: &event.id, name: &event.name, starts, is_today }
        });
        let stations = stations(catalog).into_iter();
        let stations = stations.map(|stop| StationLine { station: &stop.id, name: &stop.name });
        let (events, stations) = (events.collect(), stations.collect());
        return Ok(Board { events, stations, ..Board::default() });
    };
    let station = station_of(catalog, stop);
    let station = station.ok_or_else(|| Problem::invalid("station", "no timetable has it"))?;
    let lines =
        departures(catalog, station, now).into_iter().map(|Departure { run, legs, trains }| {
            let (departs, zone) = (run.departs(legs), run.zone_at(legs.from));
            DepartureLine {
                offer: run.id().to_string(),
                train: trains.join("/"),
                to_name: &run.stop(legs.to).name,
                departs: LocalTime::at(departs, zone),
                is_today: zone.day(departs) <= zone.day(now),
                has_left: departs < now,
            }
        });
    Ok(Board { departures: lines.collect(), ..Board::default() })
}

/// List what there is to check people in for
#[utoipa::path(get, path = "/v1/gate/offers", tag = "gate", params(Choice),
    security(("staff" = ["gate", "clerk"])),
    responses((status = 200, description = "Of one seller.", body = Board)))]
pub(super) async fn offers(
    staff: Staff,
    State(app): AppState,
    uri: Uri,
) -> Result<Response, Problem> {
    let Choice { seller, station } = parse_query(uri.query())?;
    let seller = app.node.seller(SellerCode::of(&staff.choose_seller(seller.as_deref())?));
    let catalog = seller.ok_or(Refusal::UnknownOffer)?.view().inventory.catalog().clone();
    Ok(json(StatusCode::OK, &board(&catalog, station.as_deref(), app.node.clock().now())?))
}
