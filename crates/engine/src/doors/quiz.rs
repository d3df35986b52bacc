//! When a question may be asked.

use super::{Needs, PassProof, Proof};
use crate::catalog::Question;
use crate::command::Refusal;
use crate::records::Channel;
use crate::stock::Inventory;
use crate::values::{KeyedHash, Time};

/// The time to answer. No question is shown earlier than this before the sale, so that the bank
/// cannot be learnt at leisure.
pub const QUIZ_SECONDS: u32 = 15 * 60;

impl Inventory {
    /// The bank of an offer, and the key of the pass that a question from it is tied to.
    pub fn quiz(
        &self,
        id: &str,
        pass: Proof<PassProof>,
        now: Time,
    ) -> Result<(&[Question], Option<KeyedHash>), Refusal> {
        let offer = self.catalog.offer(id).ok_or(Refusal::UnknownOffer)?;
        let needs = Needs::of(&offer, Channel::Public, now);
        if !needs.quiz {
            return Err(Refusal::NoQuiz);
        }
        if let Some(opens) = offer.opens_to(true).filter(|&at| now.plus(QUIZ_SECONDS) <= at) {
            let zone = offer.first_zone().clone();
            return Err(Refusal::NotOnSale { opens_at: Some((opens, zone)) });
        }
        Ok((&offer.terms().admission.quiz, self.check_pass(id, needs, pass, now)?))
    }
}
