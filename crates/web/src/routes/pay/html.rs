//! The pay page as HTML, with its headers.

use std::sync::LazyLock;

use askama::Template;
use axum::http::{StatusCode, header};
use axum::response::{Html, IntoResponse, Response};
use onsale_engine::values::OrderNumber;

use super::screen::Screen;
use super::{Visit, seconds_to_next_look};
use crate::app::App;
use crate::routes::page::Inline;
use crate::routes::words::Words;

static STYLE: LazyLock<Inline> = LazyLock::new(|| {
    Inline::style(concat!(
        include_str!("../../../page/page.css"),
        include_str!("../../../page/checkout/checkout.css")
    ))
});
static SCRIPT: LazyLock<Inline> =
    LazyLock::new(|| Inline::script(include_str!("../../../page/checkout/checkout.js")));

/// WeChat's H5 checkout wants to see our origin, and nobody may see the token in the path.
const PRIVATE: [(header::HeaderName, &str); 2] =
    [(header::CACHE_CONTROL, "no-store"), (header::REFERRER_POLICY, "origin")];
/// WeChat's browser talks to its bridge through frames with these schemes.
const BRIDGE_FRAMES: &str = "; frame-src weixin: weixinping: weixinpreinject:";

#[derive(Template)]
#[template(path = "pay.html")]
struct Page<'a> {
    words: Words,
    screen: &'a Screen<'a>,
    bill: Option<Bill>,
    is_test: bool,
    seconds: u32,
    style: &'a str,
    script: &'a str,
}

pub(super) struct Bill {
    order: OrderNumber,
    order_address: String,
    amount: String,
    /// With its offset, since the reader may be anywhere.
    pay_by: Option<(String, String)>,
}

impl Bill {
    /// `way_back` is for a buyer who did not come from the main page.
    pub fn of(visit: &Visit, screen: &Screen, way_back: Option<String>) -> Bill {
        let (payment, own) = (visit.payment(), visit.open.order.currency);
        let currency = payment.currency.unwrap_or(own);
        let amount = currency.format(payment.received.unwrap_or(payment.asked));
        Bill {
            order: visit.id.order,
            order_address: way_back.unwrap_or_else(|| format!("/#order/{}", visit.id.order)),
            amount: match currency.code() {
                "CNY" => format!("¥{}", &*amount),
                code => format!("{code} {}", &*amount),
            },
            pay_by: visit
                .pay_by()
                .filter(|_| screen.has_deadline)
                .map(|time| (time.minute(), time.text()["2030-03-01T06:00:00".len()..].to_owned())),
        }
    }
}

pub(super) fn redirect(address: &str) -> Response {
    (StatusCode::SEE_OTHER, PRIVATE, [(header::LOCATION, address)]).into_response()
}

pub(super) fn show(app: &App, words: Words, screen: &Screen, bill: Option<Bill>) -> Response {
    let frames = if screen.jsapi.is_some() { BRIDGE_FRAMES } else { "" };
    let policy = format!(
        "default-src 'none'; style-src {}; script-src {}; img-src data:; connect-src 'self'; \
         base-uri 'none'; form-action 'none'; frame-ancestors 'none'{frames}",
        STYLE.source, SCRIPT.source
    );
    let (is_test, seconds) = (app.node.is_test(), seconds_to_next_look(app));
    let (style, script) = (&*STYLE.text, &*SCRIPT.text);
    let page = Page { words, screen, bill, is_test, seconds, style, script };
    let html = Html(page.render().expect("memory takes any text"));
    (PRIVATE, [(header::CONTENT_SECURITY_POLICY, policy)], html).into_response()
}
