//! The console's cookie.

use std::sync::Arc;

use axum::http::{HeaderMap, HeaderName, HeaderValue, header};
use onsale_node::accounts::{Member, SESSION_SECONDS, is_session};

use crate::app::App;

const COOKIE: &str = "onsale_staff=";
/// No other site can make a browser send it, and the buyer's page does not.
const CONSOLE: HeaderName = HeaderName::from_static("x-console");

pub(crate) fn is_from_console(headers: &HeaderMap) -> bool {
    headers.get(CONSOLE).is_some_and(|value| value == "1")
}

/// Valid or not.
pub(crate) fn token(headers: &HeaderMap) -> Option<&[u8]> {
    let lines = headers.get_all(header::COOKIE).into_iter();
    let cookies = lines.flat_map(|line| line.as_bytes().split(|&byte| byte == b';'));
    let mut tokens = cookies.filter_map(|one| one.trim_ascii().strip_prefix(COOKIE.as_bytes()));
    tokens.find(|token| is_session(token))
}

/// Who is signed in at the browser, whichever page sends the request.
pub(crate) fn of_browser(app: &App, headers: &HeaderMap) -> Option<Arc<Member>> {
    let token = token(headers).filter(|_| !headers.contains_key(header::AUTHORIZATION));
    app.accounts.member(token?)
}

/// Sets the cookie or, without a token, removes it.
pub(crate) fn cookie(
    app: &App,
    request: &HeaderMap,
    token: Option<&str>,
) -> [(HeaderName, HeaderValue); 1] {
    let text = |name| request.get(name).and_then(|value: &HeaderValue| value.to_str().ok());
    // The browser knows best: a console may be reached by another address than buyers use.
    let origin = text("origin").or(app.config.public_url.as_deref());
    let is_secure = origin.is_some_and(|origin| origin.starts_with("https:"))
        || text("x-forwarded-proto") == Some("https");
    let cookie = format!(
        "{COOKIE}{}; Path=/v1; Max-Age={}; HttpOnly; SameSite=Strict{}",
        token.unwrap_or_default(),
        token.map_or(0, |_| SESSION_SECONDS),
        if is_secure { "; Secure" } else { "" }
    );
    [(header::SET_COOKIE, cookie.try_into().expect("a token is plain text"))]
}
