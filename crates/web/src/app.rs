//! What all requests share.

use std::borrow::Cow;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, OnceLock};

use axum::body::Bytes;
use axum::http::{HeaderMap, StatusCode, header};
use onsale_node::accounts::{Accounts, Member, is_api_key};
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
use crate::staff::{Role, needs_staff, not_for, session};
use crate::watching::LoadGauges;

type Counters<const LABELS: usize> = Family<[(&'static str, &'static str); LABELS], Counter>;

pub(crate) struct App {
    pub node: Arc<Node>,
    pub accounts: Accounts,
    pub config: Config,
    pub throttles: Throttles,
    pub load: Load,
    pub is_draining: AtomicBool,

    pub draw_records: RecordCache,
    pub first_page: crate::routes::FirstPage,
    pub metrics: Registry,
    pub forms: onsale_node::Outcomes,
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
    /// The administrator's token, an API key, or the console's session.
    Staff(Arc<Member>),
    /// An API key or a session that has ended. It must not pass for the public.
    Lapsed,
    Key(Key),
    /// None if there is nothing that could be one.
    Secret(Option<String>),
}

impl Credential {
    /// A clerk's key is staff's too.
    pub fn is_staff(&self) -> bool {
        matches!(self, Credential::Staff(_) | Credential::Key(Key { is_clerk: true, .. }))
    }

    fn token() -> Credential {
        Credential::Staff(Arc::new(Member::token()))
    }
}

impl App {
    pub fn new(node: Arc<Node>, config: Config, admin_token: Option<&str>) -> App {
        let mut metrics = Registry::with_prefix("onsale");
        let (forms, turned_away, watchers): (onsale_node::Outcomes, Counters<2>, Gauge) =
            Default::default();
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
            first_page: Default::default(),
            description: OnceLock::new(),
            accounts: Accounts::new(node.clone()),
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
        matches!(self.credential(headers), Credential::Staff(member) if member.is_token())
    }

    pub fn credential(&self, headers: &HeaderMap) -> Credential {
        let Some(given) = bearer(headers) else {
            return match session::is_from_console(headers) {
                true => {
                    session::of_browser(self, headers).map_or(Credential::Lapsed, Credential::Staff)
                }
                false => Credential::Secret(None),
            };
        };
        match Cow::from(percent_decode(given)) {
            Cow::Owned(_) if self.is_admin_token(given) => Credential::token(),
            decoded => self.credential_of(&decoded),
        }
    }

    pub fn credential_of(&self, given: &[u8]) -> Credential {
        let key = given.starts_with(KEY_PREFIX.as_bytes()).then(|| self.node.find_key(given));
        if let Some(key) = key.flatten() {
            Credential::Key(key)
        } else if self.is_admin_token(given) {
            Credential::token()
        } else if is_api_key(given) {
            self.accounts.member(given).map_or(Credential::Lapsed, Credential::Staff)
        } else {
            let secret = std::str::from_utf8(given).ok();
            Credential::Secret(
                secret.filter(|s| crate::form::check_secret(s).is_ok()).map(str::to_owned),
            )
        }
    }

    /// The key that a form is sent with. One that has been revoked must not pass for the public.
    pub fn key(&self, headers: &HeaderMap) -> Result<Option<Box<Key>>, Problem> {
        self.key_of(self.credential(headers), headers)
    }

    /// Clerks and administrators sell under their own names. The token's forms are the public's.
    pub fn key_of(
        &self,
        credential: Credential,
        headers: &HeaderMap,
    ) -> Result<Option<Box<Key>>, Problem> {
        match credential {
            Credential::Secret(_) if has_key(headers) => Err(needs_key()),
            Credential::Secret(_) => Ok(None),
            Credential::Key(key) => Ok(Some(Box::new(key))),
            Credential::Lapsed => Err(needs_staff()),
            Credential::Staff(member) if member.is_token() => Ok(None),
            Credential::Staff(member) => match member.role {
                Role::Clerk | Role::Administrator => {
                    Ok(Some(Box::new(self.accounts.clerks_key(&member))))
                }
                role => Err(not_for(role)),
            },
        }
    }
}

pub(crate) fn needs_key() -> Problem {
    let detail = "This needs a valid key of an institution or a clerk (Authorization: Bearer KEY).";
    Problem::new(StatusCode::UNAUTHORIZED, "unauthorized", detail)
}

/// Valid or not.
pub(crate) fn has_key(headers: &HeaderMap) -> bool {
    bearer(headers).is_some_and(|given| given.starts_with(KEY_PREFIX.as_bytes()))
}

/// The API key or the session that a request has, valid or not.
pub(crate) fn staff_token(headers: &HeaderMap) -> Option<Cow<'_, [u8]>> {
    let Some(given) = bearer(headers) else { return session::token(headers).map(Cow::from) };
    // Most secrets are told apart without decoding.
    let decoded = given.starts_with(b"osa").then(|| Cow::from(percent_decode(given)));
    decoded.filter(|decoded| is_api_key(decoded))
}

pub(crate) fn bearer(headers: &HeaderMap) -> Option<&[u8]> {
    let (scheme, token) = headers.get(header::AUTHORIZATION)?.as_bytes().split_at_checked(7)?;
    scheme.eq_ignore_ascii_case(b"bearer ").then(|| token.trim_ascii())
}
