//! An order's personal data, as the buyer typed it. It is stored only sealed.
//!
//! These types are a stored format. New fields are optional and take new numbers.

use std::borrow::Cow;
use std::collections::BTreeMap;

use minicbor::{Decode, Encode};
use onsale_engine::people::{DocumentKind, canonical_email, canonical_qq};
use onsale_engine::values::Day;

use crate::keys::PhotoKey;

#[derive(Clone, Default, PartialEq, Encode, Decode)]
pub struct Personal<'a> {
    #[n(0)]
    pub contact: Contact<'a>,
    /// In the order of the tickets.
    #[n(1)]
    pub attendees: Vec<Attendee<'a>>,
    /// These three are an institution's own.
    #[n(2)]
    pub customer_id: Option<Cow<'a, str>>,
    #[n(3)]
    pub reference: Option<Cow<'a, str>>,
    #[n(4)]
    pub metadata: Option<BTreeMap<String, String>>,
    /// Of their messages.
    #[n(5)]
    pub language: Option<Language>,
    /// Where goods go.
    #[n(6)]
    pub address: Option<Cow<'a, str>>,
    /// An applicant's, by the id of their question.
    #[n(7)]
    pub answers: Option<BTreeMap<String, String>>,
    #[n(8)]
    pub photo_key: Option<PhotoKey>,
}

#[derive(Clone, Default, PartialEq, Encode, Decode)]
pub struct Contact<'a> {
    #[n(0)]
    pub name: Cow<'a, str>,
    #[n(1)]
    pub phone: Option<Cow<'a, str>>,
    #[n(2)]
    pub email: Option<Cow<'a, str>>,
    #[n(3)]
    pub qq: Option<Cow<'a, str>>,
    #[n(4)]
    pub sex: Option<Sex>,
    #[n(5)]
    pub document: Option<Document<'a>>,
    #[n(6)]
    pub bank: Option<Cow<'a, str>>,
    #[n(7)]
    pub account: Option<Cow<'a, str>>,
}

impl Contact<'_> {
    /// In its canonical spelling. A QQ number is an address too.
    pub fn mail_address(&self) -> Option<String> {
        let email = self.email.as_deref().and_then(|email| canonical_email(email).ok());
        email.or_else(|| canonical_qq(self.qq.as_deref()?).ok())
    }
}

#[derive(Clone, Copy, PartialEq, Encode, Decode)]
#[cbor(index_only)]
pub enum Sex {
    #[n(0)]
    Female,
    #[n(1)]
    Male,
    #[n(2)]
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Encode, Decode, serde::Deserialize)]
#[cbor(index_only)]
pub enum Language {
    #[n(0)]
    #[serde(rename = "zh")]
    Chinese,
    #[n(1)]
    #[serde(rename = "en")]
    English,
}

#[derive(Clone, PartialEq, Encode, Decode)]
pub struct Attendee<'a> {
    #[n(0)]
    pub name: Cow<'a, str>,
    #[n(1)]
    pub document: Option<Document<'a>>,
    #[n(2)]
    pub born: Option<Day>,
    /// The number of a student's card, or the like.
    #[n(3)]
    pub card: Option<Cow<'a, str>>,
}

#[derive(Clone, PartialEq, Encode, Decode)]
pub struct Document<'a> {
    #[n(0)]
    pub kind: DocumentKind,
    #[n(1)]
    pub number: Cow<'a, str>,
}
