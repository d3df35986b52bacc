//! An application's keys, and the signed calls that it makes to Alipay's gateway.

use std::collections::BTreeMap;
use std::time::Duration;

use onsale_engine::records::Method;
use reqwest::Url;
use reqwest::header::CONTENT_TYPE;
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::endpoint::{Endpoint, default_timeout_seconds, opaque_debug};
use crate::payments::china::{self, MAX_REPLY_BYTES, local_time, machine_time, plain_code};
use crate::payments::rsa::{KeySource, PrivateKey, PublicKey};
use crate::{Failure, ProviderError, Retry};

const TABLE: &str = "payments.alipay";
const METHODS: [Method; 2] = [Method::Alipay, Method::AlipayMobile];
const SUCCESS: &str = "10000";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AlipayConfig {
    pub app_id: String,
    /// The account that the money goes to, which Alipay also calls the PID.
    pub seller_id: String,
    pub private_key: KeySource,
    pub alipay_public_key: KeySource,
    pub methods: Option<Vec<String>>,
    pub url: Option<String>,
    #[serde(default = "default_timeout_seconds")]
    pub timeout_seconds: u64,
}

opaque_debug!(AlipayConfig);

pub struct Alipay {
    pub(super) endpoint: Endpoint,
    pub(super) app_id: String,
    pub(super) seller_id: String,
    pub(super) methods: Vec<Method>,
    private_key: PrivateKey,
    pub(super) alipay_key: PublicKey,
}

/// The fields of a signed reply or, if it is a refusal, its `sub_code`.
pub(super) type Answer = Result<Value, String>;

/// What is signed, in calls and in notices.
pub(super) fn signed_text<K: AsRef<str>>(fields: &BTreeMap<K, String>) -> String {
    let pairs = fields.iter().map(|(name, value)| format!("{}={value}", name.as_ref()));
    pairs.collect::<Vec<_>>().join("&")
}

impl Alipay {
    pub fn new(config: &AlipayConfig) -> Result<Alipay, ProviderError> {
        let url = config.url.as_deref().unwrap_or("https://openapi.alipay.com/gateway.do");
        let endpoint = china::endpoint(TABLE, url, config.timeout_seconds)?;
        Alipay::at(endpoint, config).map_err(|problem| ProviderError::new(TABLE, problem))
    }

    fn at(endpoint: Endpoint, config: &AlipayConfig) -> Result<Alipay, String> {
        let is_number = |id: &str| !id.is_empty() && id.bytes().all(|byte| byte.is_ascii_digit());
        if !is_number(&config.app_id) {
            return Err("`app_id` is the application's number on Alipay's open platform".into());
        }
        if !is_number(&config.seller_id) || !config.seller_id.starts_with("2088") {
            return Err("`seller_id` is the account's PID, a number that starts with 2088".into());
        }
        let private_key = PrivateKey::read("private_key", &config.private_key)?;
        let alipay_key = PublicKey::read("alipay_public_key", &config.alipay_public_key)?;
        if private_key.is_pair_of(&alipay_key) {
            let problem =
                "`alipay_public_key` is the application's own; give Alipay's (支付宝公钥)";
            return Err(problem.into());
        }
        let methods = match &config.methods {
            Some(names) => china::pick_methods(&METHODS, names)?,
            None => METHODS.to_vec(),
        };
        let (app_id, seller_id) = (config.app_id.clone(), config.seller_id.clone());
        Ok(Alipay { endpoint, app_id, seller_id, methods, private_key, alipay_key })
    }

    pub(super) fn sign(
        &self,
        method: &str,
        content: &Value,
        more: &[(&'static str, &str)],
    ) -> BTreeMap<&'static str, String> {
        let common = [
            ("app_id", self.app_id.as_str()),
            ("method", method),
            ("format", "json"),
            ("charset", "utf-8"),
            ("sign_type", "RSA2"),
            ("timestamp", &local_time(machine_time())),
            ("version", "1.0"),
            ("biz_content", &content.to_string()),
        ];
        let mut fields: BTreeMap<_, _> =
            common.iter().chain(more).map(|&(name, value)| (name, value.to_owned())).collect();
        fields.insert("sign", self.private_key.sign(&signed_text(&fields)));
        fields
    }

    pub(super) fn url_with(&self, fields: &BTreeMap<&str, String>) -> Url {
        let mut url = self.endpoint.url.clone();
        url.query_pairs_mut().clear().extend_pairs(fields);
        url
    }

    pub(super) async fn call(&self, method: &str, content: &Value) -> Result<Answer, Failure> {
        // The gateway takes the body's charset from the query, so the common fields go there.
        let mut fields = self.sign(method, content, &[]);
        let body = serde_urlencoded::to_string([fields.remove_entry("biz_content")]);
        let request = self.endpoint.request_at(reqwest::Method::POST, self.url_with(&fields));
        let request = request
            .header(CONTENT_TYPE, "application/x-www-form-urlencoded;charset=utf-8")
            .body(body.expect("it is a pair of texts"));
        let reply = self.endpoint.exchange(request, MAX_REPLY_BYTES).await?;
        let answer = self.read_reply(method, &reply.body).unwrap_or_else(|| {
            let problem = format!("the answer ({}) is not Alipay's; check `url`", reply.status);
            Err(self.endpoint.error(problem).into())
        })?;
        let is_about_another = |fields: &Value| {
            let differs =
                |name| fields.get(name).zip(content.get(name)).is_some_and(|(a, b)| a != b);
            differs("out_trade_no") || differs("out_request_no")
        };
        if answer.as_ref().is_ok_and(is_about_another) {
            return Err(self.endpoint.error("the reply is about another trade").into());
        }
        Ok(answer)
    }

    /// None if it has not even the shape of a reply.
    fn read_reply(&self, method: &str, body: &[u8]) -> Option<Result<Answer, Failure>> {
        let parts: BTreeMap<String, &RawValue> = serde_json::from_slice(body).ok()?;
        let name = format!("{}_response", method.replace('.', "_"));
        // The signature is of the text as it was sent, with Alipay's own spacing and escapes.
        let text = parts.get(&name).or(parts.get("error_response"))?.get();
        let fields: Value = serde_json::from_str(text).ok()?;
        let refusal = (fields["code"] != SUCCESS).then(|| {
            let code = fields["sub_code"].as_str().or(fields["code"].as_str());
            plain_code(code.unwrap_or_default()).to_owned()
        });
        let signature = parts.get("sign").map(|sign| serde_json::from_str::<String>(sign.get()));
        let signature = signature.transpose().ok()?;
        Some(match (signature, refusal) {
            (Some(signature), refusal)
                if self.alipay_key.has_signed(text.as_bytes(), &signature) =>
            {
                Ok(refusal.map_or(Ok(fields), Err))
            }
            // The gateway signs nothing for a caller that it does not know. That decides nothing.
            (None, Some(code)) => Err(self.refusal(&code)),
            _ => {
                let problem = "the reply is not signed by Alipay; check `alipay_public_key`";
                Err(self.endpoint.error(problem).into())
            }
        })
    }

    pub(super) fn refusal(&self, code: &str) -> Failure {
        let (remedy, retry) = match code {
            "ACQ.SELLER_BALANCE_NOT_ENOUGH" => ("; top up the account", Retry::Soon),
            "isv.invalid-signature" => ("; check `private_key`", Retry::Never),
            "isv.invalid-app-id" => ("; check `app_id` and `url`", Retry::Never),
            "isv.insufficient-isv-permissions" | "ACQ.ACCESS_FORBIDDEN" => {
                ("; sign up for the product at Alipay", Retry::Never)
            }
            _ if code.ends_with("call-limited") => ("", Retry::After(Duration::from_secs(1))),
            _ => ("", Retry::Soon),
        };
        Failure { error: self.endpoint.error(format!("Alipay answered {code}{remedy}")), retry }
    }
}
