//! What the sender of a form has shown. The node checks signatures; the engine says what they allow.

use minicbor::{Decode, Encode};

use crate::catalog::{CodeHash, Fingerprint, IdentifyBy};
use crate::records::Channel;
use crate::values::{Id, KeyedHash, Time};

#[derive(Clone, Debug, Default, Encode, Decode)]
pub struct Applicant {
    #[n(0)]
    pub channel: Channel,
    /// The name of the sender's key.
    #[n(1)]
    pub key_holder: Option<Id>,
    /// What the attendees are identified by.
    #[n(2)]
    pub identities: Identities,
    /// Of each registration number with its attendee's name.
    #[n(3)]
    pub registrations: Vec<KeyedHash>,
    /// Whether the identity service has verified every attendee who gave a document.
    #[n(4)]
    pub documents_verified: bool,
    #[n(5)]
    pub phone_verified: bool,
    #[n(6)]
    pub code: Option<CodeHash>,
    #[n(7)]
    pub pass: Proof<PassProof>,
    #[n(8)]
    pub quiz: Proof<QuizProof>,
    /// Set for a sender who has been probing or sends too fast: answer a resend, decide nothing new.
    #[n(9)]
    pub is_throttled: bool,
    #[n(10)]
    pub discount: Option<CodeHash>,
    /// The edition of the seller's terms that they agree to.
    #[n(11)]
    pub consent: Option<Fingerprint>,
}

#[derive(Clone, Copy, Debug, Default, Encode, Decode)]
pub enum Proof<T> {
    #[default]
    #[n(0)]
    Absent,
    /// Forged, damaged, or made for another offer.
    #[n(1)]
    Invalid,
    #[n(2)]
    Signed(#[n(0)] T),
}

#[derive(Clone, Copy, Debug, Encode, Decode)]
pub struct PassProof {
    #[n(0)]
    pub visitor: KeyedHash,
    #[n(1)]
    pub turn: u64,
}

#[derive(Clone, Copy, Debug, Encode, Decode)]
pub struct QuizProof {
    /// Stands for this one asking of the question.
    #[n(0)]
    pub asking: KeyedHash,
    #[n(1)]
    pub expires_at: Time,
    #[n(2)]
    pub is_right: bool,
    /// The key of the pass that it was asked under.
    #[n(3)]
    pub pass: Option<KeyedHash>,
}

impl PassProof {
    pub fn key(self, offer: &str) -> KeyedHash {
        self.visitor.with(KeyedHash(self.turn)).within(offer)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Encode, Decode)]
#[cbor(transparent)]
pub struct Identities(u8);

impl Identities {
    pub fn insert(&mut self, kind: IdentifyBy) {
        self.0 |= 1 << kind as u8;
    }

    pub fn contains(self, kind: IdentifyBy) -> bool {
        self.0 >> kind as u8 & 1 == 1
    }

    pub(crate) fn first_outside(self, allowed: &[IdentifyBy]) -> Option<IdentifyBy> {
        IdentifyBy::ALL.into_iter().find(|kind| self.contains(*kind) && !allowed.contains(kind))
    }
}
