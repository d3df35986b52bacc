//! A merchant's settings and keys.

use aws_lc_rs::aead::{AES_256_GCM, LessSafeKey, UnboundKey};
use onsale_engine::records::Method;
use serde::Deserialize;

use crate::ProviderError;
use crate::endpoint::{Endpoint, default_timeout_seconds, opaque_debug};
use crate::payments::china;
use crate::payments::rsa::{KeySource, PrivateKey, PublicKey};

const TABLE: &str = "payments.wechat";
const METHODS: [Method; 3] = [Method::Wechat, Method::WechatH5, Method::WechatJsapi];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct WechatConfig {
    pub mchid: String,
    pub app_id: String,
    /// The service account's, for signing buyers in to `wechat_jsapi`.
    pub app_secret: Option<String>,
    /// Of the merchant's API certificate, whose key is `private_key`.
    pub serial_no: String,
    pub private_key: KeySource,
    pub api_v3_key: String,
    pub wechat_public_key: Option<KeySource>,
    pub wechat_public_key_id: Option<String>,
    /// Older accounts have these instead of a public key, and two while one replaces the other.
    #[serde(default)]
    pub platform_certificates: Vec<KeySource>,
    pub methods: Option<Vec<String>>,
    pub url: Option<String>,
    #[serde(default = "default_timeout_seconds")]
    pub timeout_seconds: u64,
}

opaque_debug!(WechatConfig);

pub struct Wechat {
    pub(super) endpoint: Endpoint,
    pub(super) mchid: String,
    pub(super) app_id: String,
    pub(super) app_secret: Option<String>,
    pub(super) serial_no: String,
    pub(super) private_key: PrivateKey,
    pub(super) notice_key: LessSafeKey,
    /// By what `Wechatpay-Serial` calls them.
    pub(super) wechat_keys: Vec<(String, PublicKey)>,
    pub(super) public_key_id: Option<String>,
    pub(super) methods: Vec<Method>,
}

impl Wechat {
    pub fn new(config: &WechatConfig) -> Result<Wechat, ProviderError> {
        let url = config.url.as_deref().unwrap_or("https://api.mch.weixin.qq.com");
        let endpoint = china::endpoint(TABLE, url, config.timeout_seconds)?;
        Wechat::at(endpoint, config).map_err(|problem| ProviderError::new(TABLE, problem))
    }

    fn at(endpoint: Endpoint, config: &WechatConfig) -> Result<Wechat, String> {
        config.check_names()?;
        if endpoint.url.path() != "/" {
            return Err("`url` has no path, like https://api2.mch.weixin.qq.com".into());
        }
        let private_key = PrivateKey::read("private_key", &config.private_key)?;
        let wechat_keys = config.wechat_keys()?;
        if wechat_keys.iter().any(|(_, key)| private_key.is_pair_of(key)) {
            let problem = "`wechat_public_key` and `platform_certificates` take WeChat Pay's \
                           keys, and one is the merchant's own (apiclient_cert.pem)";
            return Err(problem.into());
        }
        let notice_key = UnboundKey::new(&AES_256_GCM, config.api_v3_key.as_bytes())
            .map_err(|_| "`api_v3_key` has 32 characters")?;
        Ok(Wechat {
            endpoint,
            mchid: config.mchid.clone(),
            app_id: config.app_id.clone(),
            app_secret: config.app_secret.clone(),
            serial_no: config.serial_no.to_ascii_uppercase(),
            private_key,
            notice_key: LessSafeKey::new(notice_key),
            wechat_keys,
            public_key_id: config.wechat_public_key_id.clone(),
            methods: config.methods()?,
        })
    }
}

fn consists_of(text: &str, is_allowed: fn(&u8) -> bool) -> bool {
    !text.is_empty() && text.as_bytes().iter().all(is_allowed)
}

impl WechatConfig {
    fn check_names(&self) -> Result<(), &'static str> {
        let is_key_id = |id: &String| {
            id.strip_prefix("PUB_KEY_ID_").is_some_and(|id| consists_of(id, u8::is_ascii_graphic))
        };
        if !consists_of(&self.mchid, u8::is_ascii_digit) {
            Err("`mchid` is the merchant's number")
        } else if !consists_of(&self.app_id, u8::is_ascii_alphanumeric) {
            Err("`app_id` is the AppID that is bound to the merchant, like wx1234567890abcdef")
        } else if !consists_of(&self.serial_no, u8::is_ascii_hexdigit) {
            Err("`serial_no` is what `openssl x509 -noout -serial -in apiclient_cert.pem` prints \
                 after the =")
        } else if !self.wechat_public_key_id.iter().all(is_key_id) {
            Err("`wechat_public_key_id` starts with PUB_KEY_ID_")
        } else {
            Ok(())
        }
    }

    fn wechat_keys(&self) -> Result<Vec<(String, PublicKey)>, String> {
        let read = |source| PublicKey::read_certified("platform_certificates", source);
        let mut keys =
            self.platform_certificates.iter().map(read).collect::<Result<Vec<_>, _>>()?;
        match (&self.wechat_public_key_id, &self.wechat_public_key) {
            (Some(id), Some(key)) => {
                keys.push((id.clone(), PublicKey::read("wechat_public_key", key)?));
            }
            (None, None) if !keys.is_empty() => {}
            _ => {
                let problem = "give both `wechat_public_key` and `wechat_public_key_id`, or else \
                               `platform_certificates`";
                return Err(problem.into());
            }
        }
        Ok(keys)
    }

    fn methods(&self) -> Result<Vec<Method>, String> {
        let is_possible =
            |method: &Method| *method != Method::WechatJsapi || self.app_secret.is_some();
        let Some(names) = &self.methods else {
            return Ok(METHODS.into_iter().filter(is_possible).collect());
        };
        let methods = china::pick_methods(&METHODS, names)?;
        if !methods.iter().all(is_possible) {
            return Err("`wechat_jsapi` signs buyers in, so it needs `app_secret`".into());
        }
        Ok(methods)
    }
}
