//! The first page, with as many of the listings inside as fit.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use axum::http::{HeaderMap, header};
use axum::response::Response;
use parking_lot::RwLock;
use serde_json::{Map, Value};

use super::asset::Asset;
use super::code::{Code, Sources};
use crate::app::App;
use crate::routes::listings;

/// What a new connection's first ten packets carry.
const MOST_BYTES: usize = 14_000;
/// How many events are tried, until the page fits.
const EVENT_COUNTS: [usize; 7] = [100, 40, 25, 16, 10, 5, 0];
const REVIEW_MS: u64 = 1000;
const CACHING: &str = "public, max-age=10";

#[derive(Default)]
pub(crate) struct FirstPage {
    edition: RwLock<Option<Arc<Edition>>>,
    review_at_ms: AtomicU64,
}

pub(super) struct Edition {
    pub code: Arc<Code>,
    listings: Value,
    html: Asset,
}

impl FirstPage {
    pub fn answer(&self, app: &App, request: &HeaderMap) -> Response {
        self.edition(app).html.answer(request)
    }

    /// Once a second, one request looks whether it is out of date.
    pub(super) fn edition(&self, app: &App) -> Arc<Edition> {
        let (now_ms, due_ms) = (app.load.now_ms(), self.review_at_ms.load(Relaxed));
        let reviews =
            now_ms >= due_ms && self.review_at_ms.swap(now_ms + REVIEW_MS, Relaxed) == due_ms;
        let current = self.edition.read().clone();
        match current {
            Some(edition) if !reviews => edition,
            earlier => {
                let next = Edition::after(earlier, app);
                self.edition.write().insert(next).clone()
            }
        }
    }
}

impl Edition {
    fn after(earlier: Option<Arc<Edition>>, app: &App) -> Arc<Edition> {
        let code = earlier.as_ref().map(|edition| edition.code.clone());
        let code = code.filter(|code| !cfg!(debug_assertions) || code.sources == Sources::read());
        let code = code.unwrap_or_else(|| Arc::new(Code::new(Sources::read(), app)));
        let listings = timeless_listings(app);
        let is_same =
            |old: &Arc<Edition>| Arc::ptr_eq(&old.code, &code) && old.listings == listings;
        if let Some(edition) = earlier.filter(is_same) {
            return edition;
        }
        let mut pages = EVENT_COUNTS.iter().map(|&most| page(&code, &with_events(&listings, most)));
        let fitting = pages.find(|page| page.bytes_on_the_wire() <= MOST_BYTES);
        // A page without listings asks for them.
        let html = fitting.unwrap_or_else(|| page(&code, &Value::Null));
        Arc::new(Edition { code, listings, html })
    }
}

/// Caches keep the page, so it must not tell the time.
fn timeless_listings(app: &App) -> Value {
    let mut listings = listings::with_listings(app, "", |all| serde_json::json!(all));
    if let Some(fields) = listings.as_object_mut() {
        fields.retain(|name, _| !matches!(name.as_str(), "now" | "test_mode" | "methods"));
    }
    // The first view bears a seller's name only if there is no other.
    if let Some(shops) = listings["shops"].as_array_mut().filter(|shops| shops.len() > 1) {
        shops.clear();
    }
    for list in ["events", "exams", "timetables"] {
        let items = listings[list].as_array_mut().into_iter().flatten();
        items.filter_map(Value::as_object_mut).for_each(drop_unread);
    }
    listings
}

/// Makes room for more of them.
fn drop_unread(listed: &mut Map<String, Value>) {
    let is_on_sale = listed.get("on_sale").is_some_and(|on_sale| on_sale == true);
    listed.retain(|name, value| match name.as_str() {
        "seller" | "suspended" | "sale_closes" => false,
        "sale_opens" => !is_on_sale,
        _ => !matches!(value, Value::Null | Value::Bool(false)),
    });
}

fn with_events(listings: &Value, most: usize) -> Value {
    let mut fewer = listings.clone();
    let left_out = fewer["events"]
        .as_array_mut()
        .map_or(0, |events| events.drain(most.min(events.len())..).count());
    fewer["more_events"] = (listings["more_events"].as_u64().unwrap_or(0) + left_out as u64).into();
    fewer
}

fn page(code: &Code, listings: &Value) -> Asset {
    // A seller's text must not end the element that it stands in.
    let listings = listings.to_string().replace('<', "\\u003c");
    Asset::new("text/html; charset=utf-8", CACHING, code.html.replace("/*LISTINGS*/", &listings))
        .with(header::CONTENT_SECURITY_POLICY, &code.policy)
}
