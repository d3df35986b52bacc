//! What is on sale, and the search for trains.

use askama::Template;
use axum::response::Response;

use super::fields::{Field, Typed, mark};
use super::frame::{Frame, Paged, address};
use super::refusals::Refused;
use super::replies::{Class, Event, Journey, Journeys, Listings, Stops, Timetable};
use super::visit::Visit;
use super::wording::date_of;

const EVENTS_A_PAGE: usize = 20;
const TRAINS_A_PAGE: usize = 10;

fn search_fields(frame: &Frame, typed: &Typed) -> [Field; 3] {
    [
        Field::new(typed, "from", frame.say("From", "出发")).with("required"),
        Field::new(typed, "to", frame.say("To", "到达")).with("required"),
        Field::new(typed, "date", frame.say("Date", "日期")).with("required type=date"),
    ]
}

fn example_search(frame: &Frame, timetable: &Timetable) -> [Field; 3] {
    let mut typed = Typed::default();
    if let Some(ends) = &timetable.example {
        typed.set("from", &ends.from);
        typed.set("to", &ends.to);
    }
    // Today's trains may all have left.
    let tomorrow = date_of(&timetable.first_date).and_then(|today| today.tomorrow().ok());
    let tomorrow = tomorrow.map(|day| day.to_string()).unwrap_or_default();
    typed.set("date", tomorrow.min(timetable.last_date.clone()));
    search_fields(frame, &typed)
}

#[derive(Template)]
#[template(path = "plain/listings.html")]
struct ListingsPage<'a> {
    frame: &'a Frame,
    search: Option<[Field; 3]>,
    filter: Option<Field>,
    paged: Paged<'a, Event>,
    has_exams: bool,
}

impl ListingsPage<'_> {
    fn link(&self, event: &Event) -> String {
        self.frame.link_with("/plain/buy", &[("offer", &event.id)])
    }
}

/// The shop without JavaScript
///
/// `?language=` takes `zh` or `en` here and on all pages below; the default is the browser's.
#[utoipa::path(get, path = "/plain", tag = "plain",
    responses((status = 200, description = "The train search and the events.", body = String, content_type = "text/html")))]
pub(super) async fn listings(visit: Visit) -> Response {
    let (frame, wanted) = (&visit.frame, visit.frame.query.get("q"));
    let listings: Listings = match visit.get(&address("/v1/listings", &[("q", wanted)])).await {
        Ok(listings) => listings,
        Err(refused) => return frame.refuse(&refused, None),
    };
    let is_long = listings.events.len() + listings.more_events > EVENTS_A_PAGE;
    let filter = Field::new(&frame.query, "q", frame.say("Name of the event", "活动名称"));
    frame.public(&ListingsPage {
        frame,
        search: listings.timetables.first().map(|timetable| example_search(frame, timetable)),
        filter: (is_long || !wanted.is_empty()).then_some(filter),
        paged: Paged::new(frame, &listings.events, EVENTS_A_PAGE),
        has_exams: !listings.exams.is_empty(),
    })
}

#[derive(Template)]
#[template(path = "plain/trains.html")]
struct TrainsPage<'a> {
    frame: &'a Frame,
    search: [Field; 3],
    found: Option<&'a Journeys>,
    paged: Paged<'a, Journey>,
}

impl TrainsPage<'_> {
    fn link(&self, Journey { offer, ride, .. }: &Journey, class: &Class) -> String {
        let names = ["offer", "from", "to", "train", "class"];
        let values = [offer, &ride.from, &ride.to, &ride.train, &class.id].map(String::as_str);
        self.frame.link_with("/plain/buy", &names.into_iter().zip(values).collect::<Vec<_>>())
    }

    /// The days before and after, each with its address.
    fn neighbours(&self) -> Vec<(&'static str, String)> {
        let Some(date) = date_of(self.frame.query.get("date")) else { return Vec::new() };
        let (say, query) = (|en, zh| self.frame.say(en, zh), &self.frame.query);
        let days = [
            (say("‹ Day before", "‹ 前一天"), date.yesterday()),
            (say("Day after ›", "后一天 ›"), date.tomorrow()),
        ];
        let links = days.into_iter().filter_map(|(label, day)| {
            let day = day.ok()?.to_string();
            let search = [("from", query.get("from")), ("to", query.get("to")), ("date", &day)];
            Some((label, self.frame.link_with("/plain/trains", &search)))
        });
        links.collect()
    }
}

/// Why a search failed, with the stations that may have been meant.
async fn advice(visit: &Visit, refused: &Refused) -> String {
    let (frame, mut text) = (&visit.frame, visit.frame.explain(refused));
    if let (Some(field), "unknown_stop") = (refused.about(), &*refused.code) {
        let start: String = frame.query.get(field).chars().take(2).collect();
        let near = visit.get::<Stops>(&address("/v1/stops", &[("q", &start)])).await;
        let names: Vec<_> = near.iter().flat_map(|near| &near.stops).map(|s| &*s.name).collect();
        if !names.is_empty() {
            text =
                text + frame.say(" Similar: ", "相近的车站：") + &names.join(frame.say("; ", "、"));
        }
    }
    text
}

/// Direct trains, without JavaScript
#[utoipa::path(get, path = "/plain/trains", tag = "plain",
    params(("from" = String, Query), ("to" = String, Query), ("date" = String, Query)),
    responses((status = 200, description = "Ten trains a page.", body = String, content_type = "text/html")))]
pub(super) async fn trains(visit: Visit) -> Response {
    let frame = &visit.frame;
    let asked = ["from", "to", "date"].map(|name| (name, frame.query.get(name)));
    let found = visit.get::<Journeys>(&address("/v1/journeys", &asked)).await;
    let journeys = found.as_ref().map_or(&[][..], |found| &found.journeys);
    let mut page = TrainsPage {
        frame,
        search: search_fields(frame, &frame.query),
        found: found.as_ref().ok(),
        paged: Paged::new(frame, journeys, TRAINS_A_PAGE),
    };
    let Err(refused) = &found else { return frame.public(&page) };
    let message = advice(&visit, refused).await;
    match mark(page.search.iter_mut(), refused.about(), message) {
        None => frame.private(refused.status, &page),
        Some(_) => frame.refuse(refused, None),
    }
}
