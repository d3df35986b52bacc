//! Requests to Stripe, and what its errors mean for trying again.

use std::time::Duration;

use reqwest::header::CONTENT_TYPE;
use reqwest::{Method, RequestBuilder};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::Stripe;
use crate::endpoint::Reply;
use crate::{Failure, ProviderError, Retry};

/// Without it, the account's own version would decide which parameters exist.
const VERSION: &str = "2026-12-16.endive";
/// Ample for a page of 100 charges.
const MOST_REPLY_BYTES: usize = 4 << 20;
const MOST_PAGES: usize = 100_000;
/// A long list goes on from where it was throttled, this many times in a row.
const PAGE_RETRIES: u32 = 5;

/// A call that did not succeed.
pub(super) struct Rejection {
    pub failure: Failure,
    pub kind: Kind,
}

#[derive(PartialEq)]
pub(super) enum Kind {
    /// Stripe has understood it, and has done nothing.
    Refused,
    /// Stripe broke down over an earlier call with this key, and says so again for 24 hours.
    Stuck,
    Unanswered,
    Other,
}

impl From<Rejection> for Failure {
    fn from(rejection: Rejection) -> Failure {
        rejection.failure
    }
}

#[derive(Deserialize)]
struct Page {
    data: Vec<Value>,
    has_more: bool,
}

pub(super) fn encode(fields: &[(&str, &str)]) -> String {
    serde_urlencoded::to_string(fields).expect("pairs of text can be written")
}

impl Stripe {
    pub(super) async fn get<T: DeserializeOwned>(&self, path: &str) -> Result<T, Rejection> {
        self.call(self.endpoint.request(Method::GET, path)).await
    }

    pub(super) async fn post<T: DeserializeOwned>(
        &self,
        path: &str,
        key: Option<String>,
        form: String,
    ) -> Result<T, Rejection> {
        let mut request = self.endpoint.request(Method::POST, path).body(form);
        if let Some(key) = key {
            request = request.header("idempotency-key", key);
        }
        self.call(request.header(CONTENT_TYPE, "application/x-www-form-urlencoded")).await
    }

    /// Every page of a list.
    pub(super) async fn list<T: DeserializeOwned>(
        &self,
        path: &str,
        filter: &[(&str, &str)],
    ) -> Result<Vec<T>, Failure> {
        let (mut all, mut after, mut retries) = (Vec::new(), None::<String>, 0);
        for _ in 0..MOST_PAGES {
            let mut query = [filter, &[("limit", "100")]].concat();
            query.extend(after.as_deref().map(|after| ("starting_after", after)));
            match self
                .get::<Page>(&format!("{path}?{}", encode(&query)))
                .await
                .map_err(Failure::from)
            {
                Err(Failure { retry: Retry::After(pause), .. })
                    if after.is_some() && retries < PAGE_RETRIES =>
                {
                    retries += 1;
                    tokio::time::sleep(pause).await;
                }
                Err(failure) => return Err(failure),
                Ok(Page { data, has_more }) => {
                    (after, retries) =
                        (data.last().and_then(|last| last["id"].as_str()).map(str::to_owned), 0);
                    all.extend(
                        serde_json::from_value::<Vec<T>>(data.into())
                            .map_err(|_| self.unreadable())?,
                    );
                    match (has_more, &after) {
                        (false, _) => return Ok(all),
                        (true, None) => break,
                        (true, Some(_)) => {}
                    }
                }
            }
        }
        Err(self.unreadable().into())
    }

    pub(super) fn unreadable(&self) -> ProviderError {
        self.endpoint.error(format!("a message is not as Stripe's API {VERSION} has it; check `url`, and the webhook's version"))
    }

    async fn call<T: DeserializeOwned>(&self, request: RequestBuilder) -> Result<T, Rejection> {
        let rejection =
            |kind| move |error: ProviderError| Rejection { failure: error.into(), kind };
        let reply =
            self.endpoint.exchange(request.header("stripe-version", VERSION), MOST_REPLY_BYTES);
        match reply.await.map_err(rejection(Kind::Unanswered))? {
            Reply { status: 200, body, .. } => {
                serde_json::from_slice(&body).map_err(|_| rejection(Kind::Other)(self.unreadable()))
            }
            reply => Err(self.rejection(&reply)),
        }
    }

    fn rejection(&self, Reply { status, headers, body }: &Reply) -> Rejection {
        let error = serde_json::from_slice::<Value>(body).unwrap_or_default()["error"].take();
        // Its message can quote the key, or what was sent.
        let is_name = |text: &&str| {
            text.len() <= 80
                && text
                    .bytes()
                    .all(|b| b.is_ascii_lowercase() || b.is_ascii_digit() || b"_[]".contains(&b))
        };
        let names: Vec<_> = ["type", "code", "param"]
            .iter()
            .filter_map(|field| error[field].as_str().filter(is_name))
            .collect();
        let header = |name| headers.get(name).and_then(|value| value.to_str().ok());
        let retry = match (status, header("stripe-should-retry")) {
            _ if *status == 429 || names.contains(&"rate_limit") => {
                let seconds = header("retry-after").and_then(|seconds| seconds.parse().ok());
                Retry::After(Duration::from_secs(seconds.unwrap_or(1).clamp(1, 60)))
            }
            (_, Some("false")) => Retry::Never,
            (_, Some("true")) | (409 | 500.., _) => Retry::Soon,
            _ => Retry::Never,
        };
        let kind = match (status, names.first()) {
            (400 | 402, Some(&("invalid_request_error" | "card_error")))
                if retry == Retry::Never =>
            {
                Kind::Refused
            }
            (500.., _) if header("idempotent-replayed") == Some("true") => Kind::Stuck,
            _ => Kind::Other,
        };
        let remedy = match status {
            401 | 403 => "check `secret_key` and its permissions",
            429 => "if that goes on, another program is using up the account's rate",
            _ => "see the logs in its Dashboard",
        };
        let names: String = names.iter().flat_map(|name| [" ", name]).collect();
        let error = self.endpoint.error(format!("Stripe answered {status}{names}; {remedy}"));
        Rejection { failure: Failure { error, retry }, kind }
    }
}
