//! The order form as it is sent, and the checks that name its fields.

use std::borrow::Cow;

use jiff::Timestamp;
use onsale_engine::catalog::{Fare, Terms};
use onsale_engine::people::{
    DocumentKind, canonical_account, canonical_document, canonical_email, canonical_phone,
    canonical_qq, check_name,
};
use onsale_engine::values::Id;
use onsale_engine::{Route, Wish};
use onsale_node::{Attendee, CheckedForm, Contact, Document, Personal, Sex};
use serde::Deserialize;
use smallvec::SmallVec;
use utoipa::ToSchema;

use crate::problem::Problem;
use crate::wire::Text;

/// Longer than any id in a catalog.
const LONGEST_ID: usize = 512;

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = Form)]
pub(crate) struct FormBody<'a> {
    /// 16 to 64 of `A-Za-z0-9_-`, random, made by the client. A resend keeps it.
    #[serde(borrow)]
    form_id: Text<'a>,
    /// When the form was sent, within an hour of the server's time.
    #[schema(value_type = String, format = DateTime)]
    issued_at: Text<'a>,
    /// 8 to 128 characters. It opens the order later.
    secret: Text<'a>,
    contact: ContactBody<'a>,
    offer: Text<'a>,
    class: Text<'a>,
    /// For a train: the stop id that a journey gave.
    from: Option<Text<'a>>,
    to: Option<Text<'a>>,
    /// The train number to print, where one train has several.
    train: Option<Text<'a>>,
    attendees: Vec<AttendeeBody<'a>>,
}

/// It needs at least one of `phone`, `email` and `qq`.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = Contact)]
struct ContactBody<'a> {
    #[serde(borrow)]
    name: Text<'a>,
    phone: Option<Text<'a>>,
    email: Option<Text<'a>>,
    qq: Option<Text<'a>>,
    /// `female`, `male` or `other`.
    sex: Option<Text<'a>>,
    document: Option<DocumentBody<'a>>,
    bank: Option<Text<'a>>,
    account: Option<Text<'a>>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = Attendee)]
struct AttendeeBody<'a> {
    #[serde(borrow)]
    name: Text<'a>,
    document: DocumentBody<'a>,
    /// `adult` (the default), `child`, `student`, `disability` or `senior`.
    fare: Option<Text<'a>>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = Document)]
pub(crate) struct DocumentBody<'a> {
    /// `resident_id`, `passport`, `military_id`, `hk_macao_permit` or `taiwan_permit`.
    #[serde(borrow)]
    r#type: Text<'a>,
    number: Text<'a>,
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
fn given<'a>(text: &'a Option<Text>) -> Option<&'a str> {
    text.as_deref().map(str::trim).filter(|text| !text.is_empty())
}

fn id(field: &'static str, text: &str) -> Result<Id, Fault> {
    if text.len() > LONGEST_ID { Err(at(field)("is too long")) } else { Ok(text.into()) }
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
    pub fn check(&self, calling_code: u16) -> Result<CheckedForm<'_>, Problem> {
        let (issued_at, mut wish) = self.check_own_fields().map_err(|fault| fault.within(""))?;
        let in_contact = |fault: Fault| fault.within("contact.");
        let (contact, reachable_at) = self.contact.check(calling_code).map_err(in_contact)?;
        let document = self.contact.document.as_ref().map(DocumentBody::check);
        let (document, contact_document) = document.transpose().map_err(in_contact)?.unzip();

        let mut attendees = Vec::with_capacity(self.attendees.len());
        let mut documents = SmallVec::new();
        for (index, attendee) in self.attendees.iter().enumerate() {
            let checked = attendee.check();
            let (attendee, canonical, fare) =
                checked.map_err(|fault| fault.within(format_args!("attendees[{index}].")))?;
            attendees.push(attendee);
            documents.push(canonical);
            wish.fares.push(fare);
        }
        Ok(CheckedForm {
            form_id: &self.form_id,
            issued_at: issued_at.into(),
            secret: &self.secret,
            wish,
            personal: Personal { contact: Contact { document, ..contact }, attendees },
            contact: reachable_at,
            contact_document,
            documents,
        })
    }

    fn check_own_fields(&self) -> Result<(Timestamp, Wish), Fault> {
        let allowed = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-';
        if !(16..=64).contains(&self.form_id.len()) || !self.form_id.bytes().all(allowed) {
            return Err(at("form_id")("must be 16 to 64 of A-Z, a-z, 0-9, _ and -"));
        }
        let issued_at = self.issued_at.parse().map_err(|_| {
            at("issued_at")("must be an RFC 3339 time with its offset, like 2027-01-02T09:00:00Z")
        })?;
        check_secret(&self.secret).map_err(at("secret"))?;
        if self.attendees.is_empty() {
            return Err(at("attendees")("name at least one"));
        } else if self.attendees.len() > Terms::MOST_ATTENDEES.into() {
            return Err(at("attendees")("there are more than any offer takes"));
        }
        let (offer, class) = (id("offer", &self.offer)?, id("class", &self.class)?);
        let route = route(&self.from, &self.to, &self.train)?;
        Ok((issued_at, Wish { offer, class, route, fares: SmallVec::new() }))
    }
}

impl ContactBody<'_> {
    /// The contact without its document, and the canonical phone or else address.
    fn check(&self, calling_code: u16) -> Result<(Contact<'_>, Id), Fault> {
        let name = check_name(&self.name).map_err(at("name"))?.into();
        let [phone, email, qq, bank, account] =
            [&self.phone, &self.email, &self.qq, &self.bank, &self.account].map(given);
        let dialled = phone.map(|phone| canonical_phone(phone, calling_code));
        let dialled = dialled.transpose().map_err(at("phone"))?;
        let mailed = email.map(canonical_email).transpose().map_err(at("email"))?;
        let messaged = qq.map(canonical_qq).transpose().map_err(at("qq"))?;
        let reachable_at = dialled.map(Id::from).or(mailed.or(messaged).map(Id::from));
        let reachable_at = reachable_at
            .ok_or_else(|| at("phone")("give a phone number, an e-mail address or a QQ number"))?;

        bank.map(check_name).transpose().map_err(at("bank"))?;
        account.map(canonical_account).transpose().map_err(at("account"))?;
        let sex = given(&self.sex).map(|sex| match sex.to_lowercase().as_str() {
            "female" | "f" | "女" => Ok(Sex::Female),
            "male" | "m" | "男" => Ok(Sex::Male),
            "other" | "x" => Ok(Sex::Other),
            _ => Err(one_of("sex", &["female", "male", "other"])),
        });
        let sex = sex.transpose()?;
        let [phone, email, qq, bank, account] =
            [phone, email, qq, bank, account].map(|t| t.map(Cow::from));
        Ok((Contact { name, phone, email, qq, sex, document: None, bank, account }, reachable_at))
    }
}

impl AttendeeBody<'_> {
    fn check(&self) -> Result<(Attendee<'_>, (DocumentKind, Id), Fare), Fault> {
        let name = check_name(&self.name).map_err(at("name"))?.into();
        let (document, canonical) = self.document.check()?;
        let fare = given(&self.fare).map_or(Some(Fare::Adult), Fare::named);
        let fare = fare.ok_or_else(|| one_of("fare", &Fare::ALL.map(Fare::name)))?;
        Ok((Attendee { name, document }, canonical, fare))
    }
}

impl DocumentBody<'_> {
    /// The document as it was typed, and its one spelling.
    pub fn check(&self) -> Result<(Document<'_>, (DocumentKind, Id)), Fault> {
        let kind = DocumentKind::named(self.r#type.trim())
            .ok_or_else(|| one_of("document.type", &DocumentKind::ALL.map(DocumentKind::name)))?;
        let number = self.number.trim();
        let canonical = canonical_document(kind, number).map_err(at("document.number"))?;
        Ok((Document { kind, number: number.into() }, (canonical.0, canonical.1.into())))
    }
}
