//! The buyer's page: one file with its style and script inside, and scripts that come on demand.

mod inline;

use std::io::Write;
use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::State;
use axum::http::{HeaderMap, HeaderValue, Uri, header};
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

/// The last starts the page. The others are in the order that compresses best.
const SCRIPT: &str = scripts!(
    "elements", "state", "words", "refusals", "fields", "home", "order", "watch", "server", "form",
    "placing", "main"
);
/// Each by its name in the address.
const ON_DEMAND: [(&str, &str); 6] = [
    ("stations.js", scripts!("stations": "suggestions")),
    ("rush.js", scripts!("rush": "refusals", "draw", "phone", "identity", "room", "quiz", "door")),
    ("pay.js", scripts!("pay": "refusals", "methods", "bank", "progress")),
    (
        "manage.js",
        scripts!("manage": "refusals", "find", "terms", "tasks", "refund", "change", "receipts"),
    ),
    (
        "booking.js",
        scripts!("booking": "refusals", "events", "journeys", "additions", "shortage", "news"),
    ),
    ("exam.js", scripts!("exam": "refusals", "posts", "photo", "application", "review", "card")),
];

struct Page {
    html: Asset,
    on_demand: [(&'static str, Asset); ON_DEMAND.len()],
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
        let script = Inline::script(SCRIPT);
        let on_demand = ON_DEMAND.map(|(name, source)| (name, Inline::script(source)));
        let scripts = on_demand.iter().map(|(_, script)| script).chain([&script]);
        let sources = scripts.map(|script| script.source.as_str()).collect::<Vec<_>>().join(" ");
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
        let on_demand = on_demand.map(|(name, script)| {
            (name, Asset::new("text/javascript; charset=utf-8", script.text))
        });
        Page { html: Asset::new("text/html; charset=utf-8", html), on_demand, policy }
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
    let routes = OpenApiRouter::new().routes(routes!(page)).routes(routes!(script));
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

/// A script that the page loads on demand
#[utoipa::path(get, path = "/scripts/{name}", tag = "page",
    params(("name" = String, Path, description = "Like `rush.js` or `pay.js`.")),
    responses((status = 200, description = "The script.", body = String,
        content_type = "text/javascript")))]
async fn script(State(page): State<Arc<Page>>, uri: Uri, request: HeaderMap) -> Response {
    let wanted = uri.path().strip_prefix("/scripts/");
    match page.on_demand.iter().find(|(name, _)| Some(*name) == wanted) {
        Some((_, script)) => script.answer(&request),
        None => super::unknown_route().into_response(),
    }
}
