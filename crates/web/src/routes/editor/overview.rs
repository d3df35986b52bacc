//! What a seller has in its catalog, also what is over or hidden from the public.

use std::sync::Arc;

use axum::extract::State;
use axum::http::{StatusCode, Uri};
use axum::response::Response;
use onsale_engine::catalog::{Catalog, Class, Event, Legs, Offer};
use onsale_engine::values::Time;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::app::App;
use crate::problem::Problem;
use crate::routes::{AppState, Whose};
use crate::staff::Staff;
use crate::wire::{LocalTime, json, parse_query};

const MOST_LISTED: usize = 200;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
struct Filter {
    /// Needed where there are several.
    seller: Option<String>,
    /// Only those whose name or id has this text, in any case.
    q: Option<String>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = CatalogOverview)]
struct Overview<'a> {
    /// Up to 200: timetables, then what is to come, then what is over, the nearest first.
    listings: Vec<Listed<'a>>,
    more: usize,
}

#[derive(Serialize, ToSchema)]
#[schema(as = CatalogEntry)]
struct Listed<'a> {
    /// `event`, `timetable` or `exam`.
    kind: &'a str,
    id: &'a str,
    name: &'a str,
    is_goods: bool,
    starts: Option<LocalTime>,
    /// By its times alone: `upcoming`, `open` or `closed`.
    sale: &'a str,
    currency: &'a str,
    time_zone: &'a str,
    /// An event's, each as its id and name.
    classes: Vec<[&'a str; 2]>,
}

fn catalog_of(app: &App, staff: &Staff, seller: Option<&str>) -> Result<Arc<Catalog>, Problem> {
    let (id, sellers) = (staff.choose_seller(seller)?, app.node.sellers());
    let own = sellers.iter().find(|handle| handle.seller.id == id);
    Ok(own.map(|handle| handle.view().inventory.catalog().clone()).unwrap_or_default())
}

fn listed_event(event: &Event, now: Time) -> Listed<'_> {
    fn named(class: &Class) -> [&str; 2] {
        [&class.id, &class.name]
    }
    let is_open = Offer::Event(event).is_on_sale(Legs::ONLY, false, now);
    let is_early = event.sale_opens.is_some_and(|opens| now < opens);
    Listed {
        kind: "event",
        id: &event.id,
        name: &event.name,
        is_goods: event.terms.booking.is_delivered,
        starts: Some(LocalTime::at(event.starts, &event.zone)),
        sale: match (is_open, is_early) {
            (true, _) => "open",
            (_, true) => "upcoming",
            _ => "closed",
        },
        currency: event.terms.currency.code(),
        time_zone: event.zone.name(),
        classes: event.classes.iter().map(named).collect(),
    }
}

/// List what a seller's catalog has
#[utoipa::path(get, path = "/v1/catalog/listings", tag = "staff", security(("staff" = ["sales"])), params(Filter),
    responses((status = 200, description = "Without the exams' posts.", body = Overview)))]
pub(super) async fn catalog_overview(
    staff: Staff,
    State(app): AppState,
    uri: Uri,
) -> Result<Response, Problem> {
    let Filter { seller, q } = parse_query(uri.query())?;
    let (catalog, now) = (catalog_of(app, &staff, seller.as_deref())?, app.node.clock().now());
    let wanted = q.unwrap_or_default().trim().to_lowercase();
    let is_wanted = |names: [&str; 2]| names.iter().any(|n| n.to_lowercase().contains(&wanted));

    let events = catalog.events().iter().filter(|event| event.post.is_none());
    let events = events.filter(|event| is_wanted([&event.id, &event.name])).map(|own| (own, None));
    let exams = catalog.exams().iter().filter(|exam| is_wanted([&exam.id, &exam.name]));
    // The posts have the exam's times.
    let exams = exams.filter_map(|exam| Some((catalog.posts_of(&exam.id).next()?, Some(exam))));
    let mut dated: Vec<_> = events.chain(exams).collect();
    dated.sort_by_key(|(event, _)| event.starts);
    let over = dated.partition_point(|(event, _)| event.starts < now);
    dated[..over].reverse();
    dated.rotate_left(over);
    let dated = dated.into_iter().map(|(event, exam)| match (listed_event(event, now), exam) {
        (post, Some(exam)) => {
            Listed { kind: "exam", id: &exam.id, name: &exam.name, classes: Vec::new(), ..post }
        }
        (event, None) => event,
    });
    let timetables = catalog.timetables().iter().filter(|own| is_wanted([&own.id, &own.name]));
    let timetables = timetables.map(|timetable| Listed {
        kind: "timetable",
        id: &timetable.id,
        name: &timetable.name,
        is_goods: false,
        starts: None,
        sale: if timetable.presale_days > 0 { "open" } else { "closed" },
        currency: timetable.terms.currency.code(),
        time_zone: timetable.network.zone.name(),
        classes: Vec::new(),
    });
    let mut all = timetables.chain(dated);
    let listings = all.by_ref().take(MOST_LISTED).collect();
    Ok(json(StatusCode::OK, &Overview { listings, more: all.count() }))
}

#[derive(Serialize, ToSchema)]
#[schema(as = OfficeExams)]
struct Exams<'a> {
    /// The latest first.
    exams: Vec<ExamRooms<'a>>,
}

#[derive(Serialize, ToSchema)]
struct ExamRooms<'a> {
    id: &'a str,
    name: &'a str,
    rooms: Vec<RoomView<'a>>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = ExamRoom)]
struct RoomView<'a> {
    id: &'a str,
    name: &'a str,
    site: &'a str,
    desks: u16,
}

/// List a seller's exams, with their rooms
#[utoipa::path(get, path = "/v1/exams", tag = "staff", security(("staff" = ["reviewer"])), params(Whose),
    responses((status = 200, description = "Also those that are over.", body = Exams)))]
pub(super) async fn list_exams(
    staff: Staff,
    State(app): AppState,
    uri: Uri,
) -> Result<Response, Problem> {
    let Whose { seller } = parse_query(uri.query())?;
    let catalog = catalog_of(app, &staff, seller.as_deref())?;
    let mut exams = Vec::from_iter(catalog.exams());
    exams.sort_by_cached_key(|exam| catalog.posts_of(&exam.id).next().map(|post| post.starts));
    let exams = exams.into_iter().rev().map(|exam| {
        let rooms = exam.rooms.iter().map(|room| RoomView {
            id: &room.id,
            name: &room.name,
            site: &room.site,
            desks: room.desks,
        });
        ExamRooms { id: &exam.id, name: &exam.name, rooms: rooms.collect() }
    });
    Ok(json(StatusCode::OK, &Exams { exams: exams.collect() }))
}
