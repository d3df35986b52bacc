//! A server whose buyers pay by one method at a fake Alipay or WeChat Pay, with one clock for both.

use std::ops::Deref;

use onsale_testbed::fakes::wallet::Refund;
pub use onsale_testbed::fakes::wallet::{Fault, MERCHANT_KEY, Notice, PROVIDER_KEY, Wallet};
pub use onsale_testbed::fakes::{Alipay, Wechat};
use reqwest::Method;
use serde_json::json;

pub use super::card_sale::{HOLD, PUBLIC_URL};
use crate::harness::*;

pub const UNPAID: [&str; 3] = ["held", "0.00", "0.00"];
pub const PAID: [&str; 3] = ["paid", "100.00", "0.00"];

pub struct WalletSale {
    server: Server,
    pub wallet: Box<dyn Wallet>,
    pub method: &'static str,
}

impl WalletSale {
    pub fn of(capacity: u32, method: &'static str) -> WalletSale {
        let (table, wallet): (_, Box<dyn Wallet>) = match method.starts_with("alipay") {
            true => ("alipay", Box::new(Alipay::start())),
            false => ("wechat", Box::new(Wechat::start())),
        };
        let limits = "[limits]\nexempt_networks = ['127.0.0.0/8']";
        let account = format!("[payments.{table}]\n{}", wallet.config());
        let config = format!("public_url = '{PUBLIC_URL}'\n{limits}\n{account}");
        let server = Site::new().with_config(&config).selling_gala(capacity);
        wallet.books().clock.set(server.now().as_second());
        WalletSale { server, wallet, method }
    }

    pub fn advance(&self, seconds: u32) {
        self.wallet.books().clock.advance(seconds.into());
        self.server.advance(seconds);
    }

    /// Moves the clock by `step` at each look, so that polls and retries fall due.
    #[track_caller]
    pub fn in_steps_of(&self, step: u32, what: &str, is_so: impl Fn() -> bool) {
        wait_until(what, || {
            std::thread::sleep(std::time::Duration::from_millis(150));
            let is_so = is_so();
            if !is_so {
                self.advance(step);
            }
            is_so
        });
    }

    pub fn is(&self, order: &Reply, standing: [&str; 3]) -> bool {
        self.refresh(order).standing() == standing
    }

    /// Waits for a call that is made from now on.
    #[track_caller]
    pub fn await_call(&self, call: &str, step: u32) {
        let before = self.wallet.books().count(call);
        self.in_steps_of(step, call, || self.wallet.books().count(call) > before);
    }

    #[track_caller]
    pub fn checkout(&self, order: &Reply) -> Reply {
        let payment = self.agree_to(self.method, order);
        if self.method == "wechat_jsapi" {
            assert_eq!(self.visit(&payment)["status"], "unidentified");
            let token = text(&payment["pay_url"]).rsplit('/').next();
            let path = format!("/v1/payments/{}/checkout", text(&payment["payment"]));
            self.post(&path, &json!({"token": token, "openid": Wechat::OPENID})).is(200);
        }
        self.wait_in_line(&payment)
    }

    /// Gives the order and its trade, which waits for its buyer's password.
    #[track_caller]
    pub fn in_wallet(&self, form: &Form) -> (Reply, String) {
        let order = self.hold(form);
        let checkout = self.checkout(&order);
        (order, self.wallet.scan(&checkout.json).expect(&checkout.body))
    }

    #[track_caller]
    pub fn bought(&self, form: &Form) -> (Reply, String) {
        let (order, trade) = self.in_wallet(form);
        self.wallet.books().pay(&trade).unwrap();
        self.tell_of(&trade);
        (self.refresh(&order), trade)
    }

    pub fn deliver(&self, notice: &Notice) -> Reply {
        let headers = notice.headers.iter();
        let sender =
            headers.fold(self.anonymous(), |sender, (name, value)| sender.with_header(name, value));
        sender.send(Method::POST, notice.url.strip_prefix(PUBLIC_URL).unwrap(), notice.body.clone())
    }

    /// Delivers the notice of a trade or a refund, which has to be acknowledged.
    #[track_caller]
    pub fn tell_of(&self, id: &str) {
        let acknowledgement = if self.method.starts_with("alipay") { "success" } else { "" };
        assert_eq!(self.deliver(&self.wallet.notice(id)).is(200).body, acknowledgement);
    }

    /// The sum of each refund that the provider has, in fen, and its status.
    pub fn refunds(&self) -> Vec<(i64, &'static str)> {
        self.wallet.books().refunds.values().map(|refund| (refund.fen, refund.status)).collect()
    }

    /// Gives the refunds that were under way.
    pub fn end_refunds(&self, status: &'static str) -> Vec<String> {
        let mut books = self.wallet.books();
        let under_way =
            books.refunds.iter_mut().filter(|(_, refund)| refund.status == "PROCESSING");
        let end = |(id, refund): (&String, &mut Refund)| {
            refund.status = status;
            id.clone()
        };
        under_way.map(end).collect()
    }

    /// The provider pays each refund that it gets, and sends no notice.
    #[track_caller]
    pub fn refunds_until(&self, order: &Reply, standing: [&str; 3]) {
        self.in_steps_of(30, &format!("it is {standing:?}"), || {
            self.end_refunds("SUCCESS");
            self.is(order, standing)
        });
    }

    #[track_caller]
    pub fn has_kept_its_secrets(&self) {
        let log = self.site.log();
        let key = &MERCHANT_KEY.private()[100..140];
        for secret in [key, Wechat::API_V3_KEY, Wechat::APP_SECRET, Wechat::OPENID, "159****5620"] {
            assert!(!log.contains(secret), "{log}");
        }
    }
}

impl Deref for WalletSale {
    type Target = Server;
    fn deref(&self) -> &Server {
        &self.server
    }
}
