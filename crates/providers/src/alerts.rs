//! Tells the operator's pager when an alert starts and when it ends.

use serde::Deserialize;
use serde_json::json;

use crate::ProviderError;
use crate::endpoint::{Endpoint, default_timeout_seconds, opaque_debug};

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AlertConfig {
    pub url: String,
    pub token: Option<String>,
}
opaque_debug!(AlertConfig);

#[derive(Clone)]
pub struct AlertHook {
    hook: Endpoint,
}

impl AlertHook {
    pub fn new(config: &AlertConfig) -> Result<AlertHook, ProviderError> {
        let token = config.token.as_deref();
        let hook = Endpoint::new("alerts", &config.url, token, default_timeout_seconds())?;
        Ok(AlertHook { hook })
    }

    pub async fn send(&self, name: &str, firing: bool, detail: &str) -> Result<(), ProviderError> {
        let alert = json!({"name": name, "firing": firing, "detail": detail});
        self.hook.send(self.hook.post(&alert)).await.map(drop)
    }
}
