//! The receipts as a page to print.

use askama::Template;
use axum::http::header;
use axum::response::{Html, IntoResponse, Response};

use super::Receipts;
use crate::routes::words::Words;

const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'";

#[derive(Template)]
#[template(path = "receipts.html")]
pub(super) struct Printed<'a> {
    pub all: &'a Receipts<'a>,
    pub words: Words,
}

impl Printed<'_> {
    pub fn response(&self) -> Response {
        let headers =
            [(header::CONTENT_SECURITY_POLICY, POLICY), (header::CACHE_CONTROL, "no-store")];
        (headers, Html(self.render().expect("memory takes any text"))).into_response()
    }

    fn say(&self, english: &'static str, chinese: &'static str) -> &'static str {
        self.words.say(english, chinese)
    }

    /// An item's or a method's name in the API, in words.
    fn word(&self, name: &'static str) -> &'static str {
        match name {
            "ticket" => self.say("Ticket", "票款"),
            "handed_in" => self.say("Ticket handed in", "原票抵扣"),
            "booking_fee" => self.say("Booking fee", "服务费"),
            "change_fee" => self.say("Change fee", "改签手续费"),
            "test" => self.say("Test payment", "测试支付"),
            "cash" => self.say("Cash", "现金"),
            "alipay" | "alipay_mobile" => self.say("Alipay", "支付宝"),
            "wechat" | "wechat_h5" | "wechat_jsapi" => self.say("WeChat Pay", "微信支付"),
            "stripe" => "Stripe",
            "shop" => self.say("The shop's checkout", "商城收银台"),
            "bank" => self.say("Bank debit", "银行代扣"),
            "imported" => self.say("The earlier ticketing system", "原售票系统"),
            other => other,
        }
    }
}
