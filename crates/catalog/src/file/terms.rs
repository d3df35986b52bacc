//! The conditions of sale that events and timetables share.

use std::collections::BTreeMap;

use onsale_engine::catalog::{Fare, FareRate, Terms};
use onsale_engine::values::Amount;

use super::Context;
use super::schema::{Field, TermFields};
use crate::error::Result;
use crate::words::quoted;

/// Each order looks through the others of its attendees.
const MOST_PER_PERSON: u16 = 1000;

impl Context<'_> {
    pub(super) fn terms(&self, fields: TermFields, default_hold_seconds: u32) -> Result<Terms> {
        let hold = fields.hold.as_ref().map(|field| self.hold_seconds(field));
        let attendees = self.source.number(fields.max_attendees, 1..=Terms::MOST_ATTENDEES)?;
        Ok(Terms {
            currency: self.currency,
            hold_seconds: hold.unwrap_or(Ok(default_hold_seconds))?,
            per_person: self.source.number(fields.per_person, 1..=MOST_PER_PERSON)?.unwrap_or(1),
            max_attendees: attendees.unwrap_or(5),
            max_total: self.price(fields.max_total)?,
            fares: self.fares(fields.fares)?,
            admission: Default::default(),
            caps: Default::default(),
            wholesale: Default::default(),
        })
    }

    /// None if the key is absent.
    pub(super) fn price(&self, field: &Option<Field>) -> Result<Option<Amount>> {
        field.as_ref().map(|field| self.source.price(field, self.currency)).transpose()
    }

    fn fares(&self, fields: &BTreeMap<String, Field>) -> Result<Vec<FareRate>> {
        let percent = |text: &str| {
            text.strip_suffix('%')?.trim_end().parse().ok().filter(|&percent: &u8| percent <= 100)
        };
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
        Ok(rates.into_iter().map(|(fare, percent)| FareRate { fare, percent }).collect())
    }
}
