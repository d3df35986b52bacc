//! The keys that the master key wraps: one that hashes and never changes, and a list that seal, of
//! which the last is in use.

use std::hash::Hasher;

use aws_lc_rs::aead::{AES_256_GCM_SIV, Aad, LessSafeKey, NONCE_LEN, Nonce, UnboundKey};
use aws_lc_rs::signature::Ed25519KeyPair;
use minicbor::{Decode, Encode};
use onsale_engine::StoredOrder;
use onsale_engine::doors::lottery::DrawKey;
use onsale_engine::people::{DocumentKind, fold_name, fold_typed};
use onsale_engine::records::{FormKeys, Order, Sealed, decode_versioned, encode_versioned};
use onsale_engine::values::KeyedHash;
use siphasher::sip::SipHasher24;
use zeroize::Zeroizing;

use crate::{MasterKey, Personal, StartError};

pub(crate) const KEY_LEN: usize = 32;
const HASH_KEY_LEN: usize = 16;

pub(crate) fn random_number() -> u64 {
    u64::from_le_bytes(*random())
}

pub(crate) fn random<const N: usize>() -> Zeroizing<[u8; N]> {
    let mut bytes = Zeroizing::new([0; N]);
    getrandom::fill(&mut *bytes).expect("the system gives random bytes");
    bytes
}

pub(crate) fn cipher(key: &[u8]) -> LessSafeKey {
    LessSafeKey::new(UnboundKey::new(&AES_256_GCM_SIV, key).expect("the key has 32 bytes"))
}

/// Seals one photo and nothing else, so its nonce need not vary.
#[derive(Clone, Copy, PartialEq, Encode, Decode)]
#[cbor(transparent)]
pub struct PhotoKey(#[cbor(n(0), with = "minicbor::bytes")] [u8; KEY_LEN]);

impl PhotoKey {
    pub(crate) fn new() -> PhotoKey {
        PhotoKey(*random())
    }

    pub(crate) fn seal(self, mut photo: Vec<u8>) -> Vec<u8> {
        let nonce = Nonce::assume_unique_for_key([0; NONCE_LEN]);
        cipher(&self.0)
            .seal_in_place_append_tag(nonce, Aad::empty(), &mut photo)
            .expect("a photo is short enough to seal");
        photo
    }

    pub(crate) fn open(self, mut sealed: Vec<u8>) -> Option<Vec<u8>> {
        let nonce = Nonce::assume_unique_for_key([0; NONCE_LEN]);
        let len = cipher(&self.0).open_in_place(nonce, Aad::empty(), &mut sealed).ok()?.len();
        sealed.truncate(len);
        Some(sealed)
    }
}

pub struct Keys {
    /// SipHash-2-4, a keyed function that is made for short inputs and 64-bit results.
    hashing: SipHasher24,
    sealing: Vec<LessSafeKey>,
    /// These two derive from the hashing key, and so never change either.
    pub(crate) tokens: LessSafeKey,
    pub(crate) draw_key: DrawKey,
}

impl Keys {
    /// New keys, wrapped by the master key.
    pub(crate) fn generate(master: &MasterKey) -> Result<Vec<u8>, StartError> {
        master.wrap(&*random::<{ HASH_KEY_LEN + KEY_LEN }>())
    }

    pub(crate) fn unwrap(master: &MasterKey, wrapped: &[u8]) -> Result<Keys, StartError> {
        Keys::from_bytes(&master.unwrap(wrapped)?)
            .ok_or_else(|| StartError::WrongKey(master.place()))
    }

    /// Adds a sealing key to unwrapped keys. What is sealed names its key in one byte.
    pub(crate) fn with_another(keys: &[u8]) -> Result<Zeroizing<Vec<u8>>, StartError> {
        if keys.len() > HASH_KEY_LEN + KEY_LEN * usize::from(u8::MAX) {
            return Err(StartError::TooManyKeys);
        }
        Ok(Zeroizing::new([keys, &*random::<KEY_LEN>()].concat()))
    }

    pub(crate) fn sealing_keys(&self) -> usize {
        self.sealing.len()
    }

    pub(crate) fn from_bytes(keys: &[u8]) -> Option<Keys> {
        let (hashing, sealing) = keys.split_first_chunk::<HASH_KEY_LEN>()?;
        let sealing = sealing.chunks_exact(KEY_LEN).map(cipher).collect();
        let tokens = cipher(&blake3::derive_key("onsale tokens", hashing));
        let draw_key = DrawKey(blake3::derive_key("onsale draws", hashing));
        Some(Keys { hashing: SipHasher24::new_with_key(hashing), sealing, tokens, draw_key })
    }

    /// Each `purpose` has a key of its own, which is the same on every node and after a restore.
    pub(crate) fn signing_pair(&self, purpose: &str) -> Ed25519KeyPair {
        let seed = Zeroizing::new(blake3::derive_key(purpose, &self.draw_key.0));
        Ed25519KeyPair::from_seed_unchecked(&*seed).expect("the seed has 32 bytes")
    }

    /// Stored hashes depend on `kind` and on the spelling of `text`, so neither ever changes.
    fn hash(&self, kind: &[u8], text: &[u8]) -> KeyedHash {
        let mut hasher = self.hashing;
        // A whole word of its own keeps the kinds apart, and the text aligned.
        let word = kind.iter().fold(0, |word, &byte| word << 8 | u64::from(byte));
        hasher.write(&word.to_le_bytes());
        hasher.write(text);
        KeyedHash(hasher.finish())
    }

    pub fn form(&self, form_id: &str) -> KeyedHash {
        self.hash(b"f", form_id.as_bytes())
    }

    pub fn secret(&self, secret: &str) -> KeyedHash {
        self.hash(b"s", secret.as_bytes())
    }

    pub fn document(&self, kind: DocumentKind, canonical: &str) -> KeyedHash {
        self.hash(&[b'd', kind as u8], canonical.as_bytes())
    }

    pub fn contact(&self, canonical: &str) -> KeyedHash {
        self.hash(b"c", canonical.as_bytes())
    }

    pub fn network(&self, prefix: &[u8]) -> KeyedHash {
        self.hash(b"n", prefix)
    }

    pub(crate) fn customer(&self, id: &str) -> KeyedHash {
        self.hash(b"u", id.as_bytes())
    }

    pub(crate) fn key_holder(&self, name: &str) -> KeyedHash {
        self.hash(b"k", name.as_bytes())
    }

    pub(crate) fn name(&self, name: &str) -> KeyedHash {
        self.hash(b"m", fold_name(name).as_bytes())
    }

    pub(crate) fn answer(&self, answer: &str) -> KeyedHash {
        self.hash(b"a", fold_typed(answer).as_bytes())
    }

    /// A visitor's lot in one waiting room.
    pub(crate) fn lot(&self, offer: &str, person: KeyedHash) -> u64 {
        self.hash(b"l", &person.within(offer).0.to_le_bytes()).0
    }

    pub(crate) fn registration_number(&self, name: &str, particulars: &str) -> String {
        let hash = self.hash(b"r", format!("{} {particulars}", fold_name(name)).as_bytes());
        format!("R{:012}", hash.0 % 1_000_000_000_000)
    }

    pub(crate) fn registration(&self, number: &str, name: &str) -> KeyedHash {
        self.document(DocumentKind::Registration, number).with(self.name(name))
    }

    /// Text that only this server can make of what a key's holder sent: the id or the secret of a
    /// form that came without one.
    pub fn derive(&self, holder: KeyedHash, sent: &[u8]) -> String {
        let halves = [b"x0", b"x1"]
            .map(|half| self.hash(half, &self.hash(half, sent).with(holder).0.to_le_bytes()).0);
        hex::encode(halves.map(u64::to_be_bytes).as_flattened())
    }

    pub(crate) fn content(&self, form: &[u8]) -> KeyedHash {
        self.hash(b"w", form)
    }

    /// Seals encoded personal data.
    pub(crate) fn seal(&self, keys: &FormKeys, personal: Vec<u8>) -> Vec<u8> {
        self.seal_with(nonce(keys), personal)
    }

    /// Seals what is secret in an entry of the tables.
    pub fn seal_entry(&self, bytes: &[u8]) -> Vec<u8> {
        let nonce = *random::<NONCE_LEN>();
        [&nonce[..], &self.seal_with(Nonce::assume_unique_for_key(nonce), bytes.to_vec())].concat()
    }

    /// None if it is damaged.
    pub fn open_entry(&self, sealed: &[u8]) -> Option<Vec<u8>> {
        let (&nonce, sealed) = sealed.split_first_chunk()?;
        self.open_with(Nonce::assume_unique_for_key(nonce), sealed)
    }

    /// None if the data is damaged or belongs to another order.
    pub(crate) fn unseal(&self, stored: &StoredOrder) -> Option<Personal<'static>> {
        match stored.sealed.is_empty() {
            true => (!stored.order.has_people()).then(Personal::default),
            false => self.open(&stored.order, &stored.sealed),
        }
    }

    /// Seals more personal data of an order. The same data always gives the same bytes.
    pub(crate) fn seal_beside(&self, order: &Order, data: &impl Encode<()>) -> Sealed {
        Sealed(self.seal(&order.keys, encode_versioned(data)))
    }

    pub(crate) fn unseal_beside<T: for<'a> Decode<'a, ()>>(
        &self,
        order: &Order,
        sealed: &Sealed,
    ) -> Option<T> {
        self.open(order, &sealed.0)
    }

    fn open<T: for<'a> Decode<'a, ()>>(&self, order: &Order, sealed: &[u8]) -> Option<T> {
        decode_versioned(&self.open_with(nonce(&order.keys), sealed)?).ok()
    }

    /// The result ends with the number of the key.
    fn seal_with(&self, nonce: Nonce, mut bytes: Vec<u8>) -> Vec<u8> {
        let key = self.sealing.len() - 1;
        self.sealing[key]
            .seal_in_place_append_tag(nonce, Aad::empty(), &mut bytes)
            .expect("it is short enough to seal");
        bytes.push(key as u8);
        bytes
    }

    fn open_with(&self, nonce: Nonce, sealed: &[u8]) -> Option<Vec<u8>> {
        let (&key, sealed) = sealed.split_last()?;
        let (key, mut bytes) = (self.sealing.get(usize::from(key))?, sealed.to_vec());
        let len = key.open_in_place(nonce, Aad::empty(), &mut bytes).ok()?.len();
        bytes.truncate(len);
        Some(bytes)
    }
}

/// Taken from the order, which binds the data to it and saves storing a nonce. Under AES-GCM-SIV a
/// repeated nonce shows only whether two texts are equal.
fn nonce(keys: &FormKeys) -> Nonce {
    let mut nonce = [0; NONCE_LEN];
    nonce[..8].copy_from_slice(&keys.form.0.to_le_bytes());
    nonce[8..].copy_from_slice(&keys.content.0.to_le_bytes()[..4]);
    Nonce::assume_unique_for_key(nonce)
}
