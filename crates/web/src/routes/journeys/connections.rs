//! Journeys with one change of train, each within one seller.

use std::num::NonZeroU8;

use axum::extract::State;
use axum::http::{HeaderMap, Uri};
use axum::response::Response;
use onsale_catalog::Ride;
use onsale_engine::catalog::Offer;
use onsale_engine::doors::Needs;
use onsale_engine::records::Channel;
use onsale_engine::stock::{Inventory, Stretch};
use onsale_engine::values::Time;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::problem::Problem;
use crate::routes::AppState;
use crate::routes::page::list_json;
use crate::routes::search::{Journey, Search, directories, journey};
use crate::wire::parse_query;

const MOST_CONNECTIONS: usize = 20;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Party {
    /// How many places each ride has to have in one class. The default is 1.
    #[param(value_type = Option<u8>, minimum = 1)]
    people: Option<NonZeroU8>,
}

#[derive(Serialize, ToSchema)]
struct Connections<'a> {
    /// At most 20, the quickest first.
    connections: Vec<Connection<'a>>,
}

#[derive(Serialize, ToSchema)]
struct Connection<'a> {
    /// Two. A form names the first, and has the second in `onward`.
    rides: Vec<Journey<'a>>,
    /// From the first's arrival to the second's departure, which may be across town.
    change_seconds: i64,
}

/// Whether a form with `onward` could have it now.
fn is_open(&Ride { run, legs, .. }: &Ride, inventory: &Inventory, people: u32, now: Time) -> bool {
    let offer = Offer::Run(run);
    if !offer.is_on_sale(legs, false, now)
        || offer.draw_closes().is_some_and(|closes| now < closes)
        || Needs::of(&offer, Channel::Public, now).pass
    {
        return false;
    }
    let id = run.id();
    let classes = offer.classes().iter();
    let mut classes = classes.filter(|c| c.bounds.kept_for.is_none() && !c.bounds.for_wheelchairs);
    !inventory.is_suspended(&id)
        && classes.any(|class| {
            let stretch = Stretch { changes_seats: true, ..Stretch::new(&id, &offer, class, legs) };
            inventory.available(stretch, now) >= people
                && inventory.full_price(stretch, now).is_some()
        })
}

/// Search for journeys with one change
///
/// Both rides are on sale and have places. A journey is left out if it is a long detour, or if
/// another, or a direct train with places, leaves no sooner and arrives no later.
#[utoipa::path(get, path = "/v1/connections", tag = "offers", params(Search, Party),
    responses((status = 200, description = "Counts may lag by a fraction of a second.", body = Connections)))]
pub(super) async fn connections(
    State(app): AppState,
    uri: Uri,
    request: HeaderMap,
) -> Result<Response, Problem> {
    let (search, Party { people }): (Search, _) =
        (parse_query(uri.query())?, parse_query(uri.query())?);
    let people = people.map_or(1, |people| people.get().into());
    let (sellers, now) = (app.node.sellers(), app.node.clock().now());
    let (directories, mut found) = (directories(&sellers), Vec::new());
    search.in_each(&directories, |index, [from, to], date| {
        let seller = &sellers[index];
        let is_open = |ride: &Ride| is_open(ride, &seller.view().inventory, people, now);
        let own = directories[index].connections(from, to, date, is_open);
        found.extend(own.into_iter().map(|rides| (rides, seller)));
    })?;
    found.sort_by_key(|([first, second], _)| {
        let departs = first.run.departs(first.legs);
        (second.run.arrives(second.legs).0 - departs.0, departs)
    });
    let connections = found.iter().take(MOST_CONNECTIONS).map(|(rides, seller)| {
        let [first, second] = rides;
        Connection {
            rides: rides.iter().map(|ride| journey(ride, &seller.view().inventory, now)).collect(),
            change_seconds: second.run.departs(second.legs).0 - first.run.arrives(first.legs).0,
        }
    });
    Ok(list_json(&request, &Connections { connections: connections.collect() }))
}
