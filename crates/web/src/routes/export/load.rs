//! How full each leg of each run is. It counts tickets, so it also has the runs that are long over.

use axum::extract::State;
use axum::http::Uri;
use axum::response::Response;
use onsale_engine::catalog::{Capacity, Legs, Offer};
use onsale_engine::records::TicketState;
use onsale_engine::values::{Day, Id};
use onsale_node::{Days, NodeError};

use super::selection::Selection;
use super::sums::{MOST_KEYS, Sums};
use super::table::Column::{Date, Number, Text, Time};
use super::{Common, Export, Rows, Source, Table, is_within, train_numbers};
use crate::problem::Problem;
use crate::routes::AppState;
use crate::staff::Staff;
use crate::wire::LocalTime;

const TABLE: Table<17> = Table {
    name: "load",
    columns: [
        Date("date"),
        Text("seller"),
        Text("offer"),
        Text("offer_name"),
        Text("train"),
        Text("class"),
        Text("class_name"),
        Number("leg"),
        Text("from"),
        Text("from_name"),
        Text("to"),
        Text("to_name"),
        Time("departs"),
        Number("places"),
        Number("sold"),
        Number("held"),
        Number("percent"),
    ],
};

/// A service date, a seller, a run and a class.
type Pool = (Day, Id, Id, Id);
/// For each leg, the places that are sold and that are held.
type Loads = Vec<[u32; 2]>;

fn add_up(
    source: &Source,
    (days, wanted): (Days, Option<&str>),
    sums: &mut Sums<Pool, Loads>,
) -> Result<(), NodeError> {
    source.each_in_books(|books| {
        let catalog = &source.catalogs[books.seller];
        for ticket in books.order.live_tickets().filter(|t| is_within(catalog, &t.offer, wanted)) {
            let Some(offer @ Offer::Run(run)) = catalog.offer(&ticket.offer) else { continue };
            let column = usize::from(ticket.state == TicketState::Held);
            for claim in ticket.places().iter().filter(|_| days.contains(run.day)) {
                let Some(legs) = offer.legs(claim.calls()) else { continue };
                let pool = (run.day, books.seller.into(), ticket.offer.clone(), claim.pool.clone());
                sums.add(pool, |loads| {
                    loads.resize(offer.all_legs().range().len(), [0; 2]);
                    loads[legs.range()].iter_mut().for_each(|load| load[column] += 1);
                });
            }
        }
        Ok(())
    })
}

fn write_pool(
    source: &Source,
    rows: &mut Rows<17>,
    (day, seller, id, class_id): Pool,
    loads: Loads,
) -> Result<(), NodeError> {
    source.pace.step();
    let Some(offer @ Offer::Run(run)) = source.catalogs[&seller].offer(&id) else { return Ok(()) };
    let (class, date, train) =
        (offer.class(&class_id), day.date().to_string(), train_numbers(&run));
    let capped = class.map(|class| &class.capacity).filter(|&size| *size != Capacity::UNCAPPED);
    let places = capped.map(Capacity::size);
    for ([sold, held], leg) in loads.into_iter().zip(0..) {
        let (from, to) = (run.stop(leg), run.stop(leg + 1));
        let percent = |places: u32| format!("{:.1}", 100.0 * f64::from(sold) / f64::from(places));
        rows.write([
            &date,
            &seller,
            &id,
            offer.name(),
            &train,
            &class_id,
            class.map_or("", |class| &class.name),
            &(leg + 1).to_string(),
            &from.id,
            &from.name,
            &to.id,
            &to.name,
            LocalTime::at(run.departs(Legs { from: leg, to: leg + 1 }), run.zone_at(leg)).text(),
            &places.map(|places| places.to_string()).unwrap_or_default(),
            &sold.to_string(),
            &held.to_string(),
            &places.filter(|&places| places > 0).map(percent).unwrap_or_default(),
        ])?;
    }
    Ok(())
}

/// Report the load by leg
///
/// One row for each leg of each run and class that has tickets. `from` and `to` are service dates.
#[utoipa::path(get, path = "/v1/export/load", tag = "staff", security(("staff" = ["sales", "finance"])),
    params(Common, Selection),
    responses((status = 200, description = "UTF-8, unless it is xlsx.", body = String, content_type = "text/csv")))]
pub(super) async fn load(
    staff: Staff,
    State(app): AppState,
    uri: Uri,
) -> Result<Response, Problem> {
    let (export, selection): (_, Selection) = Export::asked_for(app, &staff, &uri)?;
    let (days, offer) = selection.check(&staff)?;
    let fill = move |source: &Source, rows: &mut Rows<17>| {
        let read = |sums: &mut Sums<_, _>| add_up(source, (days, offer.as_deref()), sums);
        Sums::each(MOST_KEYS, read, |pool, loads| write_pool(source, rows, pool, loads))
    };
    export.of_orders(TABLE, fill).await
}
