//! One section of a class's seats, laid out for drawing.

use std::ops::Range;

use axum::extract::State;
use axum::http::{HeaderMap, Uri};
use axum::response::Response;
use onsale_engine::Refusal;
use onsale_engine::catalog::{Seat, Seating};
use onsale_engine::stock::Stretch;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::list_json;
use crate::problem::Problem;
use crate::routes::offers::{Between, Viewer};
use crate::routes::{AppState, PathId};
use crate::wire::parse_query;

/// A larger coach or block is cut after the row that reaches this size, or within a row at twice it.
const SECTION_SEATS: u32 = 250;
/// From one seat to its neighbour, in the map's units.
const PITCH: f64 = 10.0;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Wanted {
    class: String,
    /// From 0. By default, the first that has a free seat.
    section: Option<usize>,
}

#[derive(Serialize, ToSchema)]
struct SeatMap {
    /// The best first.
    sections: Vec<Section>,
    /// The one that `seats` are of.
    section: usize,
    /// Row by row.
    seats: Vec<DrawnSeat>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = SeatSection)]
struct Section {
    /// The labels at its ends.
    first: String,
    last: String,
    free: usize,
}

#[derive(Serialize, ToSchema)]
struct DrawnSeat {
    /// What a form gives as `seat`.
    label: String,
    free: bool,
    /// It only tells rows apart.
    row: u32,
    /// From the top left corner. Neighbours are 10 apart.
    x: u32,
    y: u32,
}

fn sections(seating: &Seating) -> Vec<Range<u32>> {
    let (mut sections, mut start) = (Vec::new(), 0);
    for seat in 1..seating.size() {
        let (before, here) = (seating.position(seat - 1), seating.position(seat));
        let enough = if before.row == here.row { 2 * SECTION_SEATS } else { SECTION_SEATS };
        if before.section != here.section || seat - start >= enough {
            sections.push(std::mem::replace(&mut start, seat)..seat);
        }
    }
    sections.extend(Some(start..seating.size()).filter(|last| !last.is_empty()));
    sections
}

/// Where a plan has them, or else in straight rows with a gap at each aisle.
fn points(seats: &[Seat]) -> Vec<[f64; 2]> {
    let rows = seats.chunk_by(|a, b| a.position.row == b.position.row).zip(0..);
    let points = rows.flat_map(|(row, y)| {
        row.iter().zip(0..).map(move |(seat, place)| {
            let gaps = seat.position.bench.saturating_sub(row[0].position.bench);
            let (x, y) = seat.point.unwrap_or((place + gaps as i32, y));
            [x, y].map(f64::from)
        })
    });
    points.collect()
}

/// Scaled so that the nearest two are neighbours.
fn draw(seats: &[Seat], free: &[bool]) -> Vec<DrawnSeat> {
    let points = points(seats);
    let pairs = points.iter().enumerate().flat_map(|(index, a)| {
        points[..index].iter().map(move |b| (a[0] - b[0]).abs().max((a[1] - b[1]).abs()))
    });
    let unit = pairs.filter(|&distance| distance > 0.0).reduce(f64::min).unwrap_or(1.0);
    let corner = [0, 1].map(|axis| points.iter().map(|at| at[axis]).fold(f64::MAX, f64::min));
    let drawn = seats.iter().zip(&points).zip(free).map(|((seat, at), &free)| {
        let [x, y] = [0, 1].map(|axis| ((at[axis] - corner[axis]) / unit * PITCH).round() as u32);
        DrawnSeat { label: seat.label.to_string(), free, row: seat.position.row, x, y }
    });
    drawn.collect()
}

/// Draw a section of a class's seats
///
/// A section is a coach or a block of a hall, or a part of one, and has at most 500 seats.
#[utoipa::path(get, path = "/v1/offers/{id}/seat-map", tag = "offers",
    params(("id" = String, Path, description = "An event's id, or the `offer` of a journey."), Wanted, Between),
    responses((status = 200, description = "It may lag by a fraction of a second.", body = SeatMap)))]
pub(super) async fn seat_map(
    State(app): AppState,
    PathId(id): PathId,
    uri: Uri,
    request: HeaderMap,
) -> Result<Response, Problem> {
    let (wanted, between): (Wanted, Between) =
        (parse_query(uri.query())?, parse_query(uri.query())?);
    let (seller, now) = (app.node.seller_of(&id)?, app.node.clock().now());
    let viewer = Viewer::new(app, &request, &seller);
    // The writer waits for whoever holds a view, so only the bits are read under it.
    let view = seller.view();
    let catalog = view.inventory.catalog().clone();
    let (offer, legs) = between.find(&catalog, &id, now)?;
    let class = offer.class(&wanted.class).filter(|class| viewer.sees(class));
    let class = class.ok_or(Refusal::UnknownClass)?;
    let seating = class.capacity.seating().filter(|seating| seating.size() > 0);
    let seating = seating.ok_or_else(|| Problem::invalid("class", "it has no numbered seats"))?;
    let free: Vec<_> = view.inventory.free_seats(Stretch::new(&id, &offer, class, legs)).collect();
    drop(view);

    let ranges = sections(seating);
    let free_in = |range: &Range<u32>| &free[range.start as usize..range.end as usize];
    let sections = ranges.iter().map(|range| Section {
        first: seating.label(range.start).to_string(),
        last: seating.label(range.end - 1).to_string(),
        free: free_in(range).iter().filter(|&&is_free| is_free).count(),
    });
    let sections: Vec<_> = sections.collect();
    let best = || sections.iter().position(|section| section.free > 0).unwrap_or(0);
    let section = wanted.section.unwrap_or_else(best);
    let range =
        ranges.get(section).ok_or_else(|| Problem::invalid("section", "there are fewer"))?;
    let seats: Vec<_> = range.clone().map(|seat| seating.at(seat)).collect();
    let map = SeatMap { seats: draw(&seats, free_in(range)), sections, section };
    Ok(list_json(&request, &map))
}
