//! Makes the trade behind each kind of checkout.

use onsale_engine::records::{Checkout, Method};
use serde_json::json;

use super::Wechat;
use crate::payments::china::{beijing, plain_subject};
use crate::{Failure, Gateway, Opening, Retry};

const LINK_SECONDS: u32 = 7200;
const H5_LINK_SECONDS: u32 = 300;

impl Wechat {
    pub(super) async fn prepay(&self, opening: &Opening<'_>) -> Result<Checkout, Failure> {
        let impossible =
            |problem| Failure { error: self.endpoint.error(problem), retry: Retry::Never };
        if !self.methods(opening.currency).contains(&opening.method) {
            return Err(impossible("the account does not take that method and currency"));
        }
        let mut body = json!({
            "appid": self.app_id,
            "mchid": self.mchid,
            "description": plain_subject(opening.subject),
            "out_trade_no": opening.id.to_string(),
            "time_expire": beijing().display(opening.until).to_string(),
            "notify_url": opening.notice_url,
            "amount": {"total": opening.amount.0, "currency": "CNY"},
        });
        let (flow, field, seconds) = match opening.method {
            Method::WechatH5 => {
                let address = opening.payer.address;
                let address = address.ok_or_else(|| impossible("H5 needs the buyer's address"))?;
                body["scene_info"] =
                    json!({"payer_client_ip": address, "h5_info": {"type": "Wap"}});
                ("h5", "h5_url", H5_LINK_SECONDS)
            }
            Method::WechatJsapi => {
                let openid = opening.payer.openid;
                let openid = openid.ok_or_else(|| impossible("JSAPI needs the buyer's openid"))?;
                body["payer"] = json!({"openid": openid});
                ("jsapi", "prepay_id", LINK_SECONDS)
            }
            _ => ("native", "code_url", LINK_SECONDS),
        };
        let answer = self.call(&format!("/v3/pay/transactions/{flow}"), Some(&body)).await?;
        let fields = answer.map_err(|code| self.refusal(&code))?;
        let link = fields[field].as_str().map(str::to_owned);
        let mut link =
            link.ok_or_else(|| self.endpoint.error(format!("the reply has no `{field}`")))?;
        if opening.method == Method::WechatH5 {
            // The link is only added to, since WeChat Pay refuses one that is rewritten.
            let back = serde_urlencoded::to_string([("redirect_url", opening.return_url)]);
            link = format!("{link}&{}", back.expect("it is a pair of texts"));
        }
        let link_until = opening.now.plus(seconds).min(opening.until);
        Ok(Checkout {
            opened_at: opening.now,
            until: opening.until,
            link,
            link_until,
            handle: None,
        })
    }
}
