//! The ledger's entries, and the money that each provider has moved.

use axum::extract::State;
use axum::http::Uri;
use axum::response::Response;
use onsale_node::{Books, Days, NodeError};
use serde::Deserialize;
use utoipa::IntoParams;

use super::selection::days;
use super::table::Column::{Number, Text, Time};
use super::{Common, Export, Rows, Table};
use crate::problem::Problem;
use crate::routes::AppState;
use crate::staff::Staff;
use crate::wire::LocalTime;

const LEDGER: Table<11> = Table {
    name: "ledger",
    columns: [
        Time("at"),
        Text("seller"),
        Text("order"),
        Number("entry"),
        Text("debit"),
        Text("credit"),
        Number("amount"),
        Text("currency"),
        Text("provider"),
        Text("trade_id"),
        Text("receipt"),
    ],
};
const PAYMENTS: Table<9> = Table {
    name: "payments",
    columns: [
        Time("at"),
        Text("seller"),
        Text("order"),
        Text("provider"),
        Text("type"),
        Number("amount"),
        Text("currency"),
        Text("trade_id"),
        Text("reference"),
    ],
};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
struct Range {
    /// The first day, in the zone of each order's event or timetable.
    from: Option<String>,
    /// The last day.
    to: Option<String>,
}

fn write_entries(rows: &mut Rows<11>, books: &Books, days: Days) -> Result<(), NodeError> {
    for entry in books.entries()?.iter().filter(|entry| days.contains(books.zone.day(entry.at))) {
        let (attempt, provider) = entry.payment.unzip();
        let trade = attempt.map(|attempt| books.order.trade_id(books.number.seller, attempt, None));
        let receipt =
            attempt.and_then(|attempt| books.order.payments.get(usize::from(attempt))?.receipt);
        rows.write([
            LocalTime::at(entry.at, books.zone).text(),
            books.seller,
            &books.number.text(),
            &(u32::from(entry.index) + 1).to_string(),
            entry.debit.name(),
            entry.credit.name(),
            &entry.currency.format(entry.amount),
            entry.currency.code(),
            provider.map_or("", |provider| provider.name()),
            &trade.map(|id| id.to_string()).unwrap_or_default(),
            &receipt.map(|number| number.to_string()).unwrap_or_default(),
        ])?;
    }
    Ok(())
}

fn write_payments(rows: &mut Rows<9>, books: &Books, days: Days) -> Result<(), NodeError> {
    for moved in books.movements().iter().filter(|moved| days.contains(books.zone.day(moved.at))) {
        let payment = &books.order.payments[usize::from(moved.id.payment.attempt)];
        rows.write([
            LocalTime::at(moved.at, books.zone).text(),
            books.seller,
            &books.number.text(),
            moved.provider.name(),
            if moved.is_refund { "refund" } else { "payment" },
            &moved.currency.format(moved.amount),
            moved.currency.code(),
            &moved.id.to_string(),
            payment.reference.as_deref().unwrap_or(""),
        ])?;
    }
    Ok(())
}

/// Export the ledger
///
/// One row for each entry, order by order.
#[utoipa::path(get, path = "/v1/export/ledger", tag = "staff", security(("staff" = ["finance"])), params(Common, Range),
    responses((status = 200, description = "UTF-8, unless it is xlsx.", body = String, content_type = "text/csv")))]
pub(super) async fn ledger(
    staff: Staff,
    State(app): AppState,
    uri: Uri,
) -> Result<Response, Problem> {
    let (export, Range { from, to }) = Export::asked_for(app, &staff, &uri)?;
    let days = days(from.as_deref(), to.as_deref())?;
    export
        .of_orders(LEDGER, move |source, rows| {
            source.each_in_books(|books| write_entries(rows, books, days))
        })
        .await
}

/// Export payments and refunds
///
/// One row for each sum that a provider has taken or paid back, under the id that it knows.
#[utoipa::path(get, path = "/v1/export/payments", tag = "staff", security(("staff" = ["finance"])), params(Common, Range),
    responses((status = 200, description = "UTF-8, unless it is xlsx.", body = String, content_type = "text/csv")))]
pub(super) async fn payments(
    staff: Staff,
    State(app): AppState,
    uri: Uri,
) -> Result<Response, Problem> {
    let (export, Range { from, to }) = Export::asked_for(app, &staff, &uri)?;
    let days = days(from.as_deref(), to.as_deref())?;
    export
        .of_orders(PAYMENTS, move |source, rows| {
            source.each_in_books(|books| write_payments(rows, books, days))
        })
        .await
}
