//! What every request passes: the key, the version, the rate limits and the idempotency keys.

use std::collections::HashMap;
use std::time::Instant;

use serde_json::{Value, json};

use super::books::Books;
use super::routes::{Answer, invalid};
use crate::fakes::{Request, Response};

const VERSION: &str = "2026-12-16.endive";
const KEY_SECONDS: i64 = 24 * 3600;
const ENDPOINT_LIMIT: f64 = 25.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Fault {
    /// It is neither carried out nor answered.
    Silence,
    /// It is carried out, and the answer is lost.
    LostAnswer,
    /// A 503 from in front of the API, which no key remembers.
    Down,
    /// A 429, as when another program uses up the account's rate.
    Throttle,
    /// A 500, which its key replays.
    Crash { is_carried_out: bool },
    /// A 400 with this code, which its key replays.
    Refuse(&'static str),
}

pub(super) struct Front {
    pub books: Books,
    pub fault: Option<(String, Fault)>,
    pub requests: Vec<Request>,
    /// Those that met a 500 and were not carried out.
    pub broken: Vec<Request>,
    pub has_limits: bool,
    pub throttled: usize,
    authorization: String,
    /// What the account and each endpoint have used of one second's requests, and as of when.
    used: HashMap<String, (f64, Instant)>,
    /// Each idempotency key's first request, answer and time.
    keys: HashMap<String, (Request, Answer, i64)>,
}

pub(super) fn line_of(request: &Request) -> String {
    format!("{} {}", request.method(), request.path())
}

fn error(status: u16, kind: &str, code: Option<&str>) -> Answer {
    (status, json!({"error": {"type": kind, "code": code, "message": "It did not work."}}))
}

fn respond((status, body): &Answer) -> Response {
    let response = Response::json(*status, body);
    if *status == 500 { response.header("stripe-should-retry", false) } else { response }
}

impl Front {
    pub fn new(key: &str, books: Books) -> Front {
        let (fault, requests, throttled, used, keys) = Default::default();
        Front {
            books,
            fault,
            requests,
            broken: Vec::new(),
            throttled,
            has_limits: true,
            authorization: format!("Bearer {key}"),
            used,
            keys,
        }
    }

    pub fn answer(&mut self, request: Request) -> Response {
        self.requests.push(request.clone());
        let fault = self.fault.as_ref().filter(|(words, _)| line_of(&request).contains(words));
        let fault = fault.map(|(_, fault)| *fault);
        match fault {
            Some(Fault::Silence) => return Response::silence(),
            Some(Fault::Down) => return Response::new(503, "<h1>Service Unavailable</h1>"),
            _ => {}
        }
        let given = request.header("authorization");
        if given != Some(&self.authorization) {
            let message = format!("Invalid API Key provided: {given:?}");
            return respond(&(
                401,
                json!({"error": {"type": "invalid_request_error", "message": message}}),
            ));
        }
        if request.header("stripe-version") != Some(VERSION) {
            return respond(&invalid("version_unknown", Value::Null));
        }
        if fault == Some(Fault::Throttle) || self.has_limits && !self.is_within_rate(&request) {
            return respond(&error(429, "invalid_request_error", Some("rate_limit")));
        }
        let response = self.carry_out_once(request, fault);
        if fault == Some(Fault::LostAnswer) { Response::silence() } else { response }
    }

    fn is_within_rate(&mut self, request: &Request) -> bool {
        let line = line_of(request);
        let endpoint = line.split('/').filter(|part| !part.starts_with("cs_")).collect();
        let account = (String::new(), if self.books.is_live { 100.0 } else { 25.0 });
        let is_within = [(endpoint, ENDPOINT_LIMIT), account].into_iter().all(|(name, limit)| {
            let (used, at) = self.used.entry(name).or_insert((0.0, Instant::now()));
            (*used, *at) = ((*used - at.elapsed().as_secs_f64() * limit).max(0.0), Instant::now());
            let has_room = *used + 1.0 <= limit;
            *used += f64::from(has_room);
            has_room
        });
        self.throttled += usize::from(!is_within);
        is_within
    }

    fn carry_out_once(&mut self, request: Request, fault: Option<Fault>) -> Response {
        let now = self.books.clock.now();
        self.keys.retain(|_, (_, _, at)| now < *at + KEY_SECONDS);
        let key = request.header("idempotency-key").filter(|_| request.method() == "POST");
        if let Some((first, answer, _)) = key.and_then(|key| self.keys.get(key)) {
            return match (first.path(), first.form()) == (request.path(), request.form()) {
                true => respond(answer).header("idempotent-replayed", true),
                false => respond(&error(400, "idempotency_error", None)),
            };
        }
        let answer = match fault {
            Some(Fault::Refuse(code)) => invalid(code, Value::Null),
            Some(Fault::Crash { is_carried_out }) => {
                if is_carried_out {
                    self.books.route(&request);
                } else {
                    self.broken.push(request.clone());
                }
                error(500, "api_error", None)
            }
            _ => self.books.route(&request),
        };
        let response = respond(&answer);
        // A request whose parameters are wrong is not remembered.
        if let Some(key) = key.filter(|_| answer.1["error"]["param"].is_null()) {
            self.keys.insert(key.to_owned(), (request.clone(), answer, now));
        }
        response
    }
}
