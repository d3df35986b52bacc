//! What the sender of a form has shown. The node checks signatures; the engine says what they allow.

use crate::catalog::{CodeHash, IdentifyBy};
use crate::records::Channel;
use crate::values::{Id, KeyedHash, Time};

#[derive(Clone, Debug, Default)]
pub struct Applicant {
    pub channel: Channel,
    /// The name of the sender's key.
    pub key_holder: Option<Id>,
    /// What the attendees are identified by.
    pub identities: Identities,
    /// Of each registration number with its attendee's name.
    pub registrations: Vec<KeyedHash>,
    /// Whether the identity service has verified every attendee who gave a document.
    pub documents_verified: bool,
    pub phone_verified: bool,
    pub code: Option<CodeHash>,
    pub pass: Proof<PassProof>,
    pub quiz: Proof<QuizProof>,
    /// Set for a sender who has been probing or sends too fast: answer a resend, decide nothing new.
    pub is_throttled: bool,
}

#[derive(Clone, Copy, Debug, Default)]
pub enum Proof<T> {
    #[default]
    Absent,
    /// Forged, damaged, or made for another offer.
    Invalid,
    Signed(T),
}

#[derive(Clone, Copy, Debug)]
pub struct PassProof {
    pub visitor: KeyedHash,
    pub turn: u64,
}

#[derive(Clone, Copy, Debug)]
pub struct QuizProof {
    /// Stands for this one asking of the question.
    pub asking: KeyedHash,
    pub expires_at: Time,
    pub is_right: bool,
    /// The key of the pass that it was asked under.
    pub pass: Option<KeyedHash>,
}

impl PassProof {
    pub fn key(self, offer: &str) -> KeyedHash {
        self.visitor.with(KeyedHash(self.turn)).within(offer)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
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
