//! Posts events to the seller's own systems, as Standard Webhooks has it.

use std::ops::RangeInclusive;
use std::time::Duration;

use aws_lc_rs::hmac;
use base64::prelude::{BASE64_STANDARD, Engine};
use jiff::Timestamp;
use onsale_engine::records::EventKind;
use reqwest::Method;
use reqwest::header::{CONTENT_TYPE, RETRY_AFTER};
use serde::{Deserialize, Serialize};

use crate::endpoint::{Endpoint, opaque_debug};
use crate::{ProviderError, Setback, Undelivered};

const TABLE: &str = "webhooks";
const SECRET_BYTES: RangeInclusive<usize> = 24..=64;
const MOST_AT_ONCE: usize = 64;
const LONGEST_WAIT: Duration = Duration::from_secs(24 * 3600);

/// The caller enforces `use_in_test_mode`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct WebhookConfig {
    /// Its place in the events is kept under it.
    pub name: String,
    pub url: String,
    pub secret: String,
    /// They sign too, while the receiver changes over.
    #[serde(default)]
    pub old_secrets: Vec<String>,
    pub seller: Option<String>,
    pub types: Option<Vec<String>>,
    #[serde(default = "default_timeout_seconds")]
    pub timeout_seconds: u64,
    #[serde(default = "default_at_once")]
    pub at_once: usize,
    #[serde(default)]
    pub use_in_test_mode: bool,
}
opaque_debug!(WebhookConfig);

fn default_timeout_seconds() -> u64 {
    15
}

fn default_at_once() -> usize {
    8
}

/// An event as webhooks and the feed show it.
#[derive(Serialize)]
pub struct EventBody {
    pub id: String,
    pub r#type: &'static str,
    pub timestamp: String,
    pub data: EventData,
}

#[derive(Serialize)]
pub struct EventData {
    pub seller: String,
    pub number: u64,
    pub order: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub amount: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub currency: Option<String>,
    pub test: bool,
}

pub struct Webhook {
    pub name: String,
    /// None for all of them.
    pub seller: Option<String>,
    pub at_once: usize,
    kinds: Vec<EventKind>,
    keys: Vec<hmac::Key>,
    hook: Endpoint,
}

impl Webhook {
    /// In the order of `configs`.
    pub fn all(configs: &[WebhookConfig]) -> Result<Vec<Webhook>, ProviderError> {
        let is_repeat = |at: usize| configs[..at].iter().any(|one| one.name == configs[at].name);
        if (0..configs.len()).any(is_repeat) {
            return Err(ProviderError::new(TABLE, "give each webhook a `name` of its own"));
        }
        configs.iter().map(Webhook::new).collect()
    }

    fn new(config: &WebhookConfig) -> Result<Webhook, ProviderError> {
        let WebhookConfig { name, seller, at_once, .. } = config;
        let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-_".contains(&byte);
        if !(1..=40).contains(&name.len()) || !name.bytes().all(is_plain) {
            return Err(ProviderError::new(TABLE, "`name` has 1 to 40 letters, digits, - or _"));
        }
        let hook = Endpoint::new(TABLE, &config.url, None, config.timeout_seconds)?;
        let error = |problem: &str| hook.error(format!("{name}: {problem}"));
        if !(1..=MOST_AT_ONCE).contains(at_once) {
            return Err(error(&format!("`at_once` must be 1 to {MOST_AT_ONCE}")));
        }
        let secrets = [&config.secret].into_iter().chain(&config.old_secrets);
        let keys =
            secrets.map(|secret| key_of(secret)).collect::<Option<_>>().ok_or_else(|| {
                error(
                    "a secret is whsec_ and then 24 to 64 random bytes in base64; \
                 make one with `echo whsec_$(openssl rand -base64 32)`",
                )
            })?;
        let kinds = config.types.as_deref().map_or(Some(EventKind::ALL.into()), kinds_named);
        let kinds = kinds.ok_or_else(|| {
            let all = EventKind::ALL.map(EventKind::name).join(", ");
            error(&format!("leave `types` out, or list some of {all}"))
        })?;
        let (name, seller) = (name.clone(), seller.clone());
        Ok(Webhook { name, seller, at_once: *at_once, kinds, keys, hook })
    }

    pub fn serves(&self, seller: &str) -> bool {
        self.seller.as_ref().is_none_or(|own| own == seller)
    }

    pub fn wants(&self, kind: EventKind) -> bool {
        self.kinds.contains(&kind)
    }

    pub async fn send(&self, event: &EventBody) -> Result<(), Undelivered> {
        // The machine's time and not a test clock's, since the receiver compares it with its own.
        let (id, now) = (&event.id, Timestamp::now().as_second());
        let body = serde_json::to_string(event).expect("an event can be written as JSON");
        let signed = format!("{id}.{now}.{body}");
        let sign = |key| format!("v1,{}", BASE64_STANDARD.encode(hmac::sign(key, signed.as_ref())));
        let signatures: Vec<_> = self.keys.iter().map(sign).collect();
        let request = (self.hook.request_at(Method::POST, self.hook.url.clone()).body(body))
            .header(CONTENT_TYPE, "application/json")
            .header("webhook-id", id)
            .header("webhook-timestamp", now)
            .header("webhook-signature", signatures.join(" "));

        let response = self.hook.call(request).await?;
        let wait = response.headers().get(RETRY_AFTER);
        let wait = wait.and_then(|value| retry_after(value.to_str().ok()?, Timestamp::now()));
        let status = response.status().as_u16();
        let (setback, remedy) = match (status, wait) {
            (200..=299, _) => return Ok(()),
            (410, _) => (Setback::Gone, "it gets nothing more until `onsale webhook replay`"),
            (300..=399, _) => (Setback::Failed, "redirects are not followed, so correct `url`"),
            (429 | 502 | 504, _) | (_, Some(_)) => {
                (Setback::Busy(wait.unwrap_or_default()), "it is given a pause")
            }
            (400 | 409 | 413 | 422 | 500, _) => {
                (Setback::Refused, "check `secret` and the receiver's own log")
            }
            _ => (Setback::Failed, "check `secret` and the receiver's own log"),
        };
        Err(self.hook.error(format!("the receiver answered {status}; {remedy}")).is(setback))
    }
}

fn key_of(secret: &str) -> Option<hmac::Key> {
    let bytes = BASE64_STANDARD.decode(secret.strip_prefix("whsec_")?).ok()?;
    SECRET_BYTES.contains(&bytes.len()).then(|| hmac::Key::new(hmac::HMAC_SHA256, &bytes))
}

fn kinds_named(names: &[String]) -> Option<Vec<EventKind>> {
    let named = |name: &String| EventKind::ALL.into_iter().find(|kind| kind.name() == name);
    names.iter().map(named).collect::<Option<Vec<_>>>().filter(|kinds| !kinds.is_empty())
}

/// It is a number of seconds, or a date.
fn retry_after(value: &str, now: Timestamp) -> Option<Duration> {
    let until = || jiff::fmt::rfc2822::parse(value).ok().map(|date| date.timestamp().as_second());
    let seconds = value.parse().ok().or_else(|| (until()? - now.as_second()).try_into().ok())?;
    Some(Duration::from_secs(seconds).min(LONGEST_WAIT))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_receiver_can_ask_for_a_pause_of_up_to_a_day() {
        let now = "2030-03-01T06:00:00Z".parse().unwrap();
        for (value, seconds) in [
            ("120", Some(120)),
            ("Fri, 01 Mar 2030 06:10:00 GMT", Some(600)),
            ("Fri, 01 Mar 2030 05:00:00 GMT", None),
            ("99999999999", Some(86_400)),
            ("soon", None),
        ] {
            assert_eq!(retry_after(value, now), seconds.map(Duration::from_secs), "{value}");
        }
    }
}
