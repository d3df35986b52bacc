//! How senders come and what they show: mostly what the offer asks for.

use onsale_engine::catalog::{CodeHash, Door, IdentifyBy};
use onsale_engine::doors::room::{Origin, Visitor};
use onsale_engine::doors::{Applicant, PassProof, Proof, QuizProof};
use onsale_engine::records::{Channel, EntryCode, Method, PassState};
use onsale_engine::values::{Id, KeyedHash, Time};
use onsale_engine::{Command, Form};

use super::Workload;
use crate::dice::Dice;
use crate::model::{Listing, Model};
use crate::rules::{CODES, INSTITUTIONS};

/// What the orders of a key have for a network.
pub fn key_hash(name: &str) -> KeyedHash {
    KeyedHash(1).within(name)
}

fn usually<T: Copy>(dice: &mut Dice, proof: T) -> Proof<T> {
    match dice.within(0..25) {
        0 => Proof::Absent,
        1 => Proof::Invalid,
        _ => Proof::Signed(proof),
    }
}

impl Workload {
    pub(super) fn equip(&self, form: &mut Form, dice: &mut Dice, model: &Model, now: Time) {
        let channels = [Channel::Public, Channel::Public, Channel::Exempt, Channel::Institution];
        let channel = if dice.percent(8) { Channel::Clerk } else { dice.pick(&channels) };
        let name = if channel == Channel::Clerk { "desk" } else { dice.pick(&INSTITUTIONS) };
        form.applicant = Applicant {
            channel,
            key_holder: channel.has_key().then(|| name.into()),
            documents_verified: dice.percent(20),
            phone_verified: dice.percent(20),
            is_throttled: dice.percent(2),
            ..Applicant::default()
        };
        if channel.has_key() {
            form.keys.network = key_hash(name);
        }
        form.entry = dice.percent(99).then(|| EntryCode::of(&form.keys.form.0.to_string()));
        let pays_cash = dice.percent(if channel == Channel::Clerk { 60 } else { 1 });
        form.pay =
            if pays_cash { Some(Method::Cash) } else { dice.percent(25).then_some(Method::Test) };

        let Some(listing) = Listing::find(&model.catalog, &form.wish.offer) else { return };
        let (admission, by) = (&listing.terms.admission, &mut form.applicant);
        by.identities.insert(if dice.percent(2) {
            IdentifyBy::Qq
        } else {
            admission.identify_by[0]
        });
        by.registrations.extend(dice.percent(3).then(|| dice.pick(&self.people[..2])));
        by.phone_verified |=
            (admission.verified_phone || !admission.takes_documents()) && dice.percent(90);
        by.documents_verified |= admission.verified_identity && dice.percent(90);
        if admission.presale.is_some() && dice.percent(90) {
            by.code = Some(if dice.percent(5) { CodeHash(0) } else { dice.pick(&CODES) });
        }
        self.show_pass(form, dice, model);
        if !admission.quiz.is_empty() {
            self.answer(form, dice, now);
        }
    }

    fn show_pass(&self, form: &mut Form, dice: &mut Dice, model: &Model) {
        let any = dice.percent(10);
        let passes = model.passes.values().filter(|pass| pass.offer == form.wish.offer);
        let passes: Vec<_> = passes.filter(|pass| any || pass.state == PassState::Valid).collect();
        if passes.is_empty() {
            return;
        }
        let pass = dice.pick(&passes);
        form.applicant.pass = usually(dice, PassProof { visitor: pass.visitor, turn: pass.turn });
        if self.phones.contains(&pass.visitor) {
            (form.keys.contact, form.applicant.phone_verified) = (pass.visitor, dice.percent(90));
        } else if dice.percent(90) {
            form.people[0] = pass.visitor;
        }
    }

    fn answer(&self, form: &mut Form, dice: &mut Dice, now: Time) {
        let pass = match form.applicant.pass {
            Proof::Signed(pass) => Some(pass.key(&form.wish.offer)),
            _ => None,
        };
        let (asking, is_right) = (KeyedHash(dice.hash()), dice.percent(95));
        let fresh = QuizProof { asking, expires_at: now.plus(900), is_right, pass };
        let last = self
            .sent
            .iter()
            .map(|sent| sent.applicant.quiz)
            .rfind(|quiz| matches!(quiz, Proof::Signed(_)));
        form.applicant.quiz =
            last.filter(|_| dice.percent(12)).unwrap_or_else(|| usually(dice, fresh));
    }

    /// Someone who finds a room before the offer usually asks for a pass first.
    pub(super) fn arrive(&mut self, form: Form, dice: &mut Dice, model: &Model) -> Command {
        let listing = Listing::find(&model.catalog, &form.wish.offer);
        let has_room = listing.is_some_and(|l| matches!(l.terms.admission.door, Door::Room { .. }));
        let has_pass = matches!(form.applicant.pass, Proof::Signed(_));
        let offer = form.wish.offer.clone();
        let command = self.send(form);
        if has_room && dice.percent(if has_pass { 35 } else { 70 }) {
            self.admit(offer, dice, model)
        } else {
            command
        }
    }

    pub(super) fn admit(&self, offer: Id, dice: &mut Dice, model: &Model) -> Command {
        let people = if dice.percent(30) { &self.phones } else { &self.people };
        let known: Vec<_> = model.passes.keys().filter(|(at, _)| *at == offer).collect();
        let comes_back = !known.is_empty() && dice.percent(20);
        let person = if comes_back { dice.pick(&known).1 } else { dice.pick(people) };
        let last = model.passes.get(&(offer.clone(), person)).filter(|_| dice.percent(70));
        let visitor = Visitor {
            person,
            after_turn: last.map_or(0, |pass| pass.turn),
            code: dice.percent(50).then(|| dice.pick(&CODES)),
            origin: Origin { network: dice.pick(&self.networks[..2]), is_exempt: dice.percent(10) },
        };
        Command::Admit { offer, visitor, percent: dice.pick(&[10, 100, 100]) }
    }
}
