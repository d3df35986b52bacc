//! Beacons count only when quicknet signed them.

use onsale_providers::{DRAND_CHAIN, Drand, verify_beacon};
use onsale_testbed::fakes::Mock;
use serde_json::json;

use crate::config;

/// Published by the League of Entropy, and recorded in the documentation of `drand-verify` 0.6.2.
const ROUND_123: &str = "b75c69d0b72a5d906e854e808ba7e2accb1542ac355ae486\
                         d591aa9d43765482e26cd02df835d3546d23c4b13e0dfc92";

#[test]
fn a_signature_proves_its_own_round_only() {
    let signature = hex::decode(ROUND_123).unwrap();
    assert!(verify_beacon(123, &signature));
    assert!(!verify_beacon(124, &signature));

    let mut negated = signature.clone();
    negated[0] ^= 0x20;
    let mut infinity = vec![0; 48];
    infinity[0] = 0xc0;
    for forged in [&negated, &infinity, &signature[..47], &[0xff; 48], &[]] {
        assert!(!verify_beacon(123, forged));
    }
}

#[tokio::test]
async fn a_relay_cannot_pass_off_one_round_as_another() {
    let beacon = json!({"round": 123, "signature": ROUND_123});
    let relay = Mock::answering(200, beacon);
    let drand = Drand::new(&config(&format!("{}/relay/", relay.url), "")).unwrap();

    assert_eq!(hex::encode(drand.signature(123).await.unwrap()), ROUND_123);
    assert!(relay.calls()[0].head.starts_with(&format!("GET /relay/{DRAND_CHAIN}/public/123 ")));
    let error = drand.signature(124).await.unwrap_err().to_string();
    assert!(error.contains("not quicknet's for round 124"), "{error}");
}
