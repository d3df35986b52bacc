//! From listings to a catalog file.

use std::collections::BTreeMap;

use hashbrown::{HashMap, HashSet};
use serde::{Serialize, Serializer};
use serde_json::{Map, Value};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::{Attachment, Kind, Listing};
use crate::CatalogError;

/// Of the keys that lead to a table, which each heading below it repeats.
const MOST_HEADING_BYTES: usize = 200;
const MOST_FILE_NAME_BYTES: usize = 1000;

/// A catalog file, whose files are yet to be fetched.
pub struct Joined {
    pub name: String,
    pub text: String,
    /// The id of each file's content, by its path.
    pub files: BTreeMap<String, String>,
}

/// A file with one listing.
pub fn join(seller: &str, listing: &Listing) -> Result<Joined, CatalogError> {
    let name = "catalog.toml";
    if !is_short(&listing.settings, 0) {
        let problem = "a key or a file's name is too long, or tables are nested too deeply";
        return Err(CatalogError::new(name, problem));
    }
    write(name.to_owned(), "", seller, &[listing])
}

fn is_short(table: &Map<String, Value>, heading_bytes: usize) -> bool {
    fn holds_short(value: &Value, heading_bytes: usize) -> bool {
        match value {
            Value::Object(table) => is_short(table, heading_bytes),
            Value::Array(items) => items.iter().all(|item| holds_short(item, heading_bytes)),
            _ => true,
        }
    }
    heading_bytes <= MOST_HEADING_BYTES
        && table.get("$file").and_then(Value::as_str).map_or(0, str::len) <= MOST_FILE_NAME_BYTES
        && table.iter().all(|(key, value)| holds_short(value, heading_bytes + key.len() + 1))
}

/// A file has one currency and one zone, so this may take several.
pub fn join_all<'a>(
    seller: &str,
    listings: impl IntoIterator<Item = &'a Listing>,
) -> Result<Vec<Joined>, CatalogError> {
    let (shop, others): (Vec<_>, Vec<_>) = listings.into_iter().partition(|l| l.kind == Kind::Shop);
    let mut groups = Vec::<(Vec<&Listing>, HashSet<&str>)>::new();
    for listing in others.into_iter().chain(shop) {
        let fits = |(group, ids): &(Vec<&Listing>, HashSet<&str>)| {
            let Listing { currency, time_zone, .. } = group[0];
            let is_alike = (currency, time_zone) == (&listing.currency, &listing.time_zone);
            listing.kind == Kind::Shop || is_alike && !ids.contains(listing.id())
        };
        let at = groups.iter().position(fits).unwrap_or_else(|| {
            groups.push(Default::default());
            groups.len() - 1
        });
        groups[at].0.push(listing);
        groups[at].1.insert(listing.id());
    }
    let files = groups.iter().zip(1..).map(|((group, _), number)| {
        let ending = if number == 1 { String::new() } else { format!("-{number}") };
        write(format!("catalog{ending}.toml"), &format!("files{ending}/"), seller, group)
    });
    files.collect()
}

fn write(
    name: String,
    folder: &str,
    seller: &str,
    listings: &[&Listing],
) -> Result<Joined, CatalogError> {
    let Listing { currency, time_zone, .. } = listings[0];
    let mut top =
        serde_json::json!({"seller": seller, "currency": currency, "time_zone": time_zone});
    let mut paths = Paths { folder, ..Paths::default() };
    for listing in listings {
        let (table, slot) = (paths.table(&listing.settings), &mut top[listing.kind.name()]);
        match (listing.kind, slot.as_array_mut()) {
            (Kind::Shop, _) => *slot = table,
            (_, Some(tables)) => tables.push(table),
            (_, None) => *slot = vec![table].into(),
        }
    }
    let text = toml::to_string(&Ordered(&top)).map_err(|error| CatalogError::new(&name, error))?;
    Ok(Joined { name, text, files: paths.files })
}

/// Gives attachments their paths. Equal ones share a path.
#[derive(Default)]
struct Paths<'a> {
    folder: &'a str,
    given: HashMap<Attachment, String>,
    /// Both in lower case, which some disks do not tell apart.
    taken: HashSet<String>,
    last_number: HashMap<String, usize>,
    files: BTreeMap<String, String>,
}

impl Paths<'_> {
    fn table(&mut self, table: &Map<String, Value>) -> Value {
        let set = table.iter().filter(|(_, value)| !value.is_null());
        Value::Object(set.map(|(key, value)| (key.clone(), self.value(value))).collect())
    }

    fn value(&mut self, value: &Value) -> Value {
        match (Attachment::of(value), value) {
            (Some(attachment), _) => self.path(&attachment).into(),
            (None, Value::Object(table)) => self.table(table),
            (None, Value::Array(items)) => items.iter().map(|item| self.value(item)).collect(),
            _ => value.clone(),
        }
    }

    fn path(&mut self, attachment: &Attachment) -> String {
        if let Some(path) = self.given.get(attachment) {
            return path.clone();
        }
        let own = harmless(&attachment.name);
        let number = self.last_number.entry(own.to_lowercase()).or_insert(1);
        let mut name = own.clone();
        while !self.taken.insert(name.to_lowercase()) {
            *number += 1;
            name = format!("{number}-{own}");
        }
        let path = format!("{}{name}", self.folder);
        for (rest, id) in &attachment.parts {
            let rest = rest.split('/').skip(1).map(|name| format!("/{}", harmless(name)));
            self.files.insert(path.clone() + &rest.collect::<String>(), id.clone());
        }
        self.given.insert(attachment.clone(), path.clone());
        path
    }
}

/// A name that any disk takes, and that leads out of no folder.
fn harmless(name: &str) -> String {
    let name = name.trim().replace(|c: char| c.is_control() || "/\\:*?\"<>|".contains(c), "_");
    if name.chars().all(|c| c == '.') { "file".to_owned() } else { name }
}

/// Writes the keys that say what a table is before the others.
struct Ordered<'a>(&'a Value);

impl Serialize for Ordered<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Value::Array(items) => serializer.collect_seq(items.iter().map(Ordered)),
            Value::Object(table) => {
                let mut pairs = Vec::from_iter(table.iter().map(|(key, v)| (key, Ordered(v))));
                pairs.sort_by_key(|(key, _)| !["seller", "shop", "id", "name"].contains(&&key[..]));
                serializer.collect_map(pairs)
            }
            plain => plain.serialize(serializer),
        }
    }
}

impl CatalogError {
    /// For a `text` that [`join`] wrote: the setting at fault, like `class[0].price`, and what is
    /// wrong with it. A fault inside a file is laid on the setting that names the file.
    pub fn in_settings(&self, text: &str) -> Option<(String, String)> {
        let top = DeTable::parse(text).ok()?;
        let top = Spanned::new(usize::MAX..usize::MAX, DeValue::Table(top.into_inner()));
        let (path, problem) = match self.offset {
            Some(offset) => (find(&top, &|value| value.span().start == offset)?, &self.problem),
            None => {
                let mut named = Vec::new();
                let _ = crate::file::for_each_path("", text, |path, offset| {
                    let rest = self.place.strip_prefix(path);
                    if rest.is_some_and(|rest| rest.is_empty() || rest.starts_with([' ', '/'])) {
                        named.push(offset);
                    }
                    Ok(())
                });
                (find(&top, &|value| named.contains(&value.span().start))?, &self.to_string())
            }
        };
        // The path of a missing key ends at the table that lacks it.
        let missing = problem.strip_prefix("missing field `").and_then(|s| s.split('`').next());
        let (path, problem) = match missing {
            Some(key) => (format!("{path}.{key}"), "this is required"),
            None => (path, problem.as_str()),
        };
        let path = path.strip_prefix('.')?;
        Some((path.split_once('.').map_or(path, |(_, own)| own).to_owned(), problem.to_owned()))
    }
}

/// The way to the innermost value that is wanted, like `.event[0].hold`.
fn find(value: &Spanned<DeValue>, is_wanted: &dyn Fn(&Spanned<DeValue>) -> bool) -> Option<String> {
    let inner = match value.get_ref() {
        DeValue::Table(table) => table
            .iter()
            .find_map(|(key, item)| Some(format!(".{}{}", key.get_ref(), find(item, is_wanted)?))),
        DeValue::Array(items) => (items.iter().enumerate())
            .find_map(|(index, item)| Some(format!("[{index}]{}", find(item, is_wanted)?))),
        _ => None,
    };
    inner.or_else(|| is_wanted(value).then(String::new))
}
