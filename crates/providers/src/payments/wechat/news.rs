//! Reads what replies and notices say of trades and refunds.

use aws_lc_rs::aead::{Aad, Nonce};
use base64::prelude::{BASE64_STANDARD, Engine};
use onsale_engine::values::{Amount, Currency, TradeId};
use onsale_engine::{RefundNews, Taken};
use serde_json::Value;

use super::Wechat;
use crate::payments::china::notice_of;
use crate::{Notice, ProviderError, Standing};

impl Wechat {
    /// Its signature has been verified.
    pub(super) fn notice(&self, body: &[u8]) -> Result<Notice, ProviderError> {
        let notice: Value = serde_json::from_slice(body).unwrap_or_default();
        let fields = self.decrypt(&notice["resource"]).ok_or_else(|| {
            self.endpoint.error("the notice cannot be decrypted; check `api_v3_key`")
        })?;
        let id = |name: &str| fields[name].as_str().and_then(TradeId::parse);
        let kind = notice["event_type"].as_str().unwrap_or_default().split('.').next();
        Ok(match (kind, id("out_trade_no"), id("out_refund_no")) {
            (Some("TRANSACTION"), Some(id), _) if id.refund.is_none() => {
                notice_of(id, self.standing(&fields)?)
            }
            (Some("REFUND"), Some(payment), Some(id)) if id.of_payment() == payment => {
                self.check_merchant(&fields)?;
                Notice::Refund(id, self.refund_news(&fields["refund_status"])?)
            }
            _ => Notice::Other,
        })
    }

    fn decrypt(&self, resource: &Value) -> Option<Value> {
        let text = |name: &str| resource[name].as_str().unwrap_or_default().as_bytes();
        let mut sealed = BASE64_STANDARD.decode(text("ciphertext")).ok()?;
        let nonce = Nonce::try_assume_unique_for_key(text("nonce")).ok()?;
        let plain =
            self.notice_key.open_in_place(nonce, Aad::from(text("associated_data")), &mut sealed);
        serde_json::from_slice(plain.ok()?).ok()
    }

    fn check_merchant(&self, fields: &Value) -> Result<(), ProviderError> {
        match fields["mchid"] == self.mchid {
            true => Ok(()),
            false => Err(self.endpoint.error("the trade is of another `mchid`")),
        }
    }

    pub(super) fn standing(&self, trade: &Value) -> Result<Standing, ProviderError> {
        self.check_merchant(trade)?;
        match trade["trade_state"].as_str() {
            // It stays NOTPAY past its deadline, until it is closed.
            Some("NOTPAY" | "USERPAYING" | "PAYERROR") => Ok(Standing::Open),
            Some("CLOSED" | "REVOKED") => Ok(Standing::Closed),
            // REFUND is said from the first fen that goes back.
            Some("SUCCESS" | "REFUND") => taken(trade)
                .map(Standing::Paid)
                .ok_or_else(|| self.endpoint.error("a paid trade has no sum")),
            _ => Err(self.endpoint.error("a trade has no known `trade_state`")),
        }
    }

    pub(super) fn refund_news(&self, status: &Value) -> Result<RefundNews, ProviderError> {
        let failed = |cause, is_final| {
            Ok(RefundNews::Failed { cause: self.endpoint.error(cause).to_string(), is_final })
        };
        match status.as_str() {
            Some("SUCCESS") => Ok(RefundNews::Returned),
            Some("PROCESSING") => Ok(RefundNews::Accepted),
            Some("CLOSED") => failed("WeChat Pay closed the refund without paying it", true),
            // The money has left the account, and can still reach the buyer under this id.
            Some("ABNORMAL") => failed(
                "the buyer's bank refused the refund; redirect it on the merchant platform",
                false,
            ),
            _ => Err(self.endpoint.error("a refund has no known status")),
        }
    }
}

/// `total` and not `payer_total`, which leaves out what coupons paid.
fn taken(trade: &Value) -> Option<Taken> {
    let total = trade["amount"]["total"].as_i64().filter(|&fen| fen >= 0);
    let currency = Currency::from_code(trade["amount"]["currency"].as_str().unwrap_or("CNY"));
    let reference = trade["transaction_id"].as_str().map(str::to_owned);
    Some(Taken { amount: Some(Amount(total?)), currency: Some(currency?), reference })
}
