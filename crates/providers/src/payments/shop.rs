//! A shop's own checkout. The server calls nothing: the shop reports what it takes and pays back.

use onsale_engine::values::PaymentId;
use serde::Deserialize;

use crate::ProviderError;
use crate::endpoint::opaque_debug;

const SHORTEST_TOKEN: usize = 24;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ShopConfig {
    pub token: String,
    /// Where the server's own page sends buyers. Without it, that page does not offer the shop.
    pub checkout_url: Option<String>,
}

opaque_debug!(ShopConfig);

pub struct Shop {
    token: blake3::Hash,
    checkout_url: Option<String>,
}

impl Shop {
    pub(super) fn new(
        ShopConfig { token, checkout_url }: &ShopConfig,
    ) -> Result<Shop, ProviderError> {
        let is_address = |url: &String| url.starts_with("https://") || url.starts_with("http://");
        let problem = if token.len() < SHORTEST_TOKEN
            || !token.bytes().all(|byte| byte.is_ascii_graphic())
        {
            format!(
                "`token` marks orders paid, so make it at least {SHORTEST_TOKEN} random letters and digits"
            )
        } else if checkout_url
            .as_ref()
            .is_some_and(|url| !is_address(url) || !url.contains("{order}"))
        {
            "`checkout_url` is a whole address with {order} where the order's number goes"
                .to_owned()
        } else {
            return Ok(Shop {
                token: blake3::hash(token.as_bytes()),
                checkout_url: checkout_url.clone(),
            });
        };
        Err(ProviderError::new("payments.shop", problem))
    }

    pub fn has_token(&self, given: &[u8]) -> bool {
        // These hashes compare in constant time.
        self.token == blake3::hash(given)
    }

    pub fn has_checkout(&self) -> bool {
        self.checkout_url.is_some()
    }

    pub fn checkout_url(&self, payment: PaymentId) -> Option<String> {
        Some(self.checkout_url.as_ref()?.replace("{order}", &payment.order.text()))
    }
}
