//! Every ticket.

use axum::extract::State;
use axum::http::Uri;
use axum::response::Response;
use onsale_node::{NodeError, OpenOrder};
use serde::Deserialize;

use super::table::Column::{Number, Text, Time};
use super::{Common, Export, Rows, Source, Table};
use crate::order_view::OrderView;
use crate::problem::Problem;
use crate::routes::AppState;
use crate::staff::Staff;

const TABLE: Table<30> = Table {
    name: "tickets",
    columns: [
        Text("order"),
        Text("status"),
        Text("offer"),
        Text("offer_name"),
        Text("class"),
        Text("class_name"),
        Text("seat"),
        Text("from"),
        Text("from_name"),
        Text("to"),
        Text("to_name"),
        Text("name"),
        Text("ticket"),
        Text("train"),
        Time("starts"),
        Text("fare"),
        Number("price"),
        Text("currency"),
        Text("flags"),
        Text("key"),
        Text("customer_id"),
        Text("reference"),
        Text("state"),
        Text("seats"),
        Time("used_at"),
        Text("used_gate"),
        Text("address"),
        Text("phone"),
        Time("shipped"),
        // Last, for a warehouse to fill in.
        Text("tracking"),
    ],
};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct NothingMore {}

fn write_rows(rows: &mut Rows<30>, open: &OpenOrder) -> Result<(), NodeError> {
    let order = OrderView::of(open);
    let (address, shipment) = (open.personal.address.as_deref(), &open.order.extra().shipment);
    // Only a carrier needs it.
    let phone = address.and(open.personal.contact.phone.as_deref());
    let shipped =
        shipment.as_ref().map(|s| open.catalog.home_zone(&open.order).display(s.at).to_string());
    let tracking = shipment.as_ref().and(open.remark.as_deref());
    for ticket in &order.tickets {
        let seats =
            ticket.seats.iter().map(|one| format!("{} from {} to {}", one.seat, one.from, one.to));
        let ride = ticket.trip.ride.as_ref();
        let starts = ticket.trip.starts.as_ref().or(ride.map(|ride| &ride.departs));
        rows.write([
            &order.order,
            order.status,
            ticket.trip.offer,
            ticket.trip.offer_name,
            ticket.trip.class,
            ticket.trip.class_name,
            ticket.seat.unwrap_or(""),
            ride.map_or("", |ride| ride.from),
            ride.map_or("", |ride| ride.from_name),
            ride.map_or("", |ride| ride.to),
            ride.map_or("", |ride| ride.to_name),
            ticket.name,
            &ticket.ticket,
            ride.map_or("", |ride| ride.train),
            starts.map_or("", |starts| starts.text()),
            ticket.fare,
            &ticket.price.0,
            order.money.currency,
            &order.money.flags.join(" "),
            open.order.extra().key_holder.as_deref().unwrap_or(""),
            order.notes.customer_id.unwrap_or(""),
            order.notes.reference.unwrap_or(""),
            ticket.state,
            &seats.collect::<Vec<_>>().join("; "),
            ticket.used_at.as_ref().map_or("", |at| at.text()),
            ticket.used_gate.unwrap_or(""),
            address.unwrap_or(""),
            phone.unwrap_or(""),
            shipped.as_deref().unwrap_or(""),
            tracking.unwrap_or(""),
        ])?;
    }
    Ok(())
}

/// Export all tickets
///
/// One row for each ticket of every order that was acknowledged before the call. An export that
/// fails on the way breaks the connection, so a complete reply is a complete export.
#[utoipa::path(get, path = "/v1/export/tickets", tag = "staff", security(("staff" = ["sales", "finance"])), params(Common),
    responses((status = 200, description = "UTF-8, unless it is xlsx.", body = String, content_type = "text/csv")))]
pub(super) async fn tickets(
    staff: Staff,
    State(app): AppState,
    uri: Uri,
) -> Result<Response, Problem> {
    let (export, NothingMore {}) = Export::asked_for(app, &staff, &uri)?;
    staff.saw_of(&export.sellers(), "export of tickets").await?;
    let fill = move |source: &Source, rows: &mut Rows<30>| {
        app.node.each_order(&source.reports, |open| {
            source.pace.step();
            write_rows(rows, open)
        })
    };
    export.of_orders(TABLE, fill).await
}
