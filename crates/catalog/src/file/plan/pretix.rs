//! The JSON that pretix's seating editor saves. Drawings and colours are not read.

use serde::{Deserialize, Deserializer};
use serde_json::Value;

use crate::error::{CatalogError, Result};

const MOST_BYTES: usize = 128 << 20;

#[derive(Deserialize)]
#[serde(expecting = "a plan with `categories` and `zones`")]
pub(super) struct Document {
    pub categories: Vec<Category>,
    pub zones: Vec<Zone>,
}

#[derive(Deserialize)]
pub(super) struct Category {
    #[serde(deserialize_with = "text")]
    pub name: String,
}

#[derive(Deserialize)]
pub(super) struct Zone {
    #[serde(default, deserialize_with = "text")]
    pub name: String,
    #[serde(default, deserialize_with = "text")]
    pub zone_id: String,
    #[serde(default)]
    pub position: Point,
    pub rows: Vec<Row>,
}

#[derive(Deserialize)]
pub(super) struct Row {
    #[serde(deserialize_with = "text")]
    pub row_number: String,
    /// From its zone's.
    #[serde(default)]
    pub position: Point,
    pub seats: Vec<Seat>,
}

#[derive(Deserialize)]
pub(super) struct Seat {
    #[serde(default, deserialize_with = "text")]
    pub seat_guid: String,
    #[serde(deserialize_with = "text")]
    pub seat_number: String,
    /// From its row's.
    pub position: Point,
    #[serde(deserialize_with = "text")]
    pub category: String,
}

#[derive(Clone, Copy, Default, Deserialize)]
pub(super) struct Point {
    pub x: f64,
    pub y: f64,
}

impl Point {
    pub fn distance(self, other: Point) -> f64 {
        (self.x - other.x).hypot(self.y - other.y)
    }
}

/// The format wants text, but scripts that write plans leave numbers unquoted.
fn text<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    match Value::deserialize(deserializer)? {
        Value::String(text) => Ok(text.trim().to_owned()),
        Value::Number(number) => Ok(number.to_string()),
        Value::Null => Ok(String::new()),
        _ => Err(serde::de::Error::custom("expected text in quotes")),
    }
}

impl Document {
    pub fn parse(name: &str, bytes: &[u8]) -> Result<Document> {
        if bytes.len() > MOST_BYTES {
            let problem = format!("the plan is over {} MiB; split it", MOST_BYTES >> 20);
            return Err(CatalogError::new(name, problem));
        }
        let (text, encoding, malformed) = encoding_rs::UTF_8.decode(bytes);
        if malformed {
            let problem = format!("this is not {} text; save it as UTF-8", encoding.name());
            return Err(CatalogError::new(name, problem));
        }
        serde_json::from_str(&text).map_err(|error| {
            CatalogError::new(name, format!("{error}; use a seating plan in pretix's JSON format"))
        })
    }
}
