//! The server's configuration, and what all requests share.

use std::net::IpAddr;
use std::num::NonZeroU32;
use std::sync::{Arc, OnceLock};

use axum::body::Bytes;
use axum::http::{HeaderMap, header};
use ipnet::IpNet;
use onsale_engine::people::Limits;
use onsale_node::Node;
use percent_encoding::percent_decode;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::registry::Registry;
use serde::de::Error;
use serde::{Deserialize, Deserializer};

use crate::limits::Throttles;

/// The file that `--config` names.
#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// The country code of phone numbers that are written without one.
    pub calling_code: u16,
    pub limits: LimitsConfig,
}

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct LimitsConfig {
    #[serde(deserialize_with = "networks")]
    pub exempt_networks: Vec<IpNet>,
    #[serde(deserialize_with = "networks")]
    pub trusted_proxies: Vec<IpNet>,
    pub unpaid_orders_per_phone: NonZeroU32,
    pub personal_refusals_per_minute: NonZeroU32,
    pub wrong_secrets_per_minute: NonZeroU32,
}

/// A single address is a network too.
fn networks<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<IpNet>, D::Error> {
    let parse = |text: &String| {
        let network = text.parse().ok().or_else(|| text.parse::<IpAddr>().ok().map(IpNet::from));
        network
            .ok_or_else(|| D::Error::custom(format!("`{text}` is not like 10.0.0.1 or 10.0.0.0/8")))
    };
    Vec::<String>::deserialize(deserializer)?.iter().map(parse).collect()
}

impl Default for Config {
    fn default() -> Config {
        Config { calling_code: 86, limits: LimitsConfig::default() }
    }
}

impl Default for LimitsConfig {
    fn default() -> LimitsConfig {
        let positive = |n| NonZeroU32::new(n).expect("no default is zero");
        LimitsConfig {
            exempt_networks: Vec::new(),
            trusted_proxies: Vec::new(),
            unpaid_orders_per_phone: positive(Limits::default().unpaid_orders_per_phone),
            personal_refusals_per_minute: positive(30),
            wrong_secrets_per_minute: positive(15),
        }
    }
}

impl LimitsConfig {
    /// The part that the engine enforces.
    pub fn for_engine(&self) -> Limits {
        Limits { unpaid_orders_per_phone: self.unpaid_orders_per_phone.get() }
    }
}

pub(crate) struct App {
    pub node: Arc<Node>,
    pub config: Config,
    pub throttles: Throttles,
    pub metrics: Registry,
    pub forms: Family<[(&'static str, &'static str); 1], Counter>,
    /// The OpenAPI document, which is known once the routes are.
    pub description: OnceLock<Bytes>,
    admin_token: Option<blake3::Hash>,
}

impl App {
    pub fn new(node: Arc<Node>, config: Config, admin_token: Option<&str>) -> App {
        let (mut metrics, forms) = (Registry::with_prefix("onsale"), Family::default());
        metrics.register("forms", "Forms by their outcome", forms.clone());
        node.register_metrics(&mut metrics);
        let admin_token = admin_token.filter(|token| !token.is_empty());
        let admin_token = admin_token.map(|token| blake3::hash(token.as_bytes()));
        let (throttles, description) = (Throttles::new(&config.limits), OnceLock::new());
        App { node, config, throttles, metrics, forms, description, admin_token }
    }

    pub fn is_administrator(&self, headers: &HeaderMap) -> bool {
        // These hashes compare in constant time.
        let is_token = |given: &[u8]| Some(blake3::hash(given)) == self.admin_token;
        bearer(headers).is_some_and(|given| is_token(given) || is_token(&decoded(given)))
    }
}

fn bearer(headers: &HeaderMap) -> Option<&[u8]> {
    let (scheme, token) = headers.get(header::AUTHORIZATION)?.as_bytes().split_at_checked(7)?;
    scheme.eq_ignore_ascii_case(b"bearer ").then(|| token.trim_ascii())
}

fn decoded(token: &[u8]) -> Vec<u8> {
    percent_decode(token).collect()
}

/// The order's secret that a request carries.
pub(crate) fn secret(headers: &HeaderMap) -> Option<String> {
    let secret = String::from_utf8(decoded(bearer(headers)?)).ok()?;
    crate::form::check_secret(&secret).is_ok().then_some(secret)
}
