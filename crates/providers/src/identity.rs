//! Asks whether a name belongs to a document, and whether the buyer is that person.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::json;
use tokio::sync::Semaphore;

use crate::ProviderError;
use crate::endpoint::{Endpoint, default_timeout_seconds, opaque_debug};

const MAX_AT_ONCE: usize = 1024;
const REPLY_SHAPE: &str = r#"{"result": "owner"}, {"result": "match"} or {"result": "mismatch"}"#;

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct IdentityConfig {
    pub url: String,
    pub token: Option<String>,
    #[serde(default = "default_timeout_seconds")]
    pub timeout_seconds: u64,
    /// The most calls that may be under way.
    #[serde(default = "default_at_once")]
    pub at_once: usize,
    #[serde(default)]
    pub use_in_test_mode: bool,
}
opaque_debug!(IdentityConfig);

fn default_at_once() -> usize {
    16
}

#[derive(Clone, Copy)]
pub struct Person<'a> {
    /// The same whenever this check is repeated, so that the service can charge once.
    pub key: &'a str,
    pub name: &'a str,
    pub document_type: &'a str,
    pub document_number: &'a str,
    /// Passed on as it is given.
    pub phone: Option<&'a str>,
    pub phone_verified: bool,
    /// Whatever the service gave the buyer to prove who they are.
    pub evidence: Option<&'a str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// The name fits the document, and the buyer has proved to be that person.
    Owner,
    /// The name fits the document.
    Match,
    Mismatch,
}

#[derive(Deserialize)]
struct Reply {
    result: String,
}

/// Clones share their connections and their limit on calls.
#[derive(Clone)]
pub struct IdentityService {
    hook: Option<Endpoint>,
    at_once: usize,
    turns: Arc<Semaphore>,
}

impl IdentityService {
    pub fn new(config: &IdentityConfig) -> Result<IdentityService, ProviderError> {
        let token = config.token.as_deref();
        let hook = Endpoint::new("identity", &config.url, token, config.timeout_seconds)?;
        if !(1..=MAX_AT_ONCE).contains(&config.at_once) {
            return Err(hook.error(format!("`at_once` must be 1 to {MAX_AT_ONCE}")));
        }
        Ok(IdentityService::with(Some(hook), config.at_once))
    }

    /// A number that starts with `FAKE` is a mismatch, the evidence `test-owner` makes an owner,
    /// and all else matches.
    pub fn fake() -> IdentityService {
        IdentityService::with(None, default_at_once())
    }

    fn with(hook: Option<Endpoint>, at_once: usize) -> IdentityService {
        IdentityService { hook, at_once, turns: Arc::new(Semaphore::new(at_once)) }
    }

    pub fn is_fake(&self) -> bool {
        self.hook.is_none()
    }

    pub fn at_once(&self) -> usize {
        self.at_once
    }

    /// A call beyond `at_once` waits for its turn, for as long as it would wait for an answer.
    pub async fn check(&self, person: &Person<'_>) -> Result<Verdict, ProviderError> {
        let Some(hook) = &self.hook else { return Ok(fake_verdict(person)) };
        let Ok(_turn) = tokio::time::timeout(hook.timeout, self.turns.acquire()).await else {
            return Err(hook.error("too many checks are waiting; raise `at_once` if you can"));
        };
        let request = hook.post(&json!({
            "key": person.key,
            "name": person.name,
            "document": {"type": person.document_type, "number": person.document_number},
            "phone": person.phone,
            "phone_verified": person.phone_verified,
            "evidence": person.evidence,
        }));
        match hook.ask::<Reply>(request, REPLY_SHAPE).await?.result.as_str() {
            "owner" => Ok(Verdict::Owner),
            "match" => Ok(Verdict::Match),
            "mismatch" => Ok(Verdict::Mismatch),
            _ => Err(hook.error(format!("the reply is not {REPLY_SHAPE}"))),
        }
    }
}

fn fake_verdict(person: &Person<'_>) -> Verdict {
    if person.document_number.starts_with("FAKE") {
        Verdict::Mismatch
    } else if person.evidence == Some("test-owner") {
        Verdict::Owner
    } else {
        Verdict::Match
    }
}
