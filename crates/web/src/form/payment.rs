//! The payment method and the language that a request names.

use axum::http::StatusCode;
use onsale_engine::records::Method;
use onsale_node::Language;

use crate::app::App;
use crate::problem::Problem;

fn unknown_method(field: &str) -> Problem {
    let detail =
        "There is no such payment method here; the offer's `methods` names those that it has.";
    Problem::new(StatusCode::UNPROCESSABLE_ENTITY, "unknown_method", detail).about(field)
}

pub(crate) fn method_named(app: &App, name: &str, field: &str) -> Result<Method, Problem> {
    let method = Method::ALL.into_iter().find(|method| method.name() == name);
    method
        .filter(|&method| method != Method::Test || app.node.is_test())
        .ok_or_else(|| unknown_method(field))
}

/// The engine says who may pay in cash, and what can be paid by bank.
pub(crate) fn check_offered(
    app: &App,
    method: Method,
    offer: &str,
    field: &str,
) -> Result<(), Problem> {
    let is_offered = matches!(method, Method::Test | Method::Cash | Method::Bank)
        || app.node.methods(offer).contains(&method)
        || app.node.seller_of(offer).is_err();
    if is_offered { Ok(()) } else { Err(unknown_method(field)) }
}

/// For a form's `pay`.
pub(super) fn method_at_once(app: &App, name: &str, offer: &str) -> Result<Method, Problem> {
    match method_named(app, name, "pay")? {
        Method::Bank => Err(Problem::invalid("pay", "agree to a debit by confirming the order")),
        method => check_offered(app, method, offer, "pay").map(|()| method),
    }
}

/// A tag like `zh-CN`. Languages that there are no messages in get English.
pub(crate) fn language(tag: &str) -> Language {
    match tag.split(['-', '_']).next() {
        Some(primary) if primary.eq_ignore_ascii_case("zh") => Language::Chinese,
        _ => Language::English,
    }
}
