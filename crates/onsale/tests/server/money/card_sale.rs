//! A server whose buyers pay by card at a fake Stripe, with one clock for both.

use std::ops::Deref;

pub use onsale_testbed::fakes::stripe::{Fault, Stripe};
use serde_json::{Value, json};

use crate::harness::*;

pub const HOLD: u32 = 10 * 60;
pub const SHOP_TOKEN: &str = "the-shops-own-long-secret-token";
pub const PUBLIC_URL: &str = "https://tickets.example";
pub const CREATE: &str = "POST /v1/checkout/sessions";

pub struct Sale {
    pub server: Server,
    pub stripe: Stripe,
}

/// An order, with the link to its checkout.
pub struct Buyer {
    pub order: Reply,
    pub link: String,
}

/// `more` goes on from the table `[payments.stripe]`.
pub fn with_stripe(site: Site, stripe: &Stripe, more: &str) -> Site {
    let limits = "[limits]\nexempt_networks = ['127.0.0.0/8']";
    let shop = format!(
        "[payments.shop]\ntoken = '{SHOP_TOKEN}'\ncheckout_url = 'https://shop.example/pay/{{order}}'"
    );
    let stripe = format!("[payments.stripe]\n{}timeout_seconds = 60\n{more}", stripe.config());
    site.with_config(&format!("public_url = '{PUBLIC_URL}'\n{limits}\n{shop}\n{stripe}"))
}

impl Client {
    #[track_caller]
    pub(super) fn agree_to(&self, method: &str, order: &Reply) -> Reply {
        self.post(&format!("/v1/orders/{}/confirm", order.id()), &json!({"method": method})).is(200)
    }

    #[track_caller]
    pub(super) fn visit(&self, payment: &Reply) -> Reply {
        let token = text(&payment["pay_url"]).rsplit('/').next();
        let path = format!("/v1/payments/{}/checkout", text(&payment["payment"]));
        self.anonymous().post(&path, &json!({"token": token})).is(200)
    }

    /// Visits until the wait for the provider is over.
    #[track_caller]
    pub(super) fn wait_in_line(&self, payment: &Reply) -> Reply {
        wait_until("the checkout is decided", || self.visit(payment)["status"] != "waiting");
        self.visit(payment)
    }

    #[track_caller]
    pub(super) fn card_link(&self, order: &Reply) -> String {
        let checkout = self.wait_in_line(&self.agree_to("stripe", order));
        assert_eq!(checkout["status"], "open", "{}", checkout.body);
        text(&checkout["url"]).to_owned()
    }

    /// Calls a route of the shop's, like `/paid`.
    pub(super) fn report_as_shop(&self, order: &Reply, route: &str, body: Value) -> Reply {
        let path = format!("/v1/shop/orders/{}{route}", order.id());
        self.with_key(SHOP_TOKEN).post(&path, &body)
    }
}

impl Sale {
    pub fn of(capacity: u32) -> Sale {
        Sale::with("", &format!("capacity = {capacity}"))
    }

    pub fn with(terms: &str, stock: &str) -> Sale {
        let stripe = Stripe::live("theatre");
        Sale::on(with_stripe(Site::new(), &stripe, "").selling(&gala_catalog(terms, stock)), stripe)
    }

    pub fn on(server: Server, stripe: Stripe) -> Sale {
        stripe.clock.set(server.now().as_second());
        Sale { server, stripe }
    }

    pub fn advance(&self, seconds: u32) {
        self.stripe.clock.advance(seconds.into());
        self.server.advance(seconds);
    }

    /// Moves the clock in steps, so that retries and polls fall due.
    #[track_caller]
    pub fn advance_until(&self, step: u32, what: &str, mut holds: impl FnMut() -> bool) {
        wait_until(what, || {
            holds() || {
                self.advance(step);
                std::thread::sleep(std::time::Duration::from_millis(100));
                false
            }
        });
    }

    /// Kills the server, and starts it again after `meanwhile`.
    pub fn crash(self, meanwhile: impl FnOnce(&Stripe)) -> Sale {
        let site = self.server.kill();
        meanwhile(&self.stripe);
        Sale::on(site.start(), self.stripe)
    }

    #[track_caller]
    pub fn at_checkout(&self) -> Buyer {
        let order = self.hold(&Form::new(GALA));
        Buyer { link: self.card_link(&order), order }
    }

    #[track_caller]
    pub fn notify(&self, event: &Value) {
        assert_eq!(self.stripe.deliver(event, &self.url("/v1/notices/stripe")), Some(200));
    }

    /// The buyer pays, and Stripe says so.
    #[track_caller]
    pub fn pay_at(&self, link: &str) {
        self.notify(&self.stripe.pay(link).expect("it can be paid"));
    }

    #[track_caller]
    pub fn bought(&self) -> Reply {
        let Buyer { order, link } = self.at_checkout();
        self.pay_at(&link);
        order
    }

    /// Waits for an order's status, and the money paid and refunded.
    #[track_caller]
    pub fn comes_to(&self, order: &Reply, standing: [&str; 3]) -> Reply {
        wait_until(&format!("it is {standing:?}"), || self.refresh(order).standing() == standing);
        self.refresh(order)
    }

    /// The amount of each refund that Stripe has, and its status.
    pub fn refunds_at_stripe(&self) -> Vec<String> {
        let line =
            |r: &Value| format!("{} {} {}", r["amount"], text(&r["currency"]), text(&r["status"]));
        self.stripe.refunds().iter().map(line).collect()
    }

    /// What the writer's alert says, if it is firing.
    pub fn alert(&self, name: &str) -> Option<String> {
        let alerts = self.writer().staff().get("/v1/alerts").is(200);
        let alert = alerts.list("alerts").iter().find(|alert| alert["name"] == name)?;
        Some(text(&alert["detail"]).to_owned())
    }
}

impl Deref for Sale {
    type Target = Server;
    fn deref(&self) -> &Server {
        &self.server
    }
}
