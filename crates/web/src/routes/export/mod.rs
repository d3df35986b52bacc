//! Reports and exports: tables that stream, as CSV or xlsx.

mod invoices;
mod load;
mod manifest;
mod money;
mod pace;
mod sales;
pub(super) mod selection;
mod sums;
mod table;
mod tickets;

use std::collections::BTreeMap;
use std::sync::Arc;

use axum::http::{HeaderValue, Uri, header};
use axum::response::Response;
use onsale_engine::catalog::{Catalog, Run, listing_of};
use onsale_engine::values::{Day, Id, Zone};
use onsale_node::{Books, Language, NodeError, Reports};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use utoipa::IntoParams;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

pub use self::table::spreadsheet_text;

use self::pace::Pace;
use self::table::{Format, Rows, Table};
use crate::app::App;
use crate::problem::Problem;
use crate::staff::Staff;
use crate::stream::streamed;
use crate::wire::parse_query;

pub(super) fn routes() -> OpenApiRouter<&'static App> {
    OpenApiRouter::new()
        .routes(routes!(tickets::tickets))
        .routes(routes!(money::ledger))
        .routes(routes!(money::payments))
        .routes(routes!(invoices::invoices))
        .routes(routes!(sales::sales))
        .routes(routes!(load::load))
        .routes(routes!(manifest::manifest))
}

/// What every export takes.
#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Common {
    /// The default is `csv`.
    #[serde(default)]
    #[param(inline, required = false)]
    format: Format,
    /// The default is all that the caller may see.
    seller: Option<String>,
    /// `en` or `zh`, for headings that people can read. Without it they are the columns' names.
    #[param(value_type = Option<String>)]
    language: Option<Language>,
}

/// One call for an export.
struct Export {
    app: &'static App,
    format: Format,
    language: Option<Language>,
    /// In the seller's zone.
    today: Day,
    /// Those of the sellers that it is about.
    catalogs: BTreeMap<Id, Arc<Catalog>>,
}

/// What an export's rows come from.
struct Source {
    reports: Reports,
    catalogs: BTreeMap<Id, Arc<Catalog>>,
    pace: Pace,
}

impl Export {
    /// With the rest of the query.
    fn asked_for<T: DeserializeOwned>(
        app: &'static App,
        staff: &Staff,
        uri: &Uri,
    ) -> Result<(Export, T), Problem> {
        let Common { format, seller, language } = parse_query(uri.query())?;
        let pairs = uri.query().unwrap_or_default().split('&');
        let rest = pairs.filter(|pair| {
            !matches!(pair.split('=').next(), Some("format" | "seller" | "language"))
        });
        let rest = parse_query(Some(&rest.collect::<Vec<_>>().join("&")))?;

        let named = seller.map(|seller| staff.choose_seller(Some(&seller))).transpose()?;
        let mut sellers = app.node.sellers();
        sellers.retain(|handle| {
            let id = &handle.seller.id;
            staff.may_see(id) && named.as_ref().is_none_or(|named| named == id)
        });
        let catalogs = sellers.iter();
        let catalogs =
            catalogs.map(|s| (s.seller.id.clone(), s.view().inventory.catalog().clone()));
        let catalogs: BTreeMap<Id, Arc<Catalog>> = catalogs.collect();
        let zone = catalogs.values().find_map(|catalog| first_zone(catalog)).cloned();
        let today = zone.unwrap_or(Zone::UTC).day(app.node.clock().now());
        Ok((Export { app, format, language, today, catalogs }, rest))
    }

    fn sellers(&self) -> Vec<Id> {
        self.catalogs.keys().cloned().collect()
    }

    /// `fill` reads tables that have all that was acknowledged before the call.
    async fn of_orders<const WIDTH: usize>(
        mut self,
        table: Table<WIDTH>,
        fill: impl FnOnce(&Source, &mut Rows<WIDTH>) -> Result<(), NodeError> + Send + 'static,
    ) -> Result<Response, Problem> {
        let mut reports = self.app.node.reports().await.map_err(Problem::for_staff)?;
        reports.keep_sellers(|seller| self.catalogs.contains_key(seller));
        let catalogs = std::mem::take(&mut self.catalogs);
        Ok(self.send(table, move |pace, rows| fill(&Source { reports, catalogs, pace }, rows)))
    }

    fn send<const WIDTH: usize>(
        self,
        table: Table<WIDTH>,
        fill: impl FnOnce(Pace, &mut Rows<WIDTH>) -> Result<(), NodeError> + Send + 'static,
    ) -> Response {
        let Export { app, format, language, today, .. } = self;
        let (table, today) = (language.map_or(table, |own| table.in_language(own)), today.date());
        let file = format!("attachment; filename=\"{}-{today}.{}\"", table.name, format.ending());
        let mut response = streamed(format.content_type(), move |pipe| {
            let mut rows = Rows::begin(table, format, pipe.clone())?;
            fill(Pace::new(app), &mut rows)?;
            rows.finish()
        });
        let file = HeaderValue::try_from(file).expect("the name is ASCII");
        response.headers_mut().insert(header::CONTENT_DISPOSITION, file);
        response
    }
}

impl Source {
    fn each_in_books(
        &self,
        mut visit: impl FnMut(&Books) -> Result<(), NodeError>,
    ) -> Result<(), NodeError> {
        self.reports.each_in_books(|books| {
            self.pace.step();
            visit(books)
        })
    }
}

/// A seller has no zone but those of its listings.
fn first_zone(catalog: &Catalog) -> Option<&Zone> {
    let timetable = catalog.timetables().first().map(|timetable| &timetable.network.zone);
    timetable.or_else(|| catalog.events().first().map(|event| &event.zone))
}

/// Whether `offer` is the one that is `wanted`, or one of its runs or posts.
fn is_within(catalog: &Catalog, offer: &str, wanted: Option<&str>) -> bool {
    let exam = || Some(catalog.event(offer)?.post.as_ref()?.exam.as_str());
    wanted.is_none_or(|id| offer == id || listing_of(offer) == id || exam() == Some(id))
}

/// Like `G1 / G2`.
pub(super) fn train_numbers(run: &Run) -> String {
    let mut numbers: Vec<_> = run.trips().map(|trip| trip.name.as_str()).collect();
    numbers.dedup();
    numbers.join(" / ")
}
