//! The requests for invoices, for the accountant who issues them.

use axum::extract::State;
use axum::http::Uri;
use axum::response::Response;
use jiff::Timestamp;
use onsale_catalog::parse_date;
use onsale_engine::records::Entry;
use onsale_engine::values::{Amount, Day, Time};
use onsale_node::{Books, Node, NodeError};
use serde::Deserialize;
use utoipa::IntoParams;

use super::table::Column::{self, Number, Text};
use super::{Common, Export, Rows, Table};
use crate::problem::Problem;
use crate::routes::AppState;
use crate::staff::Staff;
use crate::wire::LocalTime;

const TABLE: Table<16> = Table {
    name: "invoices",
    columns: [
        Text("seller"),
        Text("order"),
        Text("status"),
        Column::Time("requested_at"),
        Column::Time("changed_at"),
        Text("title"),
        Text("tax_id"),
        Text("email"),
        Text("receipts"),
        Text("currency"),
        Text("tax_rate"),
        Number("net"),
        Number("tax"),
        Number("amount"),
        Number("total"),
        Number("earlier_total"),
    ],
};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
struct Options {
    /// A day, or a time in RFC 3339. Leaves out requests that were made and last changed before it.
    since: Option<String>,
}

#[derive(Clone, Copy)]
enum Since {
    Day(Day),
    Time(Time),
}

impl Since {
    fn parse(text: &str) -> Result<Since, Problem> {
        let time = text.parse::<Timestamp>().ok().map(|time| Since::Time(time.into()));
        time.or_else(|| parse_date(text).map(Since::Day)).ok_or_else(|| {
            Problem::invalid(
                "since",
                "write a day like 2030-03-01, or a time like 2030-03-01T09:00:00+08:00",
            )
        })
    }
}

/// By how much the entry changes what the seller keeps.
fn earned(entry: &Entry) -> Amount {
    let side = |is_kept| if is_kept { entry.amount } else { Amount::ZERO };
    side(entry.credit.is_kept()) - side(entry.debit.is_kept())
}

fn write_request(
    rows: &mut Rows<16>,
    node: &Node,
    books: &Books,
    since: Option<Since>,
) -> Result<(), NodeError> {
    let order = books.order;
    let Some(request) = &order.bill().invoice else { return Ok(()) };
    let since = since.map(|since| match since {
        Since::Day(day) => books.zone.at_hour(day, 0),
        Since::Time(time) => time,
    });
    let mut entries = books.entries()?;
    entries.retain(|entry| entry.credit.is_kept() || entry.debit.is_kept());
    let changed_at = entries.last().map_or(request.at, |entry| entry.at.max(request.at));
    if since.is_some_and(|since| changed_at < since) {
        return Ok(());
    }
    let earlier_total = since.filter(|&since| request.at < since).map(|since| {
        order.currency.format(entries.iter().filter(|entry| entry.at < since).map(earned).sum())
    });

    let open = books.open(node)?;
    let Some(details) = node.invoice_details(&open)? else { return Ok(()) };
    let contact = &open.personal.contact;
    let own = contact.mail_address();
    let email = details.email.as_deref().or(own.as_deref());
    let receipts = order.payments.iter().filter_map(|payment| Some(payment.receipt?.to_string()));
    let receipts = receipts.collect::<Vec<_>>().join(" ");
    let rates = order.kept_by_rate();
    for (rate, sum) in &rates {
        rows.write([
            books.seller,
            &books.number.text(),
            if earlier_total.is_some() { "changed" } else { "new" },
            LocalTime::at(request.at, books.zone).text(),
            LocalTime::at(changed_at, books.zone).text(),
            &details.title,
            details.tax_id.as_deref().unwrap_or(""),
            email.unwrap_or(""),
            &receipts,
            order.currency.code(),
            &format!("{rate}%"),
            &order.currency.format(sum.gross - sum.tax),
            &order.currency.format(sum.tax),
            &order.currency.format(sum.gross),
            &order.currency.format(rates.values().map(|sum| sum.gross).sum()),
            earlier_total.as_deref().unwrap_or(""),
        ])?;
    }
    Ok(())
}

/// Export the requests for invoices
///
/// One row for each tax rate of each request, with what the order has cost after its refunds.
#[utoipa::path(get, path = "/v1/export/invoices", tag = "staff", security(("staff" = ["finance"])), params(Common, Options),
    responses((status = 200, description = "UTF-8, unless it is xlsx.", body = String, content_type = "text/csv")))]
pub(super) async fn invoices(
    staff: Staff,
    State(app): AppState,
    uri: Uri,
) -> Result<Response, Problem> {
    let (export, Options { since }) = Export::asked_for(app, &staff, &uri)?;
    let since = since.as_deref().map(Since::parse).transpose()?;
    staff.saw_of(&export.sellers(), "export of invoices").await?;
    export
        .of_orders(TABLE, move |source, rows| {
            source.each_in_books(|books| write_request(rows, &app.node, books, since))
        })
        .await
}
