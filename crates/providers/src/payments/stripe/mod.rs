//! Stripe Checkout, for cards.

mod api;
mod notices;
mod pace;
mod refunds;
mod sessions;
mod statement;
mod units;

use async_trait::async_trait;
use aws_lc_rs::hmac;
use onsale_engine::RefundNews;
use onsale_engine::records::{Checkout, Method};
use onsale_engine::values::{Currency, Day, Time, TradeId, Zone};
use reqwest::header::HeaderMap;
use serde::Deserialize;

use self::pace::Pace;
use super::{
    Call, Failure, Gateway, Link, Movement, Notice, Opening, RefundOrder, Standing, Trade,
};
use crate::ProviderError;
use crate::endpoint::{Endpoint, opaque_debug};

const TABLE: &str = "payments.stripe";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StripeConfig {
    pub secret_key: String,
    pub webhook_secret: String,
    /// These two are the account's limits, if Stripe has raised them.
    pub requests_per_second: Option<u32>,
    pub endpoint_requests_per_second: Option<u32>,
    pub url: Option<String>,
    pub timeout_seconds: Option<u64>,
}

opaque_debug!(StripeConfig);

pub struct Stripe {
    endpoint: Endpoint,
    has_live_key: bool,
    webhook_key: hmac::Key,
    pace: Pace,
}

/// What ties one of Stripe's objects to a payment or a refund. Other programs' have none.
#[derive(Deserialize)]
struct Metadata {
    onsale: Option<String>,
}

fn trade_id(metadata: &Option<Metadata>) -> Option<TradeId> {
    TradeId::parse(metadata.as_ref()?.onsale.as_ref()?)
}

impl Stripe {
    pub fn new(config: &StripeConfig) -> Result<Stripe, ProviderError> {
        let refuse = |problem| Err(ProviderError::new(TABLE, problem));
        let StripeConfig { secret_key: key, webhook_secret: secret, .. } = config;
        let is_word = |text: &str| text.bytes().all(|byte| byte.is_ascii_graphic());
        let has_live_key = match key.splitn(3, '_').collect::<Vec<_>>()[..] {
            ["sk" | "rk", mode @ ("live" | "test"), _] if is_word(key) => mode == "live",
            _ => {
                return refuse(
                    "`secret_key` is one word that starts with sk_live_, rk_live_, sk_test_ or rk_test_",
                );
            }
        };
        if !secret.strip_prefix("whsec_").is_some_and(|rest| !rest.is_empty() && is_word(rest)) {
            return refuse(
                "`webhook_secret` is the endpoint's signing secret, one word that starts with whsec_",
            );
        }
        let url = config.url.as_deref().unwrap_or("https://api.stripe.com");
        let endpoint = Endpoint::new(TABLE, url, Some(key), config.timeout_seconds.unwrap_or(10))?;
        if endpoint.url.scheme() != "https" && !endpoint.is_loopback() {
            return refuse(
                "`url` must start with https://, or `secret_key` could be read on its way",
            );
        }
        let webhook_key = hmac::Key::new(hmac::HMAC_SHA256, secret.as_bytes());
        Ok(Stripe { endpoint, has_live_key, webhook_key, pace: Pace::new(config, has_live_key)? })
    }
}

#[async_trait]
impl Gateway for Stripe {
    fn is_sandbox(&self) -> bool {
        !self.has_live_key || self.endpoint.is_loopback()
    }

    fn methods(&self, currency: Currency) -> Vec<Method> {
        Vec::from_iter(units::is_known(currency).then_some(Method::Stripe))
    }

    fn pace(&self, call: Call) -> u32 {
        self.pace.of(call)
    }

    async fn open(&self, opening: &Opening<'_>) -> Result<Checkout, Failure> {
        self.create_session(opening).await
    }

    fn link(&self, _: Method, checkout: &Checkout) -> Link {
        Link::Url(checkout.link.clone())
    }

    async fn query(&self, _: &Trade, checkout: &Checkout, _: Time) -> Result<Standing, Failure> {
        self.read_session(checkout).await
    }

    async fn close(&self, _: &Trade, checkout: &Checkout, _: Time) -> Result<Standing, Failure> {
        self.expire_session(checkout).await
    }

    async fn refund(&self, trade: &Trade, refund: &RefundOrder) -> Result<RefundNews, Failure> {
        self.follow_refund(trade, refund).await
    }

    fn read_notice(&self, headers: &HeaderMap, body: &[u8]) -> Result<Notice, ProviderError> {
        self.verify(headers, body)?;
        self.read_event(body)
    }

    fn zone(&self) -> Zone {
        Zone::UTC
    }

    async fn statement(&self, day: Day) -> Result<Vec<Movement>, Failure> {
        self.movements(Zone::UTC.at_hour(day, 0), Zone::UTC.at_hour(day.plus(1), 0)).await
    }
}
