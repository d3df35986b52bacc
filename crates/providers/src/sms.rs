//! Sends one-time codes and messages about orders through the operator's SMS gateway.

use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::endpoint::{Endpoint, default_timeout_seconds, opaque_debug};
use crate::{ProviderError, Setback, Undelivered};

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
    pub messages: SmsMessages,
    #[serde(default)]
    pub use_in_test_mode: bool,
}
opaque_debug!(SmsConfig);

/// Which buyers get texts about their orders.
#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SmsMessages {
    /// Those who get no mail.
    #[default]
    WithoutMail,
    Always,
    Never,
}

/// The text, and its parts for vendors that take only approved templates.
#[derive(Serialize)]
pub struct SmsMessage {
    /// The same when it is sent again.
    pub id: String,
    pub kind: &'static str,
    pub language: &'static str,
    pub text: String,
    pub order: String,
    pub offer: String,
    pub amount: String,
    pub deadline: Option<String>,
}

/// Short enough for one message of 70 UCS-2 characters.
fn default_text() -> String {
    "购票验证码 {code}，请勿告诉他人。Your ticket code is {code}. Do not share it.".into()
}

fn default_per_day() -> u32 {
    10_000
}

/// Sending abroad is how such gateways are milked. Without `calling_codes`, only `home` is in reach.
pub fn is_in_reach(phone_e164_digits: &str, calling_codes: &[u16], home: u16) -> bool {
    let countries = if calling_codes.is_empty() { &[home] } else { calling_codes };
    countries.iter().any(|code| phone_e164_digits.starts_with(&code.to_string()))
}

#[derive(Clone)]
pub struct SmsGateway {
    pub per_day: u32,
    pub messages: SmsMessages,
    calling_codes: Vec<u16>,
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
        let SmsConfig { per_day, messages, calling_codes, text, .. } = config.clone();
        Ok(SmsGateway { per_day, messages, calling_codes, hook: Some(hook), text })
    }

    /// Sends nothing, and always succeeds.
    pub fn fake() -> SmsGateway {
        let (per_day, messages) = (default_per_day(), SmsMessages::Never);
        SmsGateway { per_day, messages, calling_codes: Vec::new(), hook: None, text: String::new() }
    }

    pub fn is_fake(&self) -> bool {
        self.hook.is_none()
    }

    pub fn takes_messages(&self) -> bool {
        self.messages != SmsMessages::Never
    }

    pub fn reaches(&self, phone_e164_digits: &str, home: u16) -> bool {
        is_in_reach(phone_e164_digits, &self.calling_codes, home)
    }

    pub async fn send_message(
        &self,
        phone_e164_digits: &str,
        message: &SmsMessage,
    ) -> Result<(), Undelivered> {
        let Some(hook) = &self.hook else { return Ok(()) };
        let mut body = json!(message);
        body["to"] = format!("+{phone_e164_digits}").into();
        let (status, remedy) =
            (hook.call(hook.post(&body)).await?.status(), "check the hook's own log");
        let setback = match status.as_u16() {
            422 => Setback::BadRecipient,
            400 => Setback::Refused,
            _ => Setback::Failed,
        };
        let failure = || {
            hook.error(format!("the service answered {}; {remedy}", status.as_u16())).is(setback)
        };
        status.is_success().then_some(()).ok_or_else(failure)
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
