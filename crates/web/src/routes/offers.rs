//! What is on sale, with its prices and counts.

use std::collections::BTreeMap;

use axum::extract::State;
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::Response;
use onsale_engine::Refusal;
use onsale_engine::catalog::{
    Capacity, Catalog, Class, Event, Exam, Fare, Legs, Offer, Run, Timetable,
};
use onsale_engine::doors::Needs;
use onsale_engine::pricing::reduced;
use onsale_engine::records::Channel;
use onsale_engine::stock::{Inventory, Stretch, check_waitlist};
use onsale_engine::values::{Id, Time};
use onsale_node::SellerHandle;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::search::with_seat_change;
use super::{AppState, DrawView, PathId};
use crate::app::{App, Credential};
use crate::form::route;
use crate::problem::Problem;
use crate::terms_view::TermsView;
use crate::wire::{LocalTime, Money, Text, json, parse_query};

const MOST_EVENTS: usize = 100;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Filter {
    /// Only the events and exams whose name or id has this text, in any case.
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
    /// Those that are not over, earliest first. Their posts are not among the events.
    exams: Vec<ListedExam<'a>>,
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
    /// The seller has stopped its sale, and may yet hold it.
    suspended: bool,
    door: &'a str,
    currency: &'a str,
    /// At today's prices.
    price_from: Money,
}

#[derive(Serialize, ToSchema)]
struct ListedExam<'a> {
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
    seller: &SellerHandle,
    now: Time,
) -> Option<(Time, ListedExam<'a>)> {
    let events = catalog.events().iter();
    let mut posts = events
        .filter(|event| event.post.as_ref().is_some_and(|post| post.exam == exam.id))
        .peekable();
    // They all have the exam's dates.
    let first = *posts.peek().filter(|first| now < Offer::Event(first).ends())?;
    let at = |time| LocalTime::at(time, &exam.zone);
    let listed = ListedExam {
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

fn listed_event<'a>(event: &'a Event, inventory: &Inventory, now: Time) -> ListedEvent<'a> {
    let offer = Offer::Event(event);
    let prices =
        event.classes.iter().filter(|class| Viewer::Public.sees(class)).filter_map(|class| {
            inventory.full_price(Stretch::new(&event.id, &offer, class, Legs::ONLY), now)
        });
    let cheapest = prices.min().unwrap_or_default();
    ListedEvent {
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

fn listed_timetable(timetable: &Timetable, now: Time) -> ListedTimetable<'_> {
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
    ListedTimetable { id: &timetable.id, name: &timetable.name, first_date, last_date, example }
}

/// List the events, timetables and exams
#[utoipa::path(get, path = "/v1/listings", tag = "offers", params(Filter),
    responses((status = 200, description = "What all sellers have.", body = Listings)))]
pub(super) async fn listings(State(app): AppState, uri: Uri) -> Result<Response, Problem> {
    let wanted = parse_query::<Filter>(uri.query())?.q.unwrap_or_default().trim().to_lowercase();
    let is_wanted = |text: &str| wanted.is_empty() || text.to_lowercase().contains(&wanted);
    let (node, now) = (&app.node, app.node.clock().now());
    let sellers = node.sellers();
    let catalogs: Vec<_> = sellers.iter().map(|s| s.view().inventory.catalog().clone()).collect();
    let (mut events, mut exams) = (Vec::new(), Vec::new());
    for (catalog, seller) in catalogs.iter().zip(&sellers) {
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
    let timetables = catalogs.iter().flat_map(|catalog| catalog.timetables());
    let timetables = timetables.filter(|timetable| timetable.presale_days > 0);
    let listings = Listings {
        now: LocalTime::utc(now),
        test_mode: node.is_test(),
        methods: node.all_methods().iter().map(|method| method.name()).collect(),
        events: events
            .into_iter()
            .map(|(event, seller)| listed_event(event, &seller.view().inventory, now))
            .collect(),
        more_events,
        timetables: timetables.map(|timetable| listed_timetable(timetable, now)).collect(),
        exams: exams.into_iter().map(|(_, exam)| exam).collect(),
    };
    Ok(json(StatusCode::OK, &listings))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct Between<'a> {
    /// For a run: a stop id. Without `from` and `to`, the whole run is meant.
    #[serde(borrow)]
    #[param(value_type = Option<String>)]
    from: Option<Text<'a>>,
    #[param(value_type = Option<String>)]
    to: Option<Text<'a>>,
}

impl Between<'_> {
    pub(super) fn find<'a>(
        &self,
        catalog: &'a Catalog,
        id: &str,
        now: Time,
    ) -> Result<(Offer<'a>, Legs), Problem> {
        let route = route(&self.from, &self.to, &None).map_err(|fault| fault.within(""))?;
        // A run's counts leave memory with its orders.
        let offer =
            catalog.offer(id).filter(|offer| offer.run().is_none() || now < offer.retires());
        let offer = offer.ok_or(Refusal::UnknownOffer)?;
        let legs = if route.is_some() { offer.route(route.as_ref())?.1 } else { offer.all_legs() };
        Ok((offer, legs))
    }
}

/// Who asks, as far as it matters for named holds.
pub(super) enum Viewer {
    Public,
    Institution(Id),
    Staff,
}

impl Viewer {
    /// It reads the sellers' views, so the caller must hold none.
    pub fn new(app: &App, headers: &HeaderMap, seller: &SellerHandle) -> Viewer {
        match app.credential(headers) {
            Credential::Administrator => Viewer::Staff,
            Credential::Key(key) if key.seller == seller.seller => {
                if key.is_clerk {
                    Viewer::Staff
                } else {
                    Viewer::Institution(key.name)
                }
            }
            _ => Viewer::Public,
        }
    }

    pub fn sees(&self, class: &Class) -> bool {
        match self {
            Viewer::Public => class.is_open_to(Channel::Public, None),
            Viewer::Institution(name) => class.is_open_to(Channel::Institution, Some(name)),
            Viewer::Staff => true,
        }
    }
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
    /// The seller has stopped its sale, and may yet go ahead with it.
    suspended: bool,
    /// For a run: at the station that was asked about.
    sale_opens: Option<LocalTime>,
    sale_closes: Option<LocalTime>,
    /// Whether a form may have `waitlist`.
    waitlist: bool,
    /// Whether attendees may name their `seat`.
    seat_choice: bool,
    /// Goods: a form needs an `address`.
    delivery: bool,
    /// The exam that it is a post of.
    exam: Option<&'a str>,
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
    /// For a form with `change_seats`.
    available_with_seat_change: u32,
    /// Whether it has seats with labels.
    numbered: bool,
    /// It never sells out, and `available` means nothing.
    uncapped: bool,
    /// It is for wheelchair users and their companions.
    wheelchair: bool,
    /// The key that it is kept for. Only that key and staff see such a class.
    #[serde(skip_serializing_if = "Option::is_none")]
    kept_for: Option<&'a str>,
    /// Unpaid tickets on any part of the way.
    held: u32,
    sold: u32,
    /// Free, but in a coming wave, the reserve, an allotment or a quota.
    held_back: u32,
    next_wave_at: Option<LocalTime>,
    /// Orders in line for freed places.
    waiting: u32,
    /// The prices of the reduced fares that this class has.
    fares: BTreeMap<&'a str, Money>,
}

/// Show an offer's classes
#[utoipa::path(get, path = "/v1/offers/{id}", tag = "offers",
    params(("id" = String, Path, description = "An event's id, or the `offer` of a journey."), Between),
    responses((status = 200, description = "Counts may lag by a fraction of a second.", body = OfferView)))]
pub(super) async fn offer(
    State(app): AppState,
    PathId(id): PathId,
    uri: Uri,
    headers: HeaderMap,
) -> Result<Response, Problem> {
    let between: Between = parse_query(uri.query())?;
    let (seller, now) = (app.node.seller_of(&id)?, app.node.clock().now());
    let (methods, viewer) = (app.node.methods(&id), Viewer::new(app, &headers, &seller));
    let view = seller.view();
    let (offer, legs) = between.find(view.inventory.catalog(), &id, now)?;

    let (terms, zone) = (offer.terms(), offer.zone(legs));
    let classes = offer.classes().iter().filter(|class| viewer.sees(class)).filter_map(|class| {
        let stretch = Stretch::new(&id, &offer, class, legs);
        let full = view.inventory.full_price(stretch, now)?;
        let price = |fare| Money::of(terms.currency, reduced(&offer, class, full, fare));
        let counts = view.inventory.counts(stretch, now);
        let wave = view.inventory.next_wave_at(&id, &offer, class, now);
        let mut lines = view.inventory.crowd(&id).into_iter().flat_map(|crowd| &crowd.waiting);
        let rates = terms.fares.iter().filter(|rate| {
            rate.conditions.classes.is_empty() || rate.conditions.classes.contains(&class.id)
        });
        Some(ClassCounts {
            id: &class.id,
            name: &class.name,
            price: price(Fare::Adult),
            available: counts.available,
            available_with_seat_change: with_seat_change(
                &view.inventory,
                stretch,
                counts.available,
                now,
            ),
            numbered: class.capacity.seating().is_some(),
            uncapped: class.capacity == Capacity::UNCAPPED,
            wheelchair: class.bounds.for_wheelchairs,
            kept_for: class.bounds.kept_for.as_deref(),
            held: counts.held,
            sold: counts.sold,
            held_back: counts.held_back,
            next_wave_at: wave.map(|at| LocalTime::at(at, zone)),
            waiting: lines.find(|(id, _)| *id == class.id).map_or(0, |&(_, orders)| orders),
            fares: rates.map(|rate| (rate.fare.name(), price(rate.fare))).collect(),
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
    let suspended = view.inventory.is_suspended(&id);
    let exam = view.inventory.catalog().exam_of(&offer).map(|exam| &**exam);
    // A timetable that sells nothing has no such time.
    let closes = (offer.run().is_none() || offer.opens().is_some()).then(|| offer.closes(legs));
    let shown = OfferView {
        offer: &id,
        name: offer.name(),
        starts: LocalTime::at(offer.starts(legs), zone),
        on_sale: !called_off && !suspended && offer.is_on_sale(legs, false, now),
        called_off,
        suspended,
        sale_opens: offer.opens_for(legs, false).map(|opens| LocalTime::at(opens, zone)),
        sale_closes: closes.map(|closes| LocalTime::at(closes, zone)),
        waitlist: check_waitlist(terms, exam).is_ok(),
        seat_choice: terms.booking.has_seat_choice,
        delivery: terms.booking.is_delivered,
        exam: exam.map(|exam| exam.id.as_str()),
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
