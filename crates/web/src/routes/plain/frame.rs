//! What surrounds each page: its language, the seller's face, and its headers.

use std::sync::{Arc, LazyLock};

use askama::Template;
use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode, Uri, header};
use axum::response::{Html, IntoResponse, Response};
use flate2::Compression;
use onsale_engine::catalog::Catalog;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

use super::fields::Typed;
use crate::app::App;
use crate::routes::page::{Inline, gzip, takes_gzip};
use crate::routes::words::Words;
use crate::shop_view::ShopView;

/// In the footer of a page that is about no one seller.
const MOST_SHOPS: usize = 8;

pub(in crate::routes) static STYLE: LazyLock<Inline> = LazyLock::new(|| {
    Inline::style(concat!(
        include_str!("../../../page/page.css"),
        include_str!("../../../plain/plain.css")
    ))
});
static POLICY: LazyLock<HeaderValue> = LazyLock::new(|| {
    let policy = format!(
        "default-src 'none'; style-src {}; img-src 'self' data:; base-uri 'none'; \
         form-action 'self'; frame-ancestors 'none'",
        STYLE.source
    );
    policy.try_into().expect("the policy is ASCII")
});

pub(super) struct Frame {
    pub app: &'static App,
    pub words: Words,
    pub query: Typed,
    pub headers: HeaderMap,
    uri: Uri,
    pub is_post: bool,
    /// Of the sellers that the page is about.
    catalogs: Vec<Arc<Catalog>>,
}

/// One part of a path.
pub(super) fn segment(text: &str) -> String {
    const RESERVED: &percent_encoding::AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_');
    utf8_percent_encode(text, RESERVED).to_string()
}

/// Blank values are left out.
pub(super) fn address(path: &str, query: &[(&str, &str)]) -> String {
    let given = query.iter().filter(|(_, value)| !value.is_empty());
    let query = form_urlencoded::Serializer::new(String::new()).extend_pairs(given).finish();
    if query.is_empty() { path.to_owned() } else { format!("{path}?{query}") }
}

pub(super) fn order_path(id: &str) -> String {
    format!("/plain/order/{}", segment(id))
}

impl Frame {
    pub fn new(app: &'static App, request: &mut Parts) -> Frame {
        let query = Typed::parse(request.uri.query().unwrap_or_default().as_bytes());
        let sellers = app.node.sellers();
        let catalogs = sellers.iter().map(|seller| seller.view().inventory.catalog().clone());
        Frame {
            app,
            words: Words::choose(query.given("language"), None, &request.headers),
            query,
            headers: std::mem::take(&mut request.headers),
            uri: request.uri.clone(),
            is_post: request.method == Method::POST,
            catalogs: catalogs.collect(),
        }
    }

    /// From here on the page has the face of the seller of `offer`, whose catalog this gives.
    pub fn turn_to(&mut self, offer: &str) -> Option<Arc<Catalog>> {
        let own = self.catalogs.iter().find(|catalog| catalog.lists(offer))?.clone();
        self.catalogs = vec![own.clone()];
        Some(own)
    }

    pub fn shops(&self) -> impl Iterator<Item = ShopView<'_>> {
        self.catalogs.iter().take(MOST_SHOPS).map(|catalog| ShopView::new("", catalog.shop()))
    }

    pub fn only_shop(&self) -> Option<ShopView<'_>> {
        self.shops().next().filter(|_| self.catalogs.len() == 1)
    }

    pub fn name(&self) -> &str {
        self.only_shop().and_then(|shop| shop.name).unwrap_or("onsale")
    }

    pub fn logo(&self) -> Option<String> {
        self.only_shop()?.logo
    }

    pub fn style(&self) -> &'static str {
        &STYLE.text
    }

    pub fn say(&self, english: &'static str, chinese: &'static str) -> &'static str {
        self.words.say(english, chinese)
    }

    pub fn header(&self, name: header::HeaderName) -> &str {
        self.headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default()
    }

    /// It keeps the language.
    pub fn link_with(&self, path: &str, query: &[(&str, &str)]) -> String {
        address(path, &[query, &[("language", self.say("en", "zh"))]].concat())
    }

    pub fn link(&self, path: &str) -> String {
        self.link_with(path, &[])
    }

    /// `step` is empty, or like `/pay`.
    pub fn order_link(&self, id: &str, step: &str) -> String {
        self.link(&(order_path(id) + step))
    }

    /// This page's address, with another value for `name`.
    pub fn here_with(&self, name: &str, value: &str) -> String {
        let others = self.query.pairs().filter(|(other, _)| *other != name);
        address(self.uri.path(), &others.chain([(name, value)]).collect::<Vec<_>>())
    }

    pub fn here(&self) -> String {
        self.here_with("language", self.say("en", "zh"))
    }

    pub fn in_other_language(&self) -> String {
        self.here_with("language", self.say("zh", "en"))
    }

    /// For a page that is the same for everybody. Its counts may be as old as this allows.
    pub fn public(&self, page: &impl Template) -> Response {
        self.answer(page, "public, max-age=10")
    }

    pub fn private(&self, status: StatusCode, page: &impl Template) -> Response {
        (status, self.answer(page, "no-store")).into_response()
    }

    fn answer(&self, page: &impl Template, caching: &'static str) -> Response {
        let html = page.render().expect("memory takes any text");
        let headers = [
            (header::CACHE_CONTROL, caching),
            (header::VARY, "accept-encoding, accept-language"),
            (header::REFERRER_POLICY, "same-origin"),
            (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        ];
        let headers = (headers, [(header::CONTENT_SECURITY_POLICY, POLICY.clone())]);
        if !takes_gzip(&self.headers) {
            return (headers, Html(html)).into_response();
        }
        let gzipped = Html(gzip(html.as_bytes(), Compression::new(3)));
        (headers, [(header::CONTENT_ENCODING, "gzip")], gzipped).into_response()
    }
}

pub(super) fn redirect(address: &str) -> Response {
    let headers = [(header::CACHE_CONTROL, "no-store"), (header::LOCATION, address)];
    (StatusCode::SEE_OTHER, headers).into_response()
}

/// The part of a long list that `?page=` asks for.
pub(super) struct Paged<'a, T> {
    pub items: &'a [T],
    pub earlier: Option<String>,
    pub later: Option<String>,
}

impl<'a, T> Paged<'a, T> {
    pub fn new(frame: &Frame, all: &'a [T], size: usize) -> Paged<'a, T> {
        let last = all.len().div_ceil(size).max(1);
        let page = frame.query.get("page").parse().unwrap_or(1).clamp(1, last);
        let link = |page: usize| frame.here_with("page", &page.to_string());
        Paged {
            items: all.chunks(size).nth(page - 1).unwrap_or_default(),
            earlier: (page > 1).then(|| link(page - 1)),
            later: (page < last).then(|| link(page + 1)),
        }
    }
}
