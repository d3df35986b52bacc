//! The sellers' pictures and texts. Each is named by its content, so caches may keep it for ever.

use askama::Template;
use axum::extract::State;
use axum::http::{HeaderName, StatusCode, header};
use axum::response::{Html, IntoResponse, Response};
use onsale_engine::catalog::{Edition, Fingerprint, Shop};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::plain::STYLE;
use super::{AppState, PathId};
use crate::app::App;
use crate::problem::Problem;

const IMMUTABLE: [(HeaderName, &str); 2] = [
    (header::CACHE_CONTROL, "public, max-age=31536000, immutable"),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
];

pub(super) fn routes() -> OpenApiRouter<&'static App> {
    OpenApiRouter::new().routes(routes!(picture)).routes(routes!(terms)).routes(routes!(privacy))
}

fn find(
    app: &App,
    name: &str,
    answer: impl Fn(&Shop, Fingerprint) -> Option<Response>,
) -> Result<Response, Problem> {
    let found = Fingerprint::parse(name).and_then(|name| {
        app.node.sellers().iter().find_map(|seller| {
            let catalog = seller.view().inventory.catalog().clone();
            answer(catalog.shop(), name)
        })
    });
    let detail = "No seller has a picture or text of this name.";
    found.ok_or_else(|| Problem::new(StatusCode::NOT_FOUND, "unknown_file", detail))
}

/// A logo or a poster
#[utoipa::path(get, path = "/pictures/{hash}", tag = "page", params(("hash" = String, Path)),
    responses((status = 200, description = "A PNG, JPEG or WebP file.", body = String, content_type = "image/*")))]
async fn picture(State(app): AppState, PathId(name): PathId) -> Result<Response, Problem> {
    find(app, &name, |shop, name| {
        let picture = shop.pictures.get(&name)?;
        let own = [
            (header::CONTENT_TYPE, picture.media_type.as_str()),
            (header::CONTENT_SECURITY_POLICY, "default-src 'none'"),
        ];
        Some((IMMUTABLE, own, picture.bytes.clone()).into_response())
    })
}

#[derive(Template)]
#[template(path = "plain/text.html")]
struct TextPage<'a> {
    /// In Chinese, and in English.
    title: [&'a str; 2],
    text: &'a str,
    version: Fingerprint,
    style: &'a str,
}

impl TextPage<'_> {
    /// Screen readers choose a voice by it.
    fn language(&self) -> &'static str {
        let is_chinese = self.text.contains(|c| ('\u{4e00}'..='\u{9fff}').contains(&c));
        if is_chinese { "zh-CN" } else { "en" }
    }

    /// Each with whether it is a heading, which is a line that starts with `#`.
    fn paragraphs(&self) -> impl Iterator<Item = (bool, &str)> {
        let lines = self.text.lines().map(str::trim).map(|line| {
            let words = line.trim_start_matches('#');
            if words.starts_with(' ') { (true, words.trim_start()) } else { (false, line) }
        });
        lines.filter(|(_, words)| !words.is_empty())
    }
}

fn text_page(
    app: &App,
    name: &str,
    title: [&str; 2],
    pick: impl Fn(&Edition) -> Option<&str>,
) -> Result<Response, Problem> {
    find(app, name, |shop, version| {
        let text = pick(shop.editions.get(&version)?)?;
        let page = TextPage { title, text, version, style: &STYLE.text };
        let policy = format!(
            "default-src 'none'; style-src {}; img-src data:; base-uri 'none'; \
             form-action 'none'; frame-ancestors 'none'",
            STYLE.source
        );
        let html = Html(page.render().expect("memory takes any text"));
        Some((IMMUTABLE, [(header::CONTENT_SECURITY_POLICY, policy)], html).into_response())
    })
}

/// One version of a seller's terms of sale
#[utoipa::path(get, path = "/terms/{version}", tag = "page", params(("version" = String, Path)),
    responses((status = 200, description = "The text.", body = String, content_type = "text/html")))]
async fn terms(State(app): AppState, PathId(name): PathId) -> Result<Response, Problem> {
    text_page(app, &name, ["购买条款", "Terms of sale"], |edition| edition.terms.as_deref())
}

/// One version of a seller's privacy notice
#[utoipa::path(get, path = "/privacy/{version}", tag = "page", params(("version" = String, Path)),
    responses((status = 200, description = "The text.", body = String, content_type = "text/html")))]
async fn privacy(State(app): AppState, PathId(name): PathId) -> Result<Response, Problem> {
    text_page(app, &name, ["隐私声明", "Privacy notice"], |edition| edition.privacy.as_deref())
}
