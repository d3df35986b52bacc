//! Verifies phones and identities ahead of a sale, and lets an owner clear their document.

use onsale_engine::people::{DocumentKind, fold_typed};
use onsale_engine::values::{Id, KeyedHash, Time};
use onsale_engine::{Command, Denial, Outcome};
use onsale_providers::{Person, Verdict};

use crate::keys::random_number;
use crate::tokens::{Challenge, IdentityToken, PhoneToken};
use crate::{Keys, Node, NodeError};

pub(crate) const CODE_SECONDS: u32 = 10 * 60;
const VERIFIED_SECONDS: u32 = 30 * 86_400;

pub struct Issued {
    pub token: String,
    pub expires_at: Time,
}

/// Someone who asks the identity service to vouch for them.
pub struct Claimant<'a> {
    pub name: &'a str,
    /// Canonical.
    pub document: (DocumentKind, &'a str),
    pub phone_token: Option<&'a str>,
    pub evidence: Option<&'a str>,
}

pub(crate) fn new_code() -> String {
    format!("{:06}", random_number() % 1_000_000)
}

impl Keys {
    pub(crate) fn verified_identity(&self, token: &str, now: Time) -> Option<IdentityToken> {
        self.redeem::<IdentityToken>("", token).filter(|token| now < token.expires_at)
    }

    /// The canonical phone that `token` proves.
    pub(crate) fn verified_phone(&self, token: &str, now: Time) -> Option<String> {
        self.redeem::<PhoneToken>("", token)
            .filter(|token| now < token.expires_at)
            .map(|token| token.phone)
    }
}

impl Node {
    /// Gives the challenge and, if the gateway is the fake one, the code that it did not send.
    pub async fn send_code(&self, phone: &str) -> Result<(Issued, Option<String>), NodeError> {
        let gateway = self.services.sms.as_ref().ok_or(NodeError::NoService("SMS gateway"))?;
        let code = new_code();
        gateway.send_code(phone, &code).await?;
        let expires_at = self.clock().now().plus(CODE_SECONDS);
        let challenge = Challenge { phone: phone.to_owned(), code, expires_at };
        let token = self.keys.issue("", &challenge);
        Ok((Issued { token, expires_at }, gateway.is_fake().then_some(challenge.code)))
    }

    /// The caller limits the tries at each challenge.
    pub fn verify_phone(&self, challenge: &str, code: &str) -> Result<Issued, Denial> {
        let (challenge, now) = (self.keys.redeem::<Challenge>("", challenge), self.clock().now());
        let challenge = challenge.filter(|c| now < c.expires_at).ok_or(Denial::ChallengeInvalid)?;
        if self.keys.secret(&fold_typed(code)) != self.keys.secret(&challenge.code) {
            return Err(Denial::SmsCodeWrong);
        }
        let token = PhoneToken { phone: challenge.phone, expires_at: now.plus(VERIFIED_SECONDS) };
        Ok(Issued { token: self.keys.issue("", &token), expires_at: token.expires_at })
    }

    /// Also says whether the service found the claimant to be the document's owner.
    pub async fn verify_identity(
        &self,
        claimant: Claimant<'_>,
    ) -> Result<(Issued, bool), NodeError> {
        let service =
            self.services.identity.as_ref().ok_or(NodeError::NoService("identity service"))?;
        let _under_way = self.verifications.try_acquire().map_err(|_| NodeError::Busy)?;
        let (Claimant { name, document: (kind, number), phone_token, evidence }, now) =
            (claimant, self.clock().now());
        let phone = phone_token
            .map(|token| self.keys.verified_phone(token, now).ok_or(Denial::PhoneUnverified));
        let phone = phone.transpose()?.map(|digits| format!("+{digits}"));
        let person = Person {
            key: &format!("verify_{:016x}", random_number()),
            name,
            document_type: kind.name(),
            document_number: number,
            phone: phone.as_deref(),
            phone_verified: phone.is_some(),
            evidence,
        };
        let is_owner = match service.check(&person).await? {
            Verdict::Owner => true,
            Verdict::Match => false,
            Verdict::Mismatch => return Err(Denial::IdentityMismatch.into()),
        };
        let (document, expires_at) = (self.keys.document(kind, number), now.plus(VERIFIED_SECONDS));
        let token = IdentityToken { document, name: self.keys.name(name), is_owner, expires_at };
        Ok((Issued { token: self.keys.issue("", &token), expires_at }, is_owner))
    }

    /// The document that `token` proves its bearer to own.
    pub fn owned_document(&self, token: &str) -> Result<KeyedHash, Denial> {
        let token = self
            .keys
            .verified_identity(token, self.clock().now())
            .ok_or(Denial::IdentityUnverified)?;
        if token.is_owner { Ok(token.document) } else { Err(Denial::NotOwner) }
    }

    /// Returns how many orders and entries were ended.
    pub async fn displace(
        &self,
        person: KeyedHash,
        offer: Option<Id>,
        own_secret: Option<&str>,
    ) -> Result<u32, NodeError> {
        let sellers = match &offer {
            Some(offer) => [self.seller_of(offer)?].into_iter().collect(),
            None => self.sellers(),
        };
        let (own_secret, mut displaced) = (own_secret.map(|secret| self.keys.secret(secret)), 0);
        for seller in sellers {
            let command = Command::Displace { person, offer: offer.clone(), own_secret };
            if let Outcome::Displaced(count) = seller.call(command).await? {
                displaced += count;
            }
        }
        Ok(displaced)
    }
}
