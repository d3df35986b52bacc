//! Calls to a running server.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use onsale_catalog::Sheet;
use reqwest::blocking::{Client, RequestBuilder, Response};
use reqwest::{Method, Url};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::cli::{ADMIN_TOKEN, Server};
use crate::progress::Bar;

/// The longest silence; a large upload or a backlog of folding can take minutes.
const PATIENCE: Duration = Duration::from_secs(900);

pub fn admin_token() -> Result<String> {
    let token = std::env::var(ADMIN_TOKEN).ok().filter(|token| !token.is_empty());
    token.with_context(|| format!("set {ADMIN_TOKEN} to the token that the server has"))
}

pub fn request(server: &Server, method: Method, path: &str) -> Result<RequestBuilder> {
    let token = admin_token()?;
    Ok(public_request(server, method, path)?.bearer_auth(token))
}

/// An id as one part of a path, whatever was typed.
pub fn path_part(id: &str) -> impl std::fmt::Display {
    percent_encoding::utf8_percent_encode(id, percent_encoding::NON_ALPHANUMERIC)
}

/// As yet without a token.
pub fn public_request(server: &Server, method: Method, path: &str) -> Result<RequestBuilder> {
    let url = Url::parse(&format!("{}{path}", server.url.trim_end_matches('/'))).ok();
    let url = url.filter(|url| matches!(url.scheme(), "http" | "https"));
    let url =
        url.with_context(|| format!("--url {} is not like http://127.0.0.1:8080", server.url))?;
    let mut client = Client::builder().timeout(PATIENCE).connect_timeout(Duration::from_secs(10));
    if url.scheme() == "http" {
        // The token must not pass a proxy in the clear. And reading the system's certificates
        // would take longer than most commands do.
        client = client.no_proxy().tls_certs_only([]);
    }
    // A redirect would drop the body or the token, and make a failure look like something else.
    let client = client.redirect(reqwest::redirect::Policy::none()).build()?;
    Ok(client.request(method, url))
}

pub fn send(server: &Server, request: RequestBuilder) -> Result<Response> {
    #[derive(Deserialize)]
    struct Problem {
        code: String,
        detail: String,
    }
    let response = request.send().map_err(reqwest::Error::without_url);
    let response = response.with_context(|| format!("no answer from {}", server.url))?;
    match response.status() {
        status if status.is_success() => Ok(response),
        status => match response.json() {
            Ok(Problem { code, detail }) if code != "unknown_route" => bail!(detail),
            _ => bail!("{} answered {status}; is it the root of an onsale server?", server.url),
        },
    }
}

/// Like [`send`], for a call that the server may take long to answer.
pub fn wait_for(stage: &'static str, server: &Server, request: RequestBuilder) -> Result<Response> {
    Bar::new().during(stage, || send(server, request))
}

pub fn get<T: DeserializeOwned>(server: &Server, path: &str) -> Result<T> {
    Ok(send(server, request(server, Method::GET, path)?)?.json()?)
}

pub fn post(server: &Server, path: &str, body: &Value) -> Result<Value> {
    Ok(send(server, request(server, Method::POST, path)?.json(body))?.json()?)
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub fn read_upload(file: &Path) -> Result<Vec<u8>> {
    let read = || {
        let most = Sheet::MAX_BYTES as u64;
        ensure!(std::fs::metadata(file)?.len() <= most, "it is over {} MiB; split it", most >> 20);
        Ok(std::fs::read(file)?)
    };
    read().with_context(|| file.display().to_string())
}
