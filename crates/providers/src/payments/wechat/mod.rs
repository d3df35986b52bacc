//! WeChat Pay's API v3: a code to scan (Native), a phone's browser (H5), and WeChat's own (JSAPI).

mod account;
mod bill;
mod calls;
mod news;
mod open;
mod sign_in;

use async_trait::async_trait;
use onsale_engine::RefundNews;
use onsale_engine::records::{Checkout, Method};
use onsale_engine::values::{Currency, Day, Time, Zone};
use reqwest::header::HeaderMap;
use serde_json::json;

pub use account::{Wechat, WechatConfig};

use super::china::{beijing, standing_of_unknown, yuan};
use super::{
    Call, Failure, Gateway, Link, Movement, Notice, Opening, RefundOrder, Standing, Trade,
};
use crate::ProviderError;

const TRADES: &str = "/v3/pay/transactions/out-trade-no";
const REFUNDS: &str = "/v3/refund/domestic/refunds";

#[async_trait]
impl Gateway for Wechat {
    /// API v3 has no sandbox of its own.
    fn is_sandbox(&self) -> bool {
        self.endpoint.is_loopback()
    }

    fn methods(&self, currency: Currency) -> Vec<Method> {
        if currency == yuan() { self.methods.clone() } else { Vec::new() }
    }

    fn pace(&self, call: Call) -> u32 {
        match call {
            Call::Open => 100,
            Call::Query | Call::Close => 50,
            // The limit is 150 a second, but 5,000 a minute for payments over a month old.
            Call::Refund => 80,
        }
    }

    fn refund_spacing_seconds(&self) -> u32 {
        61
    }

    async fn open(&self, opening: &Opening<'_>) -> Result<Checkout, Failure> {
        self.prepay(opening).await
    }

    fn link(&self, method: Method, checkout: &Checkout) -> Link {
        match method {
            Method::WechatH5 => Link::Url(checkout.link.clone()),
            Method::WechatJsapi => Link::Jsapi(self.bridge_argument(&checkout.link).to_string()),
            _ => Link::Qr(checkout.link.clone()),
        }
    }

    async fn query(
        &self,
        trade: &Trade,
        checkout: &Checkout,
        now: Time,
    ) -> Result<Standing, Failure> {
        match self.call(&format!("{TRADES}/{}?mchid={}", trade.id, self.mchid), None).await? {
            Ok(fields) if fields["out_trade_no"] != trade.id.to_string() => {
                Err(self.endpoint.error("the reply is about another trade").into())
            }
            Ok(fields) => Ok(self.standing(&fields)?),
            Err(code) if code == "ORDER_NOT_EXIST" => Ok(standing_of_unknown(checkout, now)),
            Err(code) => Err(self.refusal(&code)),
        }
    }

    /// Closing succeeds even for an unknown trade, and its refusals give no sum. So a query decides.
    async fn close(
        &self,
        trade: &Trade,
        checkout: &Checkout,
        now: Time,
    ) -> Result<Standing, Failure> {
        let path = format!("{TRADES}/{}/close", trade.id);
        let closed = self.call(&path, Some(&json!({"mchid": self.mchid}))).await?;
        match (self.query(trade, checkout, now).await?, closed) {
            (Standing::Open, Err(code)) => Err(self.refusal(&code)),
            (standing, _) => Ok(standing),
        }
    }

    async fn refund(&self, trade: &Trade, refund: &RefundOrder) -> Result<RefundNews, Failure> {
        let id = refund.id.to_string();
        let known = match refund.is_accepted || refund.is_retry {
            true => Some(self.call(&format!("{REFUNDS}/{id}"), None).await?),
            false => None,
        };
        let answer = match known {
            Some(answer) if !answer.as_ref().is_err_and(|code| code == "RESOURCE_NOT_EXISTS") => {
                answer
            }
            _ => {
                let body = json!({
                    "out_trade_no": trade.id.to_string(),
                    "out_refund_no": id,
                    "notify_url": refund.notice_url,
                    "amount": {"refund": refund.amount.0, "total": trade.amount.0, "currency": "CNY"},
                });
                self.call(REFUNDS, Some(&body)).await?
            }
        };
        let fields = answer.map_err(|code| self.refusal(&code))?;
        if fields["out_refund_no"] != id {
            return Err(self.endpoint.error("the reply is about another refund").into());
        }
        Ok(self.refund_news(&fields["status"])?)
    }

    fn read_notice(&self, headers: &HeaderMap, body: &[u8]) -> Result<Notice, ProviderError> {
        self.verify("notice", headers, body)?;
        self.notice(body)
    }

    fn zone(&self) -> Zone {
        beijing()
    }

    async fn statement(&self, day: Day) -> Result<Vec<Movement>, Failure> {
        self.bill(day).await
    }

    fn sign_in_url(&self, method: Method, return_url: &str) -> Option<String> {
        (method == Method::WechatJsapi).then(|| self.authorization_url(return_url).into())
    }

    async fn identify(&self, code: &str) -> Result<Option<String>, Failure> {
        self.openid_for(code).await
    }
}
