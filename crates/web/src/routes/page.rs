//! The buyer's page: one file with its style and script inside, and a second script for doors.

use std::io::Write;
use std::sync::Arc;

use aws_lc_rs::digest::{SHA256, digest};
use axum::body::Bytes;
use axum::extract::State;
use axum::http::{HeaderMap, HeaderValue, header};
use axum::response::{IntoResponse, Response};
use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::{Compression, write::GzEncoder};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::app::App;

macro_rules! scripts {
    ($($name:literal),*) => {
        concat!("'use strict';\n", $(include_str!(concat!("../../page/", $name, ".js"))),*)
    };
}

const SCRIPT: &str = scripts!(
    "state", "words", "refusals", "elements", "fields", "server", "stations", "home", "placing",
    "form", "watch", "order", "find", "main"
);
/// What only draws, rooms, quizzes and verification need.
const RUSH_SCRIPT: &str = scripts!(
    "rush/refusals",
    "rush/draw",
    "rush/phone",
    "rush/identity",
    "rush/room",
    "rush/quiz",
    "rush/door"
);

struct Page {
    html: Asset,
    rush: Asset,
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

/// Drops comments, and the spaces that part no two words. It is no parser: the linter keeps the
/// scripts to what it can read, with semicolons, and with no quote or `/*` inside a literal.
fn shrink_script(source: &str) -> String {
    let lines: Vec<_> = source.lines().filter(|line| !line.trim().starts_with("//")).collect();
    let code: String =
        lines.join(" ").split("/*").map(|part| part.rsplit("*/").next().unwrap_or(part)).collect();
    let is_word = |c: char| c.is_alphanumeric() || c == '_' || c == '$';
    let (mut shrunk, mut in_string, mut after_space) = (String::new(), false, false);
    for next in code.chars() {
        if next == ' ' && !in_string {
            after_space = true;
            continue;
        }
        let would_fuse =
            |last| is_word(last) && is_word(next) || last == next && "+-/".contains(next);
        if std::mem::take(&mut after_space) && shrunk.ends_with(would_fuse) {
            shrunk.push(' ');
        }
        if next == '}' && !in_string && shrunk.ends_with(';') {
            shrunk.pop();
        }
        in_string ^= next == '\'';
        shrunk.push(next);
    }
    shrunk
}

fn shrink_style(source: &str) -> String {
    let pairs = [("\n", ""), (" { ", "{"), ("; }", "}"), ("; ", ";"), (": ", ":"), (", ", ",")];
    pairs.iter().fold(source.to_owned(), |style, (long, short)| style.replace(long, short))
}

impl Page {
    fn new(app: &App) -> Page {
        let style = shrink_style(include_str!("../../page/page.css"));
        let [script, rush] = [SCRIPT, RUSH_SCRIPT].map(shrink_script);
        let [style_hash, script_hash, rush_hash] =
            [&style, &script, &rush].map(|text| digest(&SHA256, text.as_bytes()));
        // The query keeps a cache from pairing a new page with an old script.
        let rush_url = format!("/rush.js?{}", hex::encode(&rush_hash.as_ref()[..4]));
        let html = include_str!("../../page/index.html")
            .replace('\n', "")
            .replace("{mode}", if app.node.is_test() { "test" } else { "live" })
            .replace("{method}", if app.node.is_test() { "test" } else { "" })
            .replace("{rush}", &rush_url)
            .replace("/*STYLE*/", &style)
            .replace("/*SCRIPT*/", &script);
        let [style_hash, script_hash, rush_hash] =
            [style_hash, script_hash, rush_hash].map(|hash| BASE64_STANDARD.encode(hash));
        let policy = format!(
            "default-src 'none'; style-src 'sha256-{style_hash}'; \
             script-src 'sha256-{script_hash}' 'sha256-{rush_hash}'; img-src data:; \
             base-uri 'none'; form-action 'none'; frame-ancestors 'none'; connect-src 'self'"
        );
        Page {
            html: Asset::new("text/html; charset=utf-8", html),
            rush: Asset::new("text/javascript; charset=utf-8", rush),
            policy,
        }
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
    let routes = OpenApiRouter::new().routes(routes!(page)).routes(routes!(rush_script));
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

/// The page's second script
#[utoipa::path(get, path = "/rush.js", tag = "page",
    responses((status = 200, description = "Draws, waiting rooms, quizzes and verification.",
        body = String, content_type = "text/javascript")))]
async fn rush_script(State(page): State<Arc<Page>>, request: HeaderMap) -> Response {
    page.rush.answer(&request)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shrinking_keeps_strings_and_what_would_fuse() {
        let source = "// It's gone.\n/** @type {A}\n */\nvar a = /** b */ (c) + ++d;\n  { return 'x  // y;}'; }";
        assert_eq!(shrink_script(source), "var a=(c)+ ++d;{return'x  // y;}'}");
    }
}
