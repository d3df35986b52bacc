//! Agreeing to the seller's terms.

use super::Applicant;
use crate::catalog::Shop;
use crate::command::Denial;
use crate::records::Consent;
use crate::values::Time;

impl Shop {
    /// Whoever has a key has a contract with the seller, or stands before the buyer.
    pub(crate) fn check_consent(&self, applicant: &Applicant) -> Result<(), Denial> {
        match (self.consent, applicant.consent) {
            (Some(_), None) if !applicant.channel.has_key() => Err(Denial::ConsentRequired),
            (Some(current), Some(given)) if given != current => Err(Denial::ConsentOutdated),
            _ => Ok(()),
        }
    }

    /// What is written on the order of a form that has passed the check.
    pub(crate) fn consent_of(&self, applicant: &Applicant, now: Time) -> Option<Consent> {
        self.consent.and(applicant.consent).map(|edition| Consent { edition, at: now })
    }
}
