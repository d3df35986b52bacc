//! The JSON that pretix's seating editor saves. Drawings and colours are not read.

use serde::de::Visitor;
use serde::{Deserialize, Deserializer};

use crate::error::{CatalogError, Result};
use crate::input::{decode_text, has_more_values};
use crate::words::grouped;

const MOST_BYTES: usize = 128 << 20;
/// The largest hall, with 25 for each seat.
const MOST_VALUES: usize = 5_000_000;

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
    struct Scalar;

    impl Visitor<'_> for Scalar {
        type Value = String;

        fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
            f.write_str("text in quotes")
        }

        fn visit_str<E>(self, text: &str) -> Result<String, E> {
            Ok(text.trim().to_owned())
        }

        fn visit_u64<E>(self, number: u64) -> Result<String, E> {
            Ok(number.to_string())
        }

        fn visit_i64<E>(self, number: i64) -> Result<String, E> {
            Ok(number.to_string())
        }

        fn visit_f64<E>(self, number: f64) -> Result<String, E> {
            Ok(serde_json::Value::from(number).to_string())
        }

        fn visit_unit<E>(self) -> Result<String, E> {
            Ok(String::new())
        }
    }

    deserializer.deserialize_any(Scalar)
}

impl Document {
    pub fn parse(name: &str, bytes: &[u8]) -> Result<Document> {
        if bytes.len() > MOST_BYTES {
            let problem = format!("the plan is over {} MiB; split it", MOST_BYTES >> 20);
            return Err(CatalogError::new(name, problem));
        }
        let text = decode_text(name, bytes)?;
        if has_more_values(text.as_bytes(), MOST_VALUES) {
            let problem = format!("the plan has over {} values; split it", grouped(MOST_VALUES));
            return Err(CatalogError::new(name, problem));
        }
        serde_json::from_str(&text).map_err(|error| {
            CatalogError::new(name, format!("{error}; use a seating plan in pretix's JSON format"))
        })
    }
}
