//! The forms that Alipay posts when a trade changes.

use std::collections::BTreeMap;

use onsale_engine::RefundNews;
use onsale_engine::values::TradeId;

use super::Alipay;
use super::account::signed_text;
use crate::payments::china::notice_of;
use crate::{Notice, ProviderError};

impl Alipay {
    pub(super) fn notice(&self, body: &[u8]) -> Result<Notice, ProviderError> {
        let mut fields: BTreeMap<String, String> =
            serde_urlencoded::from_bytes(body).unwrap_or_default();
        let signature = fields.remove("sign").unwrap_or_default();
        fields.remove("sign_type");
        if !self.alipay_key.has_signed(signed_text(&fields).as_bytes(), &signature) {
            return Err(self.endpoint.error("the notice is not signed with `alipay_public_key`"));
        }
        let field = |name: &str| fields.get(name).map(String::as_str);
        if field("app_id") != Some(&self.app_id) {
            return Err(self.endpoint.error("the notice is for another `app_id`"));
        }
        // What a returning buyer carries is signed alike, but has no status and proves no payment.
        let id = field("out_trade_no").and_then(TradeId::parse).filter(|id| id.refund.is_none());
        let Some((id, _)) = id.zip(field("trade_status")) else { return Ok(Notice::Other) };
        if field("seller_id") != Some(&self.seller_id) {
            return Err(self.endpoint.error("the notice is for another `seller_id`"));
        }
        // A refund is told as its trade's new status, which is TRADE_CLOSED after the last.
        let refund = field("gmt_refund").and(field("out_biz_no")).and_then(TradeId::parse);
        if let Some(refund) = refund.filter(|&refund| refund != id && refund.of_payment() == id) {
            return Ok(Notice::Refund(refund, RefundNews::Returned));
        }
        Ok(notice_of(id, self.standing(field)?))
    }
}
