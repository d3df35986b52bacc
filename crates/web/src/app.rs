//! What all requests share.

use std::borrow::Cow;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, OnceLock};

use axum::body::Bytes;
use axum::http::{HeaderMap, StatusCode, header};
use onsale_node::{KEY_PREFIX, Key, Node};
use percent_encoding::percent_decode;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::registry::Registry;

use crate::Config;
use crate::limits::Throttles;
use crate::load::Load;
use crate::problem::Problem;
use crate::routes::RecordCache;
use crate::watching::LoadGauges;

type Counters<const LABELS: usize> = Family<[(&'static str, &'static str); LABELS], Counter>;

pub(crate) struct App {
    pub node: Arc<Node>,
    pub config: Config,
    pub throttles: Throttles,
    pub load: Load,
    pub is_draining: AtomicBool,

    pub draw_records: RecordCache,
    pub metrics: Registry,
    pub forms: Counters<1>,
    pub turned_away: Counters<2>,
    pub watchers: Gauge,
    pub load_gauges: LoadGauges,
    /// The OpenAPI document, which is known once the routes are.
    pub description: OnceLock<Bytes>,
    admin_token: Option<blake3::Hash>,
}

/// What a call on an order carries.
#[derive(Clone)]
pub(crate) enum Credential {
    Administrator,
    Key(Key),
    /// None if there is nothing that could be one.
    Secret(Option<String>),
}

impl App {
    pub fn new(node: Arc<Node>, config: Config, admin_token: Option<&str>) -> App {
        let mut metrics = Registry::with_prefix("onsale");
        let (forms, turned_away, watchers): (Counters<1>, Counters<2>, Gauge) = Default::default();
        metrics.register("forms", "Forms by their outcome", forms.clone());
        metrics.register("turned_away", "Requests answered 429 or 503", turned_away.clone());
        metrics.register("watchers", "Open WebSockets", watchers.clone());
        node.register_metrics(&mut metrics);
        let admin_token = admin_token.filter(|token| !token.is_empty());
        App {
            admin_token: admin_token.map(|token| blake3::hash(token.as_bytes())),
            throttles: Throttles::new(&config.limits),
            load: Load::default(),
            load_gauges: LoadGauges::register(&mut metrics),
            is_draining: AtomicBool::new(false),

            draw_records: RecordCache::default(),
            description: OnceLock::new(),
            node,
            config,
            metrics,
            forms,
            turned_away,
            watchers,
        }
    }

    pub fn is_admin_token(&self, given: &[u8]) -> bool {
        // These hashes compare in constant time.
        self.admin_token.is_some_and(|token| token == blake3::hash(given))
    }

    pub fn is_administrator(&self, headers: &HeaderMap) -> bool {
        matches!(self.credential(headers), Credential::Administrator)
    }

    pub fn credential(&self, headers: &HeaderMap) -> Credential {
        let Some(given) = bearer(headers) else { return Credential::Secret(None) };
        match Cow::from(percent_decode(given)) {
            Cow::Owned(_) if self.is_admin_token(given) => Credential::Administrator,
            decoded => self.credential_of(&decoded),
        }
    }

    pub fn credential_of(&self, given: &[u8]) -> Credential {
        let key = given.starts_with(KEY_PREFIX.as_bytes()).then(|| self.node.find_key(given));
        if let Some(key) = key.flatten() {
            Credential::Key(key)
        } else if self.is_admin_token(given) {
            Credential::Administrator
        } else {
            let secret = std::str::from_utf8(given).ok();
            Credential::Secret(
                secret.filter(|s| crate::form::check_secret(s).is_ok()).map(str::to_owned),
            )
        }
    }

    /// The key that a form is sent with. One that has been revoked must not pass for the public.
    pub fn key(&self, headers: &HeaderMap) -> Result<Option<Box<Key>>, Problem> {
        given_key(headers)
            .map(|given| self.node.find_key(given).map(Box::new).ok_or_else(needs_key))
            .transpose()
    }
}

pub(crate) fn needs_key() -> Problem {
    let detail = "This needs a valid key of an institution or a clerk (Authorization: Bearer KEY).";
    Problem::new(StatusCode::UNAUTHORIZED, "unauthorized", detail)
}

fn given_key(headers: &HeaderMap) -> Option<&[u8]> {
    bearer(headers).filter(|given| given.starts_with(KEY_PREFIX.as_bytes()))
}

/// Valid or not.
pub(crate) fn has_key(headers: &HeaderMap) -> bool {
    given_key(headers).is_some()
}

pub(crate) fn bearer(headers: &HeaderMap) -> Option<&[u8]> {
    let (scheme, token) = headers.get(header::AUTHORIZATION)?.as_bytes().split_at_checked(7)?;
    scheme.eq_ignore_ascii_case(b"bearer ").then(|| token.trim_ascii())
}
