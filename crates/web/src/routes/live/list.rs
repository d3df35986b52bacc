//! A seller's events, timetables and exams, and the runs and posts within them.

use axum::extract::State;
use axum::http::Uri;
use axum::response::Response;
use onsale_catalog::parse_date;
use onsale_engine::catalog::{Offer, Run, Timetable};
use onsale_engine::values::Day;
use onsale_node::Scope;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::counted;
use super::subject::{Look, Summary, identity};
use crate::problem::Problem;
use crate::routes::AppState;
use crate::routes::standing::has_counts;
use crate::staff::Staff;
use crate::wire::parse_query;

const PAGE: usize = 25;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
struct Filter {
    seller: Option<String>,
    /// A timetable, for its runs, or an exam, for its posts.
    within: Option<String>,
    /// The service date of the runs. The default is today.
    date: Option<String>,
    /// Only those with this text in their name, id or, for a run, a stop's name, in any case.
    q: Option<String>,
    /// The events and exams that are over, latest first, in place of the others.
    #[serde(default)]
    #[param(required = false)]
    over: bool,
    /// How many to leave out at the start.
    #[serde(default)]
    #[param(required = false)]
    skip: usize,
}

#[derive(Serialize, ToSchema)]
#[schema(as = LiveOffers)]
struct Page {
    /// Up to 25: timetables, and then the earliest first.
    offers: Vec<Summary>,
    /// How many there are on all pages.
    total: usize,
    /// The service date, if they are runs.
    #[schema(format = Date)]
    date: Option<String>,
}

fn runs_on<'a>(look: &Look, timetable: &'a Timetable, day: Day) -> Vec<Scope<'a>> {
    let trains = &timetable.network.trains;
    let first = trains.first().map(|train| Run::new(timetable, train, day));
    let runs = trains.iter().filter_map(|train| Some(first?.with_train(train)));
    let runs = runs.filter(|run| run.trips().next().is_some()).map(Offer::Run);
    runs.filter(|run| has_counts(run, look.now)).map(Scope::Offer).collect()
}

fn listings(look: &Look, over: bool) -> Vec<Scope<'_>> {
    let catalog = &*look.catalog;
    let timetables = catalog.timetables().iter().map(|timetable| Scope::Timetable(timetable));
    let exams = catalog.exams().iter().map(|exam| Scope::Exam(catalog, exam));
    let events = catalog.events().iter().filter(|event| event.post.is_none());
    let all = timetables.chain(exams).chain(events.map(|event| Scope::Offer(Offer::Event(event))));
    let is_over = |scope| look.dated(scope).is_some_and(|offer| offer.ends() <= look.now);
    all.filter(|&scope| is_over(scope) == over).collect()
}

fn mentions(scope: Scope, wanted: &str) -> bool {
    let has = |text: &str| text.to_lowercase().contains(wanted);
    let (id, _, name) = identity(scope);
    has(&name)
        || match scope {
            Scope::Offer(offer @ Offer::Run(run)) => {
                (0..=offer.all_legs().to).any(|call| has(&run.stop(call).name))
            }
            _ => has(&id),
        }
}

fn page(look: &Look, filter: Filter) -> Result<Page, Problem> {
    let malformed = || Problem::invalid("date", "write a real date like 2030-03-01");
    let day = filter.date.map(|text| parse_date(&text).ok_or_else(malformed)).transpose()?;
    let (mut all, day) = match filter.within.map(|id| look.find(&id)).transpose()? {
        None => (listings(look, filter.over), None),
        Some(Scope::Timetable(timetable)) => {
            let day = day.unwrap_or_else(|| timetable.network.zone.day(look.now));
            (runs_on(look, timetable, day), Some(day))
        }
        Some(Scope::Exam(catalog, exam)) => {
            let posts = catalog.posts_of(&exam.id);
            (posts.map(|post| Scope::Offer(Offer::Event(post))).collect(), None)
        }
        Some(_) => return Err(Problem::invalid("within", "name a timetable or an exam")),
    };
    let wanted = filter.q.unwrap_or_default().trim().to_lowercase();
    all.retain(|&scope| wanted.is_empty() || mentions(scope, &wanted));
    all.sort_by_cached_key(|&scope| look.dated(scope).map(|one| one.starts(one.all_legs())));
    if filter.over {
        all.reverse();
    }
    let offers = all.iter().skip(filter.skip).take(PAGE).map(|&scope| look.summary(scope));
    let date = day.map(|day| day.date().to_string());
    Ok(Page { offers: offers.collect(), total: all.len(), date })
}

/// List what a seller has, with its figures
#[utoipa::path(get, path = "/v1/live/offers", tag = "staff", operation_id = "list_live_offers",
    security(("staff" = ["sales", "finance"])), params(Filter),
    responses((status = 200, description = "The sum of over 1,000 runs or posts may be some seconds old.", body = Page)))]
pub(super) async fn list(
    staff: Staff,
    State(app): AppState,
    uri: Uri,
) -> Result<Response, Problem> {
    let filter: Filter = parse_query(uri.query())?;
    let look = Look::new(app, &staff, filter.within.as_deref(), filter.seller.as_deref())?;
    counted(move || page(&look, filter)).await
}
