//! Checks what a sender has shown against what an offer asks for.

use super::{Applicant, PassProof, Proof};
use crate::Engine;
use crate::catalog::{CodeHash, Door, Offer};
use crate::command::{Denial, Form, Refusal};
use crate::records::{Channel, PassState, Use};
use crate::stock::{Inventory, Selection};
use crate::values::{KeyedHash, Time};

/// What a form for an offer needs at one moment.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Needs {
    pub pass: bool,
    pub quiz: bool,
    pub code: bool,
    pub phone: bool,
    pub identity: bool,
}

impl Needs {
    pub fn of(offer: &Offer, channel: Channel, now: Time) -> Needs {
        let admission = &offer.terms().admission;
        // The seller knows who has a key, and a clerk sees the document.
        let is_public = !channel.has_key();
        let has_room = matches!(admission.door, Door::Room { .. });
        // Without documents, a pass can name only a phone.
        let admits_phones = has_room && !admission.takes_documents();
        Needs {
            pass: is_public && has_room,
            quiz: is_public && !admission.quiz.is_empty(),
            code: admission.presale.as_ref().is_some_and(|presale| {
                presale.opens.is_none() || offer.opens().is_some_and(|opens| now < opens)
            }),
            phone: is_public && (admission.verified_phone || admits_phones),
            identity: is_public && admission.verified_identity,
        }
    }

    pub(crate) fn of_form(selection: &Selection, applicant: &Applicant, now: Time) -> Needs {
        let needs = Needs::of(&selection.offer, applicant.channel, now);
        Needs {
            code: needs.code
                && selection.allotment.is_none()
                && selection.class.bounds.kept_for.is_none(),
            ..needs
        }
    }
}

pub(super) fn check_code(offer: &Offer, code: Option<CodeHash>) -> Result<(), Denial> {
    let (code, presale) = (code.ok_or(Denial::CodeRequired)?, &offer.terms().admission.presale);
    let is_listed = presale.as_ref().is_some_and(|p| p.codes.binary_search(&code).is_ok());
    if is_listed { Ok(()) } else { Err(Denial::CodeInvalid) }
}

impl Inventory {
    /// The checks that need no order. Whether something is used up is for the engine to say.
    pub(crate) fn check_proofs(
        &self,
        offer_id: &str,
        selection: &Selection,
        applicant: &Applicant,
        now: Time,
    ) -> Result<(), Denial> {
        let needs = Needs::of_form(selection, applicant, now);
        self.catalog().shop().check_consent(applicant)?;
        if needs.code {
            check_code(&selection.offer, applicant.code)?;
        }
        let discount = applicant.discount.map(|code| selection.offer.terms().money.discount(code));
        if discount
            .is_some_and(|listed| listed.is_none_or(|d| d.until.is_some_and(|until| until <= now)))
        {
            return Err(Denial::DiscountInvalid);
        }
        let pass = self.check_pass(offer_id, needs, applicant.pass, now)?;
        match applicant.quiz {
            _ if !needs.quiz => {}
            Proof::Absent => return Err(Denial::QuizRequired),
            Proof::Signed(quiz) if now < quiz.expires_at && (!needs.pass || quiz.pass == pass) => {
                if !quiz.is_right {
                    return Err(Denial::QuizWrong);
                }
            }
            Proof::Signed(_) | Proof::Invalid => return Err(Denial::QuizInvalid),
        }
        if needs.phone && !applicant.phone_verified {
            Err(Denial::PhoneUnverified)
        } else if needs.identity && !applicant.documents_verified {
            Err(Denial::IdentityUnverified)
        } else if !applicant.registrations.iter().all(|person| self.facts.is_registered(*person)) {
            Err(Denial::NotRegistered)
        } else {
            Ok(())
        }
    }

    /// The key of the pass, if the offer needs one.
    pub(super) fn check_pass(
        &self,
        offer: &str,
        needs: Needs,
        proof: Proof<PassProof>,
        now: Time,
    ) -> Result<Option<KeyedHash>, Denial> {
        let proof = match proof {
            Proof::Invalid => return Err(Denial::PassInvalid),
            _ if !needs.pass => return Ok(None),
            Proof::Absent => return Err(Denial::PassRequired),
            Proof::Signed(proof) => proof,
        };
        match self.facts.pass(offer, proof.visitor).filter(|pass| pass.turn == proof.turn) {
            Some(pass) if pass.state == PassState::Used => Err(Denial::PassUsed),
            Some(pass) if now < pass.expires_at => Ok(Some(proof.key(offer))),
            Some(_) | None => Err(Denial::PassExpired),
        }
    }
}

impl Engine {
    /// What `form` would use up, provided that all of it is still there.
    pub(crate) fn uses_of(&self, form: &Form, selection: &Selection) -> Result<Vec<Use>, Refusal> {
        let Form { applicant, keys, wish, .. } = form;
        let needs = Needs::of_form(selection, applicant, self.state.now);
        let (terms, mut uses) = (selection.offer.terms(), Vec::new());
        let mut take = |key, most, lasting, refusal: Refusal| {
            uses.push(Use { key, most, lasting });
            if self.state.tallies.get(key) < most { Ok(()) } else { Err(refusal) }
        };
        if needs.code
            && let Some(most) = terms.admission.presale.as_ref().and_then(|presale| presale.uses)
            && let Some(code) = applicant.code
        {
            take(code.key(&wish.offer), most, false, Denial::CodeUsed.into())?;
        }
        if let Some(code) = applicant.discount
            && let Some(most) = terms.money.discount(code).and_then(|discount| discount.uses)
        {
            take(code.discount_key(&wish.offer), most, false, Denial::DiscountUsed.into())?;
        }
        if let (true, Proof::Signed(pass)) = (needs.pass, applicant.pass) {
            let is_their_phone = applicant.phone_verified && keys.contact == pass.visitor;
            if !is_their_phone && !form.people.contains(&pass.visitor) {
                return Err(Denial::PassOfAnother.into());
            }
            take(pass.key(&wish.offer), 1, true, Denial::PassUsed.into())?;
        }
        if let (true, Proof::Signed(quiz)) = (needs.quiz, applicant.quiz) {
            take(quiz.asking, 1, true, Denial::QuizUsed.into())?;
        }
        if let Some(most) = terms.caps.per_phone.filter(|_| !applicant.channel.has_key()) {
            // More orders than one would be more chances than one.
            let most = if selection.way.is_entry() { 1 } else { most };
            take(keys.contact.within(&wish.offer), most, false, Refusal::PhoneLimit { most })?;
        }
        Ok(uses)
    }
}
