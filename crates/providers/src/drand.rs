//! Public randomness from drand's quicknet chain. The relay is not trusted: the key is pinned.

use std::sync::LazyLock;

use drand_verify::{G2PubkeyRfc, Pubkey};
use serde::Deserialize;

use crate::ProviderError;
use crate::endpoint::{Endpoint, default_timeout_seconds, opaque_debug};

/// The hash that names quicknet.
pub const DRAND_CHAIN: &str = "52db9ba70e0cc0f6eaf7803dd07447a1f5477735fd3f661792ba94600c84e971";

const PUBLIC_KEY_HEX: &str = "83cf0f2896adee7eb8b5f01fcad3912212c437e0073e911fb90022d3e760183c\
                              8c4b450b6a0a6c3ac6a5776a2d1064510d1fec758c921cc22b0e17e63aaf4bcb\
                              5ed66304de9cf809bd274ca73bab4af5a6e9c76a4bc09e76eae8991ef5ece45a";

static PUBLIC_KEY: LazyLock<G2PubkeyRfc> = LazyLock::new(|| {
    let bytes = hex::decode(PUBLIC_KEY_HEX).expect("the pinned key is hex");
    G2PubkeyRfc::from_variable(&bytes).expect("the pinned key is a point of G2")
});

/// Whether quicknet signed `round` with this signature. Each round has exactly one.
pub fn verify_beacon(round: u64, signature: &[u8]) -> bool {
    // Quicknet is unchained, so there is no previous signature.
    PUBLIC_KEY.verify(round, b"", signature).unwrap_or(false)
}

#[derive(Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct DrandConfig {
    pub url: String,
}
opaque_debug!(DrandConfig);

impl Default for DrandConfig {
    fn default() -> DrandConfig {
        DrandConfig { url: "https://api.drand.sh".into() }
    }
}

#[derive(Deserialize)]
struct Beacon {
    signature: String,
}

#[derive(Clone)]
pub struct Drand {
    relay: Endpoint,
}

impl Drand {
    pub fn new(config: &DrandConfig) -> Result<Drand, ProviderError> {
        Ok(Drand { relay: Endpoint::new("drand", &config.url, None, default_timeout_seconds())? })
    }

    /// The verified signature of a round. A round that is not yet due is an error.
    pub async fn signature(&self, round: u64) -> Result<Vec<u8>, ProviderError> {
        let relay = &self.relay;
        let base = relay.url.path().trim_end_matches('/');
        let mut url = relay.url.clone();
        url.set_path(&format!("{base}/{DRAND_CHAIN}/public/{round}"));
        let beacon: Beacon = relay.ask(relay.get(url), "a drand beacon").await?;
        let signature = hex::decode(beacon.signature).ok();
        signature.filter(|signature| verify_beacon(round, signature)).ok_or_else(|| {
            relay.error(format!(
                "the signature is not quicknet's for round {round}; set `url` to another relay"
            ))
        })
    }
}
