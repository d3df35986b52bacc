//! SHA-256 signatures with RSA, from keys in the forms in which providers' tools hand them out.

use std::path::PathBuf;

use aws_lc_rs::rand::SystemRandom;
use aws_lc_rs::rsa::KeyPair;
use aws_lc_rs::signature::{ParsedPublicKey, RSA_PKCS1_2048_8192_SHA256, RSA_PKCS1_SHA256};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;
use x509_cert::Certificate;
use x509_cert::der::{Decode, Encode};

/// PEM or bare base64.
#[derive(Deserialize)]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = "give the key as text, or as { file = \"PATH\" }"
)]
pub enum KeySource {
    Text(String),
    File { file: PathBuf },
}

pub(super) struct PrivateKey(KeyPair);

pub(super) struct PublicKey(ParsedPublicKey);

impl KeySource {
    /// `name` is the key's in the configuration. No error quotes a value, which may be a key.
    fn der(&self, name: &str) -> Result<Vec<u8>, String> {
        let text = match self {
            KeySource::Text(text) => text.clone(),
            KeySource::File { file } => std::fs::read_to_string(file)
                .map_err(|cause| format!("cannot read the file of `{name}` as text: {cause}"))?,
        };
        if text.contains("ENCRYPTED") {
            return Err(format!("`{name}` has a passphrase; remove it with `openssl pkey`"));
        }
        // Pasting often loses the line breaks, so only the dashes are relied on.
        let base64 = text.split("-----").nth(2).unwrap_or(&text).trim_start_matches('\u{feff}');
        BASE64_STANDARD.decode(base64.split_whitespace().collect::<String>()).map_err(|_| {
            format!("`{name}` is neither PEM nor base64; a file is given as {{ file = \"PATH\" }}")
        })
    }
}

impl PrivateKey {
    pub fn read(name: &str, source: &KeySource) -> Result<PrivateKey, String> {
        let der = source.der(name)?;
        let pair = KeyPair::from_pkcs8(&der).or_else(|_| KeyPair::from_der(&der));
        pair.map(PrivateKey).map_err(|_| {
            format!("`{name}` is not an RSA private key of 2048 bits or more, in PKCS#8 or PKCS#1")
        })
    }

    /// In base64.
    pub fn sign(&self, message: &str) -> String {
        let mut signature = vec![0; self.0.public_modulus_len()];
        self.0
            .sign(&RSA_PKCS1_SHA256, &SystemRandom::new(), message.as_bytes(), &mut signature)
            .expect("the signature has the key's length");
        BASE64_STANDARD.encode(signature)
    }

    /// Providers show the merchant's key beside their own, and the two are easily mixed up.
    pub fn is_pair_of(&self, public: &PublicKey) -> bool {
        public.has_signed(b"", &self.sign(""))
    }
}

impl PublicKey {
    pub fn read(name: &str, source: &KeySource) -> Result<PublicKey, String> {
        let der = source.der(name)?;
        if Certificate::from_der(&der).is_ok() {
            return Err(format!("`{name}` is a certificate; give the provider's public key"));
        }
        PublicKey::from_der(&der).ok_or_else(|| format!("`{name}` is not an RSA public key"))
    }

    /// With the certificate's serial number, in hexadecimal.
    pub fn read_certified(name: &str, source: &KeySource) -> Result<(String, PublicKey), String> {
        let read = |der: Vec<u8>| {
            let signed = Certificate::from_der(&der).ok()?.tbs_certificate;
            let key = PublicKey::from_der(&signed.subject_public_key_info.to_der().ok()?)?;
            Some((hex::encode_upper(signed.serial_number.as_bytes()), key))
        };
        read(source.der(name)?).ok_or_else(|| format!("`{name}` takes only RSA certificates"))
    }

    fn from_der(der: &[u8]) -> Option<PublicKey> {
        ParsedPublicKey::new(&RSA_PKCS1_2048_8192_SHA256, der).ok().map(PublicKey)
    }

    pub fn has_signed(&self, message: &[u8], base64: &str) -> bool {
        BASE64_STANDARD.decode(base64).is_ok_and(|bytes| self.0.verify_sig(message, &bytes).is_ok())
    }
}
