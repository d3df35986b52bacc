//! RSA keys, made once for each run of the tests.

use std::sync::LazyLock;

use aws_lc_rs::encoding::AsDer;
use aws_lc_rs::rand::SystemRandom;
use aws_lc_rs::rsa::{KeyPair, KeySize};
use aws_lc_rs::signature::{self, KeyPair as _, UnparsedPublicKey};
use base64::prelude::{BASE64_STANDARD, Engine};

pub struct RsaKey(KeyPair);

pub static MERCHANT_KEY: LazyLock<RsaKey> = LazyLock::new(RsaKey::generate);
pub static PROVIDER_KEY: LazyLock<RsaKey> = LazyLock::new(RsaKey::generate);

impl RsaKey {
    fn generate() -> RsaKey {
        RsaKey(KeyPair::generate(KeySize::Rsa2048).unwrap())
    }

    /// PKCS#8, in bare base64.
    pub fn private(&self) -> String {
        BASE64_STANDARD.encode(self.0.as_der().unwrap().as_ref())
    }

    pub fn public(&self) -> String {
        BASE64_STANDARD.encode(self.0.public_key().as_der().unwrap().as_ref())
    }

    pub fn sign(&self, text: &str) -> String {
        let (mut signed, random) = ([0; 256], SystemRandom::new());
        self.0.sign(&signature::RSA_PKCS1_SHA256, &random, text.as_bytes(), &mut signed).unwrap();
        BASE64_STANDARD.encode(signed)
    }

    pub fn has_signed(&self, text: &str, base64: &str) -> bool {
        let key =
            UnparsedPublicKey::new(&signature::RSA_PKCS1_2048_8192_SHA256, self.0.public_key());
        key.verify(text.as_bytes(), &BASE64_STANDARD.decode(base64).unwrap_or_default()).is_ok()
    }
}
