//! The page at a payment's `pay_url`. It works without JavaScript.

use axum::extract::rejection::PathRejection;
use axum::extract::{Path, State};
use axum::http::{HeaderMap, HeaderName, StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use onsale_engine::Refusal;
use onsale_engine::records::Method;
use onsale_node::{Language, Payer, Stage, pay_path};
use onsale_providers::Link;
use serde::Deserialize;

use super::html::{Bill, redirect, show};
use super::screen::Screen;
use super::{Address, Visit};
use crate::app::App;
use crate::problem::Problem;
use crate::routes::AppState;
use crate::routes::words::Words;

type Ids = Result<Path<(String, String)>, PathRejection>;

/// Providers add fields of their own. None of those is believed.
#[derive(Default, Deserialize)]
struct Query {
    language: Option<String>,
    /// WeChat's sign-in comes back with these, and with no code if it was refused.
    code: Option<String>,
    state: Option<String>,
}

struct Request<'a> {
    app: &'a App,
    query: Query,
    headers: &'a HeaderMap,
}

impl<'a> Request<'a> {
    fn new(app: &'a App, uri: &Uri, headers: &'a HeaderMap) -> Request<'a> {
        let query = serde_urlencoded::from_str(uri.query().unwrap_or_default());
        Request { app, query: query.unwrap_or_default(), headers }
    }

    fn header(&self, name: HeaderName) -> &str {
        self.headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default()
    }

    fn words(&self, of_order: Option<Language>) -> Words {
        Words::choose(self.query.language.as_deref(), of_order, self.headers)
    }

    async fn answer(&self, ids: Ids, address: String, is_back: bool) -> Result<Response, Problem> {
        let Path((id, token)) = ids.map_err(|_| Refusal::UnknownPayment)?;
        let payer = Payer { address: Some(address), ..Payer::default() };
        let mut visit = Visit::make(self.app, &id, &token, payer).await?;
        if let Some(openid) = self.identify(&visit).await {
            let payer = Payer { openid: Some(openid), ..Payer::default() };
            visit = Visit::make(self.app, &id, &token, payer).await?;
        }
        let words = self.words(visit.open.personal.language);
        if let Some(address) = self.onward_address(&visit, words).filter(|_| !is_back) {
            return Ok(redirect(&address));
        }
        let screen = Screen::of(&visit, words, is_back);
        let way_back = crate::routes::plain::way_back(self.headers, &visit.id.order.text(), words);
        Ok(show(self.app, words, &screen, Some(Bill::of(&visit, &screen, way_back))))
    }

    /// The openid of a buyer who comes back from signing in.
    async fn identify(&self, visit: &Visit) -> Option<String> {
        let code = self.query.code.as_deref().filter(|_| visit.stage == Stage::Unidentified)?;
        let identified = visit.gateway(self.app)?.identify(code).await;
        identified.unwrap_or_else(|failure| {
            tracing::warn!(error = failure.error.to_string(), "a payer could not be signed in");
            None
        })
    }

    fn onward_address(&self, visit: &Visit, words: Words) -> Option<String> {
        let (method, origin) =
            (visit.payment().method, &self.app.node.services.payments.public_url);
        match &visit.stage {
            // A redirect passes on the Referer that it was given, and WeChat takes only ours.
            // Whoever comes without it gets a link to press.
            Stage::Open(Link::Url(_))
                if method == Method::WechatH5
                    && !self.header(header::REFERER).starts_with(&format!("{origin}/")) =>
            {
                None
            }
            Stage::Open(Link::Url(url)) => Some(url.clone()),
            // Signing in again by itself, after it has failed, would go round in circles.
            Stage::Unidentified
                if self.query.code.is_none()
                    && self.query.state.is_none()
                    && self.header(header::USER_AGENT).contains("MicroMessenger") =>
            {
                let back =
                    format!("{origin}{}{}", pay_path(visit.id, &visit.open.order), words.query());
                visit.gateway(self.app)?.sign_in_url(method, &back)
            }
            _ => None,
        }
    }

    fn refuse(&self, problem: Problem) -> Response {
        let (words, refusal) = (self.words(None), problem.into_response());
        let say = |english, chinese| words.say(english, chinese);
        let screen = if refusal.status() == StatusCode::NOT_FOUND {
            let remedy = say(
                "The link may be cut short. Find your order, and pay from there.",
                "链接可能不完整。请查询订单后再支付。",
            );
            Screen::new(say("There is no such payment", "没有这笔支付"), &[remedy])
        } else {
            let retry = say("This page tries again by itself.", "页面会自动重试，无需刷新。");
            Screen::new(say("It is very busy", "当前人数较多"), &[retry])
        };
        let mut response = show(self.app, words, &screen, None);
        *response.status_mut() = refusal.status();
        if let Some(wait) = refusal.headers().get(header::RETRY_AFTER) {
            let names = [header::RETRY_AFTER, header::REFRESH];
            response.headers_mut().extend(names.map(|name| (name, wait.clone())));
        }
        response
    }
}

/// For a request that is turned away before it comes to its route.
pub(crate) fn refuse_pay_page(
    app: &App,
    problem: Problem,
    uri: &Uri,
    headers: &HeaderMap,
) -> Response {
    Request::new(app, uri, headers).refuse(problem)
}

/// The pay page
///
/// This is `pay_url`. It waits for the checkout and sends the buyer there, or shows WeChat's code.
/// Afterwards it says what the money bought. `?language=` takes `zh` or `en`.
#[utoipa::path(get, path = "/pay/{payment}/{token}", tag = "page",
    params(("payment" = String, Path), ("token" = String, Path)),
    responses((status = 200, description = "Where the payment stands.", body = String, content_type = "text/html"),
        (status = 303, description = "To the provider.")))]
pub(super) async fn pay(
    State(app): AppState,
    ids: Ids,
    Address(address): Address,
    uri: Uri,
    headers: HeaderMap,
) -> Response {
    let request = Request::new(app, &uri, &headers);
    request.answer(ids, address, false).await.unwrap_or_else(|problem| request.refuse(problem))
}

/// Where providers send buyers back to
///
/// Like the pay page, but it never sends them on.
#[utoipa::path(get, path = "/pay/{payment}/{token}/done", tag = "page",
    params(("payment" = String, Path), ("token" = String, Path)),
    responses((status = 200, description = "Where the payment stands.", body = String, content_type = "text/html")))]
pub(super) async fn done(
    State(app): AppState,
    ids: Ids,
    Address(address): Address,
    uri: Uri,
    headers: HeaderMap,
) -> Response {
    let request = Request::new(app, &uri, &headers);
    request.answer(ids, address, true).await.unwrap_or_else(|problem| request.refuse(problem))
}
