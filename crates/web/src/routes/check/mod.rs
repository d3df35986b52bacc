//! The check before a sale: what is really live, and what is wrong with it. The command line
//! shares its messages.

mod limits;
mod money;
mod sale;
mod server;
mod warnings;

use axum::extract::State;
use axum::http::StatusCode;
use axum::response::Response;
use onsale_engine::Refusal;
use onsale_engine::catalog::{Catalog, Class, Offer, Run, Timetable};
use onsale_engine::values::Time;
use onsale_node::{Census, SellerHandle, shown_runs};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::standing::has_counts;
use super::{AppState, PathId, blocking};
use crate::app::App;
use crate::problem::Problem;
use crate::staff::Staff;
use crate::wire::json;

#[derive(Serialize, Deserialize, ToSchema)]
pub struct SaleCheck {
    pub id: String,
    pub name: String,
    /// Whether no warning stops the sale.
    pub ready: bool,
    pub sections: Vec<CheckSection>,
    /// Those that stop the sale come first.
    pub warnings: Vec<CheckWarning>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct CheckSection {
    pub title: String,
    pub facts: Vec<CheckFact>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct CheckFact {
    pub name: String,
    /// For people; it may change.
    pub value: String,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct CheckWarning {
    /// Stable; act on this.
    pub code: String,
    pub stops_sale: bool,
    /// The cause and the remedy.
    pub detail: String,
}

impl CheckSection {
    fn new(title: impl Into<String>) -> CheckSection {
        CheckSection { title: title.into(), facts: Vec::new() }
    }

    fn add(&mut self, name: impl Into<String>, value: impl ToString) {
        self.facts.push(CheckFact { name: name.into(), value: value.to_string() });
    }
}

/// An event, a run or a timetable, as the server has it now.
struct Subject<'a> {
    app: &'a App,
    seller: &'a SellerHandle,
    id: &'a str,
    catalog_version: u64,
    is_timetable: bool,
    /// For a timetable, a run on the next date to go on sale.
    offer: Offer<'a>,
    classes: Vec<&'a Class>,
    census: Census,
    now: Time,
}

impl<'a> Subject<'a> {
    fn find(
        app: &'a App,
        seller: &'a SellerHandle,
        (catalog, catalog_version): (&'a Catalog, u64),
        id: &'a str,
    ) -> Option<Subject<'a>> {
        let (now, timetable) = (app.node.clock().now(), catalog.timetable(id));
        let (offer, classes, census) = if let Some(timetable) = timetable {
            let run = next_to_open(timetable, now)?;
            let mut classes = Vec::new();
            for class in timetable.makeups.iter().flatten() {
                if !classes.contains(&class) {
                    classes.push(class);
                }
            }
            let mut census = Census::of(seller, shown_runs(timetable, now), now);
            // Before the first date opens, it is that one that counts.
            if census.offers == 0 && run.shown_from() != Time::NEVER {
                census = Census::of(seller, shown_runs(timetable, run.shown_from()), now);
            }
            (Offer::Run(run), classes, census)
        } else {
            let offer = catalog.offer(id).filter(|offer| has_counts(offer, now))?;
            (offer, offer.classes().iter().collect(), Census::of(seller, [offer], now))
        };
        let is_timetable = timetable.is_some();
        Some(Subject {
            app,
            seller,
            id,
            catalog_version,
            is_timetable,
            offer,
            classes,
            census,
            now,
        })
    }

    fn time(&self, time: Time) -> String {
        let zone = self.offer.first_zone();
        if time == Time::NEVER { "never".to_owned() } else { zone.display(time).to_string() }
    }

    fn check(&self) -> SaleCheck {
        let mut sections =
            vec![self.server(), self.sale(), self.admission(), self.payments(), self.stock()];
        sections.extend(self.classes.iter().map(|class| self.class(class)));
        sections.extend([self.catalog_limits(), self.server_limits()]);
        let warnings = self.warnings();
        let ready = !warnings.iter().any(|warning| warning.stops_sale);
        let (id, name) = (self.id.to_owned(), self.offer.name().to_owned());
        SaleCheck { id, name, ready, sections, warnings }
    }
}

/// The first train on the next date to open on which any runs. Without such a date within a
/// year, it is on the next date at all.
fn next_to_open(timetable: &Timetable, now: Time) -> Option<Run<'_>> {
    let (trains, today) = (&timetable.network.trains, timetable.network.zone.day(now));
    let first = trains.first()?;
    let on =
        |later| Run::new(timetable, first, today.plus(i32::from(timetable.presale_days) + later));
    let has_runs = |run: &Run| trains.iter().any(|t| run.with_train(t).trips().next().is_some());
    Some((0..366).map(on).find(has_runs).unwrap_or(on(0)))
}

/// As a catalog would have it, like `1h 30m`.
fn span(seconds: u32) -> String {
    format!("{:#}", jiff::SignedDuration::from_secs(seconds.into()))
}

fn list(items: impl IntoIterator<Item = impl ToString>) -> String {
    let items: Vec<_> = items.into_iter().map(|item| item.to_string()).collect();
    if items.is_empty() { "none".to_owned() } else { items.join(", ") }
}

fn yes_or_no(it_is: bool) -> &'static str {
    if it_is { "yes" } else { "no" }
}

/// Check a sale before it opens
///
/// Shows what the running server has, and warns of what is likely to be a mistake.
#[utoipa::path(get, path = "/v1/offers/{id}/check", tag = "staff", security(("staff" = ["sales"])),
    params(("id" = String, Path, description = "An event, a timetable or a run.")),
    responses((status = 200, description = "It has no answers, codes or tokens.", body = SaleCheck)))]
pub(super) async fn check(
    staff: Staff,
    State(app): AppState,
    PathId(id): PathId,
) -> Result<Response, Problem> {
    staff.check_offer(&id)?;
    super::exams::refuse_whole_exam(app, &id)?;
    let seller = app.node.seller_of(&id)?;
    let checking = blocking(move || {
        let view = seller.view();
        let (catalog, version) = (view.inventory.catalog().clone(), view.catalog_version);
        drop(view);
        Subject::find(app, &seller, (&catalog, version), &id).map(|subject| subject.check())
    });
    let checked = checking.await?;
    Ok(json(StatusCode::OK, &checked.ok_or(Refusal::UnknownOffer)?))
}
