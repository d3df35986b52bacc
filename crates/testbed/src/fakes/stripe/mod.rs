//! Stripe's API for Checkout and refunds, with its buyers and its webhooks.

mod books;
mod front;
mod routes;

use std::sync::{Arc, Mutex, MutexGuard};

use aws_lc_rs::hmac;
use serde_json::{Value, json};

use self::books::Books;
pub use self::front::Fault;
use self::front::Front;
use super::{Clock, Request, post, serve};

pub struct Stripe {
    pub url: String,
    pub clock: Clock,
    pub key: String,
    pub webhook_secret: String,
    front: Arc<Mutex<Front>>,
}

impl Stripe {
    /// An account with a live one's keys and limits.
    pub fn live(name: &str) -> Stripe {
        Stripe::start(name, true)
    }

    pub fn sandbox(name: &str) -> Stripe {
        Stripe::start(name, false)
    }

    fn start(name: &str, is_live: bool) -> Stripe {
        let key = format!("sk_{}_{name}", if is_live { "live" } else { "test" });
        let clock = Clock::default();
        let front = Arc::new(Mutex::new(Front::new(&key, Books::new(clock.clone(), is_live))));
        let shared = front.clone();
        let url = serve(move |request| shared.lock().unwrap().answer(request));
        Stripe { url, clock, key, webhook_secret: format!("whsec_{name}"), front }
    }

    fn front(&self) -> MutexGuard<'_, Front> {
        self.front.lock().unwrap()
    }

    /// The lines of a `[payments.stripe]` table.
    pub fn config(&self) -> String {
        let Stripe { url, key, webhook_secret, .. } = self;
        format!("url = '{url}'\nsecret_key = '{key}'\nwebhook_secret = '{webhook_secret}'\n")
    }

    /// Requests like `POST /v1/refunds` meet `fault` from now on. Any part of that line selects them.
    pub fn fail(&self, requests: &str, fault: Fault) {
        self.front().fault = Some((requests.to_owned(), fault));
    }

    pub fn recover(&self) {
        self.front().fault = None;
    }

    /// Carries out the requests that it broke down over, as Stripe can after an incident. Their
    /// keys go on replaying the 500.
    pub fn roll_forward(&self) {
        let mut front = self.front();
        for request in std::mem::take(&mut front.broken) {
            front.books.route(&request);
        }
    }

    /// Those whose method and path contain `words`.
    pub fn requests(&self, words: &str) -> Vec<Request> {
        let is_meant = |request: &&Request| front::line_of(request).contains(words);
        self.front().requests.iter().filter(is_meant).cloned().collect()
    }

    pub fn lift_limits(&self) {
        self.front().has_limits = false;
    }

    /// How many requests were over the account's limits.
    pub fn throttled(&self) -> usize {
        self.front().throttled
    }

    pub fn sessions(&self) -> Vec<Value> {
        self.front().books.sessions().clone()
    }

    pub fn session(&self, link: &str) -> Value {
        self.front().books.session_at(link).clone()
    }

    pub fn refunds(&self) -> Vec<Value> {
        self.front().books.refunds.clone()
    }

    /// A buyer pays by card, unless the session has ended. Gives the event, which is not sent yet.
    pub fn pay(&self, link: &str) -> Option<Value> {
        self.front().books.complete(link, true)
    }

    /// A buyer chooses a method whose money comes later, or never.
    pub fn promise(&self, link: &str) -> Option<Value> {
        self.front().books.complete(link, false)
    }

    /// Changes what a session charges, in Stripe's units.
    pub fn reprice(&self, link: &str, amount: i64, currency: &str) {
        let mut front = self.front();
        let session = front.books.session_at(link);
        (session["amount_total"], session["currency"]) = (amount.into(), currency.into());
    }

    /// Changes its charges and its refunds, as its dashboard or another program can.
    pub fn change_records(&self, change: impl FnOnce(&mut Vec<Value>, &mut Vec<Value>)) {
        let books = &mut self.front().books;
        change(&mut books.charges, &mut books.refunds);
    }

    /// Ends an unpaid session as its owner can, and gives the event.
    pub fn expire(&self, link: &str) -> Value {
        let books = &mut self.front().books;
        let session = books.session_at(link);
        assert_ne!(session["status"], "complete");
        books::end(session, "expired");
        let session = session.clone();
        books.event("checkout.session.expired", session)
    }

    /// The status that new refunds have. It is `succeeded` at first.
    pub fn start_refunds_as(&self, status: &'static str) {
        self.front().books.first_refund_status = status;
    }

    /// Refunds the latest charge as its owner can, and gives the event.
    pub fn refund_by_hand(&self) -> Value {
        let books = &mut self.front().books;
        let intent = books.charges.last().expect("there is a charge")["payment_intent"].as_str();
        let head =
            "POST /v1/refunds HTTP/1.1\r\ncontent-type: application/x-www-form-urlencoded".into();
        let (status, refund) =
            books.route(&Request { head, body: format!("payment_intent={}", intent.unwrap()) });
        assert_eq!(status, 200, "{refund}");
        books.event("refund.updated", refund)
    }

    /// Moves the latest refund on, and gives the event.
    pub fn settle_refund(&self, status: &str) -> Value {
        let books = &mut self.front().books;
        let refund = books.refunds.last_mut().expect("there is a refund");
        books::set_refund_status(refund, status);
        let refund = refund.clone();
        books.event(if status == "failed" { "refund.failed" } else { "refund.updated" }, refund)
    }

    /// The same news under another event id.
    pub fn repeat(&self, event: &Value) -> Value {
        let mut again = event.clone();
        again["id"] = json!(self.front().books.new_id("evt"));
        again
    }

    /// A `Stripe-Signature`.
    pub fn sign(&self, body: &str, at: i64) -> String {
        let key = hmac::Key::new(hmac::HMAC_SHA256, self.webhook_secret.as_bytes());
        format!("t={at},v1={}", hex::encode(hmac::sign(&key, format!("{at}.{body}").as_bytes())))
    }

    /// Posts an event to a webhook endpoint. Gives the status, if there is an answer.
    pub fn deliver(&self, event: &Value, url: &str) -> Option<u16> {
        let body = format!("{event:#}");
        let signature = self.sign(&body, Clock::machine());
        let headers = [("content-type", "application/json"), ("stripe-signature", &signature)];
        post(url, &headers, &body).ok().map(|(status, _)| status)
    }
}
