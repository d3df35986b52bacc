//! The conditions of sale that events and timetables share.

use std::collections::BTreeMap;

use encoding_rs::Encoding;
use onsale_engine::catalog::{Door, Fare, FareRate, Terms};
use onsale_engine::values::Amount;

use super::Context;
use super::sale::Sale;
use super::schema::{Field, TermFields};
use super::source::percent;
use crate::error::Result;
use crate::input::{AN_ENCODING, encoding_named};
use crate::words::quoted;

/// Each order looks through the others of its attendees.
const MOST_PER_PERSON: u16 = 1000;

impl Context<'_> {
    pub(super) fn terms(&self, fields: TermFields, sale: Sale) -> Result<Terms> {
        // A wrong label is refused even while no file needs it.
        self.encoding(fields.encoding)?;
        let admission = self.admission(&fields, sale)?;
        let default_hold_minutes = match (sale, admission.door) {
            (Sale::Timetable, _) => 30,
            // Winners are not at their screens when the draw is decided.
            (Sale::Event { .. }, Door::Draw { .. }) => 60,
            (Sale::Event { .. }, _) => 10,
        };
        let attendees = self.source.number(fields.max_attendees, 1..=Terms::MOST_ATTENDEES)?;
        Ok(Terms {
            currency: self.currency,
            hold_seconds: self.period(fields.hold)?.unwrap_or(default_hold_minutes * 60),
            per_person: self.source.number(fields.per_person, 1..=MOST_PER_PERSON)?.unwrap_or(1),
            max_attendees: attendees.unwrap_or(5),
            max_total: self.price(fields.max_total)?,
            fares: self.fares(fields.fares)?,
            caps: self.caps(&fields, admission.verified_phone)?,
            wholesale: self.wholesale(fields.institutions)?,
            money: self.money(&fields)?,
            admission,
            booking: Default::default(),
        })
    }

    pub(super) fn encoding(&self, field: &Option<Field>) -> Result<&'static Encoding> {
        let Some(field) = field else { return Ok(encoding_rs::UTF_8) };
        self.source.lookup(field, encoding_named, AN_ENCODING)
    }

    /// None if the key is absent.
    pub(super) fn price(&self, field: &Option<Field>) -> Result<Option<Amount>> {
        field.as_ref().map(|field| self.source.price(field, self.currency)).transpose()
    }

    fn fares(&self, fields: &BTreeMap<String, Field>) -> Result<Vec<FareRate>> {
        let mut rates = BTreeMap::new();
        for (name, field) in fields {
            let fare = Fare::named(name).ok_or_else(|| {
                let known = Fare::ALL.map(Fare::name).join(", ");
                self.source.error(field, format!("no fare {}; use one of {known}", quoted(name)))
            })?;
            let expected = "the share that is paid, from \"0%\" to \"100%\" in whole percent";
            if rates.insert(fare, self.source.lookup(field, percent, expected)?).is_some() {
                return Err(self.source.error(field, "this fare is listed twice; remove one"));
            }
        }
        Ok(rates
            .into_iter()
            .map(|(fare, percent)| FareRate { fare, percent, conditions: Default::default() })
            .collect())
    }
}
