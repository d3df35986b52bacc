//! Alipay's checkouts for desktop and mobile browsers.
//!
//! A checkout is only a signed link. Alipay hears of the trade when its buyer scans or signs in.

mod account;
mod bill;
mod notice;

use async_trait::async_trait;
use onsale_engine::records::{Checkout, Method};
use onsale_engine::values::{Currency, Day, Time, Zone};
use onsale_engine::{RefundNews, Taken};
use reqwest::header::HeaderMap;
use serde_json::json;

pub use account::{Alipay, AlipayConfig};

use super::china::{beijing, local_time, plain_subject, standing_of_unknown, yuan};
use super::{
    Call, Failure, Gateway, Link, Movement, Notice, Opening, RefundOrder, Retry, Standing, Trade,
};
use crate::ProviderError;

const NO_TRADE: &str = "ACQ.TRADE_NOT_EXIST";
/// Alipay reads the deadline when the link is followed, and takes none that is nearer.
const LEAST_SECONDS: i64 = 60;

#[async_trait]
impl Gateway for Alipay {
    fn is_sandbox(&self) -> bool {
        let host = self.endpoint.url.host_str().unwrap_or_default();
        self.endpoint.is_loopback() || host.ends_with(".alipaydev.com")
    }

    fn methods(&self, currency: Currency) -> Vec<Method> {
        if currency == yuan() { self.methods.clone() } else { Vec::new() }
    }

    fn pace(&self, call: Call) -> u32 {
        match call {
            // It makes no call, and costs one signature.
            Call::Open => 500,
            Call::Query | Call::Close => 50,
            Call::Refund => 20,
        }
    }

    async fn open(&self, opening: &Opening<'_>) -> Result<Checkout, Failure> {
        if !self.methods(opening.currency).contains(&opening.method) {
            let error = self.endpoint.error("the account does not take that method and currency");
            return Err(Failure { error, retry: Retry::Never });
        }
        let mut content = json!({
            "out_trade_no": opening.id.to_string(),
            "total_amount": yuan().format(opening.amount).to_string(),
            "subject": plain_subject(opening.subject),
            "time_expire": local_time(opening.until),
        });
        let (method, product) = if opening.method == Method::AlipayMobile {
            content["quit_url"] = opening.return_url.into();
            ("alipay.trade.wap.pay", "QUICK_WAP_WAY")
        } else {
            ("alipay.trade.page.pay", "FAST_INSTANT_TRADE_PAY")
        };
        content["product_code"] = product.into();
        let addresses = [("notify_url", opening.notice_url), ("return_url", opening.return_url)];
        Ok(Checkout {
            opened_at: opening.now,
            until: opening.until,
            link: self.url_with(&self.sign(method, &content, &addresses)).into(),
            link_until: opening.until.plus(-LEAST_SECONDS),
            handle: None,
        })
    }

    fn link(&self, _method: Method, checkout: &Checkout) -> Link {
        Link::Url(checkout.link.clone())
    }

    async fn query(
        &self,
        trade: &Trade,
        checkout: &Checkout,
        now: Time,
    ) -> Result<Standing, Failure> {
        let content = json!({"out_trade_no": trade.id.to_string()});
        match self.call("alipay.trade.query", &content).await? {
            Ok(fields) => Ok(self.standing(|name| fields[name].as_str())?),
            Err(code) if code == NO_TRADE => Ok(standing_of_unknown(checkout, now)),
            Err(code) => Err(self.refusal(&code)),
        }
    }

    async fn close(
        &self,
        trade: &Trade,
        checkout: &Checkout,
        now: Time,
    ) -> Result<Standing, Failure> {
        let content = json!({"out_trade_no": trade.id.to_string()});
        match self.call("alipay.trade.close", &content).await? {
            Ok(_) => Ok(Standing::Closed),
            Err(code) if code == NO_TRADE => Ok(standing_of_unknown(checkout, now)),
            // A paid trade and a closed one are refused alike.
            Err(code) => match self.query(trade, checkout, now).await? {
                Standing::Open => Err(self.refusal(&code)),
                standing => Ok(standing),
            },
        }
    }

    /// No refusal uses up an id, so sending it again is also the way to ask about it.
    async fn refund(&self, trade: &Trade, refund: &RefundOrder) -> Result<RefundNews, Failure> {
        let names =
            json!({"out_trade_no": trade.id.to_string(), "out_request_no": refund.id.to_string()});
        let mut content = names.clone();
        content["refund_amount"] = yuan().format(refund.amount).to_string().into();
        let refusal = match self.call("alipay.trade.refund", &content).await? {
            Ok(fields) if fields["fund_change"] == "Y" => return Ok(RefundNews::Returned),
            answer => answer.err().map(|code| self.refusal(&code)),
        };
        if let Some(failure @ Failure { retry: Retry::After(_), .. }) = refusal {
            return Err(failure);
        }
        // This call moved nothing, but an earlier one may have, whose answer was lost.
        let found = self.call("alipay.trade.fastpay.refund.query", &names).await?;
        match refusal {
            _ if found.is_ok_and(|fields| fields["refund_status"] == "REFUND_SUCCESS") => {
                Ok(RefundNews::Returned)
            }
            None => Ok(RefundNews::Accepted),
            Some(Failure { error, .. }) if refund.is_accepted => {
                Ok(RefundNews::Failed { cause: error.to_string(), is_final: false })
            }
            Some(failure) => Err(failure),
        }
    }

    fn read_notice(&self, _headers: &HeaderMap, body: &[u8]) -> Result<Notice, ProviderError> {
        self.notice(body)
    }

    fn acknowledgement(&self) -> &'static str {
        "success"
    }

    fn zone(&self) -> Zone {
        beijing()
    }

    async fn statement(&self, day: Day) -> Result<Vec<Movement>, Failure> {
        self.bill(day).await
    }
}

impl Alipay {
    /// Replies and notices describe a trade by the same names.
    fn standing<'a>(
        &self,
        field: impl Fn(&str) -> Option<&'a str>,
    ) -> Result<Standing, ProviderError> {
        match field("trade_status") {
            Some("WAIT_BUYER_PAY") => Ok(Standing::Open),
            // Also once all of it was refunded. That leaves no money to buy tickets with.
            Some("TRADE_CLOSED") => Ok(Standing::Closed),
            Some("TRADE_SUCCESS" | "TRADE_FINISHED") => {
                let amount = field("total_amount").and_then(|amount| yuan().parse(amount).ok());
                let amount =
                    amount.ok_or_else(|| self.endpoint.error("a paid trade has no sum"))?;
                let reference = field("trade_no").map(str::to_owned);
                Ok(Standing::Paid(Taken {
                    amount: Some(amount),
                    currency: Some(yuan()),
                    reference,
                }))
            }
            _ => Err(self.endpoint.error("a trade has no known `trade_status`")),
        }
    }
}
