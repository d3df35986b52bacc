//! The people who have tickets for one event or run.

use axum::extract::State;
use axum::http::Uri;
use axum::response::Response;
use onsale_node::{NodeError, OpenOrder};
use serde::Deserialize;
use utoipa::IntoParams;

use super::table::Column::{Text, Time};
use super::{Common, Export, Rows, Table};
use crate::problem::Problem;
use crate::routes::AppState;
use crate::routes::desk::mask::Showing;
use crate::staff::Staff;
use crate::trip_view::TripView;
use crate::wire::LocalTime;

const TABLE: Table<16> = Table {
    name: "manifest",
    columns: [
        Text("order"),
        Text("ticket"),
        Text("state"),
        Text("name"),
        Text("document_type"),
        Text("document"),
        Text("phone"),
        Text("class_name"),
        Text("seat"),
        Text("from_name"),
        Text("to_name"),
        Text("fare"),
        Text("customer_id"),
        Text("reference"),
        Time("used_at"),
        Text("used_gate"),
    ],
};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
struct Wanted {
    /// An event or a run.
    offer: String,
    /// Documents and phones in full, and not masked.
    #[serde(default)]
    #[param(required = false)]
    full: bool,
}

fn write_people(rows: &mut Rows<16>, open: &OpenOrder, wanted: &Wanted) -> Result<(), NodeError> {
    let showing = if wanted.full { Showing::Whole } else { Showing::Masked };
    let shown = |text: Option<&str>| text.map(|text| showing.number(text)).unwrap_or_default();
    let personal = &open.personal;
    for (index, ticket) in open.order.tickets.iter().enumerate() {
        if !ticket.is_live() || ticket.offer.as_str() != wanted.offer {
            continue;
        }
        let attendee = personal.attendees.get(ticket.attendee(index));
        let document = attendee.and_then(|attendee| attendee.document.as_ref());
        let (trip, zone) = TripView::new(ticket, &open.catalog);
        let used_at = ticket.used().map(|used| LocalTime::at(used.at, zone));
        let seats = ticket.places().iter().filter_map(|claim| claim.seat.as_deref());
        rows.write([
            &open.number.text(),
            &open.number.ticket(index),
            ticket.state.name(),
            attendee.map_or("", |attendee| &attendee.name),
            document.map_or("", |document| document.kind.name()),
            &shown(document.map(|document| &*document.number)),
            &shown(personal.contact.phone.as_deref()),
            trip.class_name,
            &seats.collect::<Vec<_>>().join(" / "),
            trip.ride.map_or("", |ride| ride.from_name),
            trip.ride.map_or("", |ride| ride.to_name),
            ticket.fare.name(),
            personal.customer_id.as_deref().unwrap_or(""),
            personal.reference.as_deref().unwrap_or(""),
            used_at.as_ref().map_or("", |at| at.text()),
            ticket.used().map_or("", |used| used.gate.as_str()),
        ])?;
    }
    Ok(())
}

/// Export a manifest
///
/// One row for each valid or held ticket of an event or run. The call is logged.
#[utoipa::path(get, path = "/v1/export/manifest", tag = "staff", security(("staff" = ["sales"])),
    params(Common, Wanted),
    responses((status = 200, description = "UTF-8, unless it is xlsx.", body = String, content_type = "text/csv")))]
pub(super) async fn manifest(
    staff: Staff,
    State(app): AppState,
    uri: Uri,
) -> Result<Response, Problem> {
    let (export, wanted): (_, Wanted) = Export::asked_for(app, &staff, &uri)?;
    staff.check_offer(&wanted.offer)?;
    if export.catalogs.values().all(|catalog| catalog.offer(&wanted.offer).is_none()) {
        return Err(Problem::invalid("offer", "name one event, post or run"));
    }
    let orders = app.node.orders_of_offer(&wanted.offer).await.map_err(Problem::for_staff)?;
    let extent = if wanted.full { "in full" } else { "masked" };
    staff.saw(&format!("manifest of {}, {extent}", wanted.offer)).await?;
    Ok(export.send(TABLE, move |pace, rows| {
        orders.each(&app.node, |open| {
            pace.step();
            write_people(rows, open, &wanted)
        })
    }))
}
