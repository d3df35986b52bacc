//! What a sender has to show, and what a form uses up.

use onsale_engine::catalog::{Door, IdentifyBy};
use onsale_engine::doors::{Applicant, Proof};
use onsale_engine::records::{Order, PassState, Status, Use};
use onsale_engine::stock::Way;
use onsale_engine::values::KeyedHash;
use onsale_engine::{Denial, Form, Refusal};

use super::choice::Choice;
use super::{Model, is_public};

fn needs_pass(choice: &Choice, by: &Applicant) -> bool {
    is_public(by.channel) && matches!(choice.listing.terms.admission.door, Door::Room { .. })
}

fn needs_answer(choice: &Choice, by: &Applicant) -> bool {
    is_public(by.channel) && !choice.listing.terms.admission.quiz.is_empty()
}

fn require(is_met: bool, otherwise: Denial) -> Result<(), Denial> {
    if is_met { Ok(()) } else { Err(otherwise) }
}

impl Model {
    fn needs_code(&self, choice: &Choice) -> bool {
        choice.allotment.is_none() && choice.listing.needs_code(self.now)
    }

    pub(super) fn check_proofs(&self, choice: &Choice, by: &Applicant) -> Result<(), Denial> {
        let admission = &choice.listing.terms.admission;
        if self.needs_code(choice) {
            let code = by.code.ok_or(Denial::CodeRequired)?;
            require(
                admission.presale.as_ref().unwrap().codes.contains(&code),
                Denial::CodeInvalid,
            )?;
        }
        let pass = match (needs_pass(choice, by), by.pass) {
            (_, Proof::Invalid) => return Err(Denial::PassInvalid),
            (false, _) => None,
            (true, Proof::Absent) => return Err(Denial::PassRequired),
            (true, Proof::Signed(shown)) => {
                let pass = self.passes.get(&(choice.offer.clone(), shown.visitor));
                let pass =
                    pass.filter(|pass| pass.turn == shown.turn).ok_or(Denial::PassExpired)?;
                require(pass.state != PassState::Used, Denial::PassUsed)?;
                require(pass.state != PassState::Expired, Denial::PassExpired)?;
                Some(shown.key(&choice.offer))
            }
        };
        match (needs_answer(choice, by), by.quiz) {
            (false, _) => {}
            (true, Proof::Absent) => return Err(Denial::QuizRequired),
            (true, Proof::Invalid) => return Err(Denial::QuizInvalid),
            (true, Proof::Signed(quiz)) => {
                let is_theirs = pass.is_none() || quiz.pass == pass;
                require(is_theirs && self.now < quiz.expires_at, Denial::QuizInvalid)?;
                require(quiz.is_right, Denial::QuizWrong)?;
            }
        }
        if is_public(by.channel) {
            let takes_documents = admission.identify_by.contains(&IdentifyBy::Document);
            let needs_phone = admission.verified_phone || pass.is_some() && !takes_documents;
            require(!needs_phone || by.phone_verified, Denial::PhoneUnverified)?;
            require(
                !admission.verified_identity || by.documents_verified,
                Denial::IdentityUnverified,
            )?;
        }
        require(
            by.registrations.iter().all(|person| self.registered.contains(person)),
            Denial::NotRegistered,
        )
    }

    pub(super) fn count_uses(&self, key: KeyedHash) -> u32 {
        let count = |order: &Order| {
            let has_ended =
                [Status::Expired, Status::Cancelled, Status::Refused].contains(&order.status);
            order.extra().uses.iter().filter(|u| u.key == key && (u.lasting || !has_ended)).count()
        };
        self.all().map(count).sum::<usize>() as u32
    }

    pub(super) fn uses(&self, form: &Form, choice: &Choice, way: Way) -> Result<Vec<Use>, Refusal> {
        let (by, terms, mut uses) = (&form.applicant, choice.listing.terms, Vec::new());
        let mut take = |key, most, lasting, refusal: Refusal| {
            uses.push(Use { key, most, lasting });
            if self.count_uses(key) < most { Ok(()) } else { Err(refusal) }
        };
        let code_uses = terms.admission.presale.as_ref().and_then(|presale| presale.uses);
        if let Some(most) = code_uses.filter(|_| self.needs_code(choice)) {
            let listing = if choice.listing.run.is_some() { "rail" } else { &choice.offer };
            take(
                KeyedHash(by.code.unwrap().0).within(listing),
                most,
                false,
                Denial::CodeUsed.into(),
            )?;
        }
        if let (true, Proof::Signed(pass)) = (needs_pass(choice, by), by.pass) {
            let is_their_phone = by.phone_verified && pass.visitor == form.keys.contact;
            require(is_their_phone || form.people.contains(&pass.visitor), Denial::PassOfAnother)?;
            take(pass.key(&choice.offer), 1, true, Denial::PassUsed.into())?;
        }
        if let (true, Proof::Signed(quiz)) = (needs_answer(choice, by), by.quiz) {
            take(quiz.asking, 1, true, Denial::QuizUsed.into())?;
        }
        if let Some(most) = terms.caps.per_phone.filter(|_| is_public(by.channel)) {
            let most = if way == Way::Enter { 1 } else { most };
            take(
                form.keys.contact.within(&choice.offer),
                most,
                false,
                Refusal::PhoneLimit { most },
            )?;
        }
        Ok(uses)
    }

    pub(super) fn use_pass(&mut self, form: &Form, order: &Order) {
        let offer = &form.wish.offer;
        if let Proof::Signed(shown) = form.applicant.pass
            && order.extra().uses.iter().any(|used| used.key == shown.key(offer))
        {
            self.passes.get_mut(&(offer.clone(), shown.visitor)).unwrap().state = PassState::Used;
            self.coverage.note_on(order, "pass used");
        }
    }
}
