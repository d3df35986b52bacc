//! The requests of one connection: limits and shedding first, and then the route.

use std::convert::Infallible;
use std::future::ready;
use std::net::IpAddr;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use axum::Router;
use axum::body::Body;
use axum::http::{HeaderMap, Method, Request, StatusCode, header};
use axum::response::{IntoResponse, Response};
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use hyper::body::Incoming;
use onsale_engine::values::KeyedHash;
use onsale_node::NodeError;
use parking_lot::Mutex;
use tower_service::Service;

use crate::app::{App, Credential, has_key, staff_token};
use crate::cors;
use crate::limits::{Client, Peer};
use crate::load::Traffic;
use crate::paths::{Shortcut, is_about_node, is_console, traffic_of, watched_order};
use crate::problem::Problem;
use crate::roles::Caller;
use crate::routes::{self, Routers, Watcher, plain};
use crate::staff::session;

/// Below the time that clients commonly wait for an answer.
const LONGEST_REST_SECONDS: u64 = 16;

pub(crate) struct Link {
    pub app: &'static App,
    routers: &'static Routers,
    peer: IpAddr,
    direct: Client,
    /// A proxy's connection carries many people's requests.
    is_proxy: bool,
    /// Set by a refusal. Refusing an impatient client again and again would take all the time
    /// that the refusals are meant to free, so its next read or form waits until then.
    rests_until_ms: AtomicU64,
    watcher: Mutex<Option<Watcher>>,
}

/// What a read does not find may have been made on another node a moment ago.
async fn call_router(app: &App, router: &Router, request: Request<Incoming>) -> Response {
    let (head, body) = request.into_parts();
    let again = (app.node.is_clustered()
        && head.method == Method::GET
        && traffic_of(&head.method, head.uri.path()) == Traffic::Read)
        .then(|| head.clone());
    let response = router.clone().call(Request::from_parts(head, body)).await.into_response();
    let Some(head) = again.filter(|_| response.status() == StatusCode::NOT_FOUND) else {
        return response;
    };
    app.node.try_refresh().await;
    router.clone().call(Request::from_parts(head, Body::empty())).await.into_response()
}

impl Link {
    pub fn new(app: &'static App, routers: &'static Routers, peer: IpAddr) -> Link {
        let is_proxy = app.config.limits.trusted_proxies.iter().any(|proxy| proxy.contains(&peer));
        let (rests_until_ms, watcher) = Default::default();
        Link {
            app,
            routers,
            peer,
            direct: Client::at(app, peer),
            is_proxy,
            rests_until_ms,
            watcher,
        }
    }

    /// The network that this connection counts against, if any.
    pub fn own_network(&self) -> Option<KeyedHash> {
        self.direct.limited().filter(|_| !self.is_proxy)
    }

    pub fn into_watcher(self) -> Option<Watcher> {
        self.watcher.into_inner()
    }

    /// Not `async`, so that the future of a form holds only what a form needs. It is copied
    /// several times for each request.
    pub fn respond(
        &self,
        mut request: Request<Incoming>,
        may_stay: bool,
    ) -> impl Future<Output = Result<Response, Infallible>> {
        let traffic = traffic_of(request.method(), request.uri().path());
        let may_be_staff = staff_token(request.headers()).is_some();
        match (self.rest(traffic), self.needs_latest(traffic, &request)) {
            (None, false) if !may_be_staff => self.route(traffic, request, may_stay).left_future(),
            (rest, needs_latest) => Box::pin(async move {
                let is_member = match self.catch_up_on_staff(request.headers_mut()).await {
                    Ok(is_member) => is_member,
                    Err(problem) => return Ok(problem.into_response()),
                };
                if let Some(rest) = rest.filter(|_| !is_member) {
                    tokio::time::sleep(rest).await;
                }
                if needs_latest || is_member && !is_about_node(request.uri().path()) {
                    self.app.node.try_refresh().await;
                }
                self.route(traffic, request, may_stay).await
            })
            .right_future(),
        }
    }

    /// Tells whether the request has a valid API key or session.
    async fn catch_up_on_staff(&self, headers: &mut HeaderMap) -> Result<bool, Problem> {
        let Some(token) = staff_token(headers) else { return Ok(false) };
        let accounts = &self.app.accounts;
        let Err(error) = accounts.catch_up(&token).await else {
            return Ok(accounts.member(&token).is_some());
        };
        if headers.contains_key(header::AUTHORIZATION) || session::is_from_console(headers) {
            return Err(error.into());
        }
        // The buyer's page goes on, and a session that cannot be checked counts for nothing.
        headers.remove(header::COOKIE);
        Ok(false)
    }

    /// Whether the request is judged by something that another node may have just changed: a key,
    /// a pass, a catalog that staff are checking, or the test clock. Forms and orders see to that
    /// themselves.
    fn needs_latest(&self, traffic: Traffic, request: &Request<Incoming>) -> bool {
        let (node, path, headers) = (&self.app.node, request.uri().path(), request.headers());
        node.is_clustered()
            && (has_key(headers)
                || match traffic {
                    // What is about to be shed should be told so at once.
                    Traffic::Form => path != "/v1/orders" && !self.app.load.is_overloaded(),
                    Traffic::Read => !is_about_node(path) && self.app.is_administrator(headers),
                    Traffic::Holder if is_console(path) => self.app.is_administrator(headers),
                    Traffic::Holder => node.is_test() && path == "/v1/time",
                    Traffic::Vital => false,
                })
    }

    /// How long a request has to wait because the last was refused.
    fn rest(&self, traffic: Traffic) -> Option<Duration> {
        if traffic > Traffic::Form || self.rests_until_ms.load(Relaxed) == 0 {
            return None;
        }
        let rest_ms = self.rests_until_ms.swap(0, Relaxed).saturating_sub(self.app.load.now_ms());
        // Its reason may have passed, as when the test clock was moved.
        let is_needed =
            rest_ms > 0 && (self.app.load.is_overloaded() || self.is_over_rate(traffic));
        is_needed.then(|| Duration::from_millis(rest_ms))
    }

    /// Refuses the request, or hands it on. A form skips the router, and so does each [`Shortcut`].
    fn route(
        &self,
        traffic: Traffic,
        request: Request<Incoming>,
        may_stay: bool,
    ) -> impl Future<Output = Result<Response, Infallible>> {
        let app = self.app;
        let client = self.direct.behind(app, self.peer, request.headers());
        let credential = app.credential(request.headers());
        let caller = match credential {
            Credential::Staff(_) => Caller::Member,
            _ if request.method().is_safe()
                && session::of_browser(app, request.headers()).is_some() =>
            {
                Caller::MembersBrowser
            }
            _ => Caller::Public,
        };
        let is_staff = caller != Caller::Public || credential.is_staff();
        let (too_many, shed) =
            if is_staff { (None, None) } else { self.judge(client, traffic, &credential) };
        let at_once = |response| ready(response).left_future().right_future();
        let boxed = |later: BoxFuture<'static, Response>| later.right_future().right_future();

        let (method, path) = (request.method(), request.uri().path());
        let is_shared = cors::is_shared(&request);
        let response = if is_shared && method == Method::OPTIONS && too_many.is_none() {
            at_once(cors::preflight())
        } else if plain::is_page(path) && app.config.roles.check(path, caller).is_ok() {
            boxed(self.call_page(client, (too_many, shed), request))
        } else if let Some(problem) =
            too_many.or_else(|| app.config.roles.check(path, caller).err())
        {
            at_once(
                match path.starts_with("/pay/") && problem.status() == StatusCode::TOO_MANY_REQUESTS
                {
                    true => routes::refuse_pay_page(app, problem, request.uri(), request.headers()),
                    false => problem.into_response(),
                },
            )
        } else if let Some(id) = watched_order(method, path) {
            let accepted =
                Watcher::accept(app, client, id, &request, may_stay).map(|(watcher, response)| {
                    *self.watcher.lock() = Some(watcher);
                    response
                });
            at_once(accepted.into_response())
        } else if is_staff {
            boxed(self.call(&self.routers.staff, client, request))
        } else if method == Method::POST && path == "/v1/orders" {
            // Even one that is shed is read, since it may be the resend of a holder.
            let key = app.key_of(credential, request.headers());
            routes::take_form(app, client, key, shed.is_some(), request.into_body()).left_future()
        } else if shed.is_some() {
            at_once(Problem::from(NodeError::Busy).into_response())
        } else {
            match Shortcut::of(method, path) {
                Some(Shortcut::FirstPage) => at_once(app.first_page.answer(app, request.headers())),
                Some(Shortcut::Journeys) => {
                    let found =
                        routes::find_journeys(app, request.uri().query(), request.headers());
                    at_once(found.into_response())
                }
                Some(Shortcut::Look(id)) => boxed(Box::pin(async move {
                    routes::show_order(app, client, credential, &id).await.into_response()
                })),
                Some(Shortcut::Confirm(id)) => {
                    let body = request.into_body();
                    boxed(Box::pin(async move {
                        routes::confirm_order(app, client, credential, &id, body)
                            .await
                            .into_response()
                    }))
                }
                Some(Shortcut::TestPayment(id)) if app.node.is_test() => {
                    let body = request.into_body();
                    boxed(Box::pin(async move {
                        routes::take_test_payment(app, &id, body).await.into_response()
                    }))
                }
                Some(Shortcut::TestPayment(_)) | None => {
                    boxed(self.call(&self.routers.public, client, request))
                }
            }
        };
        response.map(move |mut response: Response| {
            if is_shared {
                cors::share(response.headers_mut());
            }
            if response.status() >= StatusCode::BAD_REQUEST {
                self.note_refusal(traffic, shed, &mut response);
            }
            Ok(response)
        })
    }

    fn call(
        &self,
        router: &'static Router,
        client: Client,
        mut request: Request<Incoming>,
    ) -> BoxFuture<'static, Response> {
        request.extensions_mut().insert(client);
        request.extensions_mut().insert(Peer(self.peer));
        Box::pin(call_router(self.app, router, request))
    }

    /// The pages without JavaScript give their refusals as pages too.
    fn call_page(
        &self,
        client: Client,
        (too_many, shed): (Option<Problem>, Option<Duration>),
        mut request: Request<Incoming>,
    ) -> BoxFuture<'static, Response> {
        if too_many.is_some() || shed.is_some() && !plain::takes_forms(request.uri().path()) {
            return Box::pin(plain::turn_away(self.app, (too_many, shed), request.map(Body::new)));
        }
        let router = &self.routers.public;
        request.extensions_mut().insert(plain::Admitted { router, is_shed: shed.is_some() });
        self.call(router, client, request)
    }

    fn is_over_rate(&self, traffic: Traffic) -> bool {
        self.app.throttles.is_over_rate(self.direct, traffic, self.app.node.clock())
    }

    /// Whether the network has sent too much, and whether the server has.
    fn judge(
        &self,
        client: Client,
        traffic: Traffic,
        credential: &Credential,
    ) -> (Option<Problem>, Option<Duration>) {
        let app = self.app;
        let too_many = app.throttles.count_request(client, traffic, app.node.clock()).err();
        let shed = too_many.is_none().then(|| app.load.sheds(traffic)).flatten();
        (too_many.filter(|_| !matches!(credential, Credential::Key(_))), shed)
    }

    fn note_refusal(&self, traffic: Traffic, shed: Option<Duration>, response: &mut Response) {
        let status = match response.status() {
            StatusCode::TOO_MANY_REQUESTS => "429",
            StatusCode::SERVICE_UNAVAILABLE => "503",
            _ => "",
        };
        if !status.is_empty() {
            self.app
                .turned_away
                .get_or_create(&[("traffic", traffic.name()), ("status", status)])
                .inc();
        }
        let rest = shed.map(|wait| wait.as_secs().min(LONGEST_REST_SECONDS));
        if let Some(seconds) = rest.filter(|_| status != "429") {
            response.headers_mut().insert(header::RETRY_AFTER, seconds.into());
        }
        if let Some(seconds) = rest.or((status == "429").then_some(1)).filter(|_| !self.is_proxy) {
            self.rests_until_ms.store(self.app.load.now_ms() + seconds * 1000, Relaxed);
        }
    }
}
