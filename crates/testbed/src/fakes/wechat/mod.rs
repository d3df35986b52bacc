//! WeChat Pay's API v3, and the sign-in of WeChat's browser.

mod bill;
mod calls;
mod trades;

use aws_lc_rs::aead::{AES_256_GCM, Aad, LessSafeKey, Nonce, UnboundKey};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::Clock;
use super::wallet::{
    MERCHANT_KEY, Notice, PROVIDER_KEY, RsaKey, Service, Wallet, changed, query_of, text,
};

pub struct Wechat(Service);

impl Wechat {
    pub const MCHID: &str = "1900000109";
    pub const APP_ID: &str = "wx1234567890abcdef";
    pub const APP_SECRET: &str = "the-service-accounts-secret";
    pub const SERIAL_NO: &str = "1DDE55AD98ED71D6EDD4A4A16996DE7B47773A8C";
    pub const API_V3_KEY: &str = "thirty-two-characters-for-api-v3";
    pub const PUBLIC_KEY_ID: &str = "PUB_KEY_ID_0119000001092030030100000000000001";
    /// That of the one buyer who signs in.
    pub const OPENID: &str = "oUpF8uMuAJO_M2pxb1Q9zNjWeS6o";
    /// What signing in sends them back with.
    pub const CODE: &str = "061aB2cD3eF4";

    pub fn start() -> Wechat {
        Wechat(Service::start(calls::answer))
    }

    /// WeChat's browser follows `url`. Gives where it is sent back to.
    pub fn sign_in(&self, url: &str) -> Result<String, &'static str> {
        let start = format!(
            "{}/connect/oauth2/authorize?appid={}&redirect_uri=",
            self.0.url,
            Wechat::APP_ID
        );
        let end = "&response_type=code&scope=snsapi_base#wechat_redirect";
        if !url.starts_with(&start) || !url.ends_with(end) {
            return Err("the link cannot be visited");
        }
        let back = &query_of(url)["redirect_uri"];
        Ok(format!(
            "{back}{}code={}&state=",
            if back.contains('?') { '&' } else { '?' },
            Wechat::CODE
        ))
    }

    /// The headers that vouch for `body`, dated `timestamp`.
    pub fn signed(body: &str, key: &RsaKey, timestamp: i64) -> Vec<(&'static str, String)> {
        let nonce = "c5ac7061fccab6bf3e254dcf98995b8c";
        vec![
            ("wechatpay-signature", key.sign(&format!("{timestamp}\n{nonce}\n{body}\n"))),
            ("wechatpay-serial", Wechat::PUBLIC_KEY_ID.into()),
            ("wechatpay-timestamp", timestamp.to_string()),
            ("wechatpay-nonce", nonce.into()),
            ("wechatpay-signature-type", "WECHATPAY2-SHA256-RSA2048".into()),
        ]
    }
}

impl Wallet for Wechat {
    fn service(&self) -> &Service {
        &self.0
    }

    fn config(&self) -> String {
        let settings = [
            ("url", &*self.0.url),
            ("mchid", Wechat::MCHID),
            ("app_id", Wechat::APP_ID),
            ("app_secret", Wechat::APP_SECRET),
            ("serial_no", Wechat::SERIAL_NO),
            ("private_key", &MERCHANT_KEY.private()),
            ("api_v3_key", Wechat::API_V3_KEY),
            ("wechat_public_key", &PROVIDER_KEY.public()),
            ("wechat_public_key_id", Wechat::PUBLIC_KEY_ID),
        ];
        settings.map(|(key, value)| format!("{key} = '{value}'\n")).concat()
            + "timeout_seconds = 60\n"
    }

    fn scan(&self, checkout: &Value) -> Result<String, &'static str> {
        let mut query = query_of(checkout["url"].as_str().unwrap_or(text(&checkout["qr"])));
        let (prepay_id, seconds) = match (query.remove("pr"), query.remove("prepay_id")) {
            (Some(native), _) => (native, 7200),
            (_, Some(h5)) => (h5, 300),
            _ => (check_bridge(&checkout["jsapi"])?.to_owned(), 7200),
        };
        let mut books = self.books();
        let now = books.clock.now();
        let found = books.trades.iter_mut().find(|(_, trade)| trade.reference == prepay_id);
        let (id, trade) =
            found.filter(|(_, trade)| now < trade.opened_at + seconds).ok_or("expired")?;
        trade.return_url = query.remove("redirect_url");
        Ok(id.clone())
    }

    fn notice_with(&self, id: &str, changes: &Value, key: &RsaKey) -> Notice {
        let books = self.books();
        let (url, event, fields) = match books.refunds.get(id) {
            Some(refund) => {
                let fields = json!({
                    "mchid": Wechat::MCHID,
                    "out_trade_no": refund.trade,
                    "out_refund_no": id,
                    "refund_status": refund.status,
                });
                (&refund.notify_url, format!("REFUND.{}", refund.status), fields)
            }
            None => {
                let fields = trades::describe(&books, id);
                (&books.trades[id].notify_url, "TRANSACTION.SUCCESS".to_owned(), fields)
            }
        };
        let kind = event.split('.').next().unwrap().to_lowercase();
        let resource = encrypt(&changed(fields, changes), &kind);
        let body =
            json!({"event_type": event, "resource_type": "encrypt-resource", "resource": resource});
        let body = format!("{body:#}");
        Notice { url: url.clone(), headers: Wechat::signed(&body, key, Clock::machine()), body }
    }
}

/// Gives the `prepay_id`.
fn check_bridge(argument: &Value) -> Result<&str, &'static str> {
    let lines = ["appId", "timeStamp", "nonceStr", "package"].map(|name| text(&argument[name]));
    let is_signed = MERCHANT_KEY.has_signed(&(lines.join("\n") + "\n"), text(&argument["paySign"]));
    let is_valid = is_signed && lines[0] == Wechat::APP_ID && argument["signType"] == "RSA";
    lines[3].strip_prefix("prepay_id=").filter(|_| is_valid).ok_or("the signature is wrong")
}

fn encrypt(fields: &Value, kind: &str) -> Value {
    let key =
        LessSafeKey::new(UnboundKey::new(&AES_256_GCM, Wechat::API_V3_KEY.as_bytes()).unwrap());
    let (nonce, mut sealed) = ("fdasflkja484", fields.to_string().into_bytes());
    let once = Nonce::try_assume_unique_for_key(nonce.as_bytes()).unwrap();
    key.seal_in_place_append_tag(once, Aad::from(kind), &mut sealed).unwrap();
    json!({
        "algorithm": "AEAD_AES_256_GCM",
        "ciphertext": BASE64_STANDARD.encode(sealed),
        "nonce": nonce,
        "associated_data": kind,
    })
}
