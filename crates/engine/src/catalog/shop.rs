//! The seller's face: a name, pictures, and the texts that buyers agree to.

use std::collections::BTreeMap;
use std::fmt::{self, Display};

use minicbor::{Decode, Encode};
use sha2::{Digest, Sha256};

use crate::values::Id;

#[derive(Clone, Debug, Default, PartialEq, Encode, Decode)]
pub struct Shop {
    #[n(0)]
    pub name: Option<String>,
    /// How to reach the seller.
    #[n(1)]
    pub support: Option<String>,
    #[n(2)]
    pub logo: Option<Fingerprint>,
    /// By the ids of their events.
    #[n(3)]
    pub posters: BTreeMap<Id, Fingerprint>,
    /// Each once, however many events have it.
    #[n(4)]
    pub pictures: BTreeMap<Fingerprint, Picture>,
    /// The edition that a new form has to agree to.
    #[n(5)]
    pub consent: Option<Fingerprint>,
    /// All that were ever in force, since orders name them.
    #[n(6)]
    pub editions: BTreeMap<Fingerprint, Edition>,
}

/// Names a picture or an edition by its content. It is written as 16 hex digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Encode, Decode)]
#[cbor(transparent)]
pub struct Fingerprint(pub u64);

impl Fingerprint {
    fn of(parts: &[&[u8]]) -> Fingerprint {
        let mut hash = Sha256::new();
        for part in parts {
            hash.update((part.len() as u64).to_be_bytes());
            hash.update(part);
        }
        let digest = hash.finalize();
        Fingerprint(u64::from_be_bytes(*digest.first_chunk().expect("a digest has 32 bytes")))
    }

    pub fn parse(text: &str) -> Option<Fingerprint> {
        let mut bytes = [0; 8];
        hex::decode_to_slice(text, &mut bytes).ok()?;
        Some(Fingerprint(u64::from_be_bytes(bytes)))
    }
}

impl Display for Fingerprint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct Picture {
    /// Like `image/png`.
    #[n(0)]
    pub media_type: String,
    #[cbor(n(1), with = "minicbor::bytes")]
    pub bytes: Vec<u8>,
}

impl Picture {
    pub fn fingerprint(&self) -> Fingerprint {
        Fingerprint::of(&[&self.bytes])
    }
}

/// One version of the terms of sale and the privacy notice. It has at least one of them.
#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct Edition {
    #[n(0)]
    pub terms: Option<String>,
    #[n(1)]
    pub privacy: Option<String>,
}

impl Edition {
    pub fn fingerprint(&self) -> Fingerprint {
        let texts = [&self.terms, &self.privacy];
        Fingerprint::of(&texts.map(|text| text.as_deref().unwrap_or_default().as_bytes()))
    }
}
