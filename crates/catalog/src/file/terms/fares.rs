//! `fares`: what each fare pays, and who may have it.

use std::collections::BTreeMap;

use onsale_engine::catalog::{Conditions, Fare, FareRate};
use serde::de::value::MapAccessDeserializer;
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use toml::Spanned;

use crate::error::Result;
use crate::file::Context;
use crate::file::schema::{ClassTable, Field, TermFields};
use crate::file::source::percent;
use crate::words::quoted;

const OLDEST: u8 = 150;

pub(in crate::file) enum FareEntry {
    Share(String),
    Table(Box<FareTable>),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(in crate::file) struct FareTable {
    pays: Field,
    from_age: Option<Field>,
    under_age: Option<Field>,
    classes: Option<Spanned<Vec<Field>>>,
    dates: Option<Spanned<Vec<Field>>>,
    card: Option<Field>,
}

/// Serde's `untagged` would lose the places of the table's values.
impl<'de> Deserialize<'de> for FareEntry {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<FareEntry, D::Error> {
        struct Either;

        impl<'de> Visitor<'de> for Either {
            type Value = FareEntry;

            fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                f.write_str("the share that is paid, like \"50%\", or a table with `pays`")
            }

            fn visit_str<E>(self, text: &str) -> Result<FareEntry, E> {
                Ok(FareEntry::Share(text.to_owned()))
            }

            fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<FareEntry, A::Error> {
                Box::deserialize(MapAccessDeserializer::new(map)).map(FareEntry::Table)
            }
        }

        deserializer.deserialize_any(Either)
    }
}

pub(super) fn rates(context: &Context, fields: &TermFields) -> Result<Vec<FareRate>> {
    let (source, mut rates) = (context.source, BTreeMap::new());
    for (name, entry) in fields.fares {
        let fare = Fare::named(name).ok_or_else(|| {
            let known = Fare::ALL.map(Fare::name).join(", ");
            source.error(entry, format!("no fare {}; use one of {known}", quoted(name)))
        })?;
        let (pays, conditions) = match entry.get_ref() {
            FareEntry::Share(text) => {
                (Field::new(entry.span(), text.as_str().into()), Conditions::default())
            }
            FareEntry::Table(table) => {
                (table.pays.clone(), conditions(context, table, fields.classes)?)
            }
        };
        let expected = "the share that is paid, from \"0%\" to \"100%\" in whole percent";
        let percent = source.lookup(&pays, percent, expected)?;
        if rates.insert(fare, FareRate { fare, percent, conditions }).is_some() {
            return Err(source.error(entry, "this fare is listed twice; remove one"));
        }
    }
    Ok(rates.into_values().collect())
}

fn conditions(context: &Context, table: &FareTable, known: &[ClassTable]) -> Result<Conditions> {
    let (source, mut classes) = (context.source, Vec::new());
    for field in source.items(&table.classes, "class")? {
        let id = source.id(field)?;
        if !known.iter().any(|class| source.id(&class.id).is_ok_and(|known| known == id)) {
            return Err(source.error(field, format!("no class `{id}`; use the `id` of a class")));
        }
        classes.push(id);
    }
    let from_age = source.number(&table.from_age, 0..=OLDEST - 1)?;
    Ok(Conditions {
        from_age,
        under_age: source.number(&table.under_age, from_age.unwrap_or(0) + 1..=OLDEST)?,
        classes,
        periods: context.periods(&table.dates)?,
        needs_card: source.flag_or(&table.card, false)?,
    })
}
