//! What was sold and returned, by day, offer and class.

mod shares;

use axum::extract::State;
use axum::http::Uri;
use axum::response::Response;
use onsale_engine::values::{Amount, Currency, Day, Id};
use onsale_node::{Days, NodeError};

use self::shares::{Takings, each_share};
use super::selection::Selection;
use super::sums::{MOST_KEYS, Sums};
use super::table::Column::{Date, Number, Text};
use super::{Common, Export, Rows, Source, Table, is_within, train_numbers};
use crate::problem::Problem;
use crate::routes::AppState;
use crate::staff::Staff;

const TABLE: Table<16> = Table {
    name: "sales",
    columns: [
        Date("day"),
        Text("seller"),
        Text("offer"),
        Text("offer_name"),
        Text("train"),
        Text("class"),
        Text("class_name"),
        Number("sold"),
        Number("returned"),
        Number("tickets"),
        Number("ticket_tax"),
        Number("booking_fees"),
        Number("refund_fees"),
        Number("fee_tax"),
        Number("total"),
        Text("currency"),
    ],
};

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Line {
    day: Day,
    seller: Id,
    offer: Id,
    class: Id,
    currency: Currency,
}

fn add_up(
    source: &Source,
    (days, wanted): (Days, Option<&str>),
    sums: &mut Sums<Line, Takings>,
) -> Result<(), NodeError> {
    source.each_in_books(|books| {
        let (catalog, order) = (&source.catalogs[books.seller], books.order);
        if !order.tickets.iter().any(|ticket| is_within(catalog, &ticket.offer, wanted)) {
            return Ok(());
        }
        each_share(order, &books.entries()?, books.zone, |day, ticket, share| {
            if days.contains(day) && is_within(catalog, &ticket.offer, wanted) {
                let (offer, class) = (ticket.offer.clone(), ticket.class.clone());
                let line = Line {
                    day,
                    seller: books.seller.into(),
                    offer,
                    class,
                    currency: order.currency,
                };
                sums.add(line, |sum| sum.add(share));
            }
        });
        Ok(())
    })
}

fn write_line(
    source: &Source,
    rows: &mut Rows<16>,
    line: Line,
    sum: Takings,
) -> Result<(), NodeError> {
    source.pace.step();
    if sum == Takings::default() {
        return Ok(());
    }
    let offer = source.catalogs[&line.seller].offer(&line.offer);
    let money = |amount| line.currency.format(Amount(amount));
    let [tickets, ticket_tax, booking_fees, refund_fees, fee_tax] = sum.money.map(money);
    rows.write([
        &line.day.date().to_string(),
        &line.seller,
        &line.offer,
        offer.map_or("", |offer| offer.name()),
        &offer.and_then(|offer| offer.run().map(train_numbers)).unwrap_or_default(),
        &line.class,
        offer.and_then(|offer| offer.class(&line.class)).map_or("", |class| &class.name),
        &sum.sold.to_string(),
        &sum.returned.to_string(),
        &tickets,
        &ticket_tax,
        &booking_fees,
        &refund_fees,
        &fee_tax,
        &money(sum.money.iter().sum()),
        line.currency.code(),
    ])
}

/// Report the sales
///
/// One row for each day, offer and class. A day's sums are those of the ledger's accounts of the same names.
#[utoipa::path(get, path = "/v1/export/sales", tag = "staff", security(("staff" = ["sales", "finance"])),
    params(Common, Selection),
    responses((status = 200, description = "UTF-8, unless it is xlsx.", body = String, content_type = "text/csv")))]
pub(super) async fn sales(
    staff: Staff,
    State(app): AppState,
    uri: Uri,
) -> Result<Response, Problem> {
    let (export, selection): (_, Selection) = Export::asked_for(app, &staff, &uri)?;
    let (days, offer) = selection.check(&staff)?;
    let fill = move |source: &Source, rows: &mut Rows<16>| {
        let read = |sums: &mut Sums<_, _>| add_up(source, (days, offer.as_deref()), sums);
        Sums::each(MOST_KEYS, read, |line, sum| write_line(source, rows, line, sum))
    };
    export.of_orders(TABLE, fill).await
}
