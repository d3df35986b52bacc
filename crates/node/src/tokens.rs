//! What buyers carry for the server, so that it keeps nothing for them. A token is sealed, so it
//! can be neither read nor changed, and it opens only as its own kind and for its own offer.
//!
//! Tokens outlive restarts and upgrades, so new fields are optional and take new numbers.

use aws_lc_rs::aead::{Aad, NONCE_LEN, Nonce};
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use minicbor::{Decode, Encode};
use onsale_engine::catalog::CodeHash;
use onsale_engine::doors::{PassProof, Proof};
use onsale_engine::records::BlobHash;
use onsale_engine::values::{Id, KeyedHash, Time};

use crate::keys::{Keys, PhotoKey, random};

pub(crate) trait Token: Encode<()> + for<'a> Decode<'a, ()> {
    const KIND: &str;
}

/// A place in a waiting room.
#[derive(Encode, Decode)]
pub(crate) struct Ticket {
    #[n(0)]
    pub person: KeyedHash,
    #[n(1)]
    pub after_turn: u64,
    #[n(2)]
    pub code: Option<CodeHash>,
    #[n(3)]
    pub joined_us: i64,
    #[n(4)]
    pub expires_at: Time,
    #[n(5)]
    pub network: KeyedHash,
    #[n(6)]
    pub is_exempt: bool,
}

#[derive(Encode, Decode)]
pub(crate) struct PassToken {
    #[n(0)]
    pub visitor: KeyedHash,
    #[n(1)]
    pub turn: u64,
}

/// It has its own answers, so it outlasts a change of the bank.
#[derive(Encode, Decode)]
pub(crate) struct Asking {
    #[n(0)]
    pub id: KeyedHash,
    #[n(1)]
    pub answers: Vec<KeyedHash>,
    #[n(2)]
    pub pass: Option<KeyedHash>,
    #[n(3)]
    pub expires_at: Time,
}

#[derive(Encode, Decode)]
pub(crate) struct Challenge {
    #[n(0)]
    pub phone: String,
    #[n(1)]
    pub code: String,
    #[n(2)]
    pub expires_at: Time,
}

#[derive(Encode, Decode)]
pub(crate) struct PhoneToken {
    /// Canonical.
    #[n(0)]
    pub phone: String,
    #[n(1)]
    pub expires_at: Time,
}

#[derive(Encode, Decode)]
pub(crate) struct IdentityToken {
    #[n(0)]
    pub document: KeyedHash,
    #[n(1)]
    pub name: KeyedHash,
    #[n(2)]
    pub is_owner: bool,
    #[n(3)]
    pub expires_at: Time,
}

/// A photo that is stored, with the only copy of its key until an order has it.
#[derive(Encode, Decode)]
pub struct Upload {
    #[n(0)]
    pub(crate) exam: Id,
    #[n(1)]
    pub(crate) hash: BlobHash,
    #[n(2)]
    pub(crate) key: PhotoKey,
    #[n(3)]
    pub(crate) expires_at: Time,
}

macro_rules! kinds {
    ($($token:ty = $kind:literal),*) => { $(impl Token for $token { const KIND: &str = $kind; })* };
}

kinds!(
    Ticket = "ticket",
    PassToken = "pass",
    Asking = "quiz",
    Challenge = "challenge",
    PhoneToken = "phone",
    IdentityToken = "identity",
    Upload = "photo"
);

fn purpose<T: Token>(offer: &str) -> Aad<String> {
    Aad::from(format!("{} {offer}", T::KIND))
}

impl Keys {
    /// `offer` is empty for a token that holds for all.
    pub(crate) fn issue<T: Token>(&self, offer: &str, token: &T) -> String {
        let nonce = *random::<NONCE_LEN>();
        let mut bytes = minicbor::to_vec(token).expect("writing to memory cannot fail");
        self.tokens
            .seal_in_place_append_tag(
                Nonce::assume_unique_for_key(nonce),
                purpose::<T>(offer),
                &mut bytes,
            )
            .expect("a token is short enough to seal");
        bytes.extend(nonce);
        BASE64_URL_SAFE_NO_PAD.encode(bytes)
    }

    pub(crate) fn redeem<T: Token>(&self, offer: &str, text: &str) -> Option<T> {
        let mut bytes = BASE64_URL_SAFE_NO_PAD.decode(text).ok()?;
        let (sealed, nonce) = bytes.split_last_chunk_mut::<NONCE_LEN>()?;
        let nonce = Nonce::assume_unique_for_key(*nonce);
        minicbor::decode(self.tokens.open_in_place(nonce, purpose::<T>(offer), sealed).ok()?).ok()
    }

    pub(crate) fn proof<T: Token, P>(
        &self,
        offer: &str,
        text: Option<&str>,
        read: impl FnOnce(T) -> P,
    ) -> Proof<P> {
        match text.map(|text| self.redeem(offer, text)) {
            None => Proof::Absent,
            Some(None) => Proof::Invalid,
            Some(Some(token)) => Proof::Signed(read(token)),
        }
    }

    pub(crate) fn pass_proof(&self, offer: &str, text: Option<&str>) -> Proof<PassProof> {
        self.proof(offer, text, |PassToken { visitor, turn }| PassProof { visitor, turn })
    }
}
