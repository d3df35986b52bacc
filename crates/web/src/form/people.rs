//! The contact and the attendees of a form.

use std::borrow::Cow;

use onsale_engine::Particulars;
use onsale_engine::catalog::{Fare, IdentifyBy, Mark};
use onsale_engine::people::{
    DocumentKind, canonical_account, canonical_document, canonical_email, canonical_phone,
    canonical_qq, check_name,
};
use onsale_engine::records::SeatWish;
use onsale_engine::values::Id;
use onsale_node::{Attendee, Contact, Document, Sex};
use serde::Deserialize;
use utoipa::ToSchema;

use super::{Fault, at, given, one_of};
use crate::problem::Problem;
use crate::wire::Text;

/// It needs at least one of `phone`, `email` and `qq`, unless the form is sent with a key.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = Contact)]
pub(crate) struct ContactBody<'a> {
    #[serde(borrow)]
    pub name: Text<'a>,
    pub phone: Option<Text<'a>>,
    pub email: Option<Text<'a>>,
    pub qq: Option<Text<'a>>,
    /// `female`, `male` or `other`.
    pub sex: Option<Text<'a>>,
    pub document: Option<DocumentBody<'a>>,
    pub bank: Option<Text<'a>>,
    pub account: Option<Text<'a>>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = Attendee)]
pub(crate) struct AttendeeBody<'a> {
    #[serde(borrow)]
    pub name: Text<'a>,
    /// It may be left out where the offer's `identify_by` has the contact's phone, e-mail address
    /// or QQ number, or the form's `customer_id`.
    pub document: Option<DocumentBody<'a>>,
    /// `adult`, `child`, `infant`, `student`, `disability` or `senior`. Without it, a child whose
    /// birth date is known gets the fare for their age.
    pub fare: Option<Text<'a>>,
    /// For a fare that goes by age, unless the document is a resident ID.
    #[schema(value_type = Option<String>, format = Date)]
    pub born: Option<Text<'a>>,
    /// The number of the card that a fare asks for.
    pub card: Option<Text<'a>>,
    /// Exactly this seat. Every attendee names one, or none does.
    pub seat: Option<Text<'a>>,
    /// `window`, `aisle`, `lower`, `middle` or `upper`, if one is free.
    pub prefers: Option<Text<'a>>,
    pub wheelchair: Option<bool>,
    /// From `/v1/identities/verify`, for this name and document.
    pub identity_token: Option<Text<'a>>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = Document)]
pub(crate) struct DocumentBody<'a> {
    /// `resident_id`, `passport`, `military_id`, `hk_macao_permit`, `taiwan_permit`, or
    /// `registration` for a number that staff gave out.
    #[serde(borrow)]
    pub r#type: Text<'a>,
    pub number: Text<'a>,
}

/// The canonical ways to reach a contact, best first.
pub(super) type Reach = smallvec::SmallVec<[(IdentifyBy, Id); 1]>;

/// A document's one spelling.
type Canonical = (DocumentKind, Id);

impl ContactBody<'_> {
    /// The contact, its canonical document, and how to reach it.
    pub(super) fn check(
        &self,
        calling_code: u16,
    ) -> Result<(Contact<'_>, Option<Canonical>, Reach), Fault> {
        let name = check_name(&self.name).map_err(at("name"))?.into();
        let [phone, email, qq, bank, account] =
            [&self.phone, &self.email, &self.qq, &self.bank, &self.account].map(given);
        let mut reach = Reach::new();
        if let Some(phone) = phone {
            reach.push((
                IdentifyBy::Phone,
                canonical_phone(phone, calling_code).map_err(at("phone"))?.into(),
            ));
        }
        if let Some(email) = email {
            reach.push((IdentifyBy::Email, canonical_email(email).map_err(at("email"))?.into()));
        }
        if let Some(qq) = qq {
            reach.push((IdentifyBy::Qq, canonical_qq(qq).map_err(at("qq"))?.into()));
        }

        bank.map(check_name).transpose().map_err(at("bank"))?;
        account.map(canonical_account).transpose().map_err(at("account"))?;
        let sex = given(&self.sex).map(|sex| match sex.to_lowercase().as_str() {
            "female" | "f" | "女" => Ok(Sex::Female),
            "male" | "m" | "男" => Ok(Sex::Male),
            "other" | "x" => Ok(Sex::Other),
            _ => Err(one_of("sex", &["female", "male", "other"])),
        });
        let sex = sex.transpose()?;
        let (document, canonical) =
            self.document.as_ref().map(DocumentBody::check).transpose()?.unzip();
        let [phone, email, qq, bank, account] =
            [phone, email, qq, bank, account].map(|t| t.map(Cow::from));
        Ok((Contact { name, phone, email, qq, sex, document, bank, account }, canonical, reach))
    }
}

impl AttendeeBody<'_> {
    pub(super) fn check(&self) -> Result<(Attendee<'_>, Option<Canonical>, Fare), Fault> {
        let name = check_name(&self.name).map_err(at("name"))?.into();
        let (document, canonical) =
            self.document.as_ref().map(DocumentBody::check).transpose()?.unzip();
        let fare = given(&self.fare).map_or(Some(Fare::Adult), Fare::named);
        let fare = fare.ok_or_else(|| one_of("fare", &Fare::ALL.map(Fare::name)))?;
        let date = |text| {
            onsale_catalog::parse_date(text).ok_or_else(|| at("born")("write it like 2020-01-31"))
        };
        let born = given(&self.born).map(date).transpose()?;
        let card =
            given(&self.card).map(check_name).transpose().map_err(at("card"))?.map(Cow::from);
        Ok((Attendee { name, document, born, card }, canonical, fare))
    }

    pub(super) fn particulars(&self) -> Result<Particulars, Fault> {
        let seat = match (given(&self.seat), given(&self.prefers)) {
            (None, None) => None,
            (Some(label), None) => Some(SeatWish::Exact(super::id("seat", label)?)),
            (None, Some(name)) => {
                let mark =
                    Mark::ALL.into_iter().find(|mark| mark.name().eq_ignore_ascii_case(name));
                Some(SeatWish::Like(
                    mark.ok_or_else(|| one_of("prefers", &Mark::ALL.map(Mark::name)))?,
                ))
            }
            (Some(_), Some(_)) => return Err(at("prefers")("give this or `seat`, not both")),
        };
        let (has_card, uses_wheelchair) =
            (given(&self.card).is_some(), self.wheelchair == Some(true));
        Ok(Particulars { born: None, has_card, seat, uses_wheelchair })
    }
}

impl DocumentBody<'_> {
    pub fn check(&self) -> Result<(Document<'_>, Canonical), Fault> {
        let kind = DocumentKind::named(self.r#type.trim())
            .ok_or_else(|| one_of("document.type", &DocumentKind::ALL.map(DocumentKind::name)))?;
        let number = self.number.trim();
        let canonical = canonical_document(kind, number).map_err(at("document.number"))?;
        Ok((Document { kind, number: number.into() }, (canonical.0, canonical.1.into())))
    }

    /// Its one spelling, for a request that has it as its `document`.
    pub fn canonical(&self) -> Result<Canonical, Problem> {
        self.check().map(|(_, canonical)| canonical).map_err(|fault| fault.within(""))
    }
}
