//! A well-formed form, and what the engine gets of it: hashes, sealed data, and checked proofs.

use std::borrow::Cow;

use minicbor::Encode;
use onsale_engine::catalog::{CodeHash, Fare, Fingerprint, IdentifyBy};
use onsale_engine::doors::{Applicant, QuizProof};
use onsale_engine::people::{DocumentKind, birth_date};
use onsale_engine::records::{FormKeys, Method, write_versioned};
use onsale_engine::values::{Id, KeyedHash, Time};
use onsale_engine::{Form, Particulars, Wish, WishExtra};
use smallvec::SmallVec;

use crate::tokens::{Asking, Upload};
use crate::{Keys, Personal, Sender};

/// A form whose fields are all well-formed.
pub struct CheckedForm<'a> {
    pub form_id: Cow<'a, str>,
    pub issued_at: Time,
    pub secret: Cow<'a, str>,
    pub wish: Wish,
    pub personal: Personal<'a>,
    /// The canonical phone or, without one, address.
    pub contact: Id,
    /// The canonical documents of the contact and of the attendees.
    pub contact_document: Option<(DocumentKind, Id)>,
    pub documents: SmallVec<[Option<(DocumentKind, Id)>; 2]>,
    /// What could identify the attendees who have no document, best first. Not empty if there are any.
    pub stand_ins: Vec<(IdentifyBy, Id)>,
    pub shown: Shown<'a>,
    pub pay: Option<Method>,
    pub discount: Option<CodeHash>,
}

/// The parts of a form that a resend may renew.
#[derive(Default)]
pub struct Shown<'a> {
    pub pass: Option<&'a str>,
    /// The question's token, and the answer.
    pub quiz: Option<(&'a str, &'a str)>,
    pub presale_code: Option<&'a str>,
    pub phone_token: Option<&'a str>,
    pub consent: Option<Fingerprint>,
    /// Each with the index of its attendee.
    pub identity_tokens: Vec<(usize, &'a str)>,
    /// A resend has the same one, which may have expired.
    pub photo: Option<Box<Upload>>,
}

/// What a resend is compared on. Its hash is stored, so its encoding is a stored format that has
/// no version: a new field is optional and takes a new number.
#[derive(Encode)]
struct Content<'a> {
    #[n(0)]
    secret: &'a str,
    #[n(1)]
    offer: &'a Id,
    #[n(2)]
    class: &'a Id,
    #[n(3)]
    fares: &'a [Fare],
    #[n(4)]
    personal: &'a Personal<'a>,
    #[n(5)]
    route: Option<(&'a Id, &'a Id, &'a Option<Id>)>,
    #[n(6)]
    discount: Option<CodeHash>,
    #[n(7)]
    extra: Option<&'a WishExtra>,
}

impl CheckedForm<'_> {
    /// Its wish with the attendees' birth dates, for an offer whose fares go by age. A resident
    /// ID's own date counts before one that was typed.
    pub(crate) fn wish_with_ages(&self) -> Wish {
        let mut wish = self.wish.clone();
        let people = &mut wish.extra_mut().people;
        people.resize(self.documents.len(), Particulars::default());
        for ((person, document), typed) in
            people.iter_mut().zip(&self.documents).zip(&self.personal.attendees)
        {
            let on_document =
                document.as_ref().and_then(|(kind, number)| birth_date(*kind, number));
            person.born = on_document.or(typed.born);
        }
        wish
    }

    /// The first stand-in that the offer takes or, for it to refuse, the first of all.
    pub(crate) fn stand_in(&self, taken: &[IdentifyBy]) -> Option<&(IdentifyBy, Id)> {
        self.stand_ins.iter().find(|(kind, _)| taken.contains(kind)).or(self.stand_ins.first())
    }

    pub(crate) fn applicant(
        &self,
        keys: &Keys,
        sender: &Sender,
        stand_in: Option<&(IdentifyBy, Id)>,
        now: Time,
    ) -> Applicant {
        let (shown, offer) = (&self.shown, &self.wish.offer);
        let (asking, answer) = shown.quiz.unzip();
        let phone = shown.phone_token.and_then(|token| keys.verified_phone(token, now));
        let mut applicant = Applicant {
            channel: sender.channel,
            key_holder: sender.key.as_ref().map(|key| key.name.clone()),
            phone_verified: phone.is_some_and(|phone| phone == self.contact.as_str()),
            documents_verified: true,
            code: shown.presale_code.map(CodeHash::of),
            pass: keys.pass_proof(offer, shown.pass),
            quiz: keys.proof(offer, asking, |Asking { id, answers, pass, expires_at }| {
                let is_right = answer.is_some_and(|answer| answers.contains(&keys.answer(answer)));
                QuizProof { asking: id, expires_at, is_right, pass }
            }),
            is_throttled: sender.is_throttled,
            consent: shown.consent,
            discount: self.discount,
            ..Applicant::default()
        };
        for (index, (document, attendee)) in
            self.documents.iter().zip(&self.personal.attendees).enumerate()
        {
            let kind = match document {
                Some((DocumentKind::Registration, number)) => {
                    applicant.registrations.push(keys.registration(number, &attendee.name));
                    IdentifyBy::Registration
                }
                Some((kind, number)) => {
                    let token = shown.identity_tokens.iter().find(|(of, _)| *of == index);
                    let token = token.and_then(|(_, token)| keys.verified_identity(token, now));
                    applicant.documents_verified &= token.is_some_and(|token| {
                        token.document == keys.document(*kind, number)
                            && token.name == keys.name(&attendee.name)
                    });
                    IdentifyBy::Document
                }
                None => stand_in.expect("the form was checked").0,
            };
            applicant.identities.insert(kind);
        }
        applicant
    }

    pub(crate) fn seal(
        &self,
        keys: &Keys,
        (form, network): (KeyedHash, KeyedHash),
        applicant: Applicant,
        stand_in: Option<&(IdentifyBy, Id)>,
    ) -> Form {
        let (CheckedForm { secret, wish, personal, .. }, mut bytes) =
            (self, Vec::with_capacity(256));
        let route = wish.route.as_ref().map(|route| (&route.from, &route.to, &route.train));
        let Wish { offer, class, fares, .. } = wish;
        let content = Content {
            secret,
            offer,
            class,
            fares,
            personal,
            route,
            discount: self.discount,
            extra: wish.extra.as_deref(),
        };
        minicbor::encode(content, &mut bytes).expect("writing to memory cannot fail");

        let document = |(kind, number): &(DocumentKind, Id)| keys.document(*kind, number);
        let stand_in = stand_in.map(|(kind, id)| match kind {
            // Two shops may well have the same ids.
            IdentifyBy::CustomerId => keys.customer(id).with(network),
            _ => keys.contact(id),
        });
        let form_keys = FormKeys {
            form,
            content: keys.content(&bytes),
            secret: keys.secret(secret),
            contact: keys.contact(&self.contact),
            network,
            contact_document: self.contact_document.as_ref().map(document),
        };
        bytes.clear();
        write_versioned(personal, &mut bytes);
        Form {
            keys: form_keys,
            issued_at: self.issued_at,
            wish: wish.clone(),
            people: self
                .documents
                .iter()
                .filter_map(|d| d.as_ref().map(document).or(stand_in))
                .collect(),
            sealed: keys.seal(&form_keys, bytes),
            applicant,
            entry: None,
            pay: self.pay,
            elsewhere: Vec::new(),
            is_promised: false,
        }
    }
}

#[cfg(test)]
mod tests {
    use onsale_engine::Route;

    use super::*;
    use crate::{Attendee, Contact, Document};

    /// If this fails, orders that are already stored can no longer be opened or resent.
    #[test]
    fn what_is_stored_of_a_form_never_changes() {
        let keys = Keys::from_bytes(&[7; 48]).unwrap();
        let document = Document { kind: DocumentKind::Passport, number: "e1234567".into() };
        let route = Some(Route { from: "A".into(), to: "B".into(), train: None });
        let fares = smallvec::smallvec![Fare::Child];
        let form = CheckedForm {
            form_id: "9f2c1d7e5b8a4c36".into(),
            issued_at: Time(0),
            secret: "correct-horse".into(),
            wish: Wish {
                offer: "rail~G1~20300101".into(),
                class: "second".into(),
                route,
                fares,
                extra: None,
            },
            personal: Personal {
                contact: Contact {
                    name: "Li".into(),
                    qq: Some("10001".into()),
                    ..Contact::default()
                },
                attendees: vec![Attendee {
                    name: "Mei".into(),
                    document: Some(document),
                    born: None,
                    card: None,
                }],
                ..Personal::default()
            },
            contact: "10001@qq.com".into(),
            contact_document: None,
            documents: smallvec::smallvec![Some((DocumentKind::Passport, "E1234567".into()))],
            stand_ins: Vec::new(),
            shown: Shown::default(),
            pay: None,
            discount: None,
        };
        let sent = (keys.form(&form.form_id), keys.network(&[192, 0, 2, 1]));
        let sealed = form.seal(&keys, sent, Applicant::default(), None);
        let hashes = minicbor::to_vec((sealed.keys, sealed.people[0])).unwrap();
        assert_eq!(
            [hex::encode(hashes), hex::encode(sealed.sealed)],
            [
                "82851bd4dfd40836a060d31b2fe12cd8b2e1db621bac013eec8622a4c91b182be056741ec3a61b6befdae029293b291be0cc2ab064dfb878",
                "55fe90292789e161b5bc8d5e33fcb053279230d34d3b247a5e8d41b8f5314125a7a772fd84bc53699da12bae3d98ac00"
            ]
        );
    }
}
