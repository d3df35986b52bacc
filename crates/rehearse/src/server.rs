//! Calls to the server, over a bounded number of connections.

use std::net::Ipv4Addr;
use std::time::Duration;

use anyhow::{Context, Result};
use parking_lot::Mutex;
use reqwest::header::{HeaderValue, RETRY_AFTER};
use reqwest::{Client, Method, Url, redirect};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::sync::Semaphore;
use tokio::time::{Instant, sleep};

use crate::api::Time;

const BUYERS_PATIENCE: Duration = Duration::from_secs(10);
/// An audit, or a move of the clock that decides a draw, can take minutes.
const STAFFS_PATIENCE: Duration = Duration::from_secs(300);
/// A request sent just as the server closes an idle connection would count as its failure.
const LONGEST_IDLE: Duration = Duration::from_secs(5);
const STAFFS_TRIES: u32 = 3;
const STAFF_CONNECTIONS: u32 = 8;

/// Real buyers do not share connections, so one group must not wait here behind another.
#[derive(Clone, Copy, PartialEq)]
pub enum Group {
    People,
    Scripts,
    Payers,
    Staff,
}

pub struct Call {
    pub method: Method,
    pub path: String,
    pub body: Option<Value>,
    pub secret: Option<String>,
}

impl Call {
    pub fn get(path: impl Into<String>) -> Call {
        Call { method: Method::GET, path: path.into(), body: None, secret: None }
    }

    pub fn post(path: impl Into<String>, body: Value) -> Call {
        Call { method: Method::POST, body: Some(body), ..Call::get(path) }
    }

    pub fn with_secret(self, secret: String) -> Call {
        Call { secret: Some(secret), ..self }
    }
}

/// Any answer but the one hoped for, or none.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Refusal {
    /// 0 if there was no usable answer.
    pub status: u16,
    pub code: String,
    pub detail: String,
    pub limit: Option<String>,
    pub may_return_at: Option<Time>,
    pub next_wave_at: Option<Time>,
    #[serde(skip)]
    pub retry_after: Option<Duration>,
}

pub type Answer<T> = Result<T, Box<Refusal>>;

impl Refusal {
    pub fn own(code: &str, detail: impl ToString) -> Box<Refusal> {
        Box::new(Refusal { code: code.into(), detail: detail.to_string(), ..Refusal::default() })
    }

    /// Whether the same request might succeed in a moment.
    pub fn is_passing(&self) -> bool {
        matches!(self.status, 0 | 429 | 500..)
    }
}

impl std::fmt::Display for Refusal {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{} ({})", self.detail, self.code)
    }
}

impl std::error::Error for Refusal {}

/// Each client stands for one connection, since it is used for one request at a time.
struct Pool {
    turns: Semaphore,
    idle: Mutex<Vec<Client>>,
}

pub struct Server {
    root: Url,
    token: String,
    token_header: HeaderValue,
    pools: [Pool; 4],
}

impl Server {
    pub fn new(url: &str, token: &str, connections: u32) -> Result<Server> {
        let root = Url::parse(&format!("{}/", url.trim_end_matches('/'))).ok();
        let root = root.filter(|root| matches!(root.scheme(), "http" | "https"));
        let root =
            root.with_context(|| format!("--url {url} is not like http://127.0.0.1:8080"))?;
        let mut token_header = HeaderValue::from_str(token)
            .context("the administrator's token has a character that a header cannot carry")?;
        token_header.set_sensitive(true);
        let sizes = [connections / 2, connections / 4, connections / 4, STAFF_CONNECTIONS];
        let pool = |size| Pool { turns: Semaphore::new(size as usize), idle: Mutex::default() };
        Ok(Server { root, token: token.into(), token_header, pools: sizes.map(pool) })
    }

    /// A path with its query escaped.
    pub fn path(&self, path: &str, query: &[(&str, &str)]) -> String {
        let mut url = self.root.clone();
        url.query_pairs_mut().extend_pairs(query);
        format!("{path}?{}", url.query().unwrap_or_default())
    }

    /// A read is made again, so that a dropped connection is not taken for a lost order.
    pub async fn as_staff<T: DeserializeOwned>(&self, call: Call) -> Answer<T> {
        let call = call.with_secret(self.token.clone());
        let mut tries_left = if call.method == Method::GET { STAFFS_TRIES } else { 1 };
        loop {
            tries_left -= 1;
            match self.send(Group::Staff, None, &call).await.1 {
                Err(refusal) if refusal.is_passing() && tries_left > 0 => {
                    sleep(refusal.retry_after.unwrap_or_default()).await;
                }
                answer => return answer,
            }
        }
    }

    /// Also gives the instant at which a connection was free. `address` is only named in a header.
    pub async fn send<T: DeserializeOwned>(
        &self,
        group: Group,
        address: Option<Ipv4Addr>,
        call: &Call,
    ) -> (Instant, Answer<T>) {
        let pool = &self.pools[group as usize];
        let _turn = pool.turns.acquire().await;
        let sent = Instant::now();
        let idle = pool.idle.lock().pop();
        let client = match idle.map_or_else(|| self.client(), Ok) {
            Ok(client) => client,
            Err(error) => return (sent, Err(no_answer(error))),
        };
        // Boxed, so that the many buyers who are only waiting do not each have room for it.
        let answer = Box::pin(self.exchange(&client, group, address, call)).await;
        // The server does not read a connection that it has shed, and the next buyer is another.
        if !answer.as_ref().is_err_and(|refusal| refusal.status == 503) {
            pool.idle.lock().push(client);
        }
        (sent, answer)
    }

    fn client(&self) -> reqwest::Result<Client> {
        let client = Client::builder().redirect(redirect::Policy::none()).pool_max_idle_per_host(1);
        let client = client.pool_idle_timeout(LONGEST_IDLE);
        match self.root.scheme() {
            // The token must not pass a proxy in the clear.
            "http" => client.no_proxy().tls_certs_only([]).build(),
            _ => client.build(),
        }
    }

    async fn exchange<T: DeserializeOwned>(
        &self,
        client: &Client,
        group: Group,
        address: Option<Ipv4Addr>,
        call: &Call,
    ) -> Answer<T> {
        let patience = if group == Group::Staff { STAFFS_PATIENCE } else { BUYERS_PATIENCE };
        let url = format!("{}{}", self.root, call.path);
        let mut request = client.request(call.method.clone(), url).timeout(patience);
        if let Some(address) = address {
            request = request.header("x-forwarded-for", address.to_string());
            request = request.header("onsale-rehearsal", &self.token_header);
        }
        if let Some(secret) = &call.secret {
            request = request.bearer_auth(secret);
        }
        if let Some(body) = &call.body {
            request = request.json(body);
        }
        let response = request.send().await.map_err(no_answer)?;
        let status = response.status();
        let retry_after = response.headers().get(RETRY_AFTER);
        let retry_after = retry_after.and_then(|value| value.to_str().ok()?.parse().ok());
        let body = response.bytes().await.map_err(no_answer)?;
        if status.is_success() {
            return serde_json::from_slice(&body)
                .map_err(|error| Refusal::own("unreadable", error));
        }
        let mut refusal = serde_json::from_slice(&body)
            .unwrap_or_else(|_| Refusal::own(status.as_str(), "the answer is not onsale's"));
        refusal.status = status.as_u16();
        refusal.retry_after = retry_after.map(Duration::from_secs);
        Err(refusal)
    }
}

fn no_answer(error: reqwest::Error) -> Box<Refusal> {
    let code = if error.is_timeout() { "timed_out" } else { "no_answer" };
    Refusal::own(code, anyhow::Error::new(error.without_url()).root_cause())
}
