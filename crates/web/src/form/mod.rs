//! The order form as it is sent, and the checks that name its fields.

mod application;
mod choices;
mod echo;
mod payment;
mod people;

use std::borrow::Cow;
use std::collections::BTreeMap;

use jiff::Timestamp;
use onsale_engine::catalog::{Fingerprint, IdentifyBy, Terms};
use onsale_engine::people::fold_name;

use onsale_engine::values::{Id, Time};
use onsale_engine::{Particulars, Route, Wish};
use onsale_node::{CheckedForm, Key, Personal, Shown};
use serde::Deserialize;
use smallvec::SmallVec;
use utoipa::ToSchema;

pub(crate) use echo::Echo;
pub(crate) use payment::{check_offered, language, method_named};
pub(crate) use people::{AttendeeBody, ContactBody, DocumentBody};

use crate::app::App;
use crate::problem::Problem;
use crate::wire::Text;

/// Longer than any id in a catalog.
const LONGEST_ID: usize = 512;
const LONGEST_NOTE: usize = 200;
const METADATA_BYTES: usize = 2048;

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = Form)]
pub(crate) struct FormBody<'a> {
    /// 16 to 64 of `A-Za-z0-9_-`, random, made by the client. A resend keeps it. With a key it
    /// may be left out, and then follows from the rest.
    #[serde(borrow)]
    pub form_id: Option<Text<'a>>,
    /// When the form was sent, within an hour of the server's time. Optional with a key.
    #[schema(value_type = Option<String>, format = DateTime)]
    pub issued_at: Option<Text<'a>>,
    /// 8 to 128 characters. It opens the order later. Optional with a key, which opens it too.
    pub secret: Option<Text<'a>>,
    pub contact: ContactBody<'a>,
    pub offer: Text<'a>,
    pub class: Text<'a>,
    /// For a train: the stop id that a journey gave.
    pub from: Option<Text<'a>>,
    pub to: Option<Text<'a>>,
    /// The train number to print, where one train has several.
    pub train: Option<Text<'a>>,
    pub attendees: Vec<AttendeeBody<'a>>,
    /// Take one seat after another, if no single seat is free all the way.
    pub change_seats: Option<bool>,
    /// Up to three more rides, for a change of train or a return. All are booked, or none.
    pub onward: Option<Vec<choices::ChoiceBody<'a>>>,
    /// If nothing is left, wait for it.
    pub waitlist: Option<Box<choices::WaitlistBody<'a>>>,
    /// For goods: where they go, in up to 300 characters.
    pub address: Option<Text<'a>>,
    /// For an exam's post: the answers to its questions, by their ids.
    pub answers: Option<BTreeMap<String, String>>,
    /// For an exam's post: what `/v1/exams/{id}/photos` gave.
    pub photo: Option<Text<'a>>,
    /// The number of the applicant's order for another post, which is withdrawn for this one or
    /// whose post was cancelled. It must have the same secret.
    pub replaces: Option<Text<'a>>,
    /// A payment method. If the form gets a hold at once, its payment starts too. A clerk's
    /// `cash` pays it.
    pub pay: Option<Text<'a>>,
    /// From the offer's waiting room.
    pub pass: Option<Text<'a>>,
    pub quiz: Option<QuizAnswer<'a>>,
    pub presale_code: Option<Text<'a>>,
    pub discount_code: Option<Text<'a>>,
    /// The offer's `shop.consent`, once the buyer has agreed to those terms.
    pub consent: Option<Text<'a>>,
    /// Of the buyer's messages, like `zh-CN` or `en`.
    pub language: Option<Text<'a>>,
    /// From `/v1/phones/verify`, for the contact's phone.
    pub phone_token: Option<Text<'a>>,
    /// With a key: who the limit per person counts, for attendees without a document.
    pub customer_id: Option<Text<'a>>,
    /// With a key: any text of up to 200 bytes, which the order repeats.
    pub reference: Option<Text<'a>>,
    /// With a key: up to 2 KiB of text, which the order repeats.
    pub metadata: Option<BTreeMap<String, String>>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct QuizAnswer<'a> {
    /// What came with the question.
    #[serde(borrow)]
    token: Text<'a>,
    answer: Text<'a>,
}

/// A field's name below some object, and what is wrong with it.
pub(crate) struct Fault(&'static str, Cow<'static, str>);

impl Fault {
    pub fn within(self, object: impl std::fmt::Display) -> Problem {
        Problem::invalid(format!("{object}{}", self.0), self.1)
    }
}

fn at(field: &'static str) -> impl Fn(&'static str) -> Fault {
    move |cause| Fault(field, cause.into())
}

fn one_of(field: &'static str, names: &[&str]) -> Fault {
    Fault(field, format!("use one of {}", names.join(", ")).into())
}

/// Forms often send a field that was left empty.
pub(crate) fn given<'a>(text: &'a Option<Text>) -> Option<&'a str> {
    text.as_deref().map(str::trim).filter(|text| !text.is_empty())
}

fn id(field: &'static str, text: &str) -> Result<Id, Fault> {
    if text.len() > LONGEST_ID { Err(at(field)("is too long")) } else { Ok(text.into()) }
}

pub(crate) fn is_id_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-'
}

/// Whether a client may name a form or a scan so, for a resend to be known by.
pub(crate) fn is_resend_id(id: &str) -> bool {
    (16..=64).contains(&id.len()) && id.bytes().all(is_id_byte)
}

pub(crate) fn check_secret(secret: &str) -> Result<(), &'static str> {
    let fits = (8..=128).contains(&secret.chars().count());
    if fits { Ok(()) } else { Err("must have 8 to 128 characters") }
}

pub(crate) fn route(
    from: &Option<Text>,
    to: &Option<Text>,
    train: &Option<Text>,
) -> Result<Option<Route>, Fault> {
    match (given(from), given(to)) {
        (Some(from), Some(to)) => {
            let train = given(train).map(|train| id("train", train)).transpose()?;
            Ok(Some(Route { from: id("from", from)?, to: id("to", to)?, train }))
        }
        (None, None) => Ok(None),
        (None, Some(_)) => Err(at("from")("is required with `to`")),
        (Some(_), None) => Err(at("to")("is required with `from`")),
    }
}

impl FormBody<'_> {
    pub fn check(&self, app: &App, key: Option<&Key>) -> Result<CheckedForm<'_>, Problem> {
        let own = |fault: Fault| fault.within("");
        let (issued_at, mut wish) = self.check_own_fields(key.is_some()).map_err(own)?;
        let mut personal = self.check_notes(key.is_some()).map_err(own)?;
        personal.language = given(&self.language).map(payment::language);
        let (contact, contact_document, reach) = self
            .contact
            .check(app.config.calling_code)
            .map_err(|fault| fault.within("contact."))?;
        if reach.is_empty() && key.is_none() {
            let cause = "give a phone number, an e-mail address or a QQ number";
            return Err(Problem::invalid("contact.phone", cause));
        }
        personal.contact = contact;
        personal.attendees.reserve_exact(self.attendees.len());

        let (mut documents, mut stand_ins, mut shown) = (SmallVec::new(), Vec::new(), self.shown());
        for (index, body) in self.attendees.iter().enumerate() {
            let within = |fault: Fault| fault.within(format_args!("attendees[{index}]."));
            let (attendee, canonical, fare) = body.check().map_err(within)?;
            let particulars = body.particulars().map_err(within)?;
            if particulars != Particulars::default() {
                let people = &mut wish.extra_mut().people;
                people.resize(self.attendees.len(), Particulars::default());
                people[index] = particulars;
            }
            if canonical.is_none() && stand_ins.is_empty() {
                let customer =
                    given(&self.customer_id).map(|id| (IdentifyBy::CustomerId, id.into()));
                stand_ins.extend(customer.into_iter().chain(reach.iter().cloned()));
                stand_ins.first().ok_or_else(|| within(at("document")("is required")))?;
            }
            shown.identity_tokens.extend(given(&body.identity_token).map(|token| (index, token)));
            personal.attendees.push(attendee);
            documents.push(canonical);
            wish.fares.push(fare);
        }
        if let Some(version) = given(&self.consent) {
            let cause = || Problem::invalid("consent", "give the offer's `shop.consent`");
            shown.consent = Some(Fingerprint::parse(version).ok_or_else(cause)?);
        }
        self.check_choices(app, &mut wish)?;
        if let Some(address) = given(&self.address) {
            personal.put_address(address)?;
            wish.extra_mut().has_address = true;
        }
        let mut form = CheckedForm {
            form_id: self.form_id.as_deref().unwrap_or_default().into(),
            issued_at: issued_at.unwrap_or_else(|| app.node.clock().now()),
            secret: self.secret.as_deref().unwrap_or_default().into(),
            contact: reach.into_iter().next().map(|(_, canonical)| canonical).unwrap_or_default(),
            pay: given(&self.pay)
                .map(|name| payment::method_at_once(app, name, &wish.offer))
                .transpose()?,
            discount: given(&self.discount_code).map(onsale_engine::catalog::CodeHash::of),
            wish,
            personal,
            contact_document,
            documents,
            stand_ins,
            shown,
        };
        self.check_application(app, &mut form)?;
        if let Some(key) = key {
            if form.form_id.is_empty() {
                form.form_id = app.node.keys.derive(key.hash, &essence(&form)).into();
            }
            if form.secret.is_empty() {
                form.secret = app.node.keys.derive(key.hash, form.form_id.as_bytes()).into();
            }
        }
        Ok(form)
    }

    fn shown(&self) -> Shown<'_> {
        Shown {
            pass: given(&self.pass),
            quiz: self.quiz.as_ref().map(|quiz| (&*quiz.token, &*quiz.answer)),
            presale_code: given(&self.presale_code),
            phone_token: given(&self.phone_token),
            consent: None,
            identity_tokens: Vec::new(),
            photo: None,
        }
    }

    fn check_own_fields(&self, has_key: bool) -> Result<(Option<Time>, Wish), Fault> {
        let required =
            [("form_id", &self.form_id), ("issued_at", &self.issued_at), ("secret", &self.secret)];
        if let Some((field, _)) = required.iter().find(|(_, text)| text.is_none() && !has_key) {
            return Err(at(field)("is required"));
        }
        if !self.form_id.as_deref().is_none_or(is_resend_id) {
            return Err(at("form_id")("must be 16 to 64 of A-Z, a-z, 0-9, _ and -"));
        }
        let issued_at =
            self.issued_at.as_deref().map(str::parse::<Timestamp>).transpose().map_err(|_| {
                at("issued_at")(
                    "must be an RFC 3339 time with its offset, like 2027-01-02T09:00:00Z",
                )
            })?;
        self.secret.as_deref().map(check_secret).transpose().map_err(at("secret"))?;
        if self.attendees.is_empty() {
            return Err(at("attendees")("name at least one"));
        } else if self.attendees.len() > Terms::MOST_ATTENDEES.into() {
            return Err(at("attendees")("there are more than any offer takes"));
        }
        let (offer, class) = (id("offer", &self.offer)?, id("class", &self.class)?);
        let route = route(&self.from, &self.to, &self.train)?;
        Ok((
            issued_at.map(Time::from),
            Wish { offer, class, route, fares: SmallVec::new(), extra: None },
        ))
    }

    /// The personal data, as yet with only an institution's own notes.
    fn check_notes(&self, has_key: bool) -> Result<Personal<'_>, Fault> {
        let [customer_id, reference] = [&self.customer_id, &self.reference].map(given);
        let metadata = self.metadata.clone().filter(|metadata| !metadata.is_empty());
        let metadata_bytes =
            metadata.iter().flatten().map(|(name, text)| name.len() + text.len() + 2);
        let sizes = [
            ("customer_id", customer_id.map_or(0, str::len), LONGEST_NOTE),
            ("reference", reference.map_or(0, str::len), LONGEST_NOTE),
            ("metadata", metadata_bytes.sum(), METADATA_BYTES),
        ];
        for (field, bytes, most) in sizes {
            if bytes > 0 && !has_key {
                return Err(at(field)("is for forms that are sent with a key"));
            } else if bytes > most {
                return Err(Fault(field, format!("has at most {most} bytes").into()));
            }
        }
        let [customer_id, reference] = [customer_id, reference].map(|text| text.map(Cow::from));
        Ok(Personal { customer_id, reference, metadata, ..Personal::default() })
    }
}

/// What makes two forms without an id the same order, however they were typed. Stored form ids
/// follow from it, so it never changes.
fn essence(CheckedForm { wish, personal, documents, stand_ins, .. }: &CheckedForm) -> Vec<u8> {
    let route = wish.route.as_ref().map(|route| (&*route.from, &*route.to));
    let people =
        documents.iter().zip(&personal.attendees).map(|(document, attendee)| match document {
            Some((kind, number)) => (kind.name(), number.as_str(), String::new()),
            None => (stand_ins[0].0.name(), stand_ins[0].1.as_str(), fold_name(&attendee.name)),
        });
    let notes = (&personal.reference, &personal.metadata);
    serde_json::to_vec(&(&*wish.offer, &*wish.class, route, people.collect::<Vec<_>>(), notes))
        .expect("text can be written as JSON")
}
