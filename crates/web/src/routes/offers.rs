//! One offer, with its prices and counts.

use std::collections::BTreeMap;

use axum::extract::State;
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::Response;
use onsale_engine::Refusal;
use onsale_engine::catalog::{Capacity, Catalog, Class, Fare, Legs, Offer};
use onsale_engine::doors::Needs;
use onsale_engine::pricing::reduced;
use onsale_engine::records::Channel;
use onsale_engine::stock::{Stretch, check_waitlist};
use onsale_engine::values::{Id, Time};
use onsale_node::SellerHandle;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::search::with_seat_change;
use super::standing::has_counts;
use super::{AppState, DrawView, PathId};
use crate::app::{App, Credential};
use crate::form::route;
use crate::problem::Problem;
use crate::shop_view::{ShopView, poster_path};
use crate::terms_view::TermsView;
use crate::wire::{LocalTime, Money, Text, json, parse_query};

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
        let offer = catalog.offer(id).filter(|offer| has_counts(offer, now));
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
            Credential::Staff(member) if member.may_see(&seller.seller.id) => Viewer::Staff,
            Credential::Key(key) if key.is_for(&seller.seller.id) => {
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
    shop: ShopView<'a>,
    /// The address of a picture, relative to this server.
    poster: Option<String>,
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
        shop: ShopView::new(&seller.seller.id, view.inventory.catalog().shop()),
        poster: poster_path(view.inventory.catalog().shop(), &id),
        classes: classes.collect(),
        terms: TermsView::new(terms, &methods, offer.starts(legs), zone),
    };
    let mut response = json(StatusCode::OK, &shown);
    // The buyer's page counts down by it, and a test clock is not the system's.
    let date =
        jiff::fmt::rfc2822::DateTimePrinter::new().timestamp_to_rfc9110_string(&now.timestamp());
    let date = date.ok().and_then(|date| axum::http::HeaderValue::try_from(date).ok());
    response.headers_mut().extend(date.map(|date| (axum::http::header::DATE, date)));
    Ok(response)
}
