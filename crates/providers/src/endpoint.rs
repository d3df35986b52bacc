//! One configured URL, and the limits that every call to it keeps.

use std::error::Error;
use std::net::IpAddr;
use std::time::Duration;

use reqwest::header::{AUTHORIZATION, HeaderMap, HeaderValue};
use reqwest::{Client, Method, RequestBuilder, Response, Url, redirect};
use serde::de::DeserializeOwned;

use crate::ProviderError;

const MAX_REPLY_BYTES: usize = 16 * 1024;
const MAX_TIMEOUT_SECONDS: u64 = 60;

pub(crate) fn default_timeout_seconds() -> u64 {
    5
}

#[derive(Clone)]
pub(crate) struct Endpoint {
    table: &'static str,
    client: Client,
    pub url: Url,
    pub timeout: Duration,
}

/// An answer of any status, read whole.
pub(crate) struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
}

impl Endpoint {
    pub fn new(
        table: &'static str,
        url: &str,
        token: Option<&str>,
        timeout_seconds: u64,
    ) -> Result<Endpoint, ProviderError> {
        let error = |problem: String| ProviderError::new(table, problem);
        let url = Url::parse(url).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let url = url.ok_or_else(|| {
            error("`url` must be a whole address that starts with https:// or http://".into())
        })?;
        if !(1..=MAX_TIMEOUT_SECONDS).contains(&timeout_seconds) {
            return Err(error(format!("`timeout_seconds` must be 1 to {MAX_TIMEOUT_SECONDS}")));
        }
        let mut headers = HeaderMap::new();
        if let Some(token) = token {
            let header = bearer(token).ok_or_else(|| {
                error("`token` must be printable ASCII without spaces, or be left out".into())
            })?;
            headers.insert(AUTHORIZATION, header);
        }
        let timeout = Duration::from_secs(timeout_seconds);
        let mut client = Client::builder()
            .user_agent(concat!("onsale/", env!("CARGO_PKG_VERSION")))
            .default_headers(headers)
            .redirect(redirect::Policy::none())
            .timeout(timeout);
        if url.scheme() == "http" {
            // A proxy could read everything, and no certificate will be needed.
            client = client.no_proxy().tls_certs_only([]);
        }
        let client = client.build().map_err(|failure| {
            error(format!(
                "cannot set up HTTPS ({}); install the system's CA certificates",
                root_cause(failure)
            ))
        })?;
        Ok(Endpoint { table, client, url, timeout })
    }

    pub fn error(&self, problem: impl Into<String>) -> ProviderError {
        ProviderError::new(self.table, problem)
    }

    pub fn get(&self, url: Url) -> RequestBuilder {
        self.client.get(url)
    }

    pub fn post(&self, body: &serde_json::Value) -> RequestBuilder {
        self.client.post(self.url.clone()).json(body)
    }

    /// `path` starts with a slash and follows `url`. It may have a query.
    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.client.request(method, format!("{}{path}", self.url.as_str().trim_end_matches('/')))
    }

    pub fn request_at(&self, method: Method, url: Url) -> RequestBuilder {
        self.client.request(method, url)
    }

    /// Only a stand-in can be there.
    pub fn is_loopback(&self) -> bool {
        let host = self.url.host_str().unwrap_or_default().trim_matches(['[', ']']);
        host == "localhost" || host.parse::<IpAddr>().is_ok_and(|address| address.is_loopback())
    }

    /// For a service whose refusals have to be read too.
    pub async fn exchange(
        &self,
        request: RequestBuilder,
        most_bytes: usize,
    ) -> Result<Reply, ProviderError> {
        let response = self.call(request).await?;
        let (status, headers) = (response.status().as_u16(), response.headers().clone());
        Ok(Reply { status, headers, body: self.read(response, most_bytes, "check `url`").await? })
    }

    /// Gives an answer of any status, without reading its body.
    pub async fn call(&self, request: RequestBuilder) -> Result<Response, ProviderError> {
        request.send().await.map_err(|failure| self.failed(failure))
    }

    /// Succeeds on any 2xx, without reading the body.
    pub async fn send(&self, request: RequestBuilder) -> Result<Response, ProviderError> {
        let response = self.call(request).await?;
        let status = response.status().as_u16();
        let remedy = match status {
            200..=299 => return Ok(response),
            300..=399 => "redirects are not followed, so set `url` to the final address",
            401 | 403 => "check `token`",
            _ => "check `url` and the service's own log",
        };
        Err(self.error(format!("the service answered {status}; {remedy}")))
    }

    /// `shape` describes a `T` to the operator. The parser's message would quote the reply.
    pub async fn ask<T: DeserializeOwned>(
        &self,
        request: RequestBuilder,
        shape: &str,
    ) -> Result<T, ProviderError> {
        let response = self.send(request).await?;
        let body = self.read(response, MAX_REPLY_BYTES, &format!("send {shape}")).await?;
        // By way of a map, because serde would also read a struct from an array.
        serde_json::from_slice(&body)
            .and_then(|fields| serde_json::from_value(serde_json::Value::Object(fields)))
            .map_err(|_| self.error(format!("the reply is not {shape}")))
    }

    async fn read(
        &self,
        mut response: Response,
        most_bytes: usize,
        remedy: &str,
    ) -> Result<Vec<u8>, ProviderError> {
        let mut body = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(|failure| self.failed(failure))? {
            if body.len() + chunk.len() > most_bytes {
                return Err(self.error(format!("the reply is over {most_bytes} bytes; {remedy}")));
            }
            body.extend_from_slice(&chunk);
        }
        Ok(body)
    }

    fn failed(&self, failure: reqwest::Error) -> ProviderError {
        self.error(if failure.is_timeout() {
            format!("the service did not answer within {} s", self.timeout.as_secs())
        } else {
            format!("the call failed ({}); check `url` and the service", root_cause(failure))
        })
    }
}

fn bearer(token: &str) -> Option<HeaderValue> {
    if token.is_empty() || !token.bytes().all(|byte| byte.is_ascii_graphic()) {
        return None;
    }
    let mut header = HeaderValue::from_str(&format!("Bearer {token}")).ok()?;
    header.set_sensitive(true);
    Some(header)
}

fn root_cause(failure: reqwest::Error) -> String {
    let failure = failure.without_url();
    let mut cause: &dyn Error = &failure;
    while let Some(deeper) = cause.source() {
        cause = deeper;
    }
    cause.to_string()
}

/// `Debug` for configurations, which shows nothing: a URL can be as secret as a token.
macro_rules! opaque_debug {
    ($config:ident) => {
        impl std::fmt::Debug for $config {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                formatter.debug_struct(stringify!($config)).finish_non_exhaustive()
            }
        }
    };
}
pub(crate) use opaque_debug;
