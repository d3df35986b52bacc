//! What an application has that other forms lack, which the engine cannot check since it is sealed.

use std::collections::BTreeMap;

use onsale_engine::catalog::{Catalog, Exam};
use onsale_engine::values::Time;
use onsale_engine::{Action, Actor, Refusal};

use crate::{CheckedForm, Node, NodeError, OpenOrder, Personal};

const LONGEST_ADDRESS: usize = 300;

/// What is left out stays as it is.
pub struct Correction<'a> {
    /// An empty answer takes the earlier one back.
    pub answers: BTreeMap<String, String>,
    pub photo: Option<&'a str>,
    pub name: Option<&'a str>,
    /// For goods, which take nothing else.
    pub address: Option<&'a str>,
}

pub(super) fn invalid(field: impl Into<String>, cause: impl Into<String>) -> NodeError {
    NodeError::Invalid(Box::new((field.into(), cause.into())))
}

fn check_answers(exam: &Exam, personal: &Personal) -> Result<(), NodeError> {
    exam.check_answers(personal.answers.as_ref().unwrap_or(&BTreeMap::new()))
        .map_err(|(id, cause)| invalid(format!("answers.{id}"), cause))
}

impl<'a> Personal<'a> {
    pub fn put_address(&mut self, address: &'a str) -> Result<(), NodeError> {
        let is_plain = !address.contains(|c: char| c.is_control() && c != '\n' && c != '\r');
        if !is_plain || !(1..=LONGEST_ADDRESS).contains(&address.chars().count()) {
            return Err(invalid(
                "address",
                format!("write 1 to {LONGEST_ADDRESS} characters of plain text"),
            ));
        }
        self.address = Some(address.into());
        Ok(())
    }

    /// Keeps answers trimmed, and none that is empty.
    pub fn put_answers(&mut self, given: &BTreeMap<String, String>) {
        let mut answers = self.answers.take().unwrap_or_default();
        answers.extend(given.iter().map(|(id, answer)| (id.clone(), answer.trim().to_owned())));
        answers.retain(|_, answer| !answer.is_empty());
        self.answers = (!answers.is_empty()).then_some(answers);
    }
}

impl CheckedForm<'_> {
    /// It holds only for a new form: questions can change, and a photo's token expires.
    pub(crate) fn check_application(&self, catalog: &Catalog, now: Time) -> Result<(), NodeError> {
        let post = || catalog.event(&self.wish.offer)?.post.as_ref();
        let post = if catalog.exams().is_empty() { None } else { post() };
        match (post.and_then(|post| catalog.exam(&post.exam)), &self.shown.photo) {
            (Some(exam), upload) => {
                check_answers(exam, &self.personal)?;
                upload.as_ref().map_or(Ok(()), |upload| upload.check(exam, now))
            }
            (None, _) if self.personal.answers.is_some() => {
                Err(invalid("answers", "only an exam takes these"))
            }
            (None, Some(_)) => Err(invalid("photo", "only an exam takes one")),
            (None, None) => Ok(()),
        }
    }
}

impl Node {
    pub fn correction(
        &self,
        open: &OpenOrder,
        Correction { answers, photo, name, address }: &Correction,
        actor: Actor,
    ) -> Result<Action, NodeError> {
        if let Some(address) = address {
            let terms = open.catalog.terms_of(&open.order.tickets[0].offer);
            if terms.is_none_or(|terms| !terms.booking.is_delivered) {
                return Err(invalid("address", "only goods that are delivered have one"));
            } else if !answers.is_empty() || photo.is_some() || name.is_some() {
                return Err(Refusal::NotAnApplication.into());
            }
            let mut personal = open.personal.clone();
            personal.put_address(address)?;
            let personal = self.amendment(open, &personal);
            return Ok(Action::Correct { personal, photo: None });
        }
        let application = open.order.application().ok_or(Refusal::NotAnApplication)?;
        let exam = open.catalog.exam(&application.exam).ok_or(Refusal::NotAnApplication)?;
        let (mut personal, mut hash) = (open.personal.clone(), application.photo);
        let now = self.clock().now();
        if !answers.is_empty() {
            // The exam may have dropped a question since.
            let is_asked = |id: &str| exam.fields.iter().any(|field| field.id.as_str() == id);
            personal.answers.iter_mut().for_each(|earlier| earlier.retain(|id, _| is_asked(id)));
            personal.put_answers(answers);
            check_answers(exam, &personal)?;
        }
        let upload = photo.map(|token| self.upload(token)).transpose()?;
        if let Some(upload) = upload.filter(|upload| Some(upload.hash) != hash) {
            upload.check(exam, now)?;
            (hash, personal.photo_key) = (Some(upload.hash), Some(upload.key));
        }
        let applicant = personal.attendees.first_mut().ok_or(Refusal::WrongStage)?;
        if let Some(name) = name.filter(|name| *name != applicant.name) {
            open.check_renaming(0, actor).map_err(|cause| invalid("name", cause))?;
            if personal.contact.name == applicant.name {
                personal.contact.name = name.to_owned().into();
            }
            applicant.name = name.to_owned().into();
        }
        Ok(Action::Correct { personal: self.amendment(open, &personal), photo: hash })
    }
}
