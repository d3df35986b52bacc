//! Sends one-time codes through the operator's SMS gateway.

use serde::Deserialize;
use serde_json::json;

use crate::ProviderError;
use crate::endpoint::{Endpoint, default_timeout_seconds, opaque_debug};

const CODE_MARK: &str = "{code}";

/// The caller enforces `calling_codes`, `per_day` and `use_in_test_mode`.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SmsConfig {
    pub url: String,
    pub token: Option<String>,
    #[serde(default = "default_timeout_seconds")]
    pub timeout_seconds: u64,
    #[serde(default = "default_text")]
    pub text: String,
    #[serde(default)]
    pub calling_codes: Vec<u16>,
    #[serde(default = "default_per_day")]
    pub per_day: u32,
    #[serde(default)]
    pub use_in_test_mode: bool,
}
opaque_debug!(SmsConfig);

/// Short enough for one message of 70 UCS-2 characters.
fn default_text() -> String {
    "购票验证码 {code}，请勿告诉他人。Your ticket code is {code}. Do not share it.".into()
}

fn default_per_day() -> u32 {
    10_000
}

#[derive(Clone)]
pub struct SmsGateway {
    hook: Option<Endpoint>,
    text: String,
}

impl SmsGateway {
    pub fn new(config: &SmsConfig) -> Result<SmsGateway, ProviderError> {
        let token = config.token.as_deref();
        let hook = Endpoint::new("sms", &config.url, token, config.timeout_seconds)?;
        if !config.text.contains(CODE_MARK) {
            return Err(hook.error(format!("`text` must have {CODE_MARK} where the code goes")));
        }
        if let Some(code) = config.calling_codes.iter().find(|code| !(1..=999).contains(*code)) {
            let problem = format!("{code} in `calling_codes` is not a country's code, such as 86");
            return Err(hook.error(problem));
        }
        Ok(SmsGateway { hook: Some(hook), text: config.text.clone() })
    }

    /// Sends nothing, and always succeeds.
    pub fn fake() -> SmsGateway {
        SmsGateway { hook: None, text: String::new() }
    }

    pub fn is_fake(&self) -> bool {
        self.hook.is_none()
    }

    /// The phone is its international number without the `+`.
    pub async fn send_code(
        &self,
        phone_e164_digits: &str,
        code: &str,
    ) -> Result<(), ProviderError> {
        let Some(hook) = &self.hook else { return Ok(()) };
        let text = self.text.replace(CODE_MARK, code);
        let message = json!({"to": format!("+{phone_e164_digits}"), "code": code, "text": text});
        hook.send(hook.post(&message)).await.map(drop)
    }
}
