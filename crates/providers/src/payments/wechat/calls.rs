//! Signs calls to WeChat Pay, and verifies what it has signed.

use std::time::Duration;

use reqwest::header::{ACCEPT, AUTHORIZATION, CONTENT_TYPE, HeaderMap};
use reqwest::{Method, RequestBuilder, Url};
use serde_json::{Value, json};

use super::Wechat;
use crate::payments::china::{MAX_REPLY_BYTES, machine_time, plain_code};
use crate::{Failure, ProviderError, Retry};

const MOST_SKEW_SECONDS: u64 = 299;

/// The fields of a signed reply, or the code of a refusal. Refusals need not be signed.
pub(super) type Answer = Result<Value, String>;

impl Wechat {
    /// Signs `before`, a timestamp, a nonce and `after`, a line each. Gives the last three made.
    fn sign(&self, before: &str, after: &str) -> [String; 3] {
        let mut nonce = [0; 16];
        aws_lc_rs::rand::fill(&mut nonce).expect("the system has randomness");
        let (timestamp, nonce) = (machine_time().0.to_string(), hex::encode_upper(nonce));
        let signature =
            self.private_key.sign(&format!("{before}\n{timestamp}\n{nonce}\n{after}\n"));
        [timestamp, nonce, signature]
    }

    /// What `getBrandWCPayRequest` takes.
    pub(super) fn bridge_argument(&self, prepay_id: &str) -> Value {
        let package = format!("prepay_id={prepay_id}");
        let [timestamp, nonce, signature] = self.sign(&self.app_id, &package);
        json!({
            "appId": self.app_id,
            "timeStamp": timestamp,
            "nonceStr": nonce,
            "package": package,
            "signType": "RSA",
            "paySign": signature,
        })
    }

    /// A GET, unless it has a body.
    pub(super) fn request(&self, url: Url, body: Option<&Value>) -> RequestBuilder {
        let method = if body.is_some() { Method::POST } else { Method::GET };
        let body = body.map(Value::to_string).unwrap_or_default();
        let query = url.query().map(|query| format!("?{query}")).unwrap_or_default();
        let [timestamp, nonce, signature] =
            self.sign(&format!("{method}\n{}{query}", url.path()), &body);
        let authorization = format!(
            "WECHATPAY2-SHA256-RSA2048 mchid=\"{}\",nonce_str=\"{nonce}\",\
             signature=\"{signature}\",timestamp=\"{timestamp}\",serial_no=\"{}\"",
            self.mchid, self.serial_no
        );
        let mut request =
            self.endpoint.request_at(method, url).header(AUTHORIZATION, authorization);
        // Without it, an account that is moving to a public key is answered under a certificate.
        if let Some(id) = &self.public_key_id {
            request = request.header("wechatpay-serial", id);
        }
        request
            .header(ACCEPT, "application/json")
            .header(CONTENT_TYPE, "application/json")
            .body(body)
    }

    pub(super) async fn call(&self, path: &str, body: Option<&Value>) -> Result<Answer, Failure> {
        let url = self.endpoint.url.join(path).expect("it is a path");
        let reply = self.endpoint.exchange(self.request(url, body), MAX_REPLY_BYTES).await?;
        let fields: Value = serde_json::from_slice(&reply.body).unwrap_or_default();
        match (reply.status, fields["code"].as_str()) {
            (200..=299, _) => {
                self.verify("reply", &reply.headers, &reply.body)?;
                Ok(Ok(fields))
            }
            (429, _) => Ok(Err("FREQUENCY_LIMITED".into())),
            (400.., Some(code)) => Ok(Err(plain_code(code).to_owned())),
            (status, _) => {
                let problem = format!("the answer ({status}) is not WeChat Pay's; check `url`");
                Err(self.endpoint.error(problem).into())
            }
        }
    }

    /// WeChat Pay sends a wrong signature now and then, to see that it is refused.
    pub(super) fn verify(
        &self,
        what: &str,
        headers: &HeaderMap,
        body: &[u8],
    ) -> Result<(), ProviderError> {
        let [serial, timestamp, nonce, signature] = ["serial", "timestamp", "nonce", "signature"]
            .map(|name| headers.get(format!("wechatpay-{name}")))
            .map(|value| value.and_then(|value| value.to_str().ok()).unwrap_or_default());
        let is_named = |name: &str| {
            name.trim_start_matches('0').eq_ignore_ascii_case(serial.trim_start_matches('0'))
        };
        let signed = [format!("{timestamp}\n{nonce}\n").as_bytes(), body, b"\n"].concat();
        let is_fresh = |then: i64| then.abs_diff(machine_time().0) <= MOST_SKEW_SECONDS;
        let problem = match self.wechat_keys.iter().find(|(name, _)| is_named(name)) {
            _ if signature.is_empty() => "is not signed",
            None => {
                "names an unknown key; check `wechat_public_key_id` and `platform_certificates`"
            }
            Some((_, key)) if !key.has_signed(&signed, signature) => "is not signed by WeChat Pay",
            _ if !timestamp.parse().is_ok_and(is_fresh) => {
                "is dated five minutes or more from this machine's clock"
            }
            _ => return Ok(()),
        };
        Err(self.endpoint.error(format!("the {what} {problem}")))
    }

    pub(super) fn refusal(&self, code: &str) -> Failure {
        let (remedy, retry) = match code {
            "FREQUENCY_LIMITED" => ("", Retry::After(Duration::from_secs(1))),
            "NOT_ENOUGH" => ("; top up the account", Retry::Soon),
            "SIGN_ERROR" => ("; check `private_key`, `serial_no` and the clock", Retry::Never),
            "NO_AUTH" => ("; sign up for the product, or leave it out of `methods`", Retry::Never),
            "APPID_MCHID_NOT_MATCH" | "MCH_NOT_EXISTS" => {
                ("; check `mchid`, and that `app_id` is bound to it", Retry::Never)
            }
            "PARAM_ERROR" | "INVALID_REQUEST" | "ORDER_CLOSED" | "ORDERPAID"
            | "OUT_TRADE_NO_USED" | "OPENID_MISMATCH" => ("", Retry::Never),
            _ => ("", Retry::Soon),
        };
        Failure { error: self.endpoint.error(format!("WeChat Pay answered {code}{remedy}")), retry }
    }
}
