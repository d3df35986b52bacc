//! Ed25519 keys that derive from the store's keys, and so are the same on every node and after a
//! restore.

use aws_lc_rs::signature::Ed25519KeyPair;
use zeroize::Zeroizing;

use crate::Keys;

impl Keys {
    /// Each `purpose` has a key of its own.
    pub(crate) fn signing_pair(&self, purpose: &str) -> Ed25519KeyPair {
        let seed = Zeroizing::new(blake3::derive_key(purpose, &self.draw_key.0));
        Ed25519KeyPair::from_seed_unchecked(&*seed).expect("the seed has 32 bytes")
    }
}
