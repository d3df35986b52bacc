//! The seats of one class, for a buyer to choose from.

use axum::extract::State;
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::Response;
use onsale_engine::Refusal;
use onsale_engine::catalog::{Mark, Seat};
use onsale_engine::stock::Stretch;
use onsale_engine::values::Id;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::problem::Problem;
use crate::routes::offers::{Between, Viewer};
use crate::routes::{AppState, PathId};
use crate::wire::{as_text, json, parse_query};

const PAGE: usize = 5000;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Page {
    class: String,
    /// The `next` of the page before.
    after: Option<u32>,
}

#[derive(Serialize, ToSchema)]
struct Seats {
    /// How many seats the class has.
    size: u32,
    /// How many of the free ones the public can have now.
    available: u32,
    /// Up to 5,000, the best first. Those of one row follow each other.
    seats: Vec<SeatView>,
    /// Null on the last page.
    next: Option<u32>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = Seat)]
struct SeatView {
    /// What a form gives as `seat`.
    #[serde(serialize_with = "as_text")]
    #[schema(value_type = String)]
    label: Id,
    /// Nobody has it on any part of the way.
    free: bool,
    /// `window`, `aisle`, `lower`, `middle` or `upper`.
    marks: Vec<&'static str>,
    /// Where the hall's plan draws it: x and y.
    point: Option<[i32; 2]>,
    /// A coach, or a block of a hall. This and the next two numbers only tell things apart.
    section: u32,
    row: u32,
    /// It rises along a row at each aisle or gap.
    bench: u32,
}

fn seat_view((Seat { label, position, point }, free): (Seat, bool)) -> SeatView {
    let marks = Mark::ALL.into_iter().filter(|&mark| position.marks.has(mark));
    SeatView {
        label,
        free,
        marks: marks.map(Mark::name).collect(),
        point: point.map(Into::into),
        section: position.section,
        row: position.row,
        bench: position.bench,
    }
}

/// List a class's seats
#[utoipa::path(get, path = "/v1/offers/{id}/seats", tag = "offers",
    params(("id" = String, Path, description = "An event's id, or the `offer` of a journey."), Page, Between),
    responses((status = 200, description = "It may lag by a fraction of a second.", body = Seats)))]
pub(super) async fn seats(
    State(app): AppState,
    PathId(id): PathId,
    uri: Uri,
    headers: HeaderMap,
) -> Result<Response, Problem> {
    let (Page { class, after }, between): (_, Between) =
        (parse_query(uri.query())?, parse_query(uri.query())?);
    let (seller, now) = (app.node.seller_of(&id)?, app.node.clock().now());
    let (viewer, first) = (Viewer::new(app, &headers, &seller), after.unwrap_or(0) as usize);
    // The writer waits for whoever holds a view, so only the bits are read under it.
    let view = seller.view();
    let catalog = view.inventory.catalog().clone();
    let (offer, legs) = between.find(&catalog, &id, now)?;
    let class = offer.class(&class).filter(|c| viewer.sees(c)).ok_or(Refusal::UnknownClass)?;
    let seating = class.capacity.seating();
    let seating = seating.ok_or_else(|| Problem::invalid("class", "it has no numbered seats"))?;
    let stretch = Stretch::new(&id, &offer, class, legs);
    let free: Vec<bool> = view.inventory.free_seats(stretch).skip(first).take(PAGE).collect();
    let available = view.inventory.available(stretch, now);
    drop(view);

    let next = Some((first + free.len()) as u32).filter(|&next| next < seating.size());
    let seats = seating.seats().skip(first).zip(free).map(seat_view).collect();
    Ok(json(StatusCode::OK, &Seats { size: seating.size(), available, seats, next }))
}
