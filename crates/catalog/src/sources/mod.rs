//! Takes a catalog file apart into listings that can be edited singly, and puts them together again.
//! Nothing here knows what a key means: [`compile`](crate::compile) alone judges them.

mod archive;
mod join;
mod split;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

pub use archive::{bundles_in, read_bundles, zip};
pub use join::{Joined, join, join_all};
pub use split::split;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Shop,
    Event,
    Timetable,
    Exam,
}

impl Kind {
    const ALL: [Kind; 4] = [Kind::Shop, Kind::Event, Kind::Timetable, Kind::Exam];

    /// Its heading in a catalog file.
    pub fn name(self) -> &'static str {
        match self {
            Kind::Shop => "shop",
            Kind::Event => "event",
            Kind::Timetable => "timetable",
            Kind::Exam => "exam",
        }
    }
}

/// One event, timetable or exam, or the shop, as it was written.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Listing {
    pub kind: Kind,
    pub currency: String,
    pub time_zone: String,
    /// Its table. Each path has become an [`Attachment`].
    pub settings: Map<String, Value>,
}

/// A file or a folder that a listing names.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Attachment {
    #[serde(rename = "$file")]
    name: String,
    /// The id of each content, by what follows the name: nothing for a file, and like `/stops.txt`
    /// in a folder.
    parts: BTreeMap<String, String>,
}

impl Attachment {
    fn of(value: &Value) -> Option<Attachment> {
        value.get("$file").and_then(|_| Attachment::deserialize(value).ok())
    }
}

/// The files whose paths start with `folder`, by the rest of their paths.
fn inside<'a>(
    files: &'a BTreeMap<String, Vec<u8>>,
    folder: &'a str,
) -> impl Iterator<Item = (&'a str, &'a Vec<u8>)> {
    let from = files.range(folder.to_owned()..);
    from.map_while(move |(path, bytes)| Some((path.strip_prefix(folder)?, bytes)))
}

/// A listing replaces the one with the same place.
pub type Place = (Kind, String);

/// Events and timetables share their ids.
pub fn place(kind: Kind, id: &str) -> Place {
    match kind {
        Kind::Shop => (kind, String::new()),
        Kind::Exam => (kind, id.to_owned()),
        Kind::Event | Kind::Timetable => (Kind::Event, id.to_owned()),
    }
}

impl Listing {
    pub fn id(&self) -> &str {
        self.settings.get("id").and_then(Value::as_str).unwrap_or_default().trim()
    }

    pub fn place(&self) -> Place {
        place(self.kind, self.id())
    }

    /// The ids of the contents of its files.
    pub fn contents(&self) -> Vec<String> {
        let (mut found, mut values) = (Vec::new(), Vec::from_iter(self.settings.values()));
        while let Some(value) = values.pop() {
            match (Attachment::of(value), value) {
                (Some(attachment), _) => found.extend(attachment.parts.into_values()),
                (None, Value::Object(table)) => values.extend(table.values()),
                (None, Value::Array(items)) => values.extend(items),
                _ => {}
            }
        }
        found
    }
}
