//! What is on sale, with its prices and counts.

use std::collections::BTreeMap;

use axum::extract::State;
use axum::http::{StatusCode, Uri};
use axum::response::Response;
use onsale_engine::Refusal;
use onsale_engine::catalog::{Event, Fare, Legs, Offer, Run, Timetable};
use onsale_engine::doors::Needs;
use onsale_engine::pricing::reduced;
use onsale_engine::records::Channel;
use onsale_engine::values::Time;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::{AppState, DrawView, PathId};
use crate::form::route;
use crate::problem::Problem;
use crate::terms_view::TermsView;
use crate::wire::{LocalTime, Money, Text, json, parse_query};

const MOST_EVENTS: usize = 100;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Filter {
    /// Only the events whose name or id has this text, in any case.
    q: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct Listings<'a> {
    now: LocalTime,
    test_mode: bool,
    /// The ways to pay.
    methods: Vec<&'a str>,
    /// The first 100 that are not over, earliest first.
    events: Vec<ListedEvent<'a>>,
    /// How many more there are. Narrow the list with `q`.
    more_events: usize,
    timetables: Vec<ListedTimetable<'a>>,
}

#[derive(Serialize, ToSchema)]
struct ListedEvent<'a> {
    id: &'a str,
    name: &'a str,
    starts: LocalTime,
    sale_opens: Option<LocalTime>,
    on_sale: bool,
    /// The seller has cancelled it.
    called_off: bool,
    door: &'a str,
    currency: &'a str,
    price_from: Money,
}

#[derive(Serialize, ToSchema)]
struct ListedTimetable<'a> {
    id: &'a str,
    name: &'a str,
    /// The service dates that are on sale.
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

fn listed_event(event: &Event, called_off: bool, now: Time) -> ListedEvent<'_> {
    let cheapest = event.classes.iter().map(|class| class.base_price).min().unwrap_or_default();
    ListedEvent {
        id: &event.id,
        name: &event.name,
        starts: LocalTime::at(event.starts, &event.zone),
        sale_opens: event.sale_opens.map(|opens| LocalTime::at(opens, &event.zone)),
        on_sale: !called_off && Offer::Event(event).is_on_sale(Legs::ONLY, false, now),
        called_off,
        door: event.terms.admission.door.name(),
        currency: event.terms.currency.code(),
        price_from: Money::of(event.terms.currency, cheapest),
    }
}

fn listed_timetable(timetable: &Timetable, now: Time) -> ListedTimetable<'_> {
    let today = timetable.network.zone.day(now);
    let last = today.plus(i32::from(timetable.presale_days) - 1);
    let trains = &timetable.network.trains;
    let on_last_day = trains.first().map(|train| Run::new(timetable, train, last));
    let mut runs = trains.iter().filter_map(|train| Some(on_last_day?.with_train(train)));
    let example = runs.find(|run| run.trips().next().is_some()).map(|run| {
        let legs = Offer::Run(run).all_legs();
        Example { from: &run.stop(legs.from).name, to: &run.stop(legs.to).name }
    });
    let [first_date, last_date] = [today, last].map(|day| day.date().to_string());
    ListedTimetable { id: &timetable.id, name: &timetable.name, first_date, last_date, example }
}

/// List the events and timetables
#[utoipa::path(get, path = "/v1/listings", tag = "offers", params(Filter),
    responses((status = 200, description = "What all sellers have.", body = Listings)))]
pub(super) async fn listings(State(app): AppState, uri: Uri) -> Result<Response, Problem> {
    let wanted = parse_query::<Filter>(uri.query())?.q.unwrap_or_default().trim().to_lowercase();
    let is_wanted = |text: &str| wanted.is_empty() || text.to_lowercase().contains(&wanted);
    let (node, now) = (&app.node, app.node.clock().now());
    let catalogs: Vec<_> =
        node.sellers().iter().map(|s| s.view().inventory.catalog().clone()).collect();
    let events = catalogs.iter().flat_map(|catalog| catalog.events());
    let mut events: Vec<_> = events.filter(|event| now < Offer::Event(event).ends()).collect();
    events.retain(|event| is_wanted(&event.name) || is_wanted(&event.id));
    let more_events = events.len().saturating_sub(MOST_EVENTS);
    if more_events > 0 {
        events.select_nth_unstable_by_key(MOST_EVENTS, |event| (event.starts, &event.id));
        events.truncate(MOST_EVENTS);
    }
    events.sort_by_key(|event| (event.starts, &event.id));
    let timetables = catalogs.iter().flat_map(|catalog| catalog.timetables());
    let timetables = timetables.filter(|timetable| timetable.presale_days > 0);
    let is_called_off =
        |id| node.seller_of(id).is_ok_and(|s| s.view().inventory.facts.is_called_off(id));
    let listings = Listings {
        now: LocalTime::utc(now),
        test_mode: node.is_test(),
        methods: node.all_methods().iter().map(|method| method.name()).collect(),
        events: events
            .into_iter()
            .map(|event| listed_event(event, is_called_off(&event.id), now))
            .collect(),
        more_events,
        timetables: timetables.map(|timetable| listed_timetable(timetable, now)).collect(),
    };
    Ok(json(StatusCode::OK, &listings))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Stretch<'a> {
    /// For a run: a stop id. Without `from` and `to`, the whole run is meant.
    #[serde(borrow)]
    #[param(value_type = Option<String>)]
    from: Option<Text<'a>>,
    #[param(value_type = Option<String>)]
    to: Option<Text<'a>>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = Offer)]
struct OfferView<'a> {
    offer: &'a str,
    name: &'a str,
    starts: LocalTime,
    on_sale: bool,
    /// The seller has cancelled it, and refunds everyone.
    called_off: bool,
    sale_opens: Option<LocalTime>,
    currency: &'a str,
    max_attendees: u8,
    hold_seconds: u32,
    /// `open`, `draw` or `room`.
    door: &'a str,
    /// Forms are then stored, and decided when the sale goes on.
    paused: bool,
    /// What a form from the public needs now: `pass`, `quiz`, `presale_code`, `phone_token` or `identity_token`.
    needs: Vec<&'a str>,
    /// What the limit per person can go by.
    identify_by: Vec<&'a str>,
    /// When it opens to holders of a presale code, if that is earlier.
    presale_opens: Option<LocalTime>,
    draw: Option<DrawView>,
    classes: Vec<ClassCounts<'a>>,
    #[serde(flatten)]
    terms: TermsView<'a>,
}

#[derive(Serialize, ToSchema)]
struct ClassCounts<'a> {
    id: &'a str,
    name: &'a str,
    price: Money,
    /// Places that are free all the way.
    available: u32,
    /// Unpaid tickets on any part of the way.
    held: u32,
    sold: u32,
    /// Free, but in a coming wave, the reserve or an allotment.
    held_back: u32,
    next_wave_at: Option<LocalTime>,
    /// Orders in line for freed places.
    waiting: u32,
    /// The prices of the fares that are reduced.
    fares: BTreeMap<&'a str, Money>,
}

/// Show an offer's classes
#[utoipa::path(get, path = "/v1/offers/{id}", tag = "offers",
    params(("id" = String, Path, description = "An event's id, or the `offer` of a journey."), Stretch),
    responses((status = 200, description = "Counts may lag by a fraction of a second.", body = OfferView)))]
pub(super) async fn offer(
    State(app): AppState,
    PathId(id): PathId,
    uri: Uri,
) -> Result<Response, Problem> {
    let Stretch { from, to } = parse_query(uri.query())?;
    let route = route(&from, &to, &None).map_err(|fault| fault.within(""))?;
    let (sellers, now) = (app.node.sellers(), app.node.clock().now());
    let methods = app.node.methods(&id);
    let mut views = sellers.iter().map(|seller| seller.view());
    let view =
        views.find(|view| view.inventory.catalog().lists(&id)).ok_or(Refusal::UnknownOffer)?;
    // A run's counts leave memory with its orders.
    let offer = view.inventory.catalog().offer(&id);
    let offer = offer.filter(|offer| offer.run().is_none() || now < offer.retires());
    let offer = offer.ok_or(Refusal::UnknownOffer)?;
    let legs = if route.is_some() { offer.route(route.as_ref())?.1 } else { offer.all_legs() };

    let (terms, zone) = (offer.terms(), offer.zone(legs));
    let classes = offer.classes().iter().filter_map(|class| {
        let stretch = onsale_engine::stock::Stretch::new(&id, &offer, class, legs);
        let full = view.inventory.full_price(stretch, now)?;
        let price = |fare| Money::of(terms.currency, reduced(&offer, class, full, fare));
        let counts = view.inventory.counts(stretch, now);
        let wave = view.inventory.next_wave_at(&id, &offer, class, now);
        let mut lines = view.inventory.crowd(&id).into_iter().flat_map(|crowd| &crowd.waiting);
        Some(ClassCounts {
            id: &class.id,
            name: &class.name,
            price: price(Fare::Adult),
            available: counts.available,
            held: counts.held,
            sold: counts.sold,
            held_back: counts.held_back,
            next_wave_at: wave.map(|at| LocalTime::at(at, zone)),
            waiting: lines.find(|(id, _)| *id == class.id).map_or(0, |&(_, orders)| orders),
            fares: terms.fares.iter().map(|rate| (rate.fare.name(), price(rate.fare))).collect(),
        })
    });
    let Needs { pass, quiz, code, phone, identity } = Needs::of(&offer, Channel::Public, now);
    let needs = [
        (pass, "pass"),
        (quiz, "quiz"),
        (code, "presale_code"),
        (phone, "phone_token"),
        (identity, "identity_token"),
    ];
    let presale_opens = offer.opens_to(true).filter(|&early| Some(early) != offer.opens());
    let called_off = view.inventory.facts.is_called_off(&id);
    let shown = OfferView {
        offer: &id,
        name: offer.name(),
        starts: LocalTime::at(offer.starts(legs), zone),
        on_sale: !called_off && offer.is_on_sale(legs, false, now),
        called_off,
        sale_opens: offer.opens().map(|opens| LocalTime::at(opens, zone)),
        currency: terms.currency.code(),
        max_attendees: terms.max_attendees,
        hold_seconds: terms.hold_seconds,
        door: terms.admission.door.name(),
        paused: view.inventory.is_paused(&id),
        needs: needs.into_iter().filter_map(|(needed, name)| needed.then_some(name)).collect(),
        identify_by: terms.admission.identify_by.iter().map(|kind| kind.name()).collect(),
        presale_opens: presale_opens.map(|opens| LocalTime::at(opens, zone)),
        draw: app.node.live_draw(&view, &id).map(|summary| DrawView::of(&summary, now)),
        classes: classes.collect(),
        terms: TermsView::new(terms, &methods, offer.starts(legs), zone),
    };
    Ok(json(StatusCode::OK, &shown))
}
