//! The API as one caller sees it.

use std::io::{Read, Write};
use std::net::{IpAddr, TcpStream};
use std::time::{Duration, Instant};

use jiff::Timestamp;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use reqwest::Method;
use reqwest::blocking::RequestBuilder;
use reqwest::header::HeaderMap;
use serde_json::{Value, json};

use super::{ADMIN_TOKEN, Form, PATIENCE, Reply, SECRET, text, time};

#[derive(Clone)]
pub struct Client {
    address: String,
    http: reqwest::blocking::Client,
    headers: HeaderMap,
    bearer: Option<String>,
    is_patient: bool,
}

#[derive(Debug, PartialEq)]
pub struct Counts {
    pub available: u64,
    pub held: u64,
    pub sold: u64,
}

fn http(source: Option<IpAddr>) -> reqwest::blocking::Client {
    let builder = reqwest::blocking::Client::builder().no_proxy().tls_certs_only([]);
    builder.local_address(source).timeout(PATIENCE).build().unwrap()
}

impl Client {
    pub(super) fn new(address: &str) -> Client {
        let (address, bearer) = (address.to_owned(), Some(SECRET.to_owned()));
        Client { address, http: http(None), headers: HeaderMap::new(), bearer, is_patient: true }
    }

    /// A caller at another loopback address.
    pub fn at(&self, source: &str) -> Client {
        Client { http: http(Some(source.parse().unwrap())), ..self.clone() }
    }

    pub fn with_secret(&self, secret: &str) -> Client {
        Client { bearer: Some(secret.to_owned()), ..self.clone() }
    }

    pub fn with_header(&self, name: &'static str, value: &str) -> Client {
        let mut client = self.clone();
        client.headers.insert(name, value.parse().unwrap());
        client
    }

    /// An institution or a clerk, who sends the key with forms too.
    pub fn with_key(&self, key: &str) -> Client {
        self.anonymous().with_header("authorization", &format!("Bearer {key}"))
    }

    /// A caller who takes a busy server's first answer.
    pub fn impatient(&self) -> Client {
        Client { is_patient: false, ..self.clone() }
    }

    pub fn anonymous(&self) -> Client {
        Client { bearer: None, ..self.clone() }
    }

    pub fn staff(&self) -> Client {
        self.with_secret(ADMIN_TOKEN)
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://{}{path}", self.address)
    }

    fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let request = self.http.request(method, self.url(path)).headers(self.headers.clone());
        match &self.bearer {
            Some(secret) => request.bearer_auth(utf8_percent_encode(secret, NON_ALPHANUMERIC)),
            None => request,
        }
    }

    /// On a loaded machine any server may shed a request, and a good client then sends it again.
    fn exchange(&self, request: RequestBuilder) -> reqwest::Result<Reply> {
        let deadline = Instant::now() + PATIENCE;
        loop {
            let reply = request.try_clone().unwrap().send().and_then(Reply::read)?;
            let is_shed = reply.status == 503 && reply.body.contains("The server is busy");
            if !(is_shed && self.is_patient && Instant::now() < deadline) {
                return Ok(reply);
            }
            std::thread::sleep(Duration::from_secs(reply.retry_seconds().into()));
        }
    }

    pub fn send(&self, method: Method, path: &str, body: impl Into<Vec<u8>>) -> Reply {
        self.exchange(self.request(method, path).body(body.into())).unwrap()
    }

    pub fn get(&self, path: &str) -> Reply {
        self.send(Method::GET, path, "")
    }

    /// For a server that may die.
    pub fn try_get(&self, path: &str) -> Option<Reply> {
        self.exchange(self.request(Method::GET, path)).ok()
    }

    pub fn try_post(&self, path: &str, body: &Value) -> Option<Reply> {
        self.exchange(self.request(Method::POST, path).json(body)).ok()
    }

    pub fn post(&self, path: &str, body: &Value) -> Reply {
        self.try_post(path, body).expect("the server answers")
    }

    pub fn connect(&self) -> TcpStream {
        let stream = TcpStream::connect(&self.address).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        stream
    }

    /// Sends the head of a request by hand, and leaves its body to the caller.
    pub fn begin(&self, method_and_path: &str, headers: &str) -> TcpStream {
        let mut stream = self.connect();
        let head = "HTTP/1.1\r\nHost: onsale\r\nConnection: close";
        write!(stream, "{method_and_path} {head}\r\n{headers}\r\n\r\n").unwrap();
        stream
    }

    pub fn begin_form(&self, headers: &str) -> TcpStream {
        self.begin("POST /v1/orders", headers)
    }

    /// Sends `rest`, and gives the answer as it came.
    pub fn finish(mut stream: TcpStream, rest: &str) -> String {
        stream.write_all(rest.as_bytes()).unwrap();
        let mut answer = String::new();
        stream.read_to_string(&mut answer).unwrap();
        answer
    }

    pub fn now(&self) -> Timestamp {
        time(&self.get("/v1/time")["now"])
    }

    #[track_caller]
    pub fn advance(&self, seconds: u32) {
        self.staff().post("/v1/test/clock", &json!({"advance_seconds": seconds})).is(200);
    }

    /// The form gets the server's time, unless it has one.
    pub fn order(&self, form: &Form) -> Reply {
        self.anonymous().post("/v1/orders", &form.dated(self.now()))
    }

    #[track_caller]
    pub fn hold(&self, form: &Form) -> Reply {
        self.order(form).is(201)
    }

    /// Orders and pays.
    #[track_caller]
    pub fn buy(&self, form: &Form) -> Reply {
        let order = self.hold(form);
        self.succeed(&self.confirm(&order));
        self.refresh(&order)
    }

    pub fn look_up(&self, id: &str) -> Reply {
        self.get(&format!("/v1/orders/{id}"))
    }

    #[track_caller]
    pub fn refresh(&self, order: &Reply) -> Reply {
        self.look_up(order.id()).is(200)
    }

    pub fn find(&self, name: &str, document: &Value) -> Reply {
        self.post("/v1/orders/find", &json!({"name": name, "document": document}))
    }

    pub fn try_confirm(&self, order: &Reply) -> Reply {
        self.post(&format!("/v1/orders/{}/confirm", order.id()), &json!({"method": "test"}))
    }

    /// Gives the payment's id.
    #[track_caller]
    pub fn confirm(&self, order: &Reply) -> String {
        text(&self.try_confirm(order).is(200)["payment"]).to_owned()
    }

    #[track_caller]
    pub fn succeed(&self, payment: &str) {
        let path = format!("/v1/test/payments/{payment}/succeed");
        self.anonymous().send(Method::POST, &path, "").is(200);
    }

    pub fn cancel(&self, order: &Reply) -> Reply {
        self.send(Method::POST, &format!("/v1/orders/{}/cancel", order.id()), "")
    }

    /// Of the offer's first class. `offer` may end in a query.
    #[track_caller]
    pub fn counts(&self, offer: &str) -> Counts {
        let offer = self.get(&format!("/v1/offers/{offer}")).is(200);
        let [available, held, sold] =
            ["available", "held", "sold"].map(|count| offer["classes"][0][count].as_u64().unwrap());
        Counts { available, held, sold }
    }

    #[track_caller]
    pub fn journeys(&self, from: &str, to: &str, date: &str) -> Vec<Value> {
        let found = self.get(&format!("/v1/journeys?from={from}&to={to}&date={date}")).is(200);
        found.list("journeys").to_vec()
    }

    pub fn is_outbox_empty(&self) -> bool {
        let metrics = self.staff().get("/metrics").is(200).body;
        let mut lanes = metrics.lines().filter(|line| line.starts_with("onsale_outbox_messages"));
        lanes.all(|lane| lane.ends_with(" 0"))
    }

    /// The first sample whose name and labels start with `name`.
    pub fn metric(&self, name: &str) -> u64 {
        let metrics = self.staff().get("/metrics").is(200).body;
        let line = metrics.lines().find(|line| line.starts_with(name)).expect(&metrics);
        line.rsplit(' ').next().unwrap().parse().unwrap()
    }
}
