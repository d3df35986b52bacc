//! Which seats of a class are taken, and on which legs.

use axum::extract::State;
use axum::http::Uri;
use axum::response::Response;
use onsale_engine::Refusal;
use onsale_engine::catalog::Seat;
use onsale_node::Scope;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::counted;
use super::subject::Look;
use crate::problem::Problem;
use crate::routes::{AppState, PathId};
use crate::staff::Staff;
use crate::wire::parse_query;

const PAGE: usize = 2000;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
struct Wanted {
    class: String,
    /// How many seats to leave out at the start.
    #[serde(default)]
    #[param(required = false)]
    skip: u32,
}

#[derive(Serialize, ToSchema)]
#[schema(as = LiveSeats)]
struct Seats {
    /// How many seats the class has.
    total: u32,
    /// Up to 2,000, the best first.
    seats: Vec<SeatView>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = LiveSeat)]
struct SeatView {
    label: String,
    /// As for `GET /v1/offers/{id}/seats`.
    section: u32,
    row: u32,
    bench: u32,
    point: Option<[i32; 2]>,
    /// For each ticket on it, sold or held, the indexes of its first and last stop. At an event these are 0 and 1.
    taken: Vec<[u16; 2]>,
}

fn seat_view(Seat { label, position, point }: Seat) -> SeatView {
    SeatView {
        label: label.to_string(),
        section: position.section,
        row: position.row,
        bench: position.bench,
        point: point.map(Into::into),
        taken: Vec::new(),
    }
}

fn page(look: &Look, id: &str, Wanted { class, skip }: Wanted) -> Result<Seats, Problem> {
    let Scope::Offer(offer) = look.find(id)? else {
        return Err(Problem::invalid("id", "name an event or a run"));
    };
    let seating = offer.class(&class).ok_or(Refusal::UnknownClass)?.capacity.seating();
    let seating = seating.ok_or_else(|| Problem::invalid("class", "it has no numbered seats"))?;
    let mut seats: Vec<_> = seating.seats().skip(skip as usize).take(PAGE).map(seat_view).collect();
    // The writer waits for whoever holds a view.
    let claims = look.seller.view().inventory.seat_claims(id, &class);
    for (seat, legs) in claims.iter() {
        if let Some(seat) = seat.checked_sub(skip).and_then(|at| seats.get_mut(at as usize)) {
            seat.taken.push([legs.from, legs.to]);
        }
    }
    Ok(Seats { total: seating.size(), seats })
}

/// Show a class's seats, leg by leg
#[utoipa::path(get, path = "/v1/live/offers/{id}/seats", tag = "staff", operation_id = "show_live_seats",
    security(("staff" = ["sales", "finance"])),
    params(("id" = String, Path, description = "An event or a run."), Wanted),
    responses((status = 200, description = "It names nobody.", body = Seats)))]
pub(super) async fn seats(
    staff: Staff,
    State(app): AppState,
    PathId(id): PathId,
    uri: Uri,
) -> Result<Response, Problem> {
    let (look, wanted) = (Look::new(app, &staff, Some(&id), None)?, parse_query(uri.query())?);
    counted(move || page(&look, &id, wanted)).await
}
