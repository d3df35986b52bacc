//! Learns a buyer's openid, which JSAPI needs. The scope `snsapi_base` asks them nothing.

use reqwest::Url;
use serde_json::Value;

use super::Wechat;
use crate::payments::china::MAX_REPLY_BYTES;
use crate::{Failure, Retry};

/// The code is wrong, missing, too old or used. The buyer only has to sign in again.
const BAD_CODE: [i64; 4] = [40029, 41008, 42003, 40163];
const BUSY: [i64; 2] = [-1, 45011];

impl Wechat {
    /// Signing in is at other hosts than paying. A stand-in on loopback plays them all.
    fn elsewhere(&self, host: &str, path: &str, query: &[(&str, &str)]) -> Url {
        let mut url = match self.endpoint.is_loopback() {
            true => self.endpoint.url.clone(),
            false => Url::parse(host).expect("it is an address"),
        };
        url.set_path(path);
        url.query_pairs_mut().append_pair("appid", &self.app_id).extend_pairs(query);
        url
    }

    pub(super) fn authorization_url(&self, return_url: &str) -> Url {
        // WeChat takes these in no other order.
        let query =
            [("redirect_uri", return_url), ("response_type", "code"), ("scope", "snsapi_base")];
        let mut url =
            self.elsewhere("https://open.weixin.qq.com", "/connect/oauth2/authorize", &query);
        url.set_fragment(Some("wechat_redirect"));
        url
    }

    pub(super) async fn openid_for(&self, code: &str) -> Result<Option<String>, Failure> {
        let Some(secret) = self.app_secret.as_deref() else { return Ok(None) };
        let query = [("secret", secret), ("code", code), ("grant_type", "authorization_code")];
        let url = self.elsewhere("https://api.weixin.qq.com", "/sns/oauth2/access_token", &query);
        let reply = self.endpoint.exchange(self.endpoint.get(url), MAX_REPLY_BYTES).await?;
        let fields: Value = serde_json::from_slice(&reply.body).unwrap_or_default();
        let (problem, retry) = match (fields["openid"].as_str(), fields["errcode"].as_i64()) {
            (Some(openid), _) => return Ok(Some(openid.to_owned())),
            (None, Some(code)) if BAD_CODE.contains(&code) => return Ok(None),
            (None, Some(code)) if !BUSY.contains(&code) => (
                format!("signing in failed with {code}; check `app_id` and `app_secret`"),
                Retry::Never,
            ),
            _ => ("WeChat cannot sign buyers in just now".to_owned(), Retry::Soon),
        };
        Err(Failure { error: self.endpoint.error(problem), retry })
    }
}
