//! From a catalog file to its listings.

use hashbrown::HashSet;
use serde_json::{Map, Value};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::{Attachment, Kind, Listing, inside};
use crate::error::{CatalogError, Result};
use crate::{Bundle, file};

/// What an attachment takes for a file besides its path.
const PART_BYTES: usize = 128;

/// Gives the file's seller and its listings. `id_of` is asked for the id of each of the bundle's
/// files that a listing names, by its path.
pub fn split(
    bundle: &Bundle,
    id_of: impl FnMut(&str) -> String,
) -> Result<(String, Vec<Listing>), CatalogError> {
    let (mut paths, mut bytes) = (HashSet::new(), 0);
    file::for_each_path(&bundle.name, &bundle.text, |written, offset| {
        paths.insert(offset);
        // Each mention of a folder lists all of its files.
        let folder = format!("{}/", written.trim_end_matches('/'));
        let parts = inside(&bundle.files, &folder).map(|(rest, _)| PART_BYTES + rest.len());
        bytes += parts.sum::<usize>();
        if bytes > Bundle::MAX_BYTES { Err(Bundle::too_large()) } else { Ok(()) }
    })?;
    let top = DeTable::parse(bundle.text.trim_start_matches('\u{feff}'))
        .map_err(|error| CatalogError::new(&bundle.name, error.message()))?;
    let mut top = Reader { bundle, paths, id_of }.table(top.get_ref());
    let [seller, currency, time_zone] = ["seller", "currency", "time_zone"]
        .map(|key| top.get(key).and_then(Value::as_str).map(|text| text.trim().to_owned()));
    let (currency, time_zone) = (currency.unwrap_or_default(), time_zone.unwrap_or_default());
    let mut listings = Vec::new();
    for kind in Kind::ALL {
        let tables = match top.remove(kind.name()) {
            Some(Value::Array(tables)) => tables,
            one => one.into_iter().collect(),
        };
        for table in tables {
            let Value::Object(settings) = table else {
                let problem = format!("write each {} as a table", kind.name());
                return Err(CatalogError::new(&bundle.name, problem));
            };
            let (currency, time_zone) = (currency.clone(), time_zone.clone());
            listings.push(Listing { kind, currency, time_zone, settings });
        }
    }
    Ok((seller.unwrap_or_else(|| file::DEFAULT_SELLER.to_owned()), listings))
}

struct Reader<'a, F> {
    bundle: &'a Bundle,
    /// Where in the text the values that are paths start.
    paths: HashSet<usize>,
    id_of: F,
}

impl<F: FnMut(&str) -> String> Reader<'_, F> {
    fn table(&mut self, table: &DeTable) -> Map<String, Value> {
        table.iter().map(|(key, value)| (key.get_ref().to_string(), self.value(value))).collect()
    }

    fn value(&mut self, value: &Spanned<DeValue>) -> Value {
        match value.get_ref() {
            DeValue::String(path) if self.paths.contains(&value.span().start) => {
                serde_json::json!(self.attachment(path.trim()))
            }
            DeValue::String(text) => text.as_ref().into(),
            DeValue::Integer(number) => {
                i64::from_str_radix(number.as_str(), number.radix()).ok().into()
            }
            DeValue::Float(number) => number.as_str().parse::<f64>().ok().into(),
            DeValue::Boolean(flag) => (*flag).into(),
            // Wherever a date or a time is read, so is its text.
            DeValue::Datetime(datetime) => datetime.to_string().into(),
            DeValue::Array(items) => items.iter().map(|item| self.value(item)).collect(),
            DeValue::Table(table) => self.table(table).into(),
        }
    }

    fn attachment(&mut self, written: &str) -> Attachment {
        let (files, path) = (&self.bundle.files, written.trim_end_matches('/'));
        let parts = if files.contains_key(written) {
            [(String::new(), (self.id_of)(written))].into()
        } else {
            let folder = format!("{path}/");
            let part = |(rest, _)| (format!("/{rest}"), (self.id_of)(&format!("{folder}{rest}")));
            inside(files, &folder).map(part).collect()
        };
        Attachment { name: path.rsplit(['/', '\\']).next().unwrap_or(path).to_owned(), parts }
    }
}
