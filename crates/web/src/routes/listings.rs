//! The events, timetables and exams of all sellers.

use axum::extract::State;
use axum::http::{HeaderMap, Uri};
use axum::response::Response;
use onsale_engine::catalog::{Catalog, Event, Exam, Legs, Offer, Run, Timetable};
use onsale_engine::stock::{Inventory, Stretch};
use onsale_engine::values::Time;
use onsale_node::SellerHandle;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::AppState;
use super::offers::Viewer;
use crate::app::App;
use crate::problem::Problem;
use crate::routes::page::list_json;
use crate::shop_view::{ShopView, poster_path};
use crate::wire::{LocalTime, Money, parse_query};

const MOST_EVENTS: usize = 100;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Filter {
    /// Only the events and exams whose name or id has this text, in any case.
    q: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub(super) struct Listings<'a> {
    now: LocalTime,
    test_mode: bool,
    /// The ways to pay.
    methods: Vec<&'a str>,
    /// The first 100 that are not over, earliest first.
    events: Vec<ListedEvent<'a>>,
    /// How many more there are. Narrow the list with `q`.
    more_events: usize,
    timetables: Vec<ListedTimetable<'a>>,
    /// Those that are not over, earliest first. Their posts are not among the events.
    exams: Vec<ListedExam<'a>>,
    /// One for each seller.
    shops: Vec<ShopView<'a>>,
}

#[derive(Serialize, ToSchema)]
struct ListedEvent<'a> {
    seller: &'a str,
    /// The address of a picture, relative to this server.
    poster: Option<String>,
    id: &'a str,
    name: &'a str,
    starts: LocalTime,
    sale_opens: Option<LocalTime>,
    on_sale: bool,
    /// The seller has cancelled it.
    called_off: bool,
    /// The seller has stopped its sale, and may yet hold it.
    suspended: bool,
    door: &'a str,
    currency: &'a str,
    /// At today's prices.
    price_from: Money,
}

#[derive(Serialize, ToSchema)]
struct ListedExam<'a> {
    seller: &'a str,
    id: &'a str,
    name: &'a str,
    starts: LocalTime,
    sale_opens: Option<LocalTime>,
    sale_closes: LocalTime,
    /// Whether any of its posts takes applications.
    on_sale: bool,
}

#[derive(Serialize, ToSchema)]
struct ListedTimetable<'a> {
    seller: &'a str,
    id: &'a str,
    name: &'a str,
    /// The service dates that are on sale. The last opens today, at each station's sale time.
    #[schema(format = Date)]
    first_date: String,
    #[schema(format = Date)]
    last_date: String,
    /// The ends of one train, to try a search with.
    example: Option<Example<'a>>,
}

#[derive(Serialize, ToSchema)]
struct Example<'a> {
    from: &'a str,
    to: &'a str,
}

fn is_on_sale(event: &Event, inventory: &Inventory, now: Time) -> bool {
    Offer::Event(event).is_on_sale(Legs::ONLY, false, now)
        && !inventory.facts.is_called_off(&event.id)
        && !inventory.is_suspended(&event.id)
}

fn listed_exam<'a>(
    exam: &'a Exam,
    catalog: &'a Catalog,
    seller: &'a SellerHandle,
    now: Time,
) -> Option<(Time, ListedExam<'a>)> {
    let mut posts = catalog.posts_of(&exam.id).peekable();
    // They all have the exam's dates.
    let first = *posts.peek().filter(|first| now < Offer::Event(first).ends())?;
    let at = |time| LocalTime::at(time, &exam.zone);
    let listed = ListedExam {
        seller: &seller.seller.id,
        id: &exam.id,
        name: &exam.name,
        starts: at(first.starts),
        sale_opens: first.sale_opens.map(at),
        sale_closes: at(first.sale_closes),
        on_sale: posts.any(|post| {
            Offer::Event(post).is_on_sale(Legs::ONLY, false, now)
                && is_on_sale(post, &seller.view().inventory, now)
        }),
    };
    Some((first.starts, listed))
}

fn listed_event<'a>(event: &'a Event, seller: &'a SellerHandle, now: Time) -> ListedEvent<'a> {
    let (offer, view) = (Offer::Event(event), seller.view());
    let inventory = &view.inventory;
    let prices =
        event.classes.iter().filter(|class| Viewer::Public.sees(class)).filter_map(|class| {
            inventory.full_price(Stretch::new(&event.id, &offer, class, Legs::ONLY), now)
        });
    let cheapest = prices.min().unwrap_or_default();
    ListedEvent {
        seller: &seller.seller.id,
        poster: poster_path(inventory.catalog().shop(), &event.id),
        id: &event.id,
        name: &event.name,
        starts: LocalTime::at(event.starts, &event.zone),
        sale_opens: event.sale_opens.map(|opens| LocalTime::at(opens, &event.zone)),
        on_sale: is_on_sale(event, inventory, now),
        called_off: inventory.facts.is_called_off(&event.id),
        suspended: inventory.is_suspended(&event.id),
        door: event.terms.admission.door.name(),
        currency: event.terms.currency.code(),
        price_from: Money::of(event.terms.currency, cheapest),
    }
}

fn listed_timetable<'a>(
    timetable: &'a Timetable,
    seller: &'a str,
    now: Time,
) -> ListedTimetable<'a> {
    let today = timetable.network.zone.day(now);
    let last = today.plus(i32::from(timetable.presale_days) - 1);
    let trains = &timetable.network.trains;
    let on_last_day = trains.first().map(|train| Run::new(timetable, train, last));
    let runs = trains.iter().filter_map(|train| Some(on_last_day?.with_train(train)));
    // The one with the most calls is on a main line.
    let mut longest = (0, None);
    for run in runs {
        let calls = &run.train.calls;
        if calls.len() > longest.0 && run.trips().next().is_some() {
            let [from, to] =
                [0, calls.len() - 1].map(|at| &*timetable.network.station(calls[at].stop).name);
            if from != to {
                longest = (calls.len(), Some(Example { from, to }));
            }
        }
    }
    let example = longest.1;
    let [first_date, last_date] = [today, last].map(|day| day.date().to_string());
    let (id, name) = (&timetable.id, &timetable.name);
    ListedTimetable { seller, id, name, first_date, last_date, example }
}

/// List the events, timetables and exams
#[utoipa::path(get, path = "/v1/listings", tag = "offers", params(Filter),
    responses((status = 200, description = "What all sellers have.", body = Listings)))]
pub(super) async fn listings(
    State(app): AppState,
    uri: Uri,
    request: HeaderMap,
) -> Result<Response, Problem> {
    let wanted = parse_query::<Filter>(uri.query())?.q.unwrap_or_default().trim().to_lowercase();
    Ok(with_listings(app, &wanted, |listings| list_json(&request, listings)))
}

/// `wanted` is in lower case.
pub(super) fn with_listings<T>(app: &App, wanted: &str, then: impl FnOnce(&Listings) -> T) -> T {
    let is_wanted = |text: &str| wanted.is_empty() || text.to_lowercase().contains(wanted);
    let (node, now) = (&app.node, app.node.clock().now());
    let sellers = node.sellers();
    let catalogs: Vec<_> = sellers.iter().map(|s| s.view().inventory.catalog().clone()).collect();
    let (mut events, mut exams, mut timetables, mut shops) = (vec![], vec![], vec![], vec![]);
    for (catalog, seller) in catalogs.iter().zip(&sellers) {
        shops.push(ShopView::new(&seller.seller.id, catalog.shop()));
        let shown = catalog.timetables().iter().filter(|timetable| timetable.presale_days > 0);
        timetables.extend(shown.map(|one| listed_timetable(one, &seller.seller.id, now)));
        let shown = catalog.events().iter().filter(|event| {
            event.post.is_none()
                && now < Offer::Event(event).ends()
                && event.classes.iter().any(|class| Viewer::Public.sees(class))
                && (is_wanted(&event.name) || is_wanted(&event.id))
        });
        events.extend(shown.map(|event| (event, seller)));
        let shown =
            catalog.exams().iter().filter(|exam| is_wanted(&exam.name) || is_wanted(&exam.id));
        exams.extend(shown.filter_map(|exam| listed_exam(exam, catalog, seller, now)));
    }
    exams.sort_by_key(|(starts, exam)| (*starts, exam.id));
    let more_events = events.len().saturating_sub(MOST_EVENTS);
    if more_events > 0 {
        events.select_nth_unstable_by_key(MOST_EVENTS, |&(event, _)| (event.starts, &event.id));
        events.truncate(MOST_EVENTS);
    }
    events.sort_by_key(|&(event, _)| (event.starts, &event.id));
    let listings = Listings {
        now: LocalTime::utc(now),
        test_mode: node.is_test(),
        methods: node.all_methods().iter().map(|method| method.name()).collect(),
        events: events
            .into_iter()
            .map(|(event, seller)| listed_event(event, seller, now))
            .collect(),
        more_events,
        timetables,
        shops,
        exams: exams.into_iter().map(|(_, exam)| exam).collect(),
    };
    then(&listings)
}
