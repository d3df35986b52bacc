//! The buyer's page: one file with its style and script inside, and scripts that come on demand.

mod inline;

use std::io::Write;
use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::State;
use axum::http::{HeaderMap, HeaderValue, header};
use axum::response::{IntoResponse, Response};
use flate2::{Compression, write::GzEncoder};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

pub(super) use self::inline::Inline;
use crate::app::App;

macro_rules! scripts {
    ($($name:literal),*) => { concat!($(include_str!(concat!("../../../page/", $name, ".js"))),*) };
    ($folder:literal: $($name:literal),*) => {
        concat!(
            $(include_str!(concat!("../../../page/", $folder, "/", $name, ".js")),)*
            "loaded.", $folder, " = true;"
        )
    };
}

const SCRIPT: &str = scripts!(
    "state", "words", "refusals", "elements", "fields", "server", "stations", "home", "placing",
    "form", "watch", "order", "main"
);
const RUSH_SCRIPT: &str =
    scripts!("rush": "refusals", "draw", "phone", "identity", "room", "quiz", "door");
const PAY_SCRIPT: &str = scripts!("pay": "refusals", "methods", "bank", "progress");
const MANAGE_SCRIPT: &str =
    scripts!("manage": "refusals", "find", "terms", "tasks", "refund", "change", "receipts");

struct Page {
    html: Asset,
    rush: Asset,
    pay: Asset,
    manage: Asset,
    /// All but the sources of `connect-src` that name the host.
    policy: String,
}

struct Asset {
    content_type: &'static str,
    plain: Bytes,
    gzipped: Bytes,
}

impl Asset {
    fn new(content_type: &'static str, text: String) -> Asset {
        let mut gzip = GzEncoder::new(Vec::new(), Compression::best());
        let gzipped = gzip.write_all(text.as_bytes()).and_then(|()| gzip.finish());
        let gzipped = gzipped.expect("memory takes any bytes").into();
        Asset { content_type, plain: text.into(), gzipped }
    }

    fn answer(&self, request: &HeaderMap) -> Response {
        let headers = [
            (header::CONTENT_TYPE, self.content_type),
            (header::CACHE_CONTROL, "public, max-age=60"),
            (header::VARY, "accept-encoding"),
        ];
        let accepted = request.get(header::ACCEPT_ENCODING).and_then(|value| value.to_str().ok());
        if accepted.is_some_and(|codings| codings.split(',').any(|one| one.trim() == "gzip")) {
            (headers, [(header::CONTENT_ENCODING, "gzip")], self.gzipped.clone()).into_response()
        } else {
            (headers, self.plain.clone()).into_response()
        }
    }
}

impl Page {
    fn new(app: &App) -> Page {
        let style = Inline::style(include_str!("../../../page/page.css"));
        let scripts = [SCRIPT, RUSH_SCRIPT, PAY_SCRIPT, MANAGE_SCRIPT].map(Inline::script);
        let sources = scripts.each_ref().map(|script| script.source.as_str()).join(" ");
        let [script, on_demand @ ..] = scripts;
        let html = include_str!("../../../page/index.html")
            .replace('\n', "")
            .replace("{mode}", if app.node.is_test() { "test" } else { "live" })
            // As their query, it keeps a cache from pairing a new page with old scripts.
            .replace("{version}", &blake3::hash(sources.as_bytes()).to_hex()[..8])
            .replace("/*STYLE*/", &style.text)
            .replace("/*SCRIPT*/", &script.text);
        let policy = format!(
            "default-src 'none'; style-src {}; script-src {sources}; img-src data:; \
             base-uri 'none'; form-action 'none'; frame-ancestors 'none'; connect-src 'self'",
            style.source
        );
        let [rush, pay, manage] =
            on_demand.map(|script| Asset::new("text/javascript; charset=utf-8", script.text));
        Page { html: Asset::new("text/html; charset=utf-8", html), rush, pay, manage, policy }
    }

    /// Older browsers do not count a WebSocket to the page's own host as `'self'`.
    fn policy_for(&self, request: &HeaderMap) -> HeaderValue {
        let is_plain =
            |host: &&str| host.bytes().all(|b| b.is_ascii_alphanumeric() || b".-:".contains(&b));
        let host = request.get(header::HOST).and_then(|host| host.to_str().ok()).filter(is_plain);
        let sockets = host.map(|host| format!(" ws://{host} wss://{host}")).unwrap_or_default();
        format!("{}{sockets}", self.policy).try_into().expect("the policy is ASCII")
    }
}

pub(super) fn routes(app: &App) -> OpenApiRouter<&'static App> {
    let routes = OpenApiRouter::new()
        .routes(routes!(page))
        .routes(routes!(rush_script))
        .routes(routes!(pay_script))
        .routes(routes!(manage_script));
    routes.with_state(Arc::new(Page::new(app)))
}

/// The buyer's page
#[utoipa::path(get, path = "/", tag = "page",
    responses((status = 200, description = "Search, form, order and payment.", body = String,
        content_type = "text/html")))]
async fn page(State(page): State<Arc<Page>>, request: HeaderMap) -> Response {
    let policy = [(header::CONTENT_SECURITY_POLICY, page.policy_for(&request))];
    (policy, page.html.answer(&request)).into_response()
}

/// The page's script for doors
#[utoipa::path(get, path = "/rush.js", tag = "page",
    responses((status = 200, description = "Draws, waiting rooms, quizzes and verification.",
        body = String, content_type = "text/javascript")))]
async fn rush_script(State(page): State<Arc<Page>>, request: HeaderMap) -> Response {
    page.rush.answer(&request)
}

/// The page's script for paying
#[utoipa::path(get, path = "/pay.js", tag = "page",
    responses((status = 200, description = "Payment methods, debits and the progress of refunds.",
        body = String, content_type = "text/javascript")))]
async fn pay_script(State(page): State<Arc<Page>>, request: HeaderMap) -> Response {
    page.pay.answer(&request)
}

/// The page's script for earlier orders
#[utoipa::path(get, path = "/manage.js", tag = "page",
    responses((status = 200, description = "Finding an order, refunds, changes and receipts.",
        body = String, content_type = "text/javascript")))]
async fn manage_script(State(page): State<Arc<Page>>, request: HeaderMap) -> Response {
    page.manage.answer(&request)
}
