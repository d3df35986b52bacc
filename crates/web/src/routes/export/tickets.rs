//! Every ticket.

use axum::extract::State;
use axum::response::Response;
use onsale_node::{NodeError, OpenOrder};

use super::{Rows, table};
use crate::order_view::OrderView;
use crate::problem::Problem;
use crate::routes::{Administrator, AppState};

const COLUMNS: [&str; 24] = [
    "order",
    "status",
    "offer",
    "class",
    "seat",
    "from",
    "to",
    "name",
    "ticket",
    "train",
    "starts",
    "fare",
    "price",
    "currency",
    "flags",
    "key",
    "customer_id",
    "reference",
    "state",
    "seats",
    "address",
    "phone",
    "shipped",
    "tracking",
];

fn write_rows(rows: &mut Rows<{ COLUMNS.len() }>, open: &OpenOrder) -> Result<(), NodeError> {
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
            ticket.trip.class,
            ticket.seat.unwrap_or(""),
            ride.map_or("", |ride| ride.from),
            ride.map_or("", |ride| ride.to),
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
#[utoipa::path(get, path = "/v1/export/tickets", tag = "staff", security(("administrator" = [])),
    responses((status = 200, description = "UTF-8.", body = String, content_type = "text/csv")))]
pub(in crate::routes) async fn tickets(
    _: Administrator,
    State(app): AppState,
) -> Result<Response, Problem> {
    table(app, COLUMNS, |reports, rows| app.node.each_order(reports, |open| write_rows(rows, open)))
        .await
}
