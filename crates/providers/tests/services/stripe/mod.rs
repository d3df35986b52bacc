//! Stripe, against its fake and against Stripe's own Python package.

mod checkouts;
mod notices;
mod peer;
mod refunds;
mod setup;

use onsale_engine::records::{Checkout, Method};
use onsale_engine::values::{Amount, Currency, Day, Time, TradeId, Zone};
use onsale_engine::{RefundNews, Taken};
use onsale_providers::*;
use onsale_testbed::fakes::Clock;
use onsale_testbed::fakes::stripe::{self as fake, Fault};
use serde_json::{Value, json};

const PAYMENT: &str = "KDR000000042_1_9F3A1C";

struct Account {
    fake: fake::Stripe,
    gateway: Stripe,
}

fn id(text: &str) -> TradeId {
    TradeId::parse(text).unwrap()
}

fn currency(code: &str) -> Currency {
    Currency::from_code(code).unwrap()
}

fn gateway(config: &str) -> Result<Stripe, ProviderError> {
    Stripe::new(&toml::from_str(config).unwrap())
}

fn unpaid() -> Trade {
    Trade {
        id: id(PAYMENT),
        method: Method::Stripe,
        amount: Amount(10_000),
        currency: currency("EUR"),
        reference: None,
    }
}

/// A first try at a payment's first refund.
fn refund_of(amount: i64, round: u8) -> RefundOrder {
    let id = id(&format!("{PAYMENT}_R1_{round}"));
    RefundOrder {
        id,
        amount: Amount(amount),
        is_accepted: false,
        is_retry: false,
        notice_url: String::new(),
    }
}

fn retry_of(amount: i64, round: u8) -> RefundOrder {
    RefundOrder { is_retry: true, ..refund_of(amount, round) }
}

impl Account {
    fn new() -> Account {
        Account::with("")
    }

    /// For a test that waits for an answer in vain.
    fn impatient() -> Account {
        Account::with("timeout_seconds = 2")
    }

    fn with(more: &str) -> Account {
        let fake = fake::Stripe::live("theatre");
        // At noon, so that no test runs into another day.
        fake.clock.set(1_900_000_000 / 86_400 * 86_400 + 12 * 3600);
        Account { gateway: gateway(&(fake.config() + more)).unwrap(), fake }
    }

    fn now(&self) -> Time {
        Time(self.fake.clock.now())
    }

    fn today(&self) -> Day {
        Zone::UTC.day(self.now())
    }

    /// For 100.00 EUR, on a hold of ten minutes.
    fn opening(&self) -> Opening<'static> {
        let (Trade { id, method, amount, currency, .. }, now) = (unpaid(), self.now());
        Opening {
            id,
            method,
            amount,
            currency,
            now,
            subject: "KDR000000042 春节 & mode=setup",
            until: now.plus(600),
            payer: Payer::default(),
            notice_url: "https://tickets.example/v1/notices/stripe",
            return_url: "https://tickets.example/pay/KDR000000042_1/token/done",
        }
    }

    async fn open(&self) -> Checkout {
        self.gateway.open(&self.opening()).await.unwrap()
    }

    async fn query(&self, checkout: &Checkout) -> Standing {
        self.gateway.query(&unpaid(), checkout, self.now()).await.unwrap()
    }

    async fn close(&self, checkout: &Checkout) -> Result<Standing, Failure> {
        self.gateway.close(&unpaid(), checkout, self.now()).await
    }

    async fn pay(&self, checkout: &Checkout) -> Trade {
        self.fake.pay(&checkout.link).unwrap();
        let Standing::Paid(Taken { amount, currency, reference }) = self.query(checkout).await
        else {
            panic!("it is not paid")
        };
        Trade { amount: amount.unwrap(), currency: currency.unwrap(), reference, ..unpaid() }
    }

    async fn paid(&self) -> Trade {
        self.pay(&self.open().await).await
    }

    fn read(&self, body: &str, signature: &str) -> Result<Notice, ProviderError> {
        let header = ("stripe-signature".parse().unwrap(), signature.parse().unwrap());
        self.gateway.read_notice(&[header].into_iter().collect(), body.as_bytes())
    }

    fn hear(&self, event: &Value) -> Result<Notice, ProviderError> {
        let body = event.to_string();
        self.read(&body, &self.fake.sign(&body, Clock::machine()))
    }
}

#[track_caller]
fn assert_says(error: &ProviderError, words: &str) {
    assert!(error.to_string().contains(words), "{error}");
}
