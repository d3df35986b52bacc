//! The key that signs applicants' receipts.

use aws_lc_rs::signature::{ED25519, Ed25519KeyPair, KeyPair, UnparsedPublicKey};

use crate::Keys;

impl Keys {
    fn proof_pair(&self) -> Ed25519KeyPair {
        self.signing_pair("onsale proofs")
    }

    /// In hexadecimal digits, as is the signature.
    pub fn proof_key(&self) -> String {
        hex::encode(self.proof_pair().public_key())
    }

    pub fn sign_proof(&self, statement: &str) -> String {
        hex::encode(self.proof_pair().sign(statement.as_bytes()))
    }
}

pub fn is_signed(key: &[u8; 32], statement: &str, signature: &str) -> bool {
    let key = UnparsedPublicKey::new(&ED25519, key);
    hex::decode(signature).is_ok_and(|bytes| key.verify(statement.as_bytes(), &bytes).is_ok())
}
